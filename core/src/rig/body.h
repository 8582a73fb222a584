// Finding the body in a skeleton, while a rig is made. All places are at rest, in the component's space.
#ifndef OA_RIG_BODY_H
#define OA_RIG_BODY_H

#include "motion/skeleton.h"
#include "rig/rig.h"

typedef struct oa__rest_bone {
    oa__affine map;
    oa__bone_meaning meaning;
    // Its *line* follows `next`: the child that reaches furthest, but not a lone bone, such as a prop, before a chain.
    uint32_t next;
    float reach; // The length of that line.
} oa__rest_bone;

typedef struct oa__rest {
    oa_skeleton skeleton;
    oa__naming naming;
    const oa__rig_bone *links;
    oa__rest_bone *bones;
} oa__rest;

// Bones. The tip may be OA__NONE, or hang from something else.
typedef struct oa__limb {
    uint32_t base, middle, tip;
} oa__limb;

#define OA__NO_LIMB ((oa__limb){OA__NONE, OA__NONE, OA__NONE})

// What the skeleton's shape alone shows, with one way taken as up.
typedef struct oa__shape {
    oa_vec3 up;
    float ground;                     // The level of the lowest end of a bone.
    oa__limb legs[OA__LIMBS_MAX - 2]; // Twins are next to each other.
    uint32_t leg_count;
    oa__limb arms[2]; // Only a biped has these.
    bool is_biped;
} oa__shape;

// shape.c
oa__shape oa__shape_of(const oa__rest *rest, oa_vec3 up);
bool oa__limb_stands(const oa__rest *rest, const oa__shape *shape, oa__limb limb);
// The head on a chest that has these arms, or OA__NONE.
uint32_t oa__head_by_shape(const oa__rest *rest, const oa__shape *shape, uint32_t chest, const oa__limb arms[2]);
// Positive if a body's feet and head say that it faces `way`, negative if it faces away, and 0 if they say nothing.
float oa__facing_by_shape(const oa__rest *rest, const oa__shape *shape, oa_vec3 way);

// parts.c: fills in the rig's parts, directions and sizes, and gives its limbs' bones, legs first.
void oa__find_body(oa_rig *rig, const oa__rest *rest, const oa_rig_def *def, oa__limb limbs[OA__LIMBS_MAX]);

// joints.c: fills in the rest.
void oa__find_joints(oa_rig *rig, const oa__rest *rest, const oa_bone_transform *pose, const oa__limb *limbs);

static inline oa_vec3 oa__rest_position(const oa__rest *rest, uint32_t bone) {
    return rest->bones[bone].map.origin;
}

static inline oa_vec3 oa__rest_way(const oa__rest *rest, uint32_t from, uint32_t to) {
    return oa__subtract(oa__rest_position(rest, to), oa__rest_position(rest, from));
}

static inline float oa__rest_level(const oa__rest *rest, const oa__shape *shape, uint32_t bone) {
    return oa__dot(oa__rest_position(rest, bone), shape->up) - shape->ground;
}

// Whether `bone` is `ancestor`, or hangs from it.
static inline bool oa__is_under(const oa__rest *rest, uint32_t bone, uint32_t ancestor) {
    return bone != OA__NONE && ancestor != OA__NONE && oa__common_ancestor(&rest->skeleton, bone, ancestor) == ancestor;
}

// The child of `ancestor` on the way to `bone`, or OA__NONE.
static inline uint32_t oa__child_toward(const oa__rest *rest, uint32_t ancestor, uint32_t bone) {
    while (bone != OA__NONE && rest->links[bone].parent != ancestor) {
        bone = rest->links[bone].parent;
    }
    return ancestor != OA__NONE ? bone : OA__NONE;
}

#define OA__EACH_CHILD(links, parent, child) \
    for (uint32_t child = (links)[parent].first_child; (child) != OA__NONE; (child) = (links)[child].next_sibling)

#endif
