#include "common/words.h"

#include "base/memory.h"
#include "base/name.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_MAX = 64 };

static size_t count_digits(const char *text) {
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9') {
        count++;
    }
    return count;
}

bool oa_is_decimal(const char *text) {
    text += *text == '-' || *text == '+';
    size_t digits = count_digits(text);
    text += digits;
    if (*text == '.') {
        size_t decimals = count_digits(++text);
        text += decimals;
        digits += decimals;
    }
    if (digits > 0 && (*text == 'e' || *text == 'E')) {
        text += 1 + (text[1] == '-' || text[1] == '+');
        digits = count_digits(text);
        text += digits;
    }
    return digits > 0 && *text == '\0';
}

bool oa_read_whole(const char *text, uint64_t *value) {
    errno = 0;
    if (*text != '\0' && text[count_digits(text)] == '\0') {
        *value = strtoull(text, NULL, 10);
        return errno == 0;
    }
    double number = oa_is_decimal(text) ? strtod(text, NULL) : -1;
    if (errno != 0 || number < 0 || number >= 0x1p53) {
        return false;
    }
    *value = (uint64_t)number;
    return (double)*value == number;
}

bool oa_read_flag(const char *text, bool *out) {
    *out = oa__name_equal(text, "true") || oa__name_equal(text, "yes") || oa__name_equal(text, "on");
    return *out || oa__name_equal(text, "false") || oa__name_equal(text, "no") || oa__name_equal(text, "off");
}

bool oa_words_match(const char *a, const char *b) {
    for (;; a++, b++) {
        while (*a == '_' || *a == '-') {
            a++;
        }
        while (*b == '_' || *b == '-') {
            b++;
        }
        if (*a == '\0' || oa__ascii_lower(*a) != oa__ascii_lower(*b)) {
            return *a == *b;
        }
    }
}

static size_t fold(const char *word, char folded[WORD_MAX]) {
    size_t length = 0;
    for (; *word != '\0' && length < WORD_MAX; word++) {
        if (*word != '_' && *word != '-') {
            folded[length++] = oa__ascii_lower(*word);
        }
    }
    return length;
}

// The fewest insertions, deletions, replacements and swaps of neighbours that turn one word into the other.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[WORD_MAX + 1][WORD_MAX + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t k = 0; k <= b_length; k++) {
            size_t least = i + k;
            if (i > 0 && k > 0) {
                least = OA__MIN(cost[i - 1][k], cost[i][k - 1]) + 1;
                least = OA__MIN(least, cost[i - 1][k - 1] + (a[i - 1] != b[k - 1]));
            }
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1]) {
                least = OA__MIN(least, cost[i - 2][k - 2] + 1);
            }
            cost[i][k] = least;
        }
    }
    return cost[a_length][b_length];
}

void oa_suggestion_offer(oa_suggestion *suggestion, const char *candidate) {
    char typed[WORD_MAX] = {0};
    char known[WORD_MAX] = {0};
    size_t typed_length = fold(suggestion->typed, typed);
    size_t known_length = fold(candidate, known);
    size_t distance = edit_distance(typed, typed_length, known, known_length);
    bool is_part = typed_length >= 3 && memmem(known, known_length, typed, typed_length) != NULL;
    bool is_close = is_part || distance <= OA__MAX(typed_length, known_length) / 3;
    if (is_close && (suggestion->best == NULL || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

static bool is_unseen(const char *text) {
    unsigned char first = (unsigned char)text[0];
    return first < 0x20 || first == 0x7f || (first == 0xc2 && (unsigned char)text[1] <= 0xa0);
}

const char *oa_printable(char *out, size_t size, const char *text) {
    size_t used = 0;
    while (*text != '\0' && used + sizeof "\\xNN..." <= size) {
        size_t length = oa__utf8_length(text);
        if (length == 0 || is_unseen(text)) {
            used += (size_t)snprintf(out + used, size - used, "\\x%02x", (unsigned char)*text++);
        } else {
            memcpy(out + used, text, length);
            used += length;
            text += length;
        }
    }
    snprintf(out + used, size - used, "%s", *text != '\0' ? "..." : "");
    return out;
}

void oa_append(char *out, size_t size, const char *format, ...) {
    size_t used = strlen(out);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out + used, size - used, format, arguments);
    va_end(arguments);
}
