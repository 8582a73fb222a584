// A pose's joints in the body's space, as the animation has them.
#ifndef OA_RIG_STANCE_H
#define OA_RIG_STANCE_H

#include "maths/quad.h"
#include "rig/rig.h"

// Scale is taken axis by axis, which is exact where each bone's is the same size on all three.
typedef struct oa__frame {
    quad rotation, position, scale;
} oa__frame;

typedef struct oa__stance {
    const oa_rig *rig;
    oa__affine to_component, to_body;
    oa__frame frames[OA__JOINTS_MAX];
} oa__stance;

// False if the body has no size in this pose, or the pose is not finite.
bool oa__stance_of(const oa_rig *rig, const oa_bone_transform *pose, oa__stance *stance);

// In the body's space.
void oa__flesh_of(const oa__stance *stance, oa__flesh *flesh);

// The joint that takes a blow at this point, in the same space as the flesh.
uint8_t oa__nearest_joint(const oa_rig *rig, const oa__flesh *flesh, oa_vec3 point);

// Brings a site's point and a direction from a bone's space into the component's.
void oa__site_from_bone(const oa_rig *rig, const oa_bone_transform *pose, uint32_t bone, uint32_t site, oa_vec3 *point,
                        oa_vec3 *direction);

OA__INLINE quad oa__mirrored(const oa__rig_joint *joint, quad q) {
    return v_mul(q, v_load(&joint->mirror));
}

OA__INLINE quad oa__frame_vector(const oa__frame *frame, quad v) {
    return q_rotate(frame->rotation, v_mul(frame->scale, v));
}

// The other way. The frame's scale must not be 0.
OA__INLINE quad oa__frame_local(const oa__frame *frame, quad v) {
    return v_div(q_rotate(q_inverse(frame->rotation), v), V_PICK(frame->scale, 0, 1, 2, 2));
}

// A bone in its parent's space.
OA__INLINE oa__frame oa__frame_of(const oa_bone_transform *local) {
    return (oa__frame){v_load(&local->rotation), v_of(local->position), v_of(local->scale)};
}

OA__INLINE oa__frame oa__frame_child(const oa__frame *parent, const oa__rig_joint *joint,
                                     const oa_bone_transform *local) {
    oa__frame own = oa__frame_of(local);
    return (oa__frame){q_multiply(parent->rotation, oa__mirrored(joint, own.rotation)),
                       v_add(parent->position, oa__frame_vector(parent, own.position)),
                       v_mul(parent->scale, own.scale)};
}

OA__INLINE quad oa__limb_end(const oa__stance *stance, const oa__rig_limb *limb) {
    const oa__frame *middle = &stance->frames[limb->middle];
    return limb->tip != OA__NO_JOINT ? stance->frames[limb->tip].position
                                     : v_add(middle->position, oa__frame_vector(middle, v_of(limb->end)));
}

// The joints of a pose that has changed since its stance, each worked out when it is first needed.
typedef struct oa__frames_now {
    const oa_rig *rig;
    const oa_bone_transform *pose;
    bool is_known[OA__JOINTS_MAX];
    oa__frame frames[OA__JOINTS_MAX];
} oa__frames_now;

OA__INLINE void oa__frames_now_init(oa__frames_now *now, const oa_rig *rig, const oa_bone_transform *pose) {
    now->rig = rig;
    now->pose = pose;
    memset(now->is_known, 0, sizeof now->is_known);
    now->is_known[0] = true;
    now->frames[0] = oa__frame_of(&pose[rig->joints[0].bone]);
}

static inline const oa__frame *oa__frame_now(oa__frames_now *now, uint8_t index) {
    const oa__rig_joint *joint = &now->rig->joints[index];
    if (!now->is_known[index]) {
        now->frames[index] = oa__frame_child(oa__frame_now(now, joint->parent), joint, &now->pose[joint->bone]);
        now->is_known[index] = true;
    }
    return &now->frames[index];
}

#endif
