#include "replay/owned.h"

#include "base/hash.h"
#include "base/name.h"
#include "host/arena.h"

#include <stdlib.h>

static const oa_allocator heap = {0};

typedef struct oa_held_state {
    uint64_t key, component;
    uint32_t owner;
    uint8_t *end; // The command that ends it, packed.
    size_t end_size;
} held_state;

static void forget(oa_owned *owned, uint64_t key) {
    uint32_t index = oa__map_get(&owned->held_indices, key);
    if (index != OA__NONE) {
        free(owned->held.items[index].end);
        owned->held.items[index] = owned->held.items[--owned->held.count];
        oa__map_put(&owned->held_indices, &heap, owned->held.items[index].key, index);
        oa__map_remove(&owned->held_indices, key);
    }
}

static bool hold(oa_owned *owned, held_state state, const Overanim__V1__Command *end) {
    if (!OA__RESERVE(&heap, owned->held, 1) || !oa__map_reserve(&owned->held_indices, &heap, 1) ||
        (state.end = malloc(overanim__v1__command__get_packed_size(end))) == NULL) {
        return false;
    }
    state.end_size = overanim__v1__command__pack(end, state.end);
    oa__map_put(&owned->held_indices, &heap, state.key, owned->held.count);
    owned->held.items[owned->held.count++] = state;
    return true;
}

static uint64_t key_of(uint64_t component, uint64_t signal, const char *source_id, const char *region) {
    uint64_t hash = oa__hash_add(oa__mix(component), signal);
    return oa__hash_add(oa__hash_add(hash, oa__name_key(source_id)), oa__name_key(region)) | 1;
}

static bool follow_signal(oa_owned *owned, uint32_t owner, Overanim__V1__Command command) {
    Overanim__V1__Signal signal = *command.signal;
    bool is_held = signal.lifecycle == OVERANIM__V1__LIFECYCLE__LIFECYCLE_STATE_UPDATE;
    if (!is_held && signal.lifecycle != OVERANIM__V1__LIFECYCLE__LIFECYCLE_STATE_END) {
        return true;
    }
    uint64_t name = oa__name_is_none(signal.name) ? signal.channel : oa__name_key(signal.name);
    uint64_t key = key_of(signal.component, name, signal.source_id, signal.source_region);
    forget(owned, key);
    signal.lifecycle = OVERANIM__V1__LIFECYCLE__LIFECYCLE_STATE_END;
    signal.has_key = signal.has_restore = false;
    command.signal = &signal;
    return !is_held || hold(owned, (held_state){.key = key, .component = signal.component, .owner = owner}, &command);
}

static bool follow_stage(oa_owned *owned, uint32_t owner, Overanim__V1__Command command) {
    Overanim__V1__Stage stage = *command.stage;
    bool is_held = stage.phase != OVERANIM__V1__MOTION_PHASE__MOTION_PHASE_STABLE;
    uint64_t key = key_of(stage.component, 0, NULL, oa__name_is_none(stage.region) ? "body" : stage.region);
    forget(owned, key);
    stage.phase = OVERANIM__V1__MOTION_PHASE__MOTION_PHASE_STABLE;
    stage.has_progress = stage.has_restore = false;
    command.stage = &stage;
    return !is_held || hold(owned, (held_state){.key = key, .component = stage.component, .owner = owner}, &command);
}

static bool follow_command(oa_owned *owned, const Overanim__V1__Change *change) {
    const Overanim__V1__Command *command = change->command;
    // A state may have been `cleared` by its owner's release in the same tick, and then needs an end too.
    if (change->result->result != OVERANIM__V1__RESULT__RESULT_APPLIED &&
        change->result->result != OVERANIM__V1__RESULT__RESULT_CLEARED) {
        return true;
    }
    switch (command->kind_case) {
    case OVERANIM__V1__COMMAND__KIND_SPAWN:
        return command->spawn->component == 0 ||
               oa__map_put(&owned->spawners, &heap, command->spawn->component, change->owner);
    case OVERANIM__V1__COMMAND__KIND_DESPAWN:
        oa__map_remove(&owned->spawners, command->despawn->component);
        return true;
    case OVERANIM__V1__COMMAND__KIND_SIGNAL: return follow_signal(owned, change->owner, *command);
    case OVERANIM__V1__COMMAND__KIND_STAGE: return follow_stage(owned, change->owner, *command);
    default: return true;
    }
}

static bool despawn_components(oa_owned *owned, uint32_t owner, oa_stand_in *stand_in, void *context) {
    OA__ARRAY(uint64_t) ids = {0};
    bool has_memory = true;
    for (uint32_t i = 0; has_memory && i < owned->spawners.capacity; i++) {
        if (owned->spawners.entries[i].key != 0 && owned->spawners.entries[i].value == owner) {
            has_memory = OA__PUSH(&heap, ids, owned->spawners.entries[i].key);
        }
    }
    Overanim__V1__Target target = OVERANIM__V1__TARGET__INIT;
    Overanim__V1__Command command = OVERANIM__V1__COMMAND__INIT;
    command.kind_case = OVERANIM__V1__COMMAND__KIND_DESPAWN;
    command.despawn = &target;
    for (uint32_t i = 0; i < ids.count; i++) {
        OA_FILL(target, component, ids.items[i]);
        stand_in(context, &command);
        oa__map_remove(&owned->spawners, ids.items[i]);
    }
    OA__RELEASE(&heap, ids);
    return has_memory;
}

static bool end_states(oa_owned *owned, uint32_t owner, oa_stand_in *stand_in, void *context) {
    oa_arena arena = {.limit = SIZE_MAX};
    bool has_memory = true;
    for (uint32_t i = owned->held.count; has_memory && i-- > 0;) {
        const held_state *state = &owned->held.items[i];
        if (state->owner != owner) {
            continue;
        }
        oa_arena_reset(&arena);
        const Overanim__V1__Command *end =
            oa_arena_unpack(&arena, &overanim__v1__command__descriptor, state->end, state->end_size);
        has_memory = end != NULL;
        if (has_memory && oa__map_get(&owned->spawners, state->component) != OA__NONE) {
            stand_in(context, end);
        }
        forget(owned, state->key);
    }
    oa_arena_release(&arena);
    return has_memory;
}

bool oa_owned_follow(oa_owned *owned, const Overanim__V1__Change *change, oa_stand_in *stand_in, void *context) {
    switch (change->kind_case) {
    case OVERANIM__V1__CHANGE__KIND_COMMAND: return follow_command(owned, change);
    case OVERANIM__V1__CHANGE__KIND_RELEASE_OWNED: return end_states(owned, change->owner, stand_in, context);
    case OVERANIM__V1__CHANGE__KIND_RESET_OWNED:
        return despawn_components(owned, change->owner, stand_in, context) &&
               end_states(owned, change->owner, stand_in, context);
    default: return true;
    }
}

void oa_owned_release(oa_owned *owned) {
    while (owned->held.count > 0) {
        forget(owned, owned->held.items[0].key);
    }
    OA__RELEASE(&heap, owned->held);
    oa__map_release(&owned->held_indices, &heap);
    oa__map_release(&owned->spawners, &heap);
}
