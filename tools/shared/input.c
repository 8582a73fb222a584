#include "shared/input.h"

#include "host/profile_file.h"
#include "shared/console.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static uint64_t warning_count;

bool oa_read_profile(const char *path, const oa_profile_def **profile) {
    static oa_arena arena = {.limit = OA_PROFILE_ARENA_BYTES};
    oa_arena_reset(&arena);
    oa_file_error error = {0};
    if (path != NULL && (*profile = oa_profile_file_load(&arena, path, &error)) == NULL) {
        oa_refuse_file(&error);
        return false;
    }
    oa_file_warn(&error);
    return true;
}

bool oa_are_inputs_apart(const char *scenario_path, const char *profile_path) {
    if (profile_path != NULL && strcmp(profile_path, "-") == 0 && strcmp(scenario_path, "-") == 0) {
        oa_note("the scenario and the profile cannot both be standard input");
        return false;
    }
    return true;
}

void oa_warn_of_line(const char *text) {
    if (text != NULL && warning_count++ < OA_WARNINGS_MAX) {
        oa_progress_clear();
        fprintf(stderr, "%s\n", text);
    }
}

void oa_sum_up_warnings(void) {
    if (warning_count > OA_WARNINGS_MAX) {
        oa_note("%" PRIu64 " lines in all have an unknown value", warning_count);
    }
}
