// Reads a scenario, a command at a time: JSON Lines, each with a `tick` and one command.
#ifndef OA_HOST_SCENARIO_H
#define OA_HOST_SCENARIO_H

#include "common/text_file.h"
#include "host/arena.h"

#include <overanim/command.h>

#define OA_SCENARIO_TICK_MAX UINT32_MAX
#define OA_SCENARIO_COMMANDS_IN_TICK_MAX 4000000

typedef struct oa_scenario oa_scenario;

// What it points to lasts until the next call on the scenario.
typedef struct oa_scenario_entry {
    uint64_t line; // From 1.
    uint64_t tick; // Never less than the one before.
    oa_command command;
    const char *warning; // A line to print, if an unknown enum name will make the command `invalid`. Otherwise NULL.
} oa_scenario_entry;

// "-" is standard input. A regular file is read through first, so that a bad line fails here. NULL on failure.
oa_scenario *oa_scenario_open(const char *path, oa_file_error *error);

// `scenario` may be NULL.
void oa_scenario_close(oa_scenario *scenario);

// From now on, what commands point to goes into `arena`, and lasts as long as that does.
void oa_scenario_keep_commands(oa_scenario *scenario, oa_arena *arena);

// `timeout_ms` limits each wait for a pipe: 0 never blocks, and -1 waits for ever. After a failure, only close.
oa_read_status oa_scenario_next(oa_scenario *scenario, int timeout_ms, oa_scenario_entry *entry, oa_file_error *error);

// The last command's tick + 1. It is 0 for a pipe, whose length is unknown.
uint64_t oa_scenario_tick_count(const oa_scenario *scenario);

// A command's key in a scenario, such as "pose_cut". Never NULL.
const char *oa_scenario_command_name(oa_command_kind kind);

#endif
