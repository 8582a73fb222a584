#include "load/script.h"

#include "shared/memory.h"

bool oa_script_read(oa_script *script, const char *path) {
    *script = (oa_script){.arena.limit = SIZE_MAX};
    oa_file_error error;
    oa_scenario *scenario = oa_scenario_open(path, &error);
    oa_read_status status = OA_READ_FAILED;
    if (scenario != NULL) {
        oa_scenario_keep_commands(scenario, &script->arena);
        for (oa_scenario_entry entry; script->lines.count <= OA_SCRIPT_LINES_MAX &&
                                      (status = oa_scenario_next(scenario, -1, &entry, &error)) == OA_READ_OK;) {
            if (entry.command.kind != OA_COMMAND_CLOSE) {
                OA_PUSH(script->lines, entry);
            }
        }
    }
    oa_scenario_close(scenario);
    if (status == OA_READ_END && script->lines.count > 0) {
        return true;
    }
    if (status != OA_READ_FAILED) {
        oa_file_fail(&error, (oa_place){0}, "", "a scenario to loop must have from 1 to %d commands",
                     OA_SCRIPT_LINES_MAX);
    }
    oa_refuse_file(&error);
    return false;
}

void oa_script_release(oa_script *script) {
    OA__RELEASE(&oa_heap, script->lines);
    oa_arena_release(&script->arena);
}
