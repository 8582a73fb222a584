#include "host/scenario.h"

#include "common/words.h"
#include "host/convert.h"
#include "host/decode.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct oa_scenario {
    oa_text_file *file;
    oa_arena arena;     // Holds one line.
    oa_arena *commands; // That, or the caller's.
    oa_file_error error;
    uint64_t tick;
    uint64_t commands_in_tick;
    uint64_t tick_count;
};

static bool read_tick(oa_scenario *scenario, const oa_node *root) {
    oa_file_error *error = &scenario->error;
    const oa_node *node = oa_node_member(root, "tick");
    if (node == NULL) {
        return oa_file_fail(error, root->place, "tick", "is required");
    }
    uint64_t tick;
    if (node->kind != OA_NODE_SCALAR || !oa_read_whole(node->text, &tick) || tick > OA_SCENARIO_TICK_MAX) {
        return oa_file_fail(error, node->place, "tick", "must be a whole number from 0 to %" PRIu32,
                            OA_SCENARIO_TICK_MAX);
    }
    if (tick < scenario->tick) {
        return oa_file_fail(error, node->place, "tick", "%" PRIu64 " comes after %" PRIu64 "; ticks must never fall",
                            tick, scenario->tick);
    }
    scenario->commands_in_tick = tick == scenario->tick ? scenario->commands_in_tick + 1 : 1;
    scenario->tick = tick;
    return scenario->commands_in_tick <= OA_SCENARIO_COMMANDS_IN_TICK_MAX ||
           oa_file_fail(error, node->place, "tick", "has more than the limit of %d commands",
                        OA_SCENARIO_COMMANDS_IN_TICK_MAX);
}

static bool read_entry(oa_scenario *scenario, const char *text, oa_scenario_entry *entry) {
    oa_arena *arena = scenario->commands;
    oa_file_error *error = &scenario->error;
    oa_arena_reset(&scenario->arena);
    size_t indent = strspn(text, " \t");
    if (text[indent] != '{') {
        return oa_file_fail(error, oa_text_place(text, entry->line, indent), "",
                            "each line must be one JSON object, not `%s`", OA_EXCERPT(text + indent));
    }
    oa_decoder decoder = {.arena = arena, .error = error, .envelope_key = "tick", .allows_unknown_enums = true};
    const oa_node *root = oa_json_parse(&scenario->arena, text, entry->line, error);
    const Overanim__V1__Command *message =
        root != NULL ? oa_decode(&decoder, &overanim__v1__command__descriptor, root) : NULL;
    if (message == NULL || !read_tick(scenario, root)) {
        return false;
    }
    if (message->kind_case == OVERANIM__V1__COMMAND__KIND__NOT_SET) {
        return oa_file_fail(error, root->place, "", "the line has no command, such as `spawn` or `hit`");
    }
    entry->tick = scenario->tick;
    entry->warning = decoder.has_warning ? error->text : NULL;
    return oa_convert_command(arena, message, &entry->command) || oa_file_fail_to_read(error, ENOMEM);
}

oa_read_status oa_scenario_next(oa_scenario *scenario, int timeout_ms, oa_scenario_entry *entry, oa_file_error *error) {
    const char *text;
    oa_read_status status;
    do {
        status = oa_text_file_line(scenario->file, timeout_ms, &text, &entry->line, &scenario->error);
    } while (status == OA_READ_OK && text[strspn(text, " \t")] == '\0');
    if (status == OA_READ_FAILED || (status == OA_READ_OK && !read_entry(scenario, text, entry))) {
        *error = scenario->error;
        return OA_READ_FAILED;
    }
    return status;
}

static bool read_through(oa_scenario *scenario, oa_file_error *error) {
    oa_scenario_entry entry;
    oa_read_status status;
    while ((status = oa_scenario_next(scenario, -1, &entry, error)) == OA_READ_OK) {
        scenario->tick_count = scenario->tick + 1;
    }
    scenario->tick = scenario->commands_in_tick = 0;
    return status == OA_READ_END && oa_text_file_rewind(scenario->file, error);
}

oa_scenario *oa_scenario_open(const char *path, oa_file_error *error) {
    oa_text_file *file = oa_text_file_open(path, error);
    if (file == NULL) {
        return NULL;
    }
    oa_scenario *scenario = malloc(sizeof *scenario);
    if (scenario == NULL) {
        oa_text_file_close(file);
        oa_file_fail_to_read(error, ENOMEM);
        return NULL;
    }
    *scenario = (oa_scenario){
        .file = file, .arena.limit = OA_DOCUMENT_ARENA_BYTES, .commands = &scenario->arena, .error = *error};
    if (oa_text_file_is_regular(file) && !read_through(scenario, error)) {
        oa_scenario_close(scenario);
        return NULL;
    }
    return scenario;
}

void oa_scenario_close(oa_scenario *scenario) {
    if (scenario != NULL) {
        oa_text_file_close(scenario->file);
        oa_arena_release(&scenario->arena);
        free(scenario);
    }
}

void oa_scenario_keep_commands(oa_scenario *scenario, oa_arena *arena) {
    scenario->commands = arena;
}

uint64_t oa_scenario_tick_count(const oa_scenario *scenario) {
    return scenario->tick_count;
}

const char *oa_scenario_command_name(oa_command_kind kind) {
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(&overanim__v1__command__descriptor, kind);
    return field != NULL ? field->name : "unknown";
}
