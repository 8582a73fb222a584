// Reads JSON through libyaml, because jansson keeps no positions and refuses integers above 2⁶³ − 1. libyaml is shown a
// copy in which all that YAML would read another way is masked, byte for byte. Each value then comes from the text
// itself, with its escapes read by jansson.
#include "common/text_file.h"
#include "common/words.h"
#include "host/document_tree.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <string.h>

#define SPACES " \t\n"

typedef struct reader {
    const char *text, *at; // `at` is the start of the latest event,
    oa_place place;        // and this is its place.
    uint64_t first_line;
    oa_file_error *error;
} reader;

static void mask(char *text) {
    static const bool is_yaml_only[128] = {
        ['#'] = true, ['&'] = true, ['*'] = true, ['!'] = true, ['|'] = true, ['>'] = true,  ['\''] = true,
        ['%'] = true, ['?'] = true, ['@'] = true, ['`'] = true, ['~'] = true, ['\\'] = true, [0x7f] = true};
    for (char *c = text; *c != '\0'; c++) {
        unsigned char byte = (unsigned char)*c;
        if (byte == '\\' && (c[1] == '\\' || c[1] == '"')) {
            c[1] = 'x';
        }
        for (char *before = c; byte == ':' && before > text && isspace((unsigned char)*--before);) {
            *before = ' '; // YAML wants a key's colon on the key's line.
        }
        if (byte >= 0x80 || is_yaml_only[byte] || (byte < ' ' && byte != '\n')) {
            *c = byte == '\t' ? ' ' : 'x';
        }
    }
}

// The last character before `at` that is no space.
static const char *last_before(const reader *r, const char *at) {
    while (at > r->text && strchr(SPACES, *--at) != NULL) {
    }
    return at;
}

#define FAIL(r, at, ...) \
    oa_file_fail((r)->error, oa_text_place((r)->text, (r)->first_line, (uint64_t)((at) - (r)->text)), "", __VA_ARGS__)

static bool expected(const reader *r, const char *at, const char *what) {
    at += strspn(at, SPACES);
    char found[24] = "";
    oa_append(found, sizeof found, "%.*s", (int)strcspn(at, "\n"), at);
    return *at == '\0'                ? FAIL(r, at, "expected %s, but the text ends here", what)
           : *at == '/' || *at == '#' ? FAIL(r, at, "expected %s; JSON has no comments", what)
                                      : FAIL(r, at, "expected %s, but found `%s`", what, OA_EXCERPT(found));
}

// Puts the string in the place of its masked copy, which is never shorter.
static bool read_string(const reader *r, size_t length, yaml_event_t *event) {
    if (memchr(r->at, '\n', length) != NULL) {
        return FAIL(r, r->at, "this string has no closing quote");
    }
    if (event->data.scalar.length == length - 2 && memcmp(event->data.scalar.value, r->at + 1, length - 2) == 0) {
        return true;
    }
    json_error_t fault;
    json_t *string = json_loadb(r->at, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (string == NULL) {
        return FAIL(r, r->at, "bad string: %s", OA_EXCERPT(fault.text));
    }
    event->data.scalar.length = json_string_length(string);
    memcpy(event->data.scalar.value, json_string_value(string), event->data.scalar.length + 1);
    json_decref(string);
    return true;
}

static bool check_word(const reader *r, size_t length, const char *word) {
    // The last three are not JSON, but Python writes them.
    static const char *const literals[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity", NULL};
    const char *const *literal = literals;
    while (*literal != NULL && strcmp(word, *literal) != 0) {
        literal++;
    }
    if (*literal != NULL || oa_is_decimal(word)) {
        return true;
    }
    size_t first = strcspn(r->at, SPACES ",:[]{}\"/#");
    if (length == 0 || first == 0) { // The tree explains the empty value after `1,000`.
        char last = *last_before(r, r->at);
        return (length == 0 && isdigit((unsigned char)last)) || expected(r, r->at, last == '"' ? "':'" : "a value");
    }
    char typed[64] = "";
    oa_append(typed, sizeof typed, "%.*s", (int)first, r->at);
    return first < length ? check_word(r, first, typed) && expected(r, r->at + first, "','")
                          : FAIL(r, r->at, "`%s` is not a number, true, false or null; text needs double quotes",
                                 OA_EXCERPT(typed));
}

// Refuses what only YAML allows.
static bool check_event(const reader *r, yaml_event_t *event) {
    size_t length = event->end_mark.index - event->start_mark.index;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return event->data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE
                   ? read_string(r, length, event)
                   : check_word(r, length, (const char *)event->data.scalar.value);
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT: return length == 1 || expected(r, r->at, "'{' or '['");
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        return *last_before(r, r->at) != ',' ||
               FAIL(r, last_before(r, r->at), "JSON allows no comma before '%c'", *r->at);
    case YAML_DOCUMENT_START_EVENT: return event->data.document_start.implicit || expected(r, r->at, "a value");
    case YAML_DOCUMENT_END_EVENT:
        return *r->at == '{' ? FAIL(r, r->at, "a second object starts here; a file has one profile, a line one command")
                             : *r->at == '\0' || expected(r, r->at, "nothing more");
    default: return r->text[strspn(r->text, SPACES)] != '\0' || expected(r, r->at, "a value");
    }
}

static bool explain_failure(const reader *r, const yaml_parser_t *yaml) {
    static const char missed[] = "did not find expected ";
    if (yaml->problem == NULL) {
        return oa_file_fail_to_read(r->error, ENOMEM);
    }
    bool is_in_a_token = yaml->error == YAML_SCANNER_ERROR;
    const char *at = r->text + (is_in_a_token ? yaml->context_mark : yaml->problem_mark).index;
    if (is_in_a_token) {
        return *at == '"' ? FAIL(r, at, "this string has no closing quote") : expected(r, at, "text in double quotes");
    }
    bool wants_comma = strstr(yaml->problem, "expected ','") != NULL;
    return expected(r, at,
                    wants_comma                  ? yaml->problem + strlen(missed)
                    : *last_before(r, at) == '{' ? "a key in double quotes"
                                                 : "a value");
}

static bool read_event(void *context, yaml_parser_t *yaml, yaml_event_t *event, oa_file_error *error) {
    reader *r = context;
    r->error = error;
    if (!yaml_parser_parse(yaml, event)) {
        return explain_failure(r, yaml);
    }
    for (; r->at < r->text + event->start_mark.index; r->at++) {
        r->place = oa_place_after(r->place, *r->at);
    }
    event->start_mark.line = r->place.line - 1;
    event->start_mark.column = r->place.column - 1;
    return check_event(r, event);
}

oa_node *oa_json_parse(oa_arena *arena, const char *text, uint64_t first_line, oa_file_error *error) {
    char *masked = oa_arena_string(arena, text, strlen(text));
    if (masked == NULL) {
        oa_file_fail_to_read(error, ENOMEM);
        return NULL;
    }
    mask(masked);
    reader r = {.text = text, .at = text, .place = {first_line, 1}, .first_line = first_line};
    return oa_tree_parse(arena, masked, read_event, &r, error);
}
