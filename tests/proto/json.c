#include "common/json.h"
#include "base/hash.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

static char written[256];

#define WRITE(function, value) \
    do { \
        FILE *out = fmemopen(written, sizeof written, "w"); \
        function(&(oa_json){.out = out}, NULL, value); \
        fclose(out); \
    } while (0)

TEST(any_finite_float_reads_back_the_same) {
    for (uint64_t i = 0; i < 100000; i++) {
        uint32_t bits = (uint32_t)oa__hash_add(1, i);
        float value;
        memcpy(&value, &bits, sizeof value);
        if (isfinite(value)) {
            WRITE(oa_json_float, value);
            REQUIRE(strtof(written, NULL) == value && (float)strtod(written, NULL) == value);
        }
    }
}

TEST(floats_are_short_and_always_json) {
    const struct {
        float value;
        const char *text;
    } rows[] = {{0.1f, "0.1"},     {-0.0f, "0"},     {-120, "-120"},
                {0.005f, "0.005"}, {NAN, "\"NaN\""}, {-INFINITY, "\"-Infinity\""}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        WRITE(oa_json_float, rows[i].value);
        ck_assert_str_eq(written, rows[i].text);
    }
}

TEST(whole_numbers_become_strings_above_2_to_the_53) {
    WRITE(oa_json_whole, 9007199254740992U);
    ck_assert_str_eq(written, "9007199254740992");
    WRITE(oa_json_whole, 9007199254740993U);
    ck_assert_str_eq(written, "\"9007199254740993\"");
}

TEST(strings_cannot_break_the_line_or_drive_a_terminal) {
    WRITE(oa_json_string, "\"\\\n\033\xc2\x9b\xff\xc3\xa9");
    ck_assert_str_eq(written, "\"\\\"\\\\\\u000a\\u001b\\u009b\\ufffd\xc3\xa9\"");
}

TEST_EACH(commas_and_closers_come_by_themselves, is_compact, 2) {
    FILE *out = fmemopen(written, sizeof written, "w");
    oa_json *json = oa_json_object(&(oa_json){.out = out, .is_compact = is_compact}, NULL);
    oa_json_string(json, "absent", NULL);
    oa_json_end(oa_json_list(json, "a"));
    oa_json_rounded(json, "b", NAN, 2);
    oa_json_list(json, "c");
    oa_json_whole(json, NULL, UINT64_MAX);
    oa_json_vector(oa_json_object(json, NULL), "d", (oa_vec3){1, 0.5f, 0});
    oa_json_end_line(json);
    fclose(out);
    ck_assert_str_eq(
        written, is_compact ? "{\"a\":[],\"b\":null,\"c\":[\"18446744073709551615\",{\"d\":[1,0.5,0]}]}\n"
                            : "{\"a\": [], \"b\": null, \"c\": [\"18446744073709551615\", {\"d\": [1, 0.5, 0]}]}\n");
}
