// Elbows and knees: hinges that flex one way, and legs that keep their feet where they are.
#ifndef OA_RIG_LIMB_H
#define OA_RIG_LIMB_H

#include "rig/stance.h"

// A limb as it stands, in the body's space.
typedef struct oa__hinge {
    quad upper, lower;
    quad axis;          // Turning `lower` about it flexes the limb.
    float cosine, sine; // Of how far it is flexed.
    float weight;       // The product of the two lengths, across the axis.
} oa__hinge;

// The axis of the limb's own bend, or where that is slight or a little backward, `usual`.
quad oa__hinge_axis(quad upper, quad lower, quad usual);

// One for each of the rig's limbs.
void oa__hinges_of(const oa__stance *stance, oa__hinge *hinges);

// How much of `angle` the hinge can flex by, without straightening past its stop or folding flat.
float oa__hinge_allows(const oa__hinge *hinge, float angle);

// The furthest that the limb's end can be from its base.
float oa__hinge_reach(const oa__hinge *hinge);

// The turn of the hinge that puts the limb's end as far from its base as `way` is long.
quad oa__hinge_turn(const oa__hinge *hinge, quad way);

#endif
