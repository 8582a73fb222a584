#include "image/merge.h"

#include "base/name.h"
#include "host/convert.h"
#include "hosting/authority.h"
#include "hosting/changes.h"
#include "image/entries.h"
#include "model/time_policy.h"
#include "stream/encode.h"

#define HIT_STOP_MAX_NS ((uint64_t)(OA_HIT_STOP_MAX_S * 1e9))

// One entry on its way into the world.
typedef struct merger {
    oa_authority *authority;
    oa_room *room;
    oa_merge *merge;
    const Overanim__V1__Entry *entry;
    oa__span state;
    uint64_t revision;
    uint64_t then_ns, now_ns; // The moment that a layer must outlast, on its own clock and on the world's.
    oa_kept_component kept;   // Of a component, with its owner's number here.
    oa_image_fault fault;
} merger;

void oa_merge_release(oa_merge *merge, const oa_allocator *allocator) {
    oa__map_release(&merge->named, allocator);
    oa__map_release(&merge->owners, allocator);
    *merge = (oa_merge){0};
}

// Returns whether it was applied.
static bool report(merger *m, oa_command_kind kind, const char *profile, oa_outcome outcome) {
    if (outcome.result != OA_RESULT_APPLIED) {
        oa_results_add_unrestored(&m->authority->results, (oa_unrestored){kind, m->entry->component, profile},
                                  &outcome);
    }
    return outcome.result == OA_RESULT_APPLIED;
}

static void report_fault(merger *m, oa_command_kind kind) {
    report(m, kind, NULL, oa__invalid("state", m->fault.text));
}

// NULL after it has reported why.
static void *unpack(merger *m, oa_command_kind kind, const ProtobufCMessageDescriptor *type, oa__span bytes) {
    oa_arena *arena = &m->room->shard->arena;
    void *message = oa_arena_unpack(arena, type, bytes.bytes, bytes.size);
    if (message == NULL) {
        report(m, kind, NULL, arena->has_refused ? oa__out_of_memory() : oa__invalid("state", "is malformed"));
    }
    return message;
}

static uint32_t owner_here(const merger *m, uint32_t number) {
    uint32_t here = oa__map_get(&m->merge->owners, number);
    return here != OA__NONE ? here : number != OA__NONE ? number : OA_OWNER_DAEMON;
}

static bool merge_owner(merger *m, const oa_known_owner *kept) {
    oa_room *room = m->room;
    const oa_known_owner *rival = oa_owner_find(room, kept->number);
    bool keeps_number = kept->name[0] == '\0' && (rival == NULL || rival->name[0] == '\0');
    uint32_t number = keeps_number ? kept->number | 1 : oa_owner_number(room, kept->name);
    oa_known_owner *owner = oa_owner_add(room, number, kept->name);
    if (owner == NULL) {
        return false;
    }
    owner->has_set_something = true;
    if (m->revision > owner->revision) {
        owner->revision = m->revision;
        owner->fate = kept->fate != OA_FATE_PRESENT ? kept->fate : OA_FATE_AWAITED;
        owner->awaited_ns = room->shard->now_ns;
    }
    return number == kept->number || oa__map_put(&m->merge->owners, room->shard->allocator, kept->number | 1, number);
}

static void merge_owners(merger *m) {
    oa_copies_note_part(m->room, OA_ENTRY_OWNERS);
    oa__field field;
    for (int i = 0; i < OA_OWNERS_MAX && oa_next_entry(&m->state, OA_PART_FIELD_OWNERS, &field); i++) {
        oa_known_owner kept;
        if (!oa_layout_read(&oa_owner_layout, field.span, &kept, &m->fault)) {
            report_fault(m, OA_COMMAND_NONE);
            return;
        }
        if (!merge_owner(m, &kept)) {
            report(m, OA_COMMAND_NONE, NULL, oa__out_of_memory());
            return;
        }
    }
}

static uint64_t capped(uint64_t revision) {
    return OA__MIN(revision, OA_ERA_MAX << OA_ERA_SHIFT);
}

static void merge_settings(merger *m) {
    oa_world_settings settings;
    if (!oa_settings_read(oa_last_entry(m->state, OA_PART_FIELD_SETTINGS), m->then_ns, m->now_ns, &settings,
                          &m->fault)) {
        report_fault(m, OA_COMMAND_NONE);
        return;
    }
    for (int i = 0; i < OA_SETTING_COUNT; i++) {
        settings.values[i].owner = owner_here(m, settings.values[i].owner);
        settings.values[i].revision = capped(settings.values[i].revision);
    }
    for (uint32_t i = 0; i < settings.layer_count; i++) {
        settings.layers[i].owner = owner_here(m, settings.layers[i].owner);
    }
    settings.layers_revision = OA__MAX(capped(settings.layers_revision), 1);
    oa_settings_merge(m->room, &settings);
}

static void take_lineage(merger *m) {
    const oa_lineage *lineage = &m->merge->lineage;
    if (!oa_lineage_read(m->state, OA_PART_FIELD_LINEAGE, &m->merge->lineage, &m->fault)) {
        report_fault(m, OA_COMMAND_NONE);
    }
    for (uint32_t i = 0; i < lineage->count; i++) {
        m->room->origins.generation_floor = OA__MAX(m->room->origins.generation_floor, lineage->items[i].generation);
    }
}

static bool is_in_world(const merger *m, uint64_t key) {
    const oa__profile *present = oa_room_profile(m->room, key);
    oa__writer w = {.allocator = m->room->shard->allocator};
    if (present != NULL) {
        oa__encode_profile(&w, OA_PART_FIELD_PROFILE, &present->def);
    }
    bool is_same =
        present != NULL && !w.has_failed && w.count == m->state.size && memcmp(w.items, m->state.bytes, w.count) == 0;
    oa__writer_release(&w);
    return is_same;
}

static void merge_profile(merger *m) {
    Overanim__V1__Profile *profile = unpack(m, OA_COMMAND_PROFILE, &overanim__v1__profile__descriptor,
                                            oa_last_entry(m->state, OA_PART_FIELD_PROFILE));
    if (profile == NULL) {
        return;
    }
    uint64_t key = oa_profile_key(oa_arena_text(profile->name));
    const oa_sent_profile *sent = oa_sent_profile_find(m->room, key);
    if (sent != NULL && sent->revision >= m->revision) {
        return;
    }
    // Applied again, it would release the states that others have restored.
    oa_outcome outcome =
        !oa_sent_profile_reserve(m->room) ? oa__out_of_memory()
        : is_in_world(m, key)
            ? oa__outcome(OA_RESULT_APPLIED)
            : oa_room_put(m->room, m->authority->owner, OA_COMMAND_MESSAGE(PROFILE, profile, profile)).outcome;
    if (report(m, OA_COMMAND_PROFILE, profile->name, outcome)) {
        oa_sent_profile_put(m->room, key, m->revision);
    }
}

static void merge_part(merger *m) {
    switch (m->entry->part) {
    case OA_ENTRY_OWNERS: merge_owners(m); break;
    case OA_ENTRY_SETTINGS: merge_settings(m); break;
    case OA_ENTRY_LINEAGE: take_lineage(m); break;
    default:
        if ((m->entry->part & OA_ENTRY_PROFILE) != 0) {
            merge_profile(m);
        }
    }
}

static uint32_t slot_of(const merger *m) {
    return oa__scene_find(&m->room->world->scene, m->entry->component);
}

// Spawns it, or gives the one that is there its transform and its owner.
static bool place(merger *m) {
    Overanim__V1__Spawn spawn = OVERANIM__V1__SPAWN__INIT;
    OA_FILL(spawn, component, m->entry->component);
    OA_FILL(spawn, generation, m->kept.birth.generation);
    OA_FILL(spawn, restore, true);
    spawn.position = m->entry->position;
    spawn.rotation = m->entry->rotation;
    spawn.profile = oa_arena_string(&m->room->shard->arena, m->kept.profile, strlen(m->kept.profile));
    return report(m, OA_COMMAND_SPAWN, m->kept.profile,
                  spawn.profile != NULL
                      ? oa_room_put(m->room, m->kept.owner, OA_COMMAND_MESSAGE(SPAWN, spawn, &spawn)).outcome
                      : oa__out_of_memory());
}

static void merge_time_settings(merger *m) {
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
        report(m, OA_COMMAND_CONFIGURE, NULL,
               oa_room_put(m->room, m->kept.owner, OA_COMMAND_MESSAGE(CONFIGURE, configure, &configure)).outcome);
    }
}

static void merge_layers(merger *m) {
    const oa_world *world = m->room->world;
    oa__layers layers;
    if (!oa_kept_layers_read(m->state, m->then_ns, m->now_ns, &layers, &m->fault)) {
        report_fault(m, OA_COMMAND_DILATION);
    } else if (layers.count > 0 || oa__world_class(world, slot_of(m))->layered != OA__NONE) {
        report(m, OA_COMMAND_DILATION, NULL, oa_room_put_layers(m->room, m->kept.owner, m->entry->component, &layers));
    }
}

static void merge_skeleton(merger *m) {
    oa__span bytes = {m->entry->skeleton.data, m->entry->skeleton.len};
    Overanim__V1__Skeleton *skeleton = unpack(m, OA_COMMAND_SKELETON, &overanim__v1__skeleton__descriptor, bytes);
    if (skeleton != NULL) {
        OA_FILL(*skeleton, component, m->entry->component);
        report(m, OA_COMMAND_SKELETON, NULL,
               oa_room_put(m->room, m->kept.owner, OA_COMMAND_MESSAGE(SKELETON, skeleton, skeleton)).outcome);
    }
}

// Applies the update or the stage in `bytes`, or else its end. A component that is not active holds nothing anyway.
static void put_state(merger *m, uint32_t owner, oa__span bytes, bool ends) {
    Overanim__V1__Command *command = unpack(m, OA_COMMAND_SIGNAL, &overanim__v1__command__descriptor, bytes);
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
        report(m, OA_COMMAND_SIGNAL, NULL, oa__invalid("state", "has a command that holds nothing"));
        return;
    }
    oa_applied applied = oa_room_put(m->room, owner, command);
    if (applied.outcome.result == OA_RESULT_PENDING && !ends) {
        oa_results_add_pending_restore(&m->authority->results, m->entry->component, applied.pending);
    } else if (applied.outcome.result != OA_RESULT_NOT_ACCEPTING && !ends) {
        report(m, (oa_command_kind)command->kind_case, NULL, applied.outcome);
    }
}

static void end_states_held_over_http(merger *m) {
    for (const oa_held_state *state = oa_held_state_first(m->room, m->entry->component); state != NULL;
         state = oa_held_state_next(m->room, state)) {
        if (state->owner == OA_OWNER_HTTP) {
            put_state(m, OA_OWNER_HTTP, (oa__span){state->command, state->size}, true);
        }
    }
}

// The authority's own were released when it went, unless another has taken them over.
static void merge_states(merger *m, bool takes_those_over_http) {
    if (takes_those_over_http) {
        end_states_held_over_http(m);
    }
    oa__span rest = m->state;
    oa__field field;
    for (int i = 0; i < OA_RESPONSES_MAX + OA_REGIONS_MAX && oa_next_entry(&rest, OA_KEPT_STATES, &field); i++) {
        oa_kept_state kept;
        if (!oa_layout_read(&oa_kept_state_layout, field.span, &kept, &m->fault)) {
            report_fault(m, OA_COMMAND_SIGNAL);
            return;
        }
        if (kept.owner == OA_OWNER_HTTP ? takes_those_over_http : !oa_state_is_held(m->room, kept.id)) {
            put_state(m, kept.owner == OA_OWNER_HTTP ? OA_OWNER_HTTP : m->authority->owner, kept.command, false);
        }
    }
}

static void merge_aspects(merger *m, uint32_t aspects) {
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
        report(m, OA_COMMAND_ENABLE, NULL, oa_room_put_switch(m->room, m->kept.owner, id, m->kept.is_enabled));
    }
    if ((aspects & OA_ASPECT_SCALE) != 0 && present.base_scale != m->kept.base_scale) {
        report(m, OA_COMMAND_DILATION, NULL, oa_room_put_scale(m->room, m->kept.owner, id, m->kept.base_scale));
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

static bool is_there(const merger *m) {
    const oa_origin *origin = oa_origin_of_holder(m->room, m->entry->component);
    uint32_t slot = slot_of(m);
    return slot != OA__NONE &&
           is_same_birth(m->kept.birth, (oa_ancestor){origin != NULL ? origin->birth.epoch : m->room->news.epoch,
                                                      m->room->world->scene.components.items[slot].generation});
}

// Of one that is not there.
static bool has_been_despawned(const merger *m) {
    const oa_origin *origin = oa_origin_find(m->room, m->entry->component);
    const oa_known_owner *owner = oa_owner_find(m->room, m->kept.owner);
    if (m->merge->is_of_this_world || (owner != NULL && owner->has_reset)) {
        return true;
    }
    return origin != NULL && (origin->birth.epoch == 0 || is_same_birth(origin->birth, m->kept.birth))
               ? origin->presence == OA_ORIGIN_DESPAWNED
               : oa_lineage_reaches(&m->room->origins.ancestors, m->kept.birth);
}

static oa_revisions revisions_of(const merger *m) {
    oa_revisions revisions = {{m->revision}};
    for (int i = 1; i < OA_ASPECT_COUNT; i++) {
        revisions.of[i] = OA__MAX(capped(m->kept.restored.of[i] != 0 ? m->kept.restored.of[i] : m->kept.revision), 1);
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
static bool supersedes(const merger *m, const oa_origin *rival) {
    oa_revisions revisions = revisions_of(m);
    return oa_lineage_reaches(&m->merge->lineage, rival->birth) || first_era(&revisions) > first_era(&rival->revisions);
}

// One whose id is taken is gone. One that fails otherwise is remembered, so that the next to bring it is told too.
static void bring_back(merger *m) {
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
            report(m, OA_COMMAND_SPAWN, m->kept.profile, oa__outcome(OA_RESULT_EXISTS));
            oa_authority_lose(m->authority, id, m->kept.birth.generation);
        }
    } else if (is_wanted && origin == NULL) {
        report(m, OA_COMMAND_SPAWN, m->kept.profile, oa__out_of_memory());
    } else if (is_wanted && place(m)) {
        origin->presence = OA_ORIGIN_ALIVE;
        merge_aspects(m, OA_ASPECT_ALL & ~OA_ASPECT_TRANSFORM);
    }
}

static void merge_component(merger *m) {
    oa_merge *merge = m->merge;
    if (!merge->is_of_this_world && !oa__map_put(&merge->named, m->room->shard->allocator, m->entry->component, 1)) {
        merge->lineage.count = 0; // What it lacks is no longer known.
    }
    if (!oa_layout_read(&oa_kept_component_layout, m->state, &m->kept, &m->fault)) {
        report_fault(m, OA_COMMAND_SPAWN);
        return;
    }
    m->kept.owner = owner_here(m, m->kept.owner);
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

// Changes here must have later revisions than any in an earlier world, also in the copies that are kept already.
static void outlive(oa_room *room, uint64_t revision) {
    uint64_t era = (revision >> OA_ERA_SHIFT) + 1;
    if (era > room->origins.era) {
        room->origins.era = era;
        oa_copies_begin_again(room);
    }
}

// Despawns what an earlier copy has brought, and this one knows to be gone.
static void finish(oa_authority *authority) {
    oa_room *room = authority->room;
    oa_merge *merge = &authority->merge;
    for (uint32_t i = 0; i < room->origins.components.count; i++) {
        const oa_origin *origin = &room->origins.components.items[i];
        if (origin->presence == OA_ORIGIN_ALIVE && oa_lineage_reaches(&merge->lineage, origin->birth) &&
            oa__map_get(&merge->named, origin->component) == OA__NONE) {
            oa_room_put_despawn(room, authority->owner, origin->component);
        }
    }
    for (uint32_t i = merge->lineage.count; i-- > 0;) {
        oa_lineage_add(&room->origins.ancestors, merge->lineage.items[i]);
    }
    oa_copies_note_part(room, OA_ENTRY_LINEAGE);
    oa_merge_release(merge, room->shard->allocator);
    authority->copy.is_awaited = false;
}

void oa_merge_part(oa_authority *authority, const Overanim__V1__Restore *part) {
    oa_room *room = authority->room;
    oa_merge *merge = &authority->merge;
    if (part->first && authority->copy.is_awaited) {
        oa_merge_release(merge, room->shard->allocator);
        merge->has_begun = true;
        merge->is_of_this_world = part->epoch == room->news.epoch;
    }
    if (!merge->has_begun) { // It is left from an attempt that a lost connection cut short.
        return;
    }
    for (size_t i = 0; i < part->n_entries; i++) {
        const Overanim__V1__Entry *entry = part->entries[i];
        merger m = {.authority = authority,
                    .room = room,
                    .merge = merge,
                    .entry = entry,
                    .state = {entry->state.data, entry->state.len},
                    .revision = OA__MAX(capped(entry->revision), 1),
                    .then_ns = entry->age_ns + HIT_STOP_MAX_NS,
                    .now_ns = room->world->unpaused_ns + HIT_STOP_MAX_NS};
        if (!merge->is_of_this_world) {
            outlive(room, m.revision);
        }
        if (entry->component != 0) {
            merge_component(&m);
        } else if (!merge->is_of_this_world) {
            merge_part(&m);
        }
    }
    if (part->last) {
        finish(authority);
    }
}
