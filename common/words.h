// Words that people type: reading them as numbers, matching them, and showing them back safely.
#ifndef OA_COMMON_WORDS_H
#define OA_COMMON_WORDS_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>

#define OA_NO_BREAK_SPACE "\xc2\xa0"

// What to ask for in place of 0,05 or 1,000.
#define OA_NUMBER_WITHOUT_COMMA "a number with no decimal comma or thousands separator, such as 0.05 or 1000"

// Whether all of `text` is a decimal number, such as -1.5e3.
bool oa_is_decimal(const char *text);

// Reads a whole number from 0 to 2⁶⁴ − 1. Forms such as 3.0 and 1e3 pass where they are exact.
bool oa_read_whole(const char *text, uint64_t *value);

// Reads true, yes or on, or false, no or off, in any case.
bool oa_read_flag(const char *text, bool *out);

// Whether two words are the same but for ASCII case, '_' and '-': HitImpact is hit_impact.
bool oa_words_match(const char *a, const char *b);

// Finds the word that `typed` is a slip for. Set `typed`, leave the rest zero, and offer each candidate.
typedef struct oa_suggestion {
    const char *typed;
    const char *best; // NULL while nothing is close enough.
    size_t distance;
} oa_suggestion;

void oa_suggestion_offer(oa_suggestion *suggestion, const char *candidate);

// Copies text for a terminal or a log, with control characters, no-break spaces and bytes that are not UTF-8 as
// \xNN. What does not fit becomes "...". `size` is at least 8. Returns `out`.
const char *oa_printable(char *out, size_t size, const char *text);

// A printable excerpt of `text`, which lasts until the end of the enclosing block.
#define OA_EXCERPT(text) oa_printable((char[64]){0}, 64, text)

// The same, with room for a path or a whole message.
#define OA_PRINTABLE(text) oa_printable((char[1024]){0}, 1024, text)

// Adds to the string in `out`, as far as it fits.
OA__PRINTF(3) void oa_append(char *out, size_t size, const char *format, ...);

#endif
