// The entries of an authority's copy of a world. To the authority, their `state` is only bytes to keep.
#ifndef OA_IMAGE_ENTRIES_H
#define OA_IMAGE_ENTRIES_H

#include "hosting/room.h"
#include "image/layout.h"
#include "world/world.h"

// The numbers of the fields in image.proto that no layout reads or writes.
enum {
    OA_PART_FIELD_OWNERS = 1,
    OA_PART_FIELD_SETTINGS = 2,
    OA_PART_FIELD_LINEAGE = 3,
    OA_PART_FIELD_PROFILE = 4,
    OA_KEPT_LAYERS = 7,
    OA_KEPT_STATES = 8,
};

typedef struct oa_kept_component {
    oa_ancestor birth;
    uint32_t owner;
    char profile[OA_NAME_MAX + 1];
    oa_time_settings time;
    float base_scale;
    bool is_enabled;
    uint64_t revision;
    oa_revisions restored;
} oa_kept_component;

typedef struct oa_kept_state {
    uint32_t owner;
    oa__span command;
    oa_state_id id;
} oa_kept_state;

// Of oa_kept_component, oa_kept_state, oa_known_owner, oa_ancestor, oa_origin and oa_sent_profile.
extern const oa_layout oa_kept_component_layout, oa_kept_state_layout, oa_owner_layout, oa_ancestor_layout,
    oa_origin_layout, oa_sent_profile_layout;

// Each appends an Entry as field `field`. A component's has its transform, and what else `aspects` needs.
void oa_entry_put_part(oa__writer *w, uint32_t field, const oa_room *room, uint32_t part);
void oa_entry_put_profile(oa__writer *w, uint32_t field, const oa_room *room, const oa_sent_profile *sent);
void oa_entry_put_component(oa__writer *w, uint32_t field, const oa_room *room, uint64_t id, uint32_t aspects,
                            uint32_t reader);

// Appends a KeptState.
void oa_held_state_write(oa__writer *w, uint32_t field, const oa_held_state *state);

// Appends a Settings. What has been changed in this world gets `revision`.
void oa_settings_put(oa__writer *w, uint32_t field, const oa_room *room, uint64_t revision);

// A layer is written on a clock that starts then. These leave out one that has run out when that clock reads `then_ns`,
// and put the rest on a clock that reads `now_ns` at that moment.
bool oa_settings_read(oa__span bytes, uint64_t then_ns, uint64_t now_ns, oa_world_settings *settings,
                      oa_image_fault *fault);
bool oa_kept_layers_read(oa__span component, uint64_t then_ns, uint64_t now_ns, oa__layers *layers,
                         oa_image_fault *fault);

// The Ancestors in field `field`.
void oa_lineage_put(oa__writer *w, uint32_t field, const oa_lineage *lineage);
bool oa_lineage_read(oa__span message, uint32_t field, oa_lineage *lineage, oa_image_fault *fault);

#endif
