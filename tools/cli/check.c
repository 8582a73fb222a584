#include "base/memory.h"
#include "cli/verbs.h"
#include "host/json.h"
#include "host/print.h"
#include "host/profile_file.h"
#include "host/words.h"

#include <inttypes.h>

static void print_json(const char *path, const oa_profile_def *def, const oa_file_error *error) {
    oa_json_string(stdout, "{\"file\": ", path);
    oa_json_flag(stdout, ", \"ok\": ", def != NULL);
    if (def != NULL) {
        oa_json_string(stdout, ", \"name\": ", def->name);
        oa_json_whole(stdout, ", \"rules\": ", def->rule_count);
        oa_json_whole(stdout, ", \"regions\": ", def->region_count);
    } else {
        if (error->place.line != 0) {
            oa_json_whole(stdout, ", \"line\": ", error->place.line);
            oa_json_whole(stdout, ", \"column\": ", error->place.column);
        }
        oa_json_string(stdout, ", \"path\": ", error->path);
        oa_json_string(stdout, ", \"cause\": ", error->cause);
    }
    oa_json_raw(stdout, "}\n");
}

static oa_exit_status check(const char *path, bool as_json) {
    oa_arena arena = {.limit = OA_PROFILE_ARENA_BYTES};
    oa_file_error error;
    const oa_profile_def *def = oa_profile_file_load(&arena, path, &error);
    def = error.is_warning ? NULL : def;
    if (as_json) {
        print_json(path, def, &error);
    } else if (def != NULL) {
        printf("%s: ok: profile `%s`, %" PRIu32 " rule%s, %" PRIu32 " region%s\n", error.file, OA_EXCERPT(def->name),
               def->rule_count, oa_plural(def->rule_count), def->region_count, oa_plural(def->region_count));
    } else {
        fflush(stdout);
        fprintf(stderr, "%s\n", error.text);
    }
    oa_exit_status status = def != NULL ? OA_EXIT_OK : error.is_unreadable ? OA_EXIT_USAGE : OA_EXIT_FAILED;
    oa_arena_release(&arena);
    return status;
}

oa_exit_status oa_verb_check(int argc, char **argv) {
    bool as_json = false;
    const oa_option options[] = {
        {"json", NULL, "Print a line of JSON for each file.", .flag = &as_json},
        {0},
    };
    const oa_usage usage = {
        .program = "overanim check",
        .summary = "Validates YAML and JSON profiles. The exit status is 1 if one is bad, and 2 if one cannot be read.",
        .example = "overanim check examples/profiles/fighter.yaml",
        .operand = "PROFILE",
        .operand_repeats = true,
        .options = options,
    };
    oa_exit_status worst;
    if (oa_options_parse(&usage, argc, argv, &worst)) {
        for (char **path = argv + 1; *path != NULL; path++) {
            oa_exit_status status = check(*path, as_json);
            worst = OA__MAX(worst, status);
        }
    }
    return worst;
}
