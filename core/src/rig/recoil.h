// The module `recoil`. First each blow adds to what it asks of the body, and then the body gives what it can.
#ifndef OA_RIG_RECOIL_H
#define OA_RIG_RECOIL_H

#include "rig/stance.h"
#include "shape/compose.h"

// What all the blows ask, in the body's space.
typedef struct oa__strain {
    quad up, forward;
    quad shift;                 // Of the hips.
    float flinch;               // How hard it is hit, from any side, so that opposite blows do not cancel.
    float stiffness;            // 1 or more: a body braces under a barrage.
    float slack;                // 0 while both hands hold one thing, and 1 when the arms are free.
    quad knocks[OA__LIMBS_MAX]; // How far each limb's end is knocked.
    quad turns[OA__JOINTS_MAX]; // Rotation vectors.
} oa__strain;

// blows.c
void oa__strain_of(const oa__stance *stance, const oa_bone_transform *pose, const oa__recoil *recoils, uint32_t count,
                   oa__strain *strain);

// recoil.c
void oa__give_way(const oa__stance *stance, oa__strain *strain, oa_bone_transform *pose);

// The factor that leaves a small size nearly as it is, and brings a large one up to just under the limit.
static inline float oa__eased(float size_squared, float limit) {
    return limit / sqrtf(limit * limit + size_squared + 1e-30f);
}

#endif
