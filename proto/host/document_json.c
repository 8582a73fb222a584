// JSON to a tree. jansson reads the escapes in strings. It cannot read the rest for us, because it keeps no positions
// and refuses integers above 2⁶³ − 1.
#include "common/words.h"
#include "host/document.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

typedef struct parser {
    oa_arena *arena;
    const char *at;
    oa_place place;
    oa_file_error *error;
} parser;

static void advance(parser *p, size_t length) {
    for (; length > 0; length--) {
        p->place.column += (*p->at++ & 0xc0) != 0x80;
    }
}

// Skips white space, and returns the character after it.
static char peek(parser *p) {
    for (; *p->at == ' ' || *p->at == '\t' || *p->at == '\n'; p->at++) {
        p->place.column = *p->at == '\n' ? 1 : p->place.column + 1;
        p->place.line += *p->at == '\n';
    }
    return *p->at;
}

static bool accept(parser *p, char wanted) {
    bool is_there = peek(p) == wanted;
    advance(p, is_there);
    return is_there;
}

static oa_node *expected(parser *p, const char *what) {
    if (peek(p) == '\0') {
        oa_file_fail(p->error, p->place, "", "expected %s, but the text ends here", what);
    } else if (*p->at == '/' || *p->at == '#') {
        oa_file_fail(p->error, p->place, "", "expected %s; JSON has no comments", what);
    } else {
        char found[24] = "";
        oa_append(found, sizeof found, "%.*s", (int)strcspn(p->at, "\n"), p->at);
        oa_file_fail(p->error, p->place, "", "expected %s, but found `%s`", what, OA_EXCERPT(found));
    }
    return NULL;
}

static oa_node *unescape(parser *p, size_t length) {
    json_error_t fault;
    json_t *string = json_loadb(p->at, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (string == NULL) {
        oa_file_fail(p->error, p->place, "", "bad string: %s", OA_EXCERPT(fault.text));
        return NULL;
    }
    oa_node *node = oa_node_create(p->arena, OA_NODE_SCALAR, p->place, 0, json_string_value(string),
                                   json_string_length(string), p->error);
    json_decref(string);
    return node;
}

static oa_node *parse_string(parser *p) {
    bool is_plain = true;
    size_t end = 1;
    for (; p->at[end] != '"'; end++) {
        is_plain &= p->at[end] != '\\' && (unsigned char)p->at[end] >= ' ';
        end += p->at[end] == '\\';
        if (p->at[end] == '\0' || p->at[end] == '\n') {
            oa_file_fail(p->error, p->place, "", "this string has no closing quote");
            return NULL;
        }
    }
    oa_node *node = is_plain ? oa_node_create(p->arena, OA_NODE_SCALAR, p->place, 0, p->at + 1, end - 1, p->error)
                             : unescape(p, end + 1);
    advance(p, end + 1);
    return node;
}

// The last three are not JSON, but Python writes them.
static bool is_literal(const char *word) {
    static const char *const literals[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity", NULL};
    const char *const *literal = literals;
    while (*literal != NULL && strcmp(word, *literal) != 0) {
        literal++;
    }
    return *literal != NULL;
}

static oa_node *parse_word(parser *p) {
    size_t length = strcspn(p->at, " \t\n,:[]{}\"/#");
    if (length == 0) {
        return expected(p, "a value");
    }
    oa_node *node = oa_node_create(p->arena, OA_NODE_SCALAR, p->place, 0, p->at, length, p->error);
    if (node == NULL) {
        return NULL;
    }
    if (!oa_is_decimal(node->text) && !is_literal(node->text)) {
        oa_file_fail(p->error, p->place, "", "`%s` is not a number, true, false or null; text needs double quotes",
                     OA_EXCERPT(node->text));
        return NULL;
    }
    node->kind = strcmp(node->text, "null") == 0 ? OA_NODE_NULL : OA_NODE_SCALAR;
    advance(p, length);
    return node;
}

static oa_node *parse_value(parser *p, int depth);

static oa_node *parse_member(parser *p, int depth) {
    oa_node *key = peek(p) == '"' ? parse_string(p) : expected(p, "a key in double quotes");
    if (key == NULL) {
        return NULL;
    }
    oa_node *value = accept(p, ':') ? parse_value(p, depth) : expected(p, "':'");
    if (value == NULL) {
        return NULL;
    }
    value->key = key;
    if (p->at[0] == ',' && isdigit((unsigned char)p->at[1]) && isdigit((unsigned char)p->at[-1])) {
        oa_node_fail_at_comma(value, p->at + 1, p->error);
        return NULL;
    }
    return value;
}

static oa_node *parse_children(parser *p, oa_node_kind kind, int depth) {
    char closer = kind == OA_NODE_MAP ? '}' : ']';
    oa_node *node = oa_node_create(p->arena, kind, p->place, depth, NULL, 0, p->error);
    advance(p, 1);
    if (node == NULL || accept(p, closer)) {
        return node;
    }
    for (oa_node **link = &node->first;; link = &(*link)->next) {
        *link = kind == OA_NODE_MAP ? parse_member(p, depth + 1) : parse_value(p, depth + 1);
        if (*link == NULL) {
            return NULL;
        }
        node->count++;
        if (accept(p, closer)) {
            return node;
        }
        oa_place comma = p->place;
        if (!accept(p, ',')) {
            return expected(p, kind == OA_NODE_MAP ? "',' or '}'" : "',' or ']'");
        }
        if (peek(p) == closer) {
            oa_file_fail(p->error, comma, "", "JSON allows no comma before '%c'", closer);
            return NULL;
        }
    }
}

static oa_node *parse_value(parser *p, int depth) {
    switch (peek(p)) {
    case '{': return parse_children(p, OA_NODE_MAP, depth);
    case '[': return parse_children(p, OA_NODE_LIST, depth);
    case '"': return parse_string(p);
    default: return parse_word(p);
    }
}

oa_node *oa_json_parse(oa_arena *arena, const char *text, uint64_t first_line, oa_file_error *error) {
    parser p = {.arena = arena, .at = text, .place = {first_line, 1}, .error = error};
    oa_node *root = parse_value(&p, 0);
    if (root != NULL && peek(&p) == '{') {
        oa_file_fail(error, p.place, "", "a second object starts here; a file has one profile, a line one command");
        return NULL;
    }
    return root == NULL || peek(&p) == '\0' ? root : expected(&p, "nothing more");
}
