// Recorded commands, as the lines of a scenario.
#ifndef OA_REPLAY_COMMAND_JSON_H
#define OA_REPLAY_COMMAND_JSON_H

#include "overanim/v1/command.pb-c.h"

// Writes one line to standard output.
void oa_print_command_json(uint64_t tick, const Overanim__V1__Command *command);

// 0 if it names none.
uint64_t oa_command_component(const Overanim__V1__Command *command);

#endif
