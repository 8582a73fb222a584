// Prints recorded changes as the lines of a scenario.
#ifndef OA_REPLAY_EXPORT_H
#define OA_REPLAY_EXPORT_H

#include "replay/owned.h"

// A scenario has no owners, so what the daemon did to an owner's things becomes commands. All zero is empty.
typedef struct oa_exporter {
    oa_owned owned;
    uint64_t tick;
    uint64_t stand_ins; // Lines that were not commands.
    uint64_t left_out;  // Commands of no known kind, or for which the daemon had no memory.
} oa_exporter;

// False if there is no memory.
bool oa_export_tick(oa_exporter *exporter, const Overanim__V1__RecordedTick *tick);
void oa_exporter_release(oa_exporter *exporter);

// Writes one line to standard output.
void oa_print_command_json(uint64_t tick, const Overanim__V1__Command *command);

// 0 if it names none.
uint64_t oa_command_component(const Overanim__V1__Command *command);

#endif
