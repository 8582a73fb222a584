// What can be said of a command without a world.
#ifndef OA_MODEL_COMMAND_H
#define OA_MODEL_COMMAND_H

#include "base/memory.h"

#include <overanim/command.h>

// The caller's command in today's layout, with a flag for each value that is not zero: itself, or `copy`. NULL if it
// is missing or from a newer header.
const oa_command *oa__command_read(const oa_command *given, oa_command *copy);

// A signal, a hit or a collision.
static inline bool oa__command_is_signal(const oa_command *command) {
    return command->kind == OA_COMMAND_SIGNAL || command->kind == OA_COMMAND_HIT ||
           command->kind == OA_COMMAND_COLLISION;
}

static inline oa_lifecycle oa__command_lifecycle(const oa_command *command) {
    return command->kind == OA_COMMAND_SIGNAL ? command->lifecycle : OA_LIFECYCLE_PULSE;
}

// Whether it acts on a component, rather than on the world.
bool oa__command_targets_component(const oa_command *command);

// `invalid` with the first bad field, or `applied`. A profile's contents are left to oa_profile_check().
oa_outcome oa__command_check(const oa_command *command);

static inline oa_outcome oa__outcome(oa_result result) {
    return (oa_outcome){.result = result};
}

static inline oa_outcome oa__invalid(const char *field, const char *detail) {
    return (oa_outcome){.result = OA_RESULT_INVALID, .field = field, .detail = detail};
}

static inline oa_outcome oa__over_limit(const char *limit, const char *detail) {
    return (oa_outcome){.result = OA_RESULT_OVER_LIMIT, .field = limit, .detail = detail};
}

static inline oa_outcome oa__out_of_memory(void) {
    return oa__over_limit("memory", "there is no memory left for it");
}

#endif
