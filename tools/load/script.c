#include "load/script.h"

#include "common/words.h"
#include "host/scenario.h"
#include "model/profile.h"

#include <stdio.h>
#include <string.h>

static void *keep_bytes(oa_script *script, const void *bytes, size_t size) {
    return bytes != NULL ? memcpy(oa_or_exit(oa_arena_allocate(&script->arena, size + 1)), bytes, size) : NULL;
}

static const oa_skeleton *keep_skeleton(oa_script *script, const oa_skeleton *given) {
    oa_skeleton *skeleton = keep_bytes(script, given, sizeof *given);
    if (skeleton != NULL) {
        const char **names = keep_bytes(script, given->names, given->bone_count * sizeof *names);
        for (uint32_t i = 0; names != NULL && i < given->bone_count; i++) {
            names[i] = oa_keep_text(&script->arena, names[i]);
        }
        skeleton->names = names;
        skeleton->parents = keep_bytes(script, given->parents, given->bone_count * sizeof *given->parents);
    }
    return skeleton;
}

// A bad profile is left out, which makes its command `invalid` as it would have been.
static const oa_profile_def *keep_profile(oa_script *script, const oa_profile_def *def) {
    oa_profile_error error;
    if (def == NULL || !oa_profile_check(def, &error)) {
        return NULL;
    }
    oa__profile **kept = oa_fifo_push(&script->profiles);
    *kept = oa_or_exit(oa__profile_create(&oa_heap, def));
    return &(*kept)->def;
}

static void keep(oa_script *script, const oa_scenario_entry *entry) {
    oa_command command = entry->command;
    command.name = oa_keep_text(&script->arena, command.name);
    command.source_id = oa_keep_text(&script->arena, command.source_id);
    command.source_region = oa_keep_text(&script->arena, command.source_region);
    command.contact_bone = oa_keep_text(&script->arena, command.contact_bone);
    command.profile_name = oa_keep_text(&script->arena, command.profile_name);
    command.region = oa_keep_text(&script->arena, command.region);
    command.skeleton = keep_skeleton(script, command.skeleton);
    command.bones = keep_bytes(script, command.bones, command.bone_count * sizeof *command.bones);
    command.profile = keep_profile(script, command.profile);
    *(oa_script_line *)oa_fifo_push(&script->lines) = (oa_script_line){entry->tick, command};
}

bool oa_script_read(oa_script *script, const char *path) {
    *script = (oa_script){
        .lines.item_size = sizeof(oa_script_line), .profiles.item_size = sizeof(void *), .arena.limit = SIZE_MAX};
    oa_file_error error;
    oa_scenario *scenario = oa_scenario_open(path, &error);
    oa_read_status status = scenario != NULL ? OA_READ_OK : OA_READ_FAILED;
    while (status == OA_READ_OK && script->lines.end <= OA_SCRIPT_LINES_MAX) {
        oa_scenario_entry entry;
        status = oa_scenario_next(scenario, -1, &entry, &error);
        if (status == OA_READ_OK && entry.command.kind != OA_COMMAND_CLOSE) {
            keep(script, &entry);
        }
    }
    oa_scenario_close(scenario);
    if (status == OA_READ_FAILED) {
        oa_refuse_file(&error);
        return false;
    }
    if (script->lines.end == 0 || script->lines.end > OA_SCRIPT_LINES_MAX) {
        fprintf(stderr, "%s: a scenario to loop must have from 1 to %d commands\n", OA_EXCERPT(path),
                OA_SCRIPT_LINES_MAX);
        return false;
    }
    return true;
}

void oa_script_release(oa_script *script) {
    for (uint64_t i = 0; i < script->profiles.end; i++) {
        oa__profile_drop(&oa_heap, *(oa__profile **)oa_fifo_at(&script->profiles, i));
    }
    oa_fifo_release(&script->profiles);
    oa_fifo_release(&script->lines);
    oa_arena_release(&script->arena);
}
