// The command behind each state that is held and each authored stage. A world keeps only hashes of their names, from
// which they could not be restored.
#ifndef OA_HOSTING_HELD_STATES_H
#define OA_HOSTING_HELD_STATES_H

#include "base/map.h"
#include "overanim/v1/command.pb-c.h"
#include "stream/wire.h"

#include <overanim/world.h>

typedef struct oa_room oa_room;

// Room for all of a signal's fields at their longest.
enum { OA_HELD_COMMAND_BYTES = 1024 };

enum { OA_HELD_STATES_MAX = OA_RESPONSES_MAX + OA_REGIONS_MAX }; // For a component.

typedef struct oa_state_id {
    uint64_t component;
    uint64_t name;   // The signal's key, or 0 for a stage.
    uint64_t source; // A response's `state_key`, or the key of the stage's region.
} oa_state_id;

typedef struct oa_held_state {
    oa_state_id id; // Its component is 0 in a free place.
    uint32_t owner;
    uint32_t next; // Of the same component, or the next free place.
    uint32_t size;
    uint8_t command[OA_HELD_COMMAND_BYTES];
} oa_held_state;

typedef struct oa_held_states {
    OA__ARRAY(oa_held_state) places;
    oa__map firsts;      // By component.
    uint32_t first_free; // Counted from 1, so that all zero is empty.
    oa__writer updates;  // Of states that are kept already, until the step has shown whether they are applied.
} oa_held_states;

void oa_held_states_release(oa_held_states *states, const oa_allocator *allocator);

// Whether it is a state update, or a stage other than `stable`.
bool oa_command_holds(const oa_command *command);

// Goes by the world, in which an update counts only once its tick has run.
bool oa_state_is_held(const oa_room *room, oa_state_id id);

// The next two cannot fail after this has succeeded.
bool oa_held_state_reserve(oa_room *room);

// `command` has at most OA_HELD_COMMAND_BYTES.
void oa_held_state_put(oa_room *room, oa_state_id id, uint32_t owner, oa__span command);

// After such a command has been applied, or has become pending at that place in the world's outcomes.
void oa_held_state_note(oa_room *room, const oa_command *command, const Overanim__V1__Command *message,
                        uint32_t pending);

// A component's states. Each gives NULL at the end.
const oa_held_state *oa_held_state_first(const oa_room *room, uint64_t component);
const oa_held_state *oa_held_state_next(const oa_room *room, const oa_held_state *state);

// The same in the order of their responses, and then stages and those that are pending. Returns how many there are.
uint32_t oa_held_states_list(const oa_room *room, uint32_t slot, const oa_held_state *states[OA_HELD_STATES_MAX]);

// After a step: takes the updates that were applied, and forgets those that have ended, whatever ended them.
void oa_held_states_follow(oa_room *room);

#endif
