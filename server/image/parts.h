// The messages of image.proto as structs and layouts. Where the simulation's own struct will do, that is the struct.
#ifndef OA_IMAGE_PARTS_H
#define OA_IMAGE_PARTS_H

#include "image/layout.h"
#include "world/rig.h"
#include "world/world.h"

// The numbers of the fields that no layout reads or writes.
enum {
    OA_IMAGE_AUTHORITIES = 10,
    OA_IMAGE_GRANTS = 11,
    OA_IMAGE_STATE = 12,
    OA_IMAGE_CHECK = 15,
    OA_IMAGE_SETTINGS = 16,
    OA_IMAGE_OWNERS = 17,
    OA_IMAGE_HELD_STATES = 18,
    OA_IMAGE_ANCESTORS = 21,
    OA_IMAGE_ORIGINS = 22,
    OA_IMAGE_SENT_PROFILES = 23,
    OA_IMAGE_LIST_OWNERS = 24,
    OA_AUTHORITY_LOST = 16,
    OA_GRANT_COMPONENTS = 2,
    OA_STATE_CLOCKS = 3,
    OA_STATE_LAYERS = 4,
    OA_STATE_PROFILES = 5,
    OA_STATE_RETIRED_PROFILES = 6,
    OA_STATE_CLASSES = 7,
    OA_STATE_COMPONENTS = 8,
    OA_STATE_FREE_CLASSES = 9,
    OA_STATE_FREE_SLOTS = 10,
    OA_STATE_LAYERED = 11,
    OA_STATE_RESPONSES = 12,
    OA_STATE_IMPACTS = 13,
    OA_STATE_FIGURES = 14,
    OA_STATE_BUSY_SLOTS = 15,
    OA_LAYERED_LAYERS = 2,
    OA_FIGURE_BONES = 6,
    OA_FIGURE_ANALYZER = 7,
    OA_FIGURE_TRACKS = 8,
};

typedef struct oa_saved_room {
    uint32_t version, simulation_version;
    char name[OA_NAME_MAX + 1];
    uint64_t epoch, era;
    int64_t dropped_ns, unattended_ns, recording_start_unix_ms;
    uint32_t settings_owner, session_count, recording_part, generation_floor;
    bool uses_visibility;
} oa_saved_room;

typedef struct oa_saved_authority {
    uint32_t owner, attempt;
    uint64_t instance, last_batch, forgotten_through, changes_number, lost_through;
    int64_t absent_ns;
    bool is_resumable, is_leaving, keeps_copy, is_copy_awaited, is_copy_current;
    oa__span resume_token, waiting, unseen;
} oa_saved_authority;

typedef struct oa_saved_grant {
    char viewer[OA_NAME_MAX + 1];
} oa_saved_grant;

typedef struct oa_saved_state {
    uint32_t tick_rate;
    uint64_t checksum;
} oa_saved_state;

typedef struct oa_saved_class {
    oa__time_state state;
    uint64_t transition_at;
    bool is_shared;
} oa_saved_class;

typedef struct oa_saved_component {
    uint64_t id;
    uint32_t generation, profile, time_class;
    oa_transform transform;
    oa__member member;
} oa_saved_component;

typedef struct oa_saved_response {
    uint32_t slot, place, retired_profile, owner;
    uint64_t state_key;
    oa__running running;
} oa_saved_response;

typedef struct oa_saved_bone {
    char name[OA_NAME_MAX + 1];
    int32_t parent;
    oa__placed_bone placed;
} oa_saved_bone;

// Each is of the oa_saved_ struct of its name.
extern const oa_layout oa_room_layout, oa_authority_layout, oa_grant_layout, oa_state_layout, oa_class_layout,
    oa_component_layout, oa_response_layout, oa_bone_layout;

// Of oa_position, oa_quat and oa_time_settings.
extern const oa_layout oa_position_layout, oa_rotation_layout, oa_time_settings_layout;

// Of oa_world, oa__layer, oa__layered, oa__record, oa__figure, oa__rig and oa__track.
extern const oa_layout oa_clocks_layout, oa_layer_layout, oa_layered_layout, oa_impact_layout, oa_figure_layout,
    oa_analyzer_layout, oa_track_layout;

#endif
