#include "image/entries.h"

#include "hosting/copy.h"
#include "image/parts.h"
#include "maths/scalar.h"
#include "overanim/image/v1/image.pb-c.h"
#include "stream/encode.h"
#include "stream/motion.h"

#include <stdio.h>

// The numbers of the fields of Entry, in session.proto.
enum {
    ENTRY_COMPONENT = 1,
    ENTRY_PART = 2,
    ENTRY_REVISION = 3,
    ENTRY_GONE = 4,
    ENTRY_STATE = 5,
    ENTRY_SKELETON = 6,
    ENTRY_POSITION = 7,
    ENTRY_ROTATION = 8,
    ENTRY_GENERATION = 10,
};
enum { SETTINGS_LAYERS = 4 };

#define SCALE .high = OA_TIME_SCALE_MAX
#define LAYER_NS_MAX ((uint64_t)OA_DURATION_MAX_S * OA__NS_PER_S)

#define OA_STRUCT oa_ancestor
const oa_layout oa_ancestor_layout =
    OA_LAYOUT(overanim__image__v1__ancestor__descriptor, {OA_MEMBER(epoch)}, {OA_MEMBER(generation)});
#undef OA_STRUCT

#define OA_STRUCT oa_revisions
static const oa_layout revisions_layout =
    OA_LAYOUT(overanim__image__v1__revisions__descriptor, {OA_MEMBER_AT(transform, of[0])}, {OA_MEMBER_AT(time, of[1])},
              {OA_MEMBER_AT(enabled, of[2])}, {OA_MEMBER_AT(scale, of[3])}, {OA_MEMBER_AT(layers, of[4])},
              {OA_MEMBER_AT(states, of[5])}, {OA_MEMBER_AT(skeleton, of[6])});
#undef OA_STRUCT

#define OA_STRUCT oa_kept_component
const oa_layout oa_kept_component_layout =
    OA_LAYOUT(overanim__image__v1__kept_component__descriptor, {OA_MEMBER(birth), .layout = &oa_ancestor_layout},
              {OA_MEMBER(owner)}, {OA_MEMBER(profile)}, {OA_MEMBER(time), .layout = &oa_time_settings_layout},
              {OA_MEMBER(base_scale), SCALE}, {OA_MEMBER(is_enabled)}, {OA_BY_HAND(layers)}, {OA_BY_HAND(states)},
              {OA_MEMBER(revision)}, {OA_MEMBER(restored), .layout = &revisions_layout});
#undef OA_STRUCT

#define OA_STRUCT oa_kept_state
const oa_layout oa_kept_state_layout = OA_LAYOUT(overanim__image__v1__kept_state__descriptor, {OA_MEMBER(owner)},
                                                 {OA_MEMBER(command)}, {OA_MEMBER_AT(component, id.component)},
                                                 {OA_MEMBER_AT(name, id.name)}, {OA_MEMBER_AT(source, id.source)});
#undef OA_STRUCT

#define OA_STRUCT oa_known_owner
const oa_layout oa_owner_layout =
    OA_LAYOUT(overanim__image__v1__owner__descriptor, {OA_MEMBER(name)}, {OA_MEMBER(number)}, {OA_MEMBER(fate)},
              {OA_MEMBER(has_set_something)}, {OA_MEMBER(is_back)}, {OA_MEMBER(has_reset)}, {OA_MEMBER(revision)});
#undef OA_STRUCT

#define OA_STRUCT oa_origin
const oa_layout oa_origin_layout =
    OA_LAYOUT(overanim__image__v1__origin__descriptor, {OA_MEMBER(component), .low = 1, .high = 0x1p64},
              {OA_MEMBER(birth), .layout = &oa_ancestor_layout}, {OA_MEMBER(revisions), .layout = &revisions_layout},
              {OA_MEMBER(presence)});
#undef OA_STRUCT

#define OA_STRUCT oa_sent_profile
const oa_layout oa_sent_profile_layout =
    OA_LAYOUT(overanim__image__v1__sent_profile__descriptor, {OA_MEMBER(key)}, {OA_MEMBER(revision)});
#undef OA_STRUCT

#define OA_STRUCT oa_setting
static const oa_layout setting_layout = OA_LAYOUT(overanim__image__v1__setting__descriptor, {OA_MEMBER(value), SCALE},
                                                  {OA_MEMBER(owner)}, {OA_MEMBER(revision)}, {OA_MEMBER(is_lifted)});
#undef OA_STRUCT

#define OA_STRUCT oa_world_layer
static const oa_layout world_layer_layout =
    OA_LAYOUT(overanim__image__v1__world_layer__descriptor, {OA_MEMBER(scale), SCALE}, {OA_MEMBER(runs_out_ns)},
              {OA_MEMBER(owner)}, {OA_MEMBER(is_lifted)});
#undef OA_STRUCT

#define OA_STRUCT oa_world_settings
static const oa_layout settings_layout =
    OA_LAYOUT(overanim__image__v1__settings__descriptor,
              {OA_MEMBER_AT(enabled, values[OA_SETTING_SWITCH]), .layout = &setting_layout},
              {OA_MEMBER_AT(scale, values[OA_SETTING_SCALE]), .layout = &setting_layout},
              {OA_MEMBER_AT(paused, values[OA_SETTING_PAUSE]), .layout = &setting_layout}, {OA_BY_HAND(layers)},
              {OA_MEMBER(layers_revision)});
#undef OA_STRUCT

// Moves the end of a layer from a clock that read `then_ns` to one that reads `now_ns`. False if it has run out.
static bool move_end(uint64_t *runs_out_ns, uint64_t then_ns, uint64_t now_ns) {
    bool is_running = *runs_out_ns > then_ns;
    *runs_out_ns = now_ns + OA__MIN(*runs_out_ns - then_ns, LAYER_NS_MAX);
    return is_running;
}

void oa_settings_put(oa__writer *w, uint32_t field, const oa_room *room, uint64_t revision) {
    oa_world_settings settings = room->settings;
    for (int i = 0; i < OA_SETTING_COUNT; i++) {
        settings.values[i].revision = oa_revision_or(settings.values[i].revision, revision);
    }
    settings.layers_revision = oa_revision_or(settings.layers_revision, revision);
    uint32_t start = oa__open(w, field);
    oa_layout_put_fields(w, &settings_layout, &settings);
    for (uint32_t i = 0; i < settings.layer_count; i++) {
        if (move_end(&settings.layers[i].runs_out_ns, room->world->unpaused_ns, 0)) {
            oa_layout_put(w, SETTINGS_LAYERS, &world_layer_layout, &settings.layers[i]);
        }
    }
    oa__close(w, start);
}

bool oa_settings_read(oa__span bytes, uint64_t then_ns, uint64_t now_ns, oa_world_settings *settings,
                      oa_image_fault *fault) {
    settings->layer_count = 0;
    if (!oa_layout_read(&settings_layout, bytes, settings, fault)) {
        return false;
    }
    for (oa__field entry;
         settings->layer_count < OA_TIMED_LAYERS_MAX && oa_next_entry(&bytes, SETTINGS_LAYERS, &entry);) {
        oa_world_layer *layer = &settings->layers[settings->layer_count];
        if (!oa_layout_read(&world_layer_layout, entry.span, layer, fault)) {
            return false;
        }
        settings->layer_count += move_end(&layer->runs_out_ns, then_ns, now_ns);
    }
    return true;
}

bool oa_kept_layers_read(oa__span component, uint64_t then_ns, uint64_t now_ns, oa__layers *layers,
                         oa_image_fault *fault) {
    layers->count = 0;
    for (oa__field entry; layers->count < OA_TIMED_LAYERS_MAX && oa_next_entry(&component, OA_KEPT_LAYERS, &entry);) {
        oa__layer *layer = &layers->items[layers->count];
        if (!oa_layout_read(&oa_layer_layout, entry.span, layer, fault)) {
            return false;
        }
        layers->count += move_end(&layer->runs_out_ns, then_ns, now_ns);
    }
    return true;
}

void oa_lineage_put(oa__writer *w, uint32_t field, const oa_lineage *lineage) {
    for (uint32_t i = lineage->count; i-- > 0;) {
        oa_layout_put(w, field, &oa_ancestor_layout, &lineage->items[i]);
    }
}

bool oa_lineage_read(oa__span message, uint32_t field, oa_lineage *lineage, oa_image_fault *fault) {
    for (oa__field entry; oa_next_entry(&message, field, &entry);) {
        oa_ancestor ancestor;
        if (!oa_layout_read(&oa_ancestor_layout, entry.span, &ancestor, fault)) {
            return false;
        }
        oa_lineage_add(lineage, ancestor);
    }
    return true;
}

void oa_held_state_write(oa__writer *w, uint32_t field, const oa_held_state *state) {
    oa_layout_put(w, field, &oa_kept_state_layout,
                  &(oa_kept_state){state->owner, {state->command, state->size}, state->id});
}

static uint32_t open_part(oa__writer *w, uint32_t field, uint64_t key, uint64_t revision) {
    uint32_t entry = oa__open(w, field);
    oa__put_fixed64(w, ENTRY_PART, key);
    oa__put_varint(w, ENTRY_REVISION, revision);
    return entry;
}

void oa_entry_put_part(oa__writer *w, uint32_t field, const oa_room *room, uint32_t part) {
    uint32_t entry = open_part(w, field, part, oa_revision_now(room));
    uint32_t state = oa__open(w, ENTRY_STATE);
    if (part == OA_ENTRY_SETTINGS) {
        oa_settings_put(w, OA_PART_FIELD_SETTINGS, room, oa_revision_now(room));
    } else if (part == OA_ENTRY_LINEAGE) {
        oa_lineage lineage = oa_lineage_of(room);
        oa_lineage_put(w, OA_PART_FIELD_LINEAGE, &lineage);
    }
    for (uint32_t i = 0; part == OA_ENTRY_OWNERS && i < room->owners.count; i++) {
        if (room->owners.items[i].has_set_something) {
            oa_layout_put(w, OA_PART_FIELD_OWNERS, &oa_owner_layout, &room->owners.items[i]);
        }
    }
    oa__close(w, state);
    oa__close(w, entry);
}

void oa_entry_put_profile(oa__writer *w, uint32_t field, const oa_room *room, const oa_sent_profile *sent) {
    uint32_t entry =
        open_part(w, field, sent->key | OA_ENTRY_PROFILE, oa_revision_or(sent->revision, oa_revision_now(room)));
    uint32_t state = oa__open(w, ENTRY_STATE);
    oa__encode_profile(w, OA_PART_FIELD_PROFILE, &oa_room_profile(room, sent->key)->def);
    oa__close(w, state);
    oa__close(w, entry);
}

static void put_state(oa__writer *w, const oa_room *room, uint32_t slot, const oa_origin *origin, uint32_t reader) {
    const oa_world *world = room->world;
    const oa__component *component = &world->scene.components.items[slot];
    const oa__time_class *class = oa__world_class(world, slot);
    oa_kept_component kept = {.birth = {origin != NULL ? origin->birth.epoch : room->news.epoch, component->generation},
                              .owner = world->members.items[slot].owner,
                              .time = class->state.settings,
                              .base_scale = class->state.base_scale,
                              .is_enabled = class->state.is_enabled,
                              .revision = oa_revision_now(room)};
    for (int i = 1; origin != NULL && i < OA_ASPECT_COUNT; i++) {
        kept.restored.of[i] = oa_revision_or(origin->revisions.of[i], 0);
    }
    snprintf(kept.profile, sizeof kept.profile, "%s", oa__scene_profile(&world->scene, slot)->def.name);
    uint32_t start = oa__open(w, ENTRY_STATE);
    oa_layout_put_fields(w, &oa_kept_component_layout, &kept);
    for (uint32_t i = 0; class->layered != OA__NONE && i < world->layered.items[class->layered].layers.count; i++) {
        oa__layer layer = world->layered.items[class->layered].layers.items[i];
        if (move_end(&layer.runs_out_ns, world->unpaused_ns, 0)) {
            oa_layout_put(w, OA_KEPT_LAYERS, &oa_layer_layout, &layer);
        }
    }
    const oa_held_state *states[OA_HELD_STATES_MAX];
    for (uint32_t i = 0, count = oa_held_states_list(room, slot, states); i < count; i++) {
        if (states[i]->owner == reader || states[i]->owner == OA_OWNER_HTTP) {
            oa_held_state_write(w, OA_KEPT_STATES, states[i]);
        }
    }
    oa__close(w, start);
}

static void put_holder(oa__writer *w, const oa_room *room, uint32_t slot, uint32_t aspects, uint32_t reader) {
    const oa__component *component = &room->world->scene.components.items[slot];
    const oa_origin *origin = oa_origin_of_holder(room, component->id);
    uint64_t revision = origin != NULL ? origin->revisions.of[0] : OA_CHANGED_HERE;
    oa__put_varint(w, ENTRY_REVISION, oa_revision_or(revision, oa_revision_now(room)));
    oa_layout_put(w, ENTRY_POSITION, &oa_position_layout, &component->transform.position);
    oa_layout_put(w, ENTRY_ROTATION, &oa_rotation_layout, &component->transform.rotation);
    if (aspects != OA_ASPECT_TRANSFORM) {
        oa__put_varint(w, ENTRY_GENERATION, component->generation);
        put_state(w, room, slot, origin, reader);
    }
    if ((aspects & OA_ASPECT_SKELETON) != 0) {
        oa_skeleton skeleton = oa_world_skeleton(room->world, component->id);
        uint32_t start = oa__open(w, ENTRY_SKELETON);
        if (skeleton.bone_count > 0) {
            oa__encode_skeleton(w, &skeleton);
        }
        oa__close(w, start);
    }
}

void oa_entry_put_component(oa__writer *w, uint32_t field, const oa_room *room, uint64_t id, uint32_t aspects,
                            uint32_t reader) {
    uint32_t entry = oa__open(w, field);
    uint32_t slot = oa__scene_find(&room->world->scene, id);
    oa__put_varint(w, ENTRY_COMPONENT, id);
    if (slot != OA__NONE) {
        put_holder(w, room, slot, aspects, reader);
    } else {
        oa__put_varint(w, ENTRY_GONE, true);
    }
    oa__close(w, entry);
}
