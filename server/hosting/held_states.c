#include "hosting/held_states.h"

#include "base/name.h"
#include "hosting/copy.h"
#include "hosting/room.h"
#include "world/rig.h"
#include "world/world.h"

// In `updates`, the command's bytes follow each.
typedef struct update {
    oa_state_id id;
    uint32_t owner, pending, size;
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

static oa_state_id id_of(const oa_room *room, const oa_command *command) {
    const oa__scene *scene = &room->world->scene;
    const oa__profile *profile = oa__scene_profile(scene, oa__scene_find(scene, command->component));
    if (command->kind == OA_COMMAND_STAGE) {
        uint64_t region = oa__name_key(command->region);
        return (oa_state_id){command->component, 0, region != 0 ? region : profile->region_keys[0]};
    }
    uint64_t source = oa__hash_add(oa__name_key(command->source_id), oa__name_key(command->source_region));
    return (oa_state_id){command->component, oa__signal_name_key(command, profile),
                         2 * source}; // The analyzer's are odd.
}

bool oa_state_is_held(const oa_room *room, oa_state_id id) {
    const oa__scene *scene = &room->world->scene;
    uint32_t slot = oa__scene_find(scene, id.component);
    if (slot == OA__NONE) {
        return false;
    }
    if (id.name == 0) {
        const oa__figure *figure = oa__figure_of(scene, id.component);
        uint32_t region = oa__profile_region(oa__scene_profile(scene, slot), id.source);
        return figure != NULL && region != OA__NONE &&
               oa__stages_are_authored(&figure->rig->tracks.items[region].stages);
    }
    OA__EACH_RESPONSE(scene, slot, index) {
        const oa__response *response = &scene->responses.items[index];
        if (oa__response_is_held(response) && response->state_key == id.source &&
            response->rule->signal_key == id.name) {
            return true;
        }
    }
    return false;
}

static oa_held_state *state_at(const oa_room *room, uint32_t place) {
    return place != OA__NONE ? &room->held_states.places.items[place] : NULL;
}

const oa_held_state *oa_held_state_first(const oa_room *room, uint64_t component) {
    return state_at(room, oa__map_get(&room->held_states.firsts, component));
}

const oa_held_state *oa_held_state_next(const oa_room *room, const oa_held_state *state) {
    return state_at(room, state->next);
}

bool oa_held_state_reserve(oa_room *room) {
    oa_held_states *states = &room->held_states;
    states->updates.allocator = room->shard->allocator;
    return OA__RESERVE(room->shard->allocator, states->updates, sizeof(update) + OA_HELD_COMMAND_BYTES) &&
           (states->first_free != 0 || OA__RESERVE(room->shard->allocator, states->places, 1)) &&
           oa__map_reserve(&states->firsts, room->shard->allocator, 1);
}

static oa_held_state *find(const oa_room *room, oa_state_id id) {
    oa_held_state *state = state_at(room, oa__map_get(&room->held_states.firsts, id.component));
    while (state != NULL && (state->id.name != id.name || state->id.source != id.source)) {
        state = state_at(room, state->next);
    }
    return state;
}

// Several rules may answer one signal. Returns the new count.
static uint32_t add_once(const oa_held_state **states, uint32_t count, const oa_held_state *state) {
    for (uint32_t i = 0; i < count; i++) {
        if (states[i] == state) {
            return count;
        }
    }
    if (state != NULL && count < OA_HELD_STATES_MAX) {
        states[count++] = state;
    }
    return count;
}

uint32_t oa_held_states_list(const oa_room *room, uint32_t slot, const oa_held_state *states[OA_HELD_STATES_MAX]) {
    const oa__scene *scene = &room->world->scene;
    uint64_t component = scene->components.items[slot].id;
    uint32_t count = 0;
    OA__EACH_RESPONSE(scene, slot, index) {
        const oa__response *response = &scene->responses.items[index];
        if (oa__response_is_held(response)) {
            count = add_once(states, count,
                             find(room, (oa_state_id){component, response->rule->signal_key, response->state_key}));
        }
    }
    for (const oa_held_state *state = oa_held_state_first(room, component); state != NULL;
         state = oa_held_state_next(room, state)) {
        count = add_once(states, count, state);
    }
    return count;
}

static oa_held_state *append(oa_room *room, oa_state_id id) {
    oa_held_states *states = &room->held_states;
    uint32_t place = states->first_free != 0 ? states->first_free - 1 : states->places.count++;
    oa_held_state *state = state_at(room, place);
    states->first_free = states->first_free != 0 ? state->next : 0;
    state->id = id;
    state->next = oa__map_get(&states->firsts, id.component);
    oa__map_put(&states->firsts, room->shard->allocator, id.component, place);
    return state;
}

void oa_held_state_put(oa_room *room, oa_state_id id, uint32_t owner, oa__span command) {
    oa_held_state *state = find(room, id);
    if (state == NULL) {
        state = append(room, id);
    } else if (state->owner != owner) {
        oa_copies_note_states(room, state->owner, id.component);
    }
    state->owner = owner;
    state->size = (uint32_t)command.size;
    memcpy(state->command, command.bytes, command.size);
    oa_copies_note_states(room, owner, id.component);
}

void oa_held_state_note(oa_room *room, const oa_command *command, const Overanim__V1__Command *message,
                        uint32_t pending) {
    uint8_t bytes[OA_HELD_COMMAND_BYTES];
    if (overanim__v1__command__get_packed_size(message) > sizeof bytes) {
        return; // It has fields of a later release, with which this one could not restore it.
    }
    update next = {id_of(room, command), command->owner, pending,
                   (uint32_t)overanim__v1__command__pack(message, bytes)};
    if (command->kind == OA_COMMAND_STAGE || find(room, next.id) == NULL) {
        oa_held_state_put(room, next.id, next.owner, (oa__span){bytes, next.size});
    } else {
        oa__write(&room->held_states.updates, &next, sizeof next);
        oa__write(&room->held_states.updates, bytes, next.size);
    }
}

static void take_updates(oa_room *room) {
    oa__writer *updates = &room->held_states.updates;
    for (uint32_t at = 0; at < updates->count;) {
        update next;
        memcpy(&next, updates->items + at, sizeof next);
        at += sizeof next;
        if (room->world->outcomes.items[next.pending].result == OA_RESULT_APPLIED) {
            oa_held_state_put(room, next.id, next.owner, (oa__span){updates->items + at, next.size});
        }
        at += next.size;
    }
    updates->count = 0;
}

static void drop(oa_room *room, uint32_t place) {
    oa_held_states *states = &room->held_states;
    oa_held_state *state = state_at(room, place);
    oa_held_state *before = state_at(room, oa__map_get(&states->firsts, state->id.component));
    if (before != state) {
        while (before->next != place) {
            before = state_at(room, before->next);
        }
        before->next = state->next;
    } else if (state->next != OA__NONE) {
        oa__map_put(&states->firsts, room->shard->allocator, state->id.component, state->next);
    } else {
        oa__map_remove(&states->firsts, state->id.component);
    }
    oa_copies_note_states(room, state->owner, state->id.component);
    state->id.component = 0;
    state->next = states->first_free;
    states->first_free = place + 1;
}

void oa_held_states_follow(oa_room *room) {
    oa_held_states *states = &room->held_states;
    take_updates(room);
    for (uint32_t place = 0; place < states->places.count; place++) {
        const oa_held_state *state = state_at(room, place);
        if (state->id.component != 0 && !oa_state_is_held(room, state->id)) {
            drop(room, place);
        }
    }
    if (states->firsts.count == 0) {
        states->places.count = states->first_free = 0;
    }
}
