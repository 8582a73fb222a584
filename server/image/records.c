#include "image/records.h"

#include "hosting/profiles.h"
#include "image/entries.h"
#include "overanim/image/v1/image.pb-c.h"

#define OA_STRUCT oa__map_entry
static const oa_layout list_owner_layout =
    OA_LAYOUT(overanim__image__v1__list_owner__descriptor, {OA_MEMBER_AT(viewer_hash, key), .low = 1, .high = 0x1p64},
              {OA_MEMBER_AT(owner, value)});
#undef OA_STRUCT

void oa_records_save(oa__writer *w, const oa_room *room) {
    const oa_origins *origins = &room->origins;
    oa_settings_put(w, OA_IMAGE_SETTINGS, room, OA_CHANGED_HERE);
    for (uint32_t i = 0; i < room->owners.count; i++) {
        oa_layout_put(w, OA_IMAGE_OWNERS, &oa_owner_layout, &room->owners.items[i]);
    }
    for (uint32_t i = 0; i < room->held_states.firsts.capacity; i++) {
        for (const oa_held_state *state = oa_held_state_first(room, room->held_states.firsts.entries[i].key);
             state != NULL; state = oa_held_state_next(room, state)) {
            oa_held_state_write(w, OA_IMAGE_HELD_STATES, state);
        }
    }
    for (uint32_t i = 0; i < room->list_owners.capacity; i++) {
        if (room->list_owners.entries[i].key != 0) {
            oa_layout_put(w, OA_IMAGE_LIST_OWNERS, &list_owner_layout, &room->list_owners.entries[i]);
        }
    }
    oa_lineage_put(w, OA_IMAGE_ANCESTORS, &origins->ancestors);
    for (uint32_t i = 0; i < origins->components.count; i++) {
        oa_layout_put(w, OA_IMAGE_ORIGINS, &oa_origin_layout, &origins->components.items[i]);
    }
    for (uint32_t i = 0; i < origins->profiles.count; i++) {
        oa_layout_put(w, OA_IMAGE_SENT_PROFILES, &oa_sent_profile_layout, &origins->profiles.items[i]);
    }
}

typedef union record {
    oa_known_owner owner;
    oa_kept_state state;
    oa_origin origin;
    oa_sent_profile profile;
    oa__map_entry list_owner;
} record;

// NULL for any other field.
static const oa_layout *layout_of(uint32_t field) {
    switch (field) {
    case OA_IMAGE_OWNERS: return &oa_owner_layout;
    case OA_IMAGE_HELD_STATES: return &oa_kept_state_layout;
    case OA_IMAGE_ORIGINS: return &oa_origin_layout;
    case OA_IMAGE_SENT_PROFILES: return &oa_sent_profile_layout;
    case OA_IMAGE_LIST_OWNERS: return &list_owner_layout;
    default: return NULL;
    }
}

bool oa_records_check(oa__span image, oa_image_fault *fault) {
    if (!oa_settings_read(oa_last_entry(image, OA_IMAGE_SETTINGS), 0, 0, &(oa_world_settings){0}, fault) ||
        !oa_lineage_read(image, OA_IMAGE_ANCESTORS, &(oa_lineage){0}, fault)) {
        return false;
    }
    for (oa__field field; oa__next_field(&image, &field);) {
        record r;
        if (layout_of(field.number) != NULL && !oa_layout_read(layout_of(field.number), field.span, &r, fault)) {
            return false;
        }
        if (field.number == OA_IMAGE_HELD_STATES &&
            (r.state.id.component == 0 || r.state.command.size == 0 || r.state.command.size > OA_HELD_COMMAND_BYTES)) {
            return oa_image_fail(fault, "a held state has no component, no command, or too long a one");
        }
    }
    return true;
}

static bool install_sent_profile(oa_room *room, uint64_t key, uint64_t revision) {
    bool has_memory = oa_sent_profile_reserve(room);
    if (has_memory && oa_room_profile(room, key) != NULL) {
        oa_sent_profile_put(room, key, revision);
    }
    return has_memory;
}

static bool install_owner(oa_room *room, const oa_known_owner *saved) {
    oa_known_owner *owner = oa_owner_add(room, saved->number, saved->name);
    if (owner != NULL) {
        *owner = *saved;
        owner->awaited_ns = room->shard->now_ns;
    }
    return owner != NULL;
}

static bool install_held_state(oa_room *room, const oa_kept_state *saved) {
    bool has_memory = oa_held_state_reserve(room);
    if (has_memory) {
        oa_held_state_put(room, saved->id, saved->owner, saved->command);
    }
    return has_memory;
}

static bool install(oa_room *room, uint32_t field, const record *r) {
    switch (field) {
    case OA_IMAGE_OWNERS: return install_owner(room, &r->owner);
    case OA_IMAGE_HELD_STATES: return install_held_state(room, &r->state);
    case OA_IMAGE_ORIGINS: return oa_origin_put(room, r->origin) != NULL;
    case OA_IMAGE_SENT_PROFILES: return install_sent_profile(room, r->profile.key, r->profile.revision);
    default: return oa__map_put(&room->list_owners, room->shard->allocator, r->list_owner.key, r->list_owner.value);
    }
}

// The first release recorded none of this. A profile is taken to have been sent, unless it is one of this node's files.
static bool infer(oa_room *room, uint32_t settings_owner) {
    const oa__scene *scene = &room->world->scene;
    oa_settings_begin(room, settings_owner);
    bool has_memory = true;
    for (uint32_t i = 0; has_memory && i < scene->profiles.count; i++) {
        has_memory = oa_profiles_include(room->shard, &scene->profiles.items[i]->def) ||
                     install_sent_profile(room, scene->profiles.items[i]->name_key, OA_CHANGED_HERE);
    }
    return has_memory;
}

bool oa_records_install(oa_room *room, const oa_saved_room *saved, oa__span image) {
    oa_image_fault fault = {0};
    oa__span settings = oa_last_entry(image, OA_IMAGE_SETTINGS);
    if (settings.size == 0) {
        return infer(room, saved->settings_owner);
    }
    room->origins.era = saved->era;
    room->origins.generation_floor = saved->generation_floor;
    oa_settings_read(settings, 0, room->world->unpaused_ns, &room->settings, &fault);
    oa_lineage_read(image, OA_IMAGE_ANCESTORS, &room->origins.ancestors, &fault);
    bool has_memory = true;
    for (oa__field field; has_memory && oa__next_field(&image, &field);) {
        record r;
        if (layout_of(field.number) != NULL) {
            oa_layout_read(layout_of(field.number), field.span, &r, &fault);
            has_memory = install(room, field.number, &r);
        }
    }
    return has_memory;
}
