// Merges a component's entry: decides whether it is to be there, and then brings each aspect that is later.
#include "image/merger.h"
#include "model/time_policy.h"

static uint32_t slot_of(const oa_merger *m) {
    return oa__scene_find(&m->room->world->scene, m->entry->component);
}

// Spawns it, or gives the one that is there its transform and its owner.
static bool place(oa_merger *m) {
    Overanim__V1__Spawn spawn = OVERANIM__V1__SPAWN__INIT;
    OA_FILL(spawn, component, m->entry->component);
    OA_FILL(spawn, generation, m->kept.birth.generation);
    OA_FILL(spawn, restore, true);
    spawn.position = m->entry->position;
    spawn.rotation = m->entry->rotation;
    spawn.profile = oa_arena_string(&m->room->shard->arena, m->kept.profile, strlen(m->kept.profile));
    return oa_merger_report(m, OA_COMMAND_SPAWN, m->kept.profile,
                            spawn.profile != NULL
                                ? oa_room_put(m->room, m->kept.owner, OA_COMMAND_MESSAGE(SPAWN, spawn, &spawn)).outcome
                                : oa__out_of_memory());
}

static void merge_time_settings(oa_merger *m) {
    const oa_time_settings *present = &oa__world_class(m->room->world, slot_of(m))->state.settings;
    Overanim__V1__Configure configure = OVERANIM__V1__CONFIGURE__INIT;
    bool differs = false;
#define SET(field) \
    configure.has_##field = present->field != m->kept.time.field; \
    memcpy(&configure.field, &m->kept.time.field, sizeof configure.field); \
    differs |= configure.has_##field;
    OA__EACH_TIME_SETTING(SET)
#undef SET
    OA_FILL(configure, component, m->entry->component);
    if (differs) {
        oa_merger_report(
            m, OA_COMMAND_CONFIGURE, NULL,
            oa_room_put(m->room, m->kept.owner, OA_COMMAND_MESSAGE(CONFIGURE, configure, &configure)).outcome);
    }
}

static void merge_layers(oa_merger *m) {
    const oa_world *world = m->room->world;
    oa__layers layers;
    if (!oa_kept_layers_read(m->state, m->then_ns, m->now_ns, &layers, &m->fault)) {
        oa_merger_report_fault(m, OA_COMMAND_DILATION);
    } else if (layers.count > 0 || oa__world_class(world, slot_of(m))->layered != OA__NONE) {
        oa_merger_report(m, OA_COMMAND_DILATION, NULL,
                         oa_room_put_layers(m->room, m->kept.owner, m->entry->component, &layers));
    }
}

static void merge_skeleton(oa_merger *m) {
    oa__span bytes = {m->entry->skeleton.data, m->entry->skeleton.len};
    Overanim__V1__Skeleton *skeleton =
        oa_merger_unpack(m, OA_COMMAND_SKELETON, &overanim__v1__skeleton__descriptor, bytes);
    if (skeleton != NULL) {
        OA_FILL(*skeleton, component, m->entry->component);
        oa_merger_report(m, OA_COMMAND_SKELETON, NULL,
                         oa_room_put(m->room, m->kept.owner, OA_COMMAND_MESSAGE(SKELETON, skeleton, skeleton)).outcome);
    }
}

// Applies the update or the stage in `bytes`, or else its end. A component that is not active holds nothing anyway.
static void put_state(oa_merger *m, uint32_t owner, oa__span bytes, bool ends) {
    Overanim__V1__Command *command = oa_merger_unpack(m, OA_COMMAND_SIGNAL, &overanim__v1__command__descriptor, bytes);
    if (command == NULL) {
        return;
    }
    if (command->kind_case == OVERANIM__V1__COMMAND__KIND_SIGNAL) {
        OA_FILL(*command->signal, restore, true);
        OA_FILL(*command->signal, lifecycle,
                ends ? OVERANIM__V1__LIFECYCLE__LIFECYCLE_STATE_END : OVERANIM__V1__LIFECYCLE__LIFECYCLE_STATE_UPDATE);
        command->signal->has_key = false;
        command->signal->key = 0;
    } else if (command->kind_case == OVERANIM__V1__COMMAND__KIND_STAGE) {
        OA_FILL(*command->stage, restore, true);
        command->stage->phase = ends ? OVERANIM__V1__MOTION_PHASE__MOTION_PHASE_STABLE : command->stage->phase;
    } else {
        oa_merger_report(m, OA_COMMAND_SIGNAL, NULL, oa__invalid("state", "has a command that holds nothing"));
        return;
    }
    oa_applied applied = oa_room_put(m->room, owner, command);
    if (applied.outcome.result == OA_RESULT_PENDING && !ends) {
        oa_results_add_pending_restore(&m->authority->results, m->entry->component, applied.pending);
    } else if (applied.outcome.result != OA_RESULT_NOT_ACCEPTING && !ends) {
        oa_merger_report(m, (oa_command_kind)command->kind_case, NULL, applied.outcome);
    }
}

static void end_states_held_over_http(oa_merger *m) {
    for (const oa_held_state *state = oa_held_state_first(m->room, m->entry->component); state != NULL;
         state = oa_held_state_next(m->room, state)) {
        if (state->owner == OA_OWNER_HTTP) {
            put_state(m, OA_OWNER_HTTP, (oa__span){state->command, state->size}, true);
        }
    }
}

// The authority's own were released when it went, unless another has taken them over.
static void merge_states(oa_merger *m, bool takes_those_over_http) {
    if (takes_those_over_http) {
        end_states_held_over_http(m);
    }
    oa__span rest = m->state;
    oa__field field;
    for (int i = 0; i < OA_HELD_STATES_MAX && oa_next_entry(&rest, OA_KEPT_STATES, &field); i++) {
        oa_kept_state kept;
        if (!oa_layout_read(&oa_kept_state_layout, field.span, &kept, &m->fault)) {
            oa_merger_report_fault(m, OA_COMMAND_SIGNAL);
            return;
        }
        if (kept.owner == OA_OWNER_HTTP ? takes_those_over_http : !oa_state_is_held(m->room, kept.id)) {
            put_state(m, kept.owner == OA_OWNER_HTTP ? OA_OWNER_HTTP : m->authority->owner, kept.command, false);
        }
    }
}

static void merge_aspects(oa_merger *m, uint32_t aspects) {
    const oa_world *world = m->room->world;
    uint64_t id = m->entry->component;
    if ((aspects & OA_ASPECT_TRANSFORM) != 0) {
        place(m);
    }
    if ((aspects & OA_ASPECT_TIME) != 0) {
        merge_time_settings(m);
    }
    oa__time_state present = oa__world_class(world, slot_of(m))->state;
    if ((aspects & OA_ASPECT_SWITCH) != 0 && present.is_enabled != m->kept.is_enabled) {
        oa_merger_report(m, OA_COMMAND_ENABLE, NULL,
                         oa_room_put_switch(m->room, m->kept.owner, id, m->kept.is_enabled));
    }
    if ((aspects & OA_ASPECT_SCALE) != 0 && present.base_scale != m->kept.base_scale) {
        oa_merger_report(m, OA_COMMAND_DILATION, NULL,
                         oa_room_put_scale(m->room, m->kept.owner, id, m->kept.base_scale));
    }
    if ((aspects & OA_ASPECT_LAYERS) != 0) {
        merge_layers(m);
    }
    if ((aspects & OA_ASPECT_SKELETON) != 0 && m->entry->skeleton.len > 0) {
        merge_skeleton(m);
    }
    merge_states(m, (aspects & OA_ASPECT_STATES) != 0);
}

static bool is_same_birth(oa_ancestor a, oa_ancestor b) {
    return a.epoch == b.epoch && a.generation == b.generation;
}

static bool is_there(const oa_merger *m) {
    const oa_origin *origin = oa_origin_of_holder(m->room, m->entry->component);
    uint32_t slot = slot_of(m);
    return slot != OA__NONE &&
           is_same_birth(m->kept.birth, (oa_ancestor){origin != NULL ? origin->birth.epoch : m->room->news.epoch,
                                                      m->room->world->scene.components.items[slot].generation});
}

// Of one that is not there.
static bool has_been_despawned(const oa_merger *m) {
    const oa_origin *origin = oa_origin_find(m->room, m->entry->component);
    const oa_known_owner *owner = oa_owner_find(m->room, m->kept.owner);
    if (m->merge->is_of_this_world || (owner != NULL && owner->has_reset)) {
        return true;
    }
    return origin != NULL && (origin->birth.epoch == 0 || is_same_birth(origin->birth, m->kept.birth))
               ? origin->presence == OA_ORIGIN_DESPAWNED
               : oa_lineage_reaches(&m->room->origins.ancestors, m->kept.birth);
}

static oa_revisions revisions_of(const oa_merger *m) {
    oa_revisions revisions = {{m->revision}};
    for (int i = 1; i < OA_ASPECT_COUNT; i++) {
        revisions.of[i] =
            OA__MAX(oa_revision_capped(m->kept.restored.of[i] != 0 ? m->kept.restored.of[i] : m->kept.revision), 1);
    }
    return revisions;
}

static uint64_t first_era(const oa_revisions *revisions) {
    uint64_t first = OA_CHANGED_HERE;
    for (int i = 0; i < OA_ASPECT_COUNT; i++) {
        first = OA__MIN(first, revisions->of[i]);
    }
    return first >> OA_ERA_SHIFT;
}

// Whether the copy knows that another holder of the id is gone, or has its own from a later world.
static bool supersedes(const oa_merger *m, const oa_origin *rival) {
    oa_revisions revisions = revisions_of(m);
    return oa_lineage_reaches(&m->merge->lineage, rival->birth) || first_era(&revisions) > first_era(&rival->revisions);
}

// One whose id is taken is gone. One that fails otherwise is remembered, so that the next to bring it is told too.
static void bring_back(oa_merger *m) {
    oa_room *room = m->room;
    uint64_t id = m->entry->component;
    bool is_wanted = !has_been_despawned(m);
    const oa_origin *rival = oa_origin_of_holder(room, id);
    if (is_wanted && rival != NULL && supersedes(m, rival)) {
        oa_room_put_despawn(room, m->authority->owner, id);
    }
    uint32_t slot = slot_of(m);
    oa_presence_here presence = slot != OA__NONE ? OA_ORIGIN_DESPAWNED : OA_ORIGIN_FAILED;
    oa_origin *origin = NULL;
    if (is_wanted && oa_origin_of_holder(room, id) == NULL) {
        origin = oa_origin_put(room, (oa_origin){id, m->kept.birth, revisions_of(m), presence});
    }
    if (slot != OA__NONE) {
        if (m->kept.owner == m->authority->owner && room->world->members.items[slot].owner != m->kept.owner) {
            oa_merger_report(m, OA_COMMAND_SPAWN, m->kept.profile, oa__outcome(OA_RESULT_EXISTS));
            oa_authority_lose(m->authority, id, m->kept.birth.generation);
        }
    } else if (is_wanted && origin == NULL) {
        oa_merger_report(m, OA_COMMAND_SPAWN, m->kept.profile, oa__out_of_memory());
    } else if (is_wanted && place(m)) {
        origin->presence = OA_ORIGIN_ALIVE;
        merge_aspects(m, OA_ASPECT_ALL & ~OA_ASPECT_TRANSFORM);
    }
}

void oa_merger_take_component(oa_merger *m) {
    oa_merge *merge = m->merge;
    if (!merge->is_of_this_world && !oa__map_put(&merge->named, m->room->shard->allocator, m->entry->component, 1)) {
        merge->lineage.count = 0; // What it lacks is no longer known.
    }
    if (!oa_layout_read(&oa_kept_component_layout, m->state, &m->kept, &m->fault)) {
        oa_merger_report_fault(m, OA_COMMAND_SPAWN);
        return;
    }
    m->kept.owner = oa_merger_owner(m, m->kept.owner);
    if (!is_there(m)) {
        bring_back(m);
        return;
    }
    oa_origin *origin = oa_origin_of_holder(m->room, m->entry->component);
    oa_revisions revisions = revisions_of(m);
    uint32_t later = origin != NULL && !merge->is_of_this_world ? oa_origin_raise(origin, &revisions) : 0;
    if (later != 0) {
        oa_copies_note_component(m->room, m->entry->component, OA_ASPECT_ALL, 0);
    }
    merge_aspects(m, later);
}
