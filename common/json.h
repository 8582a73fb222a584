// The one writer of JSON. It writes as it goes, allocates nothing, and does not lock the stream.
#ifndef OA_COMMON_JSON_H
#define OA_COMMON_JSON_H

#include "base/compiler.h"

#include <overanim/base.h>
#include <stdio.h>

#define OA_JSON_DEPTH_MAX 16

// Set the first two members, and leave the rest zero.
typedef struct oa_json {
    FILE *out;       // With NULL, nothing is written.
    bool is_compact; // No space follows a comma or a colon.
    bool needs_comma;
    int depth;
    char closers[OA_JSON_DEPTH_MAX];
} oa_json;

// A writer that has begun a line's object. It lasts until the end of the enclosing block.
#define OA_JSON_LINE(stream) oa_json_object(&(oa_json){.out = (stream)}, NULL)

// Ends every object and list that is open, and then the line.
void oa_json_end_line(oa_json *json);

// Below, `key` is NULL outside an object, and needs no escapes. These two return `json`.
oa_json *oa_json_object(oa_json *json, const char *key);
oa_json *oa_json_list(oa_json *json, const char *key);
void oa_json_end(oa_json *json);

// Escapes control characters, and writes U+FFFD for each byte that is not UTF-8. With NULL, the key is left out too.
void oa_json_string(oa_json *json, const char *key, const char *text);
void oa_json_flag(oa_json *json, const char *key, bool value);

// Above 2⁵³, where many readers would round it, a number is written as a string.
void oa_json_whole(oa_json *json, const char *key, uint64_t value);
void oa_json_whole_unless_zero(oa_json *json, const char *key, uint64_t value);

// As 16 hex digits in a string, like the epoch in a recording's name.
void oa_json_epoch(oa_json *json, const char *key, uint64_t epoch);

// With few digits, but enough to read back as the same float. NaN and the infinities are strings.
void oa_json_float(oa_json *json, const char *key, float value);
void oa_json_floats(oa_json *json, const char *key, const float *values, size_t count);
void oa_json_vector(oa_json *json, const char *key, oa_vec3 v);

// With so many decimals. What is not finite is null.
void oa_json_rounded(oa_json *json, const char *key, double value, int decimals);

// For a value that the format makes into JSON by itself, such as "null" or "%.15g".
OA__PRINTF(3) void oa_json_printf(oa_json *json, const char *key, const char *format, ...);

#endif
