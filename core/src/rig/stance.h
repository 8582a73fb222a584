// A pose's joints in the body's space, as the animation has them.
#ifndef OA_RIG_STANCE_H
#define OA_RIG_STANCE_H

#include "rig/rig.h"

// Scale is taken axis by axis, which is exact where each bone's is the same size on all three.
typedef struct oa__frame {
    oa_quat rotation;
    oa_vec3 position, scale;
} oa__frame;

typedef struct oa__stance {
    const oa_rig *rig;
    oa__affine to_component, to_body;
    oa__frame frames[OA__JOINTS_MAX];
} oa__stance;

// False if the body has no size in this pose, or the pose is not finite.
bool oa__stance_of(const oa_rig *rig, const oa_bone_transform *pose, oa__stance *stance);

// The joint whose flesh is nearest to a point in the component's space: in the stance, or with NULL, at rest.
uint8_t oa__nearest_joint(const oa_rig *rig, const oa__stance *stance, oa_vec3 point);

// Brings a site's point and a direction from a bone's space into the component's.
void oa__site_from_bone(const oa_rig *rig, const oa_bone_transform *pose, uint32_t bone, uint32_t site, oa_vec3 *point,
                        oa_vec3 *direction);

static inline oa_quat oa__mirrored(const oa__rig_joint *joint, oa_quat q) {
    return (oa_quat){q.x * joint->mirror.x, q.y * joint->mirror.y, q.z * joint->mirror.z, q.w};
}

static inline oa_vec3 oa__frame_vector(const oa__frame *frame, oa_vec3 v) {
    return oa__rotate(frame->rotation, oa__multiply(frame->scale, v));
}

// The other way. The frame's scale must not be 0.
static inline oa_vec3 oa__frame_local(const oa__frame *frame, oa_vec3 v) {
    v = oa__rotate(oa__quat_inverse(frame->rotation), v);
    return (oa_vec3){v.x / frame->scale.x, v.y / frame->scale.y, v.z / frame->scale.z};
}

static inline oa__frame oa__frame_child(const oa__frame *parent, const oa__rig_joint *joint,
                                        const oa_bone_transform *local) {
    return (oa__frame){oa__quat_multiply(parent->rotation, oa__mirrored(joint, local->rotation)),
                       oa__add(parent->position, oa__frame_vector(parent, local->position)),
                       oa__multiply(parent->scale, local->scale)};
}

static inline oa_vec3 oa__limb_end(const oa__stance *stance, const oa__rig_limb *limb) {
    const oa__frame *middle = &stance->frames[limb->middle];
    return limb->tip != OA__NO_JOINT ? stance->frames[limb->tip].position
                                     : oa__add(middle->position, oa__frame_vector(middle, limb->end));
}

#endif
