// From messages in an arena to the core's types, by the schema's tables. Nothing is judged here: what is wrong with a
// message is carried over, for the core to name.
#ifndef OA_HOST_CONVERT_H
#define OA_HOST_CONVERT_H

#include "host/arena.h"
#include "overanim/v1/command.pb-c.h"

#include <overanim/command.h>

// The results point into `arena` and the message. These fail only when the arena is full.
bool oa_convert_command(oa_arena *arena, const Overanim__V1__Command *message, oa_command *command);
oa_profile_def *oa_convert_profile(oa_arena *arena, const Overanim__V1__Profile *message);

oa_position oa_convert_position(const Overanim__V1__Position *message);

#endif
