// The command behind each state that is held and each authored stage. A world keeps only hashes of their names, from
// which they could not be restored.
#ifndef OA_HOSTING_HELD_STATES_H
#define OA_HOSTING_HELD_STATES_H

#include "base/map.h"
#include "stream/wire.h"
#include "world/host.h"

typedef struct oad_run oad_run;

// Room for all of a signal's fields at their longest.
enum { OAD_HELD_COMMAND_BYTES = 1024 };

typedef struct oad_held_state {
    oa__state_id id; // Its component is 0 in a free place.
    uint32_t owner;
    uint32_t next; // Of the same component, or the next free place.
    uint32_t size;
    uint8_t command[OAD_HELD_COMMAND_BYTES];
} oad_held_state;

typedef struct oad_held_states {
    OA__ARRAY(oad_held_state) places;
    oa__map firsts;      // By component.
    uint32_t first_free; // Counted from 1, so that all zero is empty.
    oa__writer updates;  // Of states that are kept already, until the step has shown whether they are applied.
} oad_held_states;

void oad_held_states_release(oad_held_states *states, const oa_allocator *allocator);

// Whether it is a state update, or a stage other than `stable`.
bool oad_command_holds(const oa_command *command);

// The next two cannot fail after this has succeeded.
bool oad_held_state_reserve(oad_run *run);

// `command` has at most OAD_HELD_COMMAND_BYTES.
void oad_held_state_put(oad_run *run, oa__state_id id, uint32_t owner, oa__span command);

// After such a command has been applied, or has become pending at that place in the world's outcomes.
void oad_held_state_note(oad_run *run, const oa_command *command, uint32_t pending);

// Over a component's states, with those that are pending.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `state`.
#define OAD_EACH_HELD_STATE(state, run, component) \
    for (const oad_held_state *(state) = oad_held_state_at(run, oa__map_get(&(run)->held_states.firsts, component)); \
         (state) != NULL; (state) = oad_held_state_at(run, (state)->next))
// NOLINTEND(bugprone-macro-parentheses)
oad_held_state *oad_held_state_at(const oad_run *run, uint32_t place); // NULL for OA__NONE.

// After a step: takes the updates that were applied, and forgets those that have ended, whatever ended them.
void oad_held_states_follow(oad_run *run);

#endif
