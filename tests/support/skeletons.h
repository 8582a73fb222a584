// Skeletons as the usual tools make them, written from their naming schemes, in any convention.
#ifndef OA_TESTS_SUPPORT_SKELETONS_H
#define OA_TESTS_SUPPORT_SKELETONS_H

#include "maths/affine.h"

#include <string.h>

enum { SKELETON_BONES_MAX = 100 };

typedef enum family {
    MIXAMO, // 65 bones.
    UNREAL,
    VRM,
    BIPED, // 3ds Max.
    RIGIFY,
    DAZ,
    CARTOON,
    HUMANOID_FAMILIES,
    WOLF = HUMANOID_FAMILIES,
    SPIDER,
    SNAKE,
    FAMILIES
} family;

typedef struct skeleton_style {
    oa_convention convention;
    float armature_scale; // 0 means 1. The armature is also turned on its back.
    bool is_nameless;
    bool has_mirrored_side; // The right limbs begin with a negative scale.
    oa_quat turn;           // Of the whole body from standing along Z and facing X. All zero means none.
} skeleton_style;

// Bone 0 is the armature. Each bone's own axes are turned another way.
typedef struct test_skeleton {
    skeleton_style style;
    uint32_t count;
    char texts[SKELETON_BONES_MAX][40];
    const char *names[SKELETON_BONES_MAX];
    int32_t parents[SKELETON_BONES_MAX];
    oa_bone_transform rest[SKELETON_BONES_MAX];
} test_skeleton;

void make_skeleton(family kind, skeleton_style style, test_skeleton *skeleton);
oa_rig_def rig_def_of(const test_skeleton *skeleton);
int32_t bone_named(const test_skeleton *skeleton, const char *name);

// Of a Mixamo skeleton in three.js's convention, under an armature of 0.01.
oa_rig *make_usual_rig(test_skeleton *skeleton);

// What a world or a replica makes of the rest pose, and the same for both to the bit.
typedef struct reaction {
    oa_bone_transform pose[SKELETON_BONES_MAX];
    oa_silhouette contacts;
    bool has_changed;
} reaction;

#define REACT(pose_rig, source, id, rig, skeleton, out) \
    (memcpy((out).pose, (skeleton).rest, sizeof(out).pose), \
     (out).has_changed = pose_rig(source, id, rig, (out).pose, &(out).contacts))

uint64_t hash_of_reaction(const reaction *r);

// Each bone's map into the component's space, in our convention.
void place_skeleton(const test_skeleton *skeleton, const oa_bone_transform *pose, oa__affine *maps);

#endif
