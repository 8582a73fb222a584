#include "base/name.h"
#include "cli/frame.h"
#include "cli/verbs.h"
#include "common/words.h"
#include "host/print.h"
#include "host/profile_file.h"
#include "host/scenario.h"
#include "model/defaults.h"

#include <inttypes.h>
#include <string.h>

#define UNTIL_SETTLED UINT64_MAX

enum { TAIL_MAX_S = 3600, WARNINGS_MAX = 20 };

static const oa_allocator heap = {0};

typedef struct settings {
    const char *profile_path, *model_path, *clip;
    uint64_t tick_rate, ticks, every;
    bool as_json;
} settings;

typedef struct simulation {
    settings settings;
    oa_world *world;
    oa_scenario *scenario;
    oa_posed_model *model;  // May be NULL.
    oa_read_status reading; // OA_READ_OK while `next` holds a command.
    oa_scenario_entry next;
    oa_file_error error;
    uint64_t commands_end; // The tick after the latest command's.
    uint64_t warning_count;
    bool is_closed;

    // A tick's results wait for its step, which decides its signals.
    OA__ARRAY(oa_result_line) results;
    oa_arena result_texts;
    oa_result_counts counts;
    oa_frame_printer frames;
    oa_progress progress;
} simulation;

static void begin_note(simulation *s) {
    fflush(stdout);
    oa_progress_clear(&s->progress);
}

static void read_ahead(simulation *s) {
    s->reading = oa_scenario_next(s->scenario, 0, &s->next, &s->error);
    if (s->reading == OA_READ_WAITING) {
        fflush(stdout); // Whoever feeds the pipe may be waiting for this.
        s->reading = oa_scenario_next(s->scenario, -1, &s->next, &s->error);
    }
}

static const char *keep_text(simulation *s, const char *text) {
    return text != NULL ? oa_arena_string(&s->result_texts, text, strlen(text)) : NULL;
}

static bool apply_next(simulation *s) {
    const oa_command *command = &s->next.command;
    if (s->next.warning != NULL && s->warning_count++ < WARNINGS_MAX) {
        begin_note(s);
        fprintf(stderr, "%s\n", s->next.warning);
    }
    const char *nearest;
    if (s->model != NULL && !oa__name_is_none(command->contact_bone) &&
        !oa_posed_model_has_bone(s->model, command->contact_bone, &nearest) && s->warning_count++ < WARNINGS_MAX) {
        begin_note(s);
        fprintf(stderr, "%s:%" PRIu64 ": warning: the model has no bone `%s`; the nearest is `%s`\n", s->error.file,
                s->next.line, OA_EXCERPT(command->contact_bone), OA_EXCERPT(nearest));
    }
    oa_result_line line = {.tick = s->next.tick,
                           .line = s->next.line,
                           .kind = command->kind,
                           .component = command->component,
                           .outcome = oa_world_apply(s->world, command)};
    line.outcome.field = keep_text(s, line.outcome.field);
    line.outcome.detail = keep_text(s, line.outcome.detail);
    s->is_closed |= command->kind == OA_COMMAND_CLOSE;
    s->commands_end = s->next.tick + 1;
    bool changes_cast = command->kind == OA_COMMAND_SPAWN || command->kind == OA_COMMAND_DESPAWN;
    return !s->result_texts.has_refused && OA__PUSH(&heap, s->results, line) &&
           (!changes_cast || oa_frame_printer_note(&s->frames, command->component));
}

static void print_results(simulation *s) {
    size_t signal_count;
    const oa_outcome *signal = oa_world_outcomes(s->world, &signal_count);
    for (uint32_t i = 0; i < s->results.count; i++) {
        oa_result_line *line = &s->results.items[i];
        if (line->outcome.result == OA_RESULT_PENDING) {
            line->outcome = *signal++;
        }
        oa_result_counts_add(&s->counts, line->outcome.result);
        oa_progress_make_way(&s->progress);
        (s->settings.as_json ? oa_print_result_json : oa_print_result_text)(stdout, line);
    }
    s->results.count = 0;
    oa_arena_reset(&s->result_texts);
}

// False if there is no memory.
static bool run_tick(simulation *s) {
    while (s->reading == OA_READ_OK && s->next.tick == oa_world_tick(s->world)) {
        if (!apply_next(s)) {
            return false;
        }
        read_ahead(s);
    }
    bool may_have_news = s->settings.as_json || s->results.count > 0 || !oa_world_is_settled(s->world);
    oa_world_step(s->world);
    print_results(s);
    if (!oa_frame_printer_relist(&s->frames, s->world)) {
        return false;
    }
    if (may_have_news) {
        oa_frame_printer_print(&s->frames, s->world);
    }
    return true;
}

static bool is_tail_over(const simulation *s) {
    return s->settings.ticks == UNTIL_SETTLED && s->reading == OA_READ_END &&
           oa_world_tick(s->world) - s->commands_end >= TAIL_MAX_S * s->settings.tick_rate;
}

static bool is_over(const simulation *s) {
    if (s->reading == OA_READ_FAILED || s->is_closed || ferror(stdout)) {
        return true;
    }
    if (s->settings.ticks != UNTIL_SETTLED) {
        return oa_world_tick(s->world) >= s->settings.ticks;
    }
    return s->reading == OA_READ_END && (oa_world_is_settled(s->world) || is_tail_over(s));
}

static oa_exit_status finish(simulation *s) {
    uint64_t ticks = oa_world_tick(s->world);
    begin_note(s);
    if (s->warning_count > WARNINGS_MAX) {
        fprintf(stderr, "overanim simulate: %" PRIu64 " lines in all have an unknown value\n", s->warning_count);
    }
    if (s->reading == OA_READ_FAILED) {
        fprintf(stderr, "%s\n", s->error.text);
        return OA_EXIT_USAGE;
    }
    if (s->reading == OA_READ_OK && !ferror(stdout)) {
        fprintf(stderr, "overanim simulate: %s ended the run before line %" PRIu64 ", at tick %" PRIu64 "\n",
                s->is_closed ? "`close`" : "--ticks", s->next.line, s->next.tick);
    } else if (s->reading == OA_READ_END && s->commands_end == 0) {
        fprintf(stderr, "overanim simulate: the scenario has no commands\n");
    } else if (is_tail_over(s) && !oa_world_is_settled(s->world)) {
        fprintf(stderr,
                "overanim simulate: stopped %d s after the last command, with effects still moving; "
                "--ticks runs longer\n",
                TAIL_MAX_S);
    }
    if (!s->settings.as_json) {
        printf("%" PRIu64 " tick%s (%.2f s), ", ticks, oa_plural(ticks), (double)ticks / (double)s->settings.tick_rate);
        oa_print_result_counts(stdout, &s->counts);
    }
    return OA_EXIT_OK;
}

static oa_exit_status out_of_memory(simulation *s) {
    begin_note(s);
    fprintf(stderr, "overanim simulate: out of memory\n");
    return OA_EXIT_FAILED;
}

static oa_exit_status run(simulation *s) {
    uint64_t total = s->settings.ticks != UNTIL_SETTLED ? s->settings.ticks : oa_scenario_tick_count(s->scenario);
    s->progress = oa_progress_start("tick");
    s->frames = (oa_frame_printer){
        .as_json = s->settings.as_json, .every = s->settings.every, .progress = &s->progress, .model = s->model};
    read_ahead(s);
    while (!is_over(s)) {
        if (!run_tick(s)) {
            return out_of_memory(s);
        }
        oa_progress_update(&s->progress, oa_world_tick(s->world), total);
    }
    return finish(s);
}

// Under its own name, and as `default`.
static bool add_profile(oa_world *world, oa_profile_def def) {
    oa_command command = oa_command_for_world(OA_COMMAND_PROFILE);
    command.profile = &def;
    bool is_added = oa_world_apply(world, &command).result == OA_RESULT_APPLIED;
    def.name = OA__DEFAULT_PROFILE_NAME;
    return is_added && oa_world_apply(world, &command).result == OA_RESULT_APPLIED;
}

static oa_exit_status load_and_run(simulation *s, const char *path, oa_arena *arena) {
    const char *model_path = s->settings.model_path;
    if (model_path != NULL && (s->model = oa_posed_model_load(model_path, s->settings.clip, &s->error)) == NULL) {
        fprintf(stderr, "%s\n", s->error.text);
        return OA_EXIT_USAGE;
    }
    const char *profile_path = s->settings.profile_path;
    const oa_profile_def *profile = profile_path != NULL ? oa_profile_file_load(arena, profile_path, &s->error) : NULL;
    if (profile != NULL) {
        oa_file_warn(&s->error);
    }
    s->scenario = profile_path == NULL || profile != NULL ? oa_scenario_open(path, &s->error) : NULL;
    if (s->scenario == NULL) {
        fprintf(stderr, "%s\n", s->error.text);
        return OA_EXIT_USAGE;
    }
    oa_world_def def = oa_world_def_default();
    def.tick_rate = (uint32_t)s->settings.tick_rate;
    if (oa_world_create(&def, &s->world) != OA_OK || (profile != NULL && !add_profile(s->world, *profile))) {
        return out_of_memory(s);
    }
    return run(s);
}

static oa_exit_status simulate(const char *path, const settings *given) {
    simulation s = {.settings = *given, .result_texts.limit = SIZE_MAX};
    oa_arena profile_arena = {.limit = OA_PROFILE_ARENA_BYTES};
    oa_exit_status status = load_and_run(&s, path, &profile_arena);
    oa_arena_release(&profile_arena);
    oa_arena_release(&s.result_texts);
    OA__RELEASE(&heap, s.results);
    oa_frame_printer_release(&s.frames);
    oa_scenario_close(s.scenario);
    oa_posed_model_destroy(s.model);
    oa_world_destroy(s.world);
    return status;
}

oa_exit_status oa_verb_simulate(int argc, char **argv) {
    settings given = {.tick_rate = oa_world_def_default().tick_rate, .ticks = UNTIL_SETTLED};
    const oa_option options[] = {
        {"profile", "FILE", "A YAML or JSON profile, or a built-in one's name. It becomes `default`.",
         .text = &given.profile_path},
        {"model", "MODEL", "Pose each component as this glTF, GLB or FBX model.", .text = &given.model_path},
        {"clip", "NAME", "The model's clip to play, in a loop on the game clock. Default: its rest pose.",
         .text = &given.clip, .needs = {"model"}},
        {"tick-rate", "N", "Ticks a second, 10 to 1000. Default 60.", .whole = &given.tick_rate,
         .min = OA_TICK_RATE_MIN, .max = OA_TICK_RATE_MAX},
        {"ticks", "N", "Run ticks 0 to N - 1. Default: until the commands are done and nothing moves.",
         .whole = &given.ticks, .max = OA_SCENARIO_TICK_MAX + 1.0},
        {"every", "N", "In text, show moving values every N ticks. Default: ten times a second.", .whole = &given.every,
         .min = 1, .max = OA_SCENARIO_TICK_MAX},
        {"json", NULL, "Print JSON Lines: each result, and each component at each tick.", .flag = &given.as_json},
        {0},
    };
    const oa_usage usage = {
        .program = "overanim simulate",
        .summary = "Runs a scenario in a world of its own, with no daemon. FILE has a JSON command on each line;\n"
                   "`-` is standard input.",
        .example = "overanim simulate examples/scenarios/hit_stop.jsonl --profile examples/profiles/fighter.yaml",
        .operand = "FILE",
        .options = options,
    };
    oa_exit_status status;
    if (!oa_options_parse(&usage, argc, argv, &status)) {
        return status;
    }
    if (given.profile_path != NULL && strcmp(given.profile_path, "-") == 0 && strcmp(argv[1], "-") == 0) {
        fprintf(stderr, "overanim simulate: the scenario and the profile cannot both be standard input\n");
        return OA_EXIT_USAGE;
    }
    given.every = given.every != 0 ? given.every : given.tick_rate / 10;
    return simulate(argv[1], &given);
}
