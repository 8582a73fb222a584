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

void oad_held_states_release(oad_held_states *states, const oa_allocator *allocator) {
    OA__RELEASE(allocator, states->places);
    OA__RELEASE(allocator, states->updates);
    oa__map_release(&states->firsts, allocator);
    *states = (oad_held_states){0};
}

bool oad_command_holds(const oa_command *command) {
    return command->kind == OA_COMMAND_STAGE ? command->phase != OA_PHASE_STABLE
                                             : oa__command_lifecycle(command) == OA_LIFECYCLE_STATE_UPDATE;
}

oad_held_state *oad_held_state_at(const oad_run *run, uint32_t place) {
    return place != OA__NONE ? &run->held_states.places.items[place] : NULL;
}

bool oad_held_state_reserve(oad_run *run) {
    oad_held_states *states = &run->held_states;
    states->updates.allocator = run->shard->allocator;
    return OA__RESERVE(run->shard->allocator, states->updates, sizeof(update) + OAD_HELD_COMMAND_BYTES) &&
           (states->first_free != 0 || OA__RESERVE(run->shard->allocator, states->places, 1)) &&
           oa__map_reserve(&states->firsts, run->shard->allocator, 1);
}

static oad_held_state *find(const oad_run *run, oa__state_id id) {
    oad_held_state *state = oad_held_state_at(run, oa__map_get(&run->held_states.firsts, id.component));
    while (state != NULL && (state->id.name != id.name || state->id.source != id.source)) {
        state = oad_held_state_at(run, state->next);
    }
    return state;
}

static oad_held_state *add(oad_run *run, oa__state_id id) {
    oad_held_states *states = &run->held_states;
    uint32_t place = states->first_free != 0 ? states->first_free - 1 : states->places.count++;
    oad_held_state *state = oad_held_state_at(run, place);
    states->first_free = states->first_free != 0 ? state->next : 0;
    state->id = id;
    state->next = oa__map_get(&states->firsts, id.component);
    oa__map_put(&states->firsts, run->shard->allocator, id.component, place);
    return state;
}

void oad_held_state_put(oad_run *run, oa__state_id id, uint32_t owner, oa__span command) {
    oad_held_state *state = find(run, id);
    if (state == NULL) {
        state = add(run, id);
    } else if (state->owner != owner) {
        oad_copies_note_states(run, state->owner, id.component);
    }
    state->owner = owner;
    state->size = (uint32_t)command.size;
    memcpy(state->command, command.bytes, command.size);
    oad_copies_note_states(run, owner, id.component);
}

// Takes the next update off the front.
static update next_update(oa__span *updates, oa__span *command) {
    update next;
    memcpy(&next, updates->bytes, sizeof next);
    *updates = (oa__span){updates->bytes + sizeof next, updates->size - sizeof next};
    oa__next_message(updates, SIZE_MAX, command);
    return next;
}

void oad_held_state_note(oad_run *run, const oa_command *command, uint32_t pending) {
    oa__writer *updates = &run->held_states.updates;
    uint32_t start = updates->count;
    update next = {oa__state_id_of(run->world, command), command->owner, pending};
    oa__write(updates, &next, sizeof next);
    oa__encode_command(updates, 0, command, (oa__span){0});
    if (updates->has_failed || updates->count - start > sizeof next + OAD_HELD_COMMAND_BYTES) {
        updates->has_failed = false;
        updates->count = start;
    } else if (command->kind == OA_COMMAND_STAGE || find(run, next.id) == NULL) {
        oa__span bytes;
        next_update(&(oa__span){updates->items + start, updates->count - start}, &bytes);
        oad_held_state_put(run, next.id, next.owner, bytes);
        updates->count = start;
    }
}

static void take_updates(oad_run *run) {
    oa__writer *updates = &run->held_states.updates;
    size_t count;
    const oa_outcome *outcomes = oa_world_outcomes(run->world, &count);
    for (oa__span rest = {updates->items, updates->count}, bytes; rest.size > 0;) {
        update next = next_update(&rest, &bytes);
        if (outcomes[next.pending].result == OA_RESULT_APPLIED) {
            oad_held_state_put(run, next.id, next.owner, bytes);
        }
    }
    updates->count = 0;
}

static void drop(oad_run *run, uint32_t place) {
    oad_held_states *states = &run->held_states;
    oad_held_state *state = oad_held_state_at(run, place);
    oad_held_state *before = oad_held_state_at(run, oa__map_get(&states->firsts, state->id.component));
    if (before != state) {
        while (before->next != place) {
            before = oad_held_state_at(run, before->next);
        }
        before->next = state->next;
    } else if (state->next != OA__NONE) {
        oa__map_put(&states->firsts, run->shard->allocator, state->id.component, state->next);
    } else {
        oa__map_remove(&states->firsts, state->id.component);
    }
    oad_copies_note_states(run, state->owner, state->id.component);
    state->id.component = 0;
    state->next = states->first_free;
    states->first_free = place + 1;
}

void oad_held_states_follow(oad_run *run) {
    oad_held_states *states = &run->held_states;
    take_updates(run);
    for (uint32_t place = 0; place < states->places.count; place++) {
        const oad_held_state *state = oad_held_state_at(run, place);
        if (state->id.component != 0 && oa__state_rank(run->world, state->id) == OA__NONE) {
            drop(run, place);
        }
    }
    if (states->firsts.count == 0) {
        states->places.count = states->first_free = 0;
    }
}
