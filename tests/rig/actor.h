// A skeleton with its rig, as component 1 of a world that ticks 60 times a second.
#ifndef OA_TESTS_RIG_ACTOR_H
#define OA_TESTS_RIG_ACTOR_H

#include "base/memory.h"
#include "support/skeletons.h"
#include "support/suite.h"

#include <overanim/core.h>
#include <string.h>

typedef struct actor {
    test_skeleton skeleton;
    oa_rig *rig;
    oa_world *world;
    float height_cm;
    oa_bone_transform animated[SKELETON_BONES_MAX]; // At first, the rest pose.
    oa_bone_transform pose[SKELETON_BONES_MAX];
    oa__affine before[SKELETON_BONES_MAX], after[SKELETON_BONES_MAX];
    oa_silhouette contacts;
} actor;

extern actor a;

// Each of the four conventions, with armatures of several scales.
enum { STYLES = 6 };
extern const skeleton_style styles[STYLES];

// Replaces the last actor. Without a profile it has `character`.
void begin(family kind, skeleton_style style, const oa_profile_def *profile);

oa_command blow_to(const char *bone, oa_vec3 direction);
void strike(oa_command command);

// Steps the world and poses the rig. Returns whether the pose changed.
bool step(void);

int32_t part_bone(oa_rig_part part);
oa_vec3 moved(int32_t bone);
float degrees_turned(int32_t bone);

#define FROM_THE_FRONT ((oa_vec3){-1, 0, 0})

#endif
