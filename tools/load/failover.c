#include "load/failover.h"

#include "model/time_policy.h"
#include "world/world.h"

#include <inttypes.h>

static const oa_allocator heap;

#define LOST(oracle, ...) \
    oa_tally_fault((oracle)->tally, OA_FAULT_LOST, (oracle)->name, (oracle)->first_tick, __VA_ARGS__)

void oa_failover_begin(oa_oracle *oracle, uint64_t epoch) {
    oa_world *former = oa_oracle_start_over(oracle);
    if (oracle->former == NULL) {
        oracle->former = former;
    } else { // The last restore never landed.
        oa_world_destroy(former);
    }
    oracle->epoch = epoch;
    oracle->tally->failovers++;
}

// A state without a tag is the motion analyzer's, which starts afresh.
static bool is_commanded_state(const oa__response *response) {
    return oa__response_is_held(response) && response->cause.tag != 0;
}

// `owned` does not hear of a state that a return to the source pose has ended, and the SDK's copy does.
static bool has_ended(const oa_oracle *oracle, const oa_command *command) {
    const oa__scene *scene = &oracle->former->scene;
    uint32_t slot = oa__scene_find(scene, command->component);
    if (command->kind != OA_COMMAND_SIGNAL || slot == OA__NONE) {
        return false;
    }
    bool is_held = false;
    OA__EACH_RESPONSE(scene, slot, index) {
        is_held |= is_commanded_state(&scene->responses.items[index]);
    }
    return !is_held;
}

// `owned` has profiles and skeletons only as the wire has them, so those come from the oracle's own.
static void restore(oa_oracle *oracle, const oa__owned *owned, oa__map *holders) {
    for (uint64_t i = oracle->profiles.first; i < oracle->profiles.end; i++) {
        oa_world_apply(oracle->world, oa_fifo_at(&oracle->profiles, i));
    }
    oa_command command;
    oa__span payload;
    for (size_t i = owned->profiles.count; oa__owned_rebuild(owned, i, &command, &payload); i++) {
        oa_skeleton skeleton = oa_world_skeleton(oracle->former, command.component);
        command.skeleton = &skeleton;
        if (command.kind != OA_COMMAND_NONE && !has_ended(oracle, &command) &&
            oa_world_apply(oracle->world, &command).result == OA_RESULT_PENDING) {
            oa_or_exit(oa__map_put(holders, &heap, command.component, 1) ? holders : NULL);
            oracle->restored_states++;
            oracle->tally->states_restored++;
        }
    }
}

static bool has_same_policies(const oa_oracle *oracle, uint64_t id) {
    oa_time_settings before, after;
    oa_world_time_settings(oracle->former, id, &before);
    oa_world_time_settings(oracle->world, id, &after);
    bool is_same = true;
#define COMPARE(field) is_same &= before.field == after.field;
    OA__EACH_TIME_SETTING(COMPARE)
#undef COMPARE
    return is_same;
}

static void require_components(oa_oracle *oracle) {
    oa_source_list(&(oa_source){.world = oracle->former}, false, &oracle->ids);
    for (uint32_t i = 0; i < oracle->ids.count; i++) {
        uint64_t id = oracle->ids.items[i];
        oa_component_state before, after;
        oa_world_component(oracle->former, id, &before);
        if (oa_world_component(oracle->world, id, &after) != OA_OK || after.generation != before.generation) {
            LOST(oracle, "component %" PRIu64 " was not restored", id);
        } else if (!has_same_policies(oracle, id)) {
            LOST(oracle, "component %" PRIu64 " was restored with other policies", id);
        } else {
            oracle->tally->components_restored++;
        }
    }
}

static void require_states(const oa_oracle *oracle, const oa__map *holders) {
    const oa__scene *scene = &oracle->former->scene;
    for (uint32_t i = 0; i < scene->responses.count; i++) {
        const oa__response *response = &scene->responses.items[i];
        uint64_t id = scene->components.items[response->component].id;
        if (is_commanded_state(response) && oa__map_get(holders, id) == OA__NONE) {
            LOST(oracle, "the state that component %" PRIu64 " held was not restored", id);
        }
    }
}

void oa_failover_end(oa_oracle *oracle, const oa__owned *owned, uint64_t tick) {
    oracle->first_tick = tick;
    oa_oracle_step_to(oracle, tick, INT64_MAX);
    oa__map holders = {0};
    if (owned != NULL) {
        restore(oracle, owned, &holders);
    }
    require_components(oracle);
    require_states(oracle, &holders);
    oa__map_release(&holders, &heap);
    oa_world_destroy(oracle->former);
    oracle->former = NULL;
}
