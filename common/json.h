// Writes JSON values. Each function first writes `before` as it is, such as `, "tick": `. None locks the stream.
#ifndef OA_COMMON_JSON_H
#define OA_COMMON_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

void oa_json_raw(FILE *out, const char *text);
// As 16 hex digits in a string, like the epoch in a recording's name.
void oa_json_epoch(FILE *out, const char *before, uint64_t epoch);
void oa_json_flag(FILE *out, const char *before, bool value);

// Above 2⁵³, where many readers would round it, a number is written as a string.
void oa_json_whole(FILE *out, const char *before, uint64_t value);

// With few digits, but enough to read back as the same float. NaN and the infinities are strings.
void oa_json_float(FILE *out, const char *before, float value);

// Escapes control characters, and writes U+FFFD for each byte that is not UTF-8.
void oa_json_string(FILE *out, const char *before, const char *text);

#endif
