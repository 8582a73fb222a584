#include "hosting/changes.h"

#include "host/convert.h"
#include "hosting/authority.h"
#include "hosting/recorder.h"
#include "maths/scalar.h"
#include "model/command.h"
#include "model/defaults.h"

// What a command for a component changes for good.
static uint32_t aspects_of(const oa_command *command) {
    switch (command->kind) {
    case OA_COMMAND_SPAWN:
    case OA_COMMAND_TRANSFORM: return OA_ASPECT_TRANSFORM;
    case OA_COMMAND_CONFIGURE: return OA_ASPECT_TIME;
    case OA_COMMAND_ENABLE: return OA_ASPECT_SWITCH;
    case OA_COMMAND_SKELETON: return OA_ASPECT_SKELETON;
    case OA_COMMAND_DILATION:
        return command->has.duration ? OA_ASPECT_LAYERS
                                     : OA_ASPECT_SCALE | (command->cancel_timed ? OA_ASPECT_LAYERS : 0);
    default: return 0;
    }
}

// The component is still there.
static void note_despawn(oa_room *room, uint64_t id, uint32_t despawner) {
    uint32_t owner = oa__component_info_of(room->world, id).owner;
    oa_origin *origin = oa_origin_of_holder(room, id);
    if (origin != NULL) {
        origin->presence = OA_ORIGIN_DESPAWNED;
    }
    OA_EACH(oa_authority, authority, &room->authorities, links) {
        if (authority->owner == owner && owner != despawner) {
            oa_authority_lose(authority, id, 0);
        }
    }
    oa_copies_note_component(room, id, OA_ASPECT_ALL, 0);
}

static bool would_despawn(const oa_world *world, const oa_command *command) {
    if (command->kind != OA_COMMAND_DESPAWN) {
        return false;
    }
    oa__component_info target = oa__component_info_of(world, command->component);
    return target.id != 0 && (!command->has.generation || command->generation == target.generation);
}

static oa__applied apply(oa_room *room, const oa_command *command, const Overanim__V1__Command *message, bool is_sent) {
    if ((oa_command_holds(command) && !oa_held_state_reserve(room)) ||
        (command->kind == OA_COMMAND_PROFILE && !oa_sent_profile_reserve(room))) {
        return (oa__applied){.outcome = oa__out_of_memory()};
    }
    if (would_despawn(room->world, command)) {
        note_despawn(room, command->component, command->owner);
    }
    oa__applied applied = {oa_world_apply(room->world, command), command->component, room->pending_count};
    oa_result result = applied.outcome.result;
    oa_counter_add(&room->shard->counters->results[result], 1);
    room->pending_count += result == OA_RESULT_PENDING;
    oa_recorder_add_command(room->recorder, command->owner, message, &applied.outcome);
    if (result != OA_RESULT_APPLIED && result != OA_RESULT_PENDING) {
        return applied;
    }
    if (command->kind == OA_COMMAND_SPAWN) {
        oa_owner_note_setting(room, command->owner);
        oa_copies_note_component(room, command->component, OA_ASPECT_ALL, 0);
        oa_copies_note_part(room, OA_ENTRY_LINEAGE);
    } else if (oa_command_holds(command)) {
        oa_held_state_note(room, command, message, applied.pending);
    } else if (command->has.component && aspects_of(command) != 0) {
        uint32_t mover = is_sent && command->kind == OA_COMMAND_TRANSFORM ? command->owner : 0;
        oa_copies_note_component(room, command->component, aspects_of(command), mover);
    }
    return applied;
}

static bool convert(oa_room *room, uint32_t owner, const Overanim__V1__Command *message, oa_command *command) {
    bool has_memory = oa_convert_command(&room->shard->arena, message, command);
    command->owner = owner;
    return has_memory;
}

oa__applied oa_room_put(oa_room *room, uint32_t owner, const Overanim__V1__Command *message) {
    oa_command command;
    return convert(room, owner, message, &command) ? apply(room, &command, message, false)
                                                   : (oa__applied){.outcome = oa__out_of_memory()};
}

static bool is_sound_spawn(const oa_room *room, const oa_command *command) {
    return oa__command_check(command).result == OA_RESULT_APPLIED &&
           (oa__world_profile_by_key(room->world, oa__profile_key(command->profile_name)) != NULL ||
            oa__profile_builtin(command->profile_name, OA_SIMULATION_VERSION) != NULL);
}

static oa__applied spawn(oa_room *room, oa_command *command, const Overanim__V1__Command *message) {
    oa__component_info holder = oa__component_info_of(room->world, command->component);
    bool is_free = holder.id == 0;
    if (!is_free && !command->restore && oa_owner_is_dead(room, holder.owner) && is_sound_spawn(room, command)) {
        oa_room_put_despawn(room, command->owner, command->component);
        is_free = true;
    }
    bool is_sent_again = command->restore && !command->has.generation;
    // A command that names the generation of a component in an earlier world must not reach this one.
    Overanim__V1__Spawn later = *message->spawn;
    if (is_free && oa__world_info_of(room->world).last_generation < room->origins.generation_floor &&
        !(command->restore && command->has.generation)) {
        OA_FILL(later, restore, command->restore = true);
        OA_SET(*command, generation, room->origins.generation_floor + 1);
        OA_FILL(later, generation, command->generation);
    }
    oa__applied applied = apply(room, command, OA_COMMAND_MESSAGE(SPAWN, spawn, &later), true);
    // It may have been applied in an earlier world too, and a copy of that must not bring a second.
    if (is_sent_again && is_free && applied.outcome.result == OA_RESULT_APPLIED &&
        room->origins.components.count < room->shard->limits->components) {
        oa_origin_put(room, (oa_origin){.component = command->component, .presence = OA_ORIGIN_DESPAWNED});
    }
    return applied;
}

// Those that no copy of an earlier world may change after this command.
static uint32_t aspects_overruled_by(const oa_command *command) {
    bool is_for_state = command->kind == OA_COMMAND_STAGE || oa__command_lifecycle(command) != OA_LIFECYCLE_PULSE;
    if (command->kind == OA_COMMAND_RELEASE || command->kind == OA_COMMAND_POSE_CUT ||
        (is_for_state && command->owner == OA_OWNER_HTTP)) {
        return OA_ASPECT_STATES;
    }
    bool is_hit_stop = command->has.duration && command->duration <= OA_HIT_STOP_MAX_S && !command->cancel_timed;
    return is_hit_stop ? 0 : aspects_of(command);
}

static void note_change(oa_room *room, const oa_command *command) {
    if (command->kind == OA_COMMAND_PROFILE) {
        oa_sent_profile_put(room, oa__profile_key(command->profile->name), OA_CHANGED_HERE);
    } else if (command->kind == OA_COMMAND_CLOSE) {
        room->is_closing = true;
    } else if (!oa__command_targets_component(command)) {
        oa_owner_note_setting(room, command->owner);
        oa_settings_note(room, command);
    } else if (oa_origin_of_holder(room, command->component) != NULL) {
        oa_origin_note_change(oa_origin_of_holder(room, command->component), aspects_overruled_by(command));
    }
}

oa__applied oa_room_apply(oa_room *room, uint32_t owner, const Overanim__V1__Command *message) {
    oa_command command;
    if (!convert(room, owner, message, &command)) {
        return (oa__applied){.outcome = oa__out_of_memory()};
    }
    oa__applied applied =
        command.kind == OA_COMMAND_SPAWN ? spawn(room, &command, message) : apply(room, &command, message, true);
    if (applied.outcome.result == OA_RESULT_APPLIED || applied.outcome.result == OA_RESULT_PENDING) {
        note_change(room, &command);
    }
    return applied;
}

oa_outcome oa_room_put_despawn(oa_room *room, uint32_t owner, uint64_t id) {
    Overanim__V1__Target target = OVERANIM__V1__TARGET__INIT;
    OA_FILL(target, component, id);
    return oa_room_put(room, owner, OA_COMMAND_MESSAGE(DESPAWN, despawn, &target)).outcome;
}

oa_outcome oa_room_put_switch(oa_room *room, uint32_t owner, uint64_t id, bool is_enabled) {
    Overanim__V1__Enable enable = OVERANIM__V1__ENABLE__INIT;
    enable.has_component = id != 0;
    enable.component = id;
    OA_FILL(enable, enabled, is_enabled);
    return oa_room_put(room, owner, OA_COMMAND_MESSAGE(ENABLE, enable, &enable)).outcome;
}

// With a `duration_s` of 0, the scale is the base.
static oa_outcome dilate(oa_room *room, uint32_t owner, uint64_t id, float scale, float duration_s, bool cancels) {
    Overanim__V1__Dilation dilation = OVERANIM__V1__DILATION__INIT;
    dilation.has_component = id != 0;
    dilation.component = id;
    dilation.has_duration = duration_s > 0;
    dilation.duration = duration_s;
    dilation.has_cancel_timed = dilation.cancel_timed = cancels;
    OA_FILL(dilation, scale, scale);
    return oa_room_put(room, owner, OA_COMMAND_MESSAGE(DILATION, dilation, &dilation)).outcome;
}

oa_outcome oa_room_put_scale(oa_room *room, uint32_t owner, uint64_t id, float scale) {
    return dilate(room, owner, id, scale, 0, false);
}

oa_outcome oa_room_put_layers(oa_room *room, uint32_t owner, uint64_t id, const oa__layers *layers) {
    oa__world_info world = oa__world_info_of(room->world);
    if (layers->count == 0) {
        float base = id != 0 ? oa__component_info_of(room->world, id).base_scale : world.base_scale;
        return dilate(room, owner, id, base, 0, true);
    }
    oa_outcome outcome = oa__outcome(OA_RESULT_APPLIED);
    for (uint32_t i = 0; i < layers->count && outcome.result == OA_RESULT_APPLIED; i++) {
        double left_s = (double)(layers->items[i].runs_out_ns - world.unpaused_ns + OA__ALLOWANCE_NS) / 1e9;
        outcome = dilate(room, owner, id, layers->items[i].scale, OA__MIN((float)left_s, OA_DURATION_MAX_S), i == 0);
    }
    return outcome;
}

void oa_room_release_owned(oa_room *room, uint32_t owner) {
    oa_world_release_owned(room->world, owner);
    oa_recorder_add_change(room->recorder, owner, OVERANIM__V1__CHANGE__KIND_RELEASE_OWNED);
}

void oa_room_reset_owned(oa_room *room, uint32_t owner) {
    uint32_t cursor = 0;
    for (uint64_t id; (id = oa__world_next(room->world, &cursor)) != 0;) {
        if (oa__component_info_of(room->world, id).owner == owner) {
            note_despawn(room, id, owner);
        }
    }
    oa_world_reset_owned(room->world, owner);
    oa_recorder_add_change(room->recorder, owner, OVERANIM__V1__CHANGE__KIND_RESET_OWNED);
    oa_settings_reset(room, owner);
}

void oa_room_trim(oa_room *room) {
    oa_world_trim(room->world);
    oa_recorder_add_change(room->recorder, 0, OVERANIM__V1__CHANGE__KIND_TRIM);
}

void oa_room_step(oa_room *room) {
    oa__hub_news news = room->news;
    oa_world_step(room->world);
    oa_room_notify(room, (oa_notice){OA_WORLD_STEPPED, .news = &news});
    size_t count;
    const oa_outcome *outcomes = oa_world_outcomes(room->world, &count);
    for (size_t i = 0; i < count; i++) {
        oa_counter_add(&room->shard->counters->results[outcomes[i].result], 1);
    }
    oa_held_states_follow(room);
    oa_recorder_end_tick(room->recorder);
    room->pending_count = 0;
}
