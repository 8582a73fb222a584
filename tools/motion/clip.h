// A BVH clip in centimetres with Z up. The file says neither, so what the user does not give is guessed.
#ifndef OA_TOOLS_CLIP_H
#define OA_TOOLS_CLIP_H

#include "motion/bvh.h"
#include "motion/skeleton.h"

#include <overanim/profile.h>

typedef enum oa_clip_up {
    OA_CLIP_UP_GUESS = -1,
    OA_CLIP_UP_X,
    OA_CLIP_UP_Y,
    OA_CLIP_UP_Z,
    OA_CLIP_UP_MINUS_X,
    OA_CLIP_UP_MINUS_Y,
    OA_CLIP_UP_MINUS_Z,
} oa_clip_up;

typedef struct oa_clip {
    oa_bvh *bvh;
    double cm_per_unit;
    oa_clip_up up;
    const char *unit_name; // Such as "inches", if the unit was guessed to be a usual one.
    double height_cm;
    oa__chain parts[OA_PART_HEAD + 1];
} oa_clip;

// A `cm_per_unit` of 0 is guessed. The guesses go by the bones that `profile`, which may be NULL, lists for the parts
// of a body, and otherwise by the usual names. The clip points to `bvh`.
oa_clip oa_clip_of(oa_bvh *bvh, const oa_profile_def *profile, double cm_per_unit, oa_clip_up up);

// The world transform of every joint in a frame.
void oa_clip_pose(const oa_clip *clip, uint32_t frame, oa_transform *joints);

// How many frames at the start are a T-pose that the exporter added, or its blend into the motion. Never all of them.
uint32_t oa_clip_t_pose_frames(const oa_clip *clip);

// Where a component that has this pose stands: on the ground under its hips, with X the way that they face.
oa_transform oa_clip_stance(const oa_clip *clip, const oa_transform *joints);

#endif
