#include "hosting/held_states.h"

#include "hosting/copy.h"
#include "hosting/room.h"
#include "model/command.h"
#include "stream/encode.h"

// In `updates`, a length-delimited Command follows each.
typedef struct update {
    oa__state_id id;
    uint32_t owner, pending;
} update;

void oa_held_states_release(oa_held_states *states, const oa_allocator *allocator) {
    OA__RELEASE(allocator, states->places);
    OA__RELEASE(allocator, states->updates);
    oa__map_release(&states->firsts, allocator);
    *states = (oa_held_states){0};
}

bool oa_command_holds(const oa_command *command) {
    return command->kind == OA_COMMAND_STAGE ? command->phase != OA_PHASE_STABLE
                                             : oa__command_lifecycle(command) == OA_LIFECYCLE_STATE_UPDATE;
}

oa_held_state *oa_held_state_at(const oa_run *run, uint32_t place) {
    return place != OA__NONE ? &run->held_states.places.items[place] : NULL;
}

bool oa_held_state_reserve(oa_run *run) {
    oa_held_states *states = &run->held_states;
    states->updates.allocator = run->shard->allocator;
    return OA__RESERVE(run->shard->allocator, states->updates, sizeof(update) + OA_HELD_COMMAND_BYTES) &&
           (states->first_free != 0 || OA__RESERVE(run->shard->allocator, states->places, 1)) &&
           oa__map_reserve(&states->firsts, run->shard->allocator, 1);
}

static oa_held_state *find(const oa_run *run, oa__state_id id) {
    oa_held_state *state = oa_held_state_at(run, oa__map_get(&run->held_states.firsts, id.component));
    while (state != NULL && (state->id.name != id.name || state->id.source != id.source)) {
        state = oa_held_state_at(run, state->next);
    }
    return state;
}

static oa_held_state *add(oa_run *run, oa__state_id id) {
    oa_held_states *states = &run->held_states;
    uint32_t place = states->first_free != 0 ? states->first_free - 1 : states->places.count++;
    oa_held_state *state = oa_held_state_at(run, place);
    states->first_free = states->first_free != 0 ? state->next : 0;
    state->id = id;
    state->next = oa__map_get(&states->firsts, id.component);
    oa__map_put(&states->firsts, run->shard->allocator, id.component, place);
    return state;
}

void oa_held_state_put(oa_run *run, oa__state_id id, uint32_t owner, oa__span command) {
    oa_held_state *state = find(run, id);
    if (state == NULL) {
        state = add(run, id);
    } else if (state->owner != owner) {
        oa_copies_note_states(run, state->owner, id.component);
    }
    state->owner = owner;
    state->size = (uint32_t)command.size;
    memcpy(state->command, command.bytes, command.size);
    oa_copies_note_states(run, owner, id.component);
}

// Takes the next update off the front.
static update next_update(oa__span *updates, oa__span *command) {
    update next;
    memcpy(&next, updates->bytes, sizeof next);
    *updates = (oa__span){updates->bytes + sizeof next, updates->size - sizeof next};
    oa__next_message(updates, SIZE_MAX, command);
    return next;
}

void oa_held_state_note(oa_run *run, const oa_command *command, uint32_t pending) {
    oa__writer *updates = &run->held_states.updates;
    uint32_t start = updates->count;
    update next = {oa__state_id_of(run->world, command), command->owner, pending};
    oa__write(updates, &next, sizeof next);
    oa__encode_command(updates, 0, command, (oa__span){0});
    if (updates->has_failed || updates->count - start > sizeof next + OA_HELD_COMMAND_BYTES) {
        updates->has_failed = false;
        updates->count = start;
    } else if (command->kind == OA_COMMAND_STAGE || find(run, next.id) == NULL) {
        oa__span bytes;
        next_update(&(oa__span){updates->items + start, updates->count - start}, &bytes);
        oa_held_state_put(run, next.id, next.owner, bytes);
        updates->count = start;
    }
}

static void take_updates(oa_run *run) {
    oa__writer *updates = &run->held_states.updates;
    size_t count;
    const oa_outcome *outcomes = oa_world_outcomes(run->world, &count);
    for (oa__span rest = {updates->items, updates->count}, bytes; rest.size > 0;) {
        update next = next_update(&rest, &bytes);
        if (outcomes[next.pending].result == OA_RESULT_APPLIED) {
            oa_held_state_put(run, next.id, next.owner, bytes);
        }
    }
    updates->count = 0;
}

static void drop(oa_run *run, uint32_t place) {
    oa_held_states *states = &run->held_states;
    oa_held_state *state = oa_held_state_at(run, place);
    oa_held_state *before = oa_held_state_at(run, oa__map_get(&states->firsts, state->id.component));
    if (before != state) {
        while (before->next != place) {
            before = oa_held_state_at(run, before->next);
        }
        before->next = state->next;
    } else if (state->next != OA__NONE) {
        oa__map_put(&states->firsts, run->shard->allocator, state->id.component, state->next);
    } else {
        oa__map_remove(&states->firsts, state->id.component);
    }
    oa_copies_note_states(run, state->owner, state->id.component);
    state->id.component = 0;
    state->next = states->first_free;
    states->first_free = place + 1;
}

void oa_held_states_follow(oa_run *run) {
    oa_held_states *states = &run->held_states;
    take_updates(run);
    for (uint32_t place = 0; place < states->places.count; place++) {
        const oa_held_state *state = oa_held_state_at(run, place);
        if (state->id.component != 0 && oa__state_rank(run->world, state->id) == OA__NONE) {
            drop(run, place);
        }
    }
    if (states->firsts.count == 0) {
        states->places.count = states->first_free = 0;
    }
}
