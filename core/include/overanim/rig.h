/// @file
/// Rigs, through which effects reach a skinned character. docs/characters.md is the manual.
///
/// A rig is made once from a skeleton, and never changes, so any number of characters and threads may share it. Each
/// frame, give the animated pose to oa_world_pose_rig() or oa_replica_pose_rig().
#ifndef OVERANIM_RIG_H
#define OVERANIM_RIG_H

#include <overanim/convention.h>

OA_BEGIN_DECLS

#define OA_RIG_BONES_MAX 4096

typedef struct oa_rig oa_rig;

/// A bone relative to its parent: scaled, then turned, then moved. A root is relative to the component.
typedef struct oa_bone_transform {
    oa_vec3 position;
    oa_quat rotation; ///< Unit length.
    oa_vec3 scale;
} oa_bone_transform;

typedef enum oa_rig_part OA_ENUM32 {
    OA_RIG_NO_PART = 0,
    OA_RIG_HIPS = 1,
    OA_RIG_SPINE = 2, ///< The first bone above the hips.
    OA_RIG_CHEST = 3, ///< The last below the neck and the arms.
    OA_RIG_NECK = 4,
    OA_RIG_HEAD = 5,
    OA_RIG_LEFT_UPPER_ARM = 6,
    OA_RIG_LEFT_FOREARM = 7,
    OA_RIG_LEFT_HAND = 8,
    OA_RIG_RIGHT_UPPER_ARM = 9,
    OA_RIG_RIGHT_FOREARM = 10,
    OA_RIG_RIGHT_HAND = 11,
    OA_RIG_LEFT_THIGH = 12,
    OA_RIG_LEFT_SHIN = 13,
    OA_RIG_LEFT_FOOT = 14,
    OA_RIG_RIGHT_THIGH = 15,
    OA_RIG_RIGHT_SHIN = 16,
    OA_RIG_RIGHT_FOOT = 17,
} oa_rig_part;

/// The part's name, such as "left_forearm", which also names its bone in a hit or a profile. NULL for no part, and
/// past the last.
OA_API const char *oa_rig_part_name(oa_rig_part part);

/// The game's own choice of a bone for a part.
typedef struct oa_rig_override {
    oa_rig_part part;
    int32_t bone; ///< -1 if the body has no such part.
} oa_rig_override;

/// A skeleton as the game has it. Include every node between the component and the bones, such as a scaled armature.
typedef struct oa_rig_def {
    uint32_t struct_size;
    uint32_t bone_count;           ///< 1 to 4096.
    const char *const *names;      ///< May be NULL, as may any name. Of two that are alike, the first counts.
    const int32_t *parents;        ///< For each bone, the index of an earlier one, or -1 for a root.
    const oa_bone_transform *rest; ///< Any pose in which the body stands: a T-pose, an A-pose or an idle.
    const oa_rig_override *overrides;
    uint32_t override_count;
    uint32_t reserved;
    oa_convention convention; ///< Of the component's space, and of all that the rig takes and gives.
    oa_allocator allocator;
} oa_rig_def;

/// Writes the defaults into `def`, touching no more than `size` bytes, and records `size` in it.
OA_API void oa_rig_def_init(oa_rig_def *def, size_t size);

static inline oa_rig_def oa_rig_def_default(void) {
    oa_rig_def def;
    oa_rig_def_init(&def, sizeof def);
    return def;
}

/// Why oa_rig_create() would give OA_ERR_ARGUMENT or OA_ERR_VERSION, in words that may change; otherwise NULL.
OA_API const char *oa_rig_def_fault(const oa_rig_def *def);

/// Finds the body in a skeleton. Nothing that `def` points to is needed afterwards. A part that is not found is no
/// error.
/// @return OA_OK, OA_ERR_ARGUMENT, OA_ERR_VERSION or OA_ERR_MEMORY; on failure `*out_rig` is NULL
OA_API oa_status oa_rig_create(const oa_rig_def *def, oa_rig **out_rig);

/// `rig` may be NULL.
OA_API void oa_rig_destroy(oa_rig *rig);

/// What told the rig that a bone is a part.
typedef enum oa_rig_evidence OA_ENUM32 {
    OA_RIG_NOT_FOUND = 0,
    OA_RIG_BY_NAME = 1,
    OA_RIG_BY_SHAPE = 2,
    OA_RIG_BY_OVERRIDE = 3,
} oa_rig_evidence;

/// The index of a part's bone, or -1 if it was not found. `out_evidence` may be NULL.
OA_API int32_t oa_rig_part_bone(const oa_rig *rig, oa_rig_part part, oa_rig_evidence *out_evidence);

/// The body in its rest pose, in the component's space.
typedef struct oa_rig_info {
    float height; ///< Of the skeleton, with a head of human proportions on it.
    oa_vec3 up;
    oa_vec3 forward;
    oa_rig_evidence forward_evidence; ///< If not found, `forward` is the one that models in this convention have.
    uint32_t bone_count;
    uint32_t leg_count; ///< The limbs that rest on the ground, and are kept there.
    uint32_t reserved[6];
} oa_rig_info;

OA_API void oa_rig_get_info(const oa_rig *rig, oa_rig_info *out_info);

/// The index of the bone that a hit or a profile means by `name`, or -1. Case, punctuation and a namespace make no
/// difference, and a part's name gives its bone.
OA_API int32_t oa_rig_find_bone(const oa_rig *rig, const char *name);

/// The bone of the body that is nearest to a point in the component's space, in this pose. Fingers, props and controls
/// are passed over.
OA_API int32_t oa_rig_nearest_bone(const oa_rig *rig, const oa_bone_transform *pose, oa_vec3 point);

/// The part that a bone is or hangs from, to send as `contact_bone` where bones have no names. The bones between two
/// parts belong to the one nearer the hips.
OA_API oa_rig_part oa_rig_bone_part(const oa_rig *rig, int32_t bone);

OA_END_DECLS

#endif
