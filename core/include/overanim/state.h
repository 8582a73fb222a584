/// @file
/// What a component looks like at one moment. Worlds and replicas fill in the same structs.
#ifndef OVERANIM_STATE_H
#define OVERANIM_STATE_H

#include <overanim/profile.h>

OA_BEGIN_DECLS

typedef enum oa_mode OA_ENUM32 {
    OA_MODE_RUNNING = 0,
    OA_MODE_FROZEN = 1,    ///< Paused, holding its silhouette.
    OA_MODE_FINISHING = 2, ///< Paused, with its effects playing out in real time.
    OA_MODE_RETURNING = 3, ///< Fading to the source pose.
    OA_MODE_INACTIVE = 4,
} oa_mode;

/// The mode's name in snake case. Never NULL.
OA_API const char *oa_mode_name(oa_mode mode);

typedef struct oa_component_state {
    uint64_t id;
    uint32_t generation;
    oa_mode mode;
    float time_scale; ///< The world's scale times the component's.
    float blend_weight;
    uint32_t response_count;
    bool active;
    bool accepting;
    oa_transform transform; ///< In a replica, the identity unless it asked for transforms.
    uint64_t reserved[2];
} oa_component_state;

typedef struct oa_response_state {
    const char *rule; ///< Valid until the world or replica next changes.
    uint64_t key;
    uint32_t tag;
    float value;  ///< With its fade.
    double age_s; ///< Since it started or was last retargeted, on its component's clock. 0 on the state stream.
    uint64_t reserved[1];
} oa_response_state;

/// A symmetric 3 × 3 matrix.
typedef struct oa_symmetric {
    float xx, yy, zz, xy, xz, yz;
} oa_symmetric;

/// How one region is deformed: stretched about its pivot, then bent about it, then moved.
typedef struct oa_region_pose {
    uint32_t region; ///< Index in the profile; 0 is `body`, which also carries the other regions.
    float length;
    oa_vec3 pivot;
    oa_vec3 offset;
    oa_vec3 bend;         ///< The rotation vector at one `length` from the pivot, for small angles.
    oa_symmetric stretch; ///< The logarithm of the scaling matrix.
    uint32_t reserved[3];
} oa_region_pose;

/// A dent, or a ripple: the same trough and bulge, on a ring that travels outward.
typedef struct oa_contact {
    oa_module module;
    uint32_t bone; ///< oa_bone_id() of the bone whose space this is in, or 0 for the component's.
    oa_vec3 point;
    oa_vec3 normal;
    float depth;             ///< How far the trough lies under the surface.
    float width;             ///< The distance from the trough to the outer edge of its bulge.
    float front;             ///< The ring's radius; 0 for a dent.
    uint32_t site, bone_key; ///< What a rig needs to find the bone, however it is spelled.
    uint32_t reserved[3];
} oa_contact;

/// A component's responses, composed, in its own space. With both counts 0 it is the source pose.
/// Entries past the counts are not written. It grows only within its entries: skip a contact whose module you do not
/// know.
typedef struct oa_silhouette {
    uint32_t region_count;
    uint32_t contact_count;
    oa_region_pose regions[OA_REGIONS_MAX]; ///< Only those that are deformed, by rising index.
    oa_contact contacts[OA_RESPONSES_MAX];
} oa_silhouette;

OA_END_DECLS

#endif
