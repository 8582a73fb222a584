#include "common/options.h"
#include "base/memory.h"
#include "support/suite.h"

static bool is_loud;
static uint64_t count;
static double speed;
static int stream;
static uint32_t wait_ms;
static oa_option_list files;

static const oa_option options[] = {
    {"loud", NULL, "", .flag = &is_loud},
    {"count", "N", "", .whole = &count, .min = 1, .max = 9, .is_required = true},
    {"speed", "X", "", .number = &speed, .min = -1, .max = 1},
    {"stream", "state|events", "", .choice = &stream},
    {"file", "FILE", "", .list = &files},
    {"wait", "T", "", .whole32 = &wait_ms, .scale = 1000, .max = 9, .needs = {"loud"}},
    {0},
};
static const oa_usage usage = {.program = "test", .operand = "WORD", .operand_repeats = true, .options = options};

TEST(options_and_operands_mix_in_any_order) {
    char *argv[] = {"test", "-",          "--count=3", "--file", "a",  "--loud", "one", "--speed",
                    "-0.5", "--file=b=c", "--stream",  "events", "--", "--help", NULL};
    oa_exit_status status;
    ck_assert(oa_options_parse(&usage, OA__COUNT_OF(argv) - 1, argv, &status));
    ck_assert(is_loud && count == 3 && speed == -0.5 && stream == 1 && files.count == 2);
    ck_assert_str_eq(files.items[1], "b=c");
    ck_assert_str_eq(argv[1], "-");
    ck_assert_str_eq(argv[2], "one");
    ck_assert_str_eq(argv[3], "--help");
    ck_assert_ptr_null(argv[4]);
}

TEST(a_required_option_must_be_given) {
    oa_exit_status status;
    ck_assert(!oa_options_parse(&usage, 2, (char *[]){"test", "word", NULL}, &status));
    ck_assert_int_eq(status, OA_EXIT_USAGE);
}

TEST(an_option_is_not_abbreviated_and_has_what_it_needs) {
    oa_exit_status status;
    ck_assert(!oa_options_parse(&usage, 3, (char *[]){"test", "word", "--cou=1", NULL}, &status));
    ck_assert(!oa_options_parse(&usage, 4, (char *[]){"test", "word", "--count=1", "--wait=1", NULL}, &status));
    ck_assert(
        oa_options_parse(&usage, 5, (char *[]){"test", "word", "--count=1", "--wait=0.5", "--loud", NULL}, &status));
    ck_assert_uint_eq(wait_ms, 500);
}

static const struct {
    size_t option;
    const char *value, *cause;
} refusals[] = {
    {0, "maybe", "must be true or false, not `maybe`"},
    {1, "10", "must be a whole number from 1 to 9, not `10`"},
    {1, "3x", "must be a whole number from 1 to 9, not `3x`"},
    {2, "nan", "must be a number from -1 to 1, not `nan`"},
    {2, "", "must be a number from -1 to 1, not ``"},
    {3, "event", "must be one of state|events, not `event`"},
};

TEST_EACH(a_bad_value_is_refused_with_what_would_do, index, OA__COUNT_OF(refusals)) {
    char cause[128];
    ck_assert(!oa_option_set(&options[refusals[index].option], refusals[index].value, cause, sizeof cause));
    ck_assert_str_eq(cause, refusals[index].cause);
}
