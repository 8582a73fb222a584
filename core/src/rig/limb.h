// Elbows and knees: hinges that flex one way, and legs that keep their feet where they are.
#ifndef OA_RIG_LIMB_H
#define OA_RIG_LIMB_H

#include "rig/stance.h"

// A limb as it stands, in the body's space.
typedef struct oa__hinge {
    oa_vec3 upper, lower;
    oa_vec3 axis;       // Turning `lower` about it flexes the limb.
    float cosine, sine; // Of how far it is flexed, each times `weight`.
    float weight;       // The product of the two lengths, across the axis.
} oa__hinge;

// The axis of the limb's own bend, or where that is slight or a little backward, `usual`.
oa_vec3 oa__hinge_axis(oa_vec3 upper, oa_vec3 lower, oa_vec3 usual);

oa__hinge oa__hinge_of(const oa__stance *stance, const oa__rig_limb *limb);

// How much of `angle` the hinge can flex by, without straightening past its stop or folding flat.
float oa__hinge_allows(const oa__hinge *hinge, float angle);

// The furthest that the limb's end can be from its base.
float oa__hinge_reach(const oa__hinge *hinge);

// The turns of the base and of the middle joint that put the limb's end at `way` from its base.
void oa__hinge_solve(const oa__hinge *hinge, oa_vec3 way, oa_quat *out_base, oa_quat *out_middle);

// The unit quaternion along these.
static inline oa_quat oa__quat_along(oa_vec3 v, float w) {
    float factor = 1 / sqrtf(oa__dot(v, v) + w * w);
    return (oa_quat){v.x * factor, v.y * factor, v.z * factor, w * factor};
}

#endif
