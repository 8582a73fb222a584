// Angles are handled as the tangents of their halves, which need no trigonometry.
#include "rig/limb.h"

#include "base/memory.h"

#define STRAIGHTEST 0.05f // About 6° of flex,
#define FLATTEST 3.0f     // and 143°.

// The cosine at STRAIGHTEST.
#define STRAIGHTEST_COSINE ((1 - STRAIGHTEST * STRAIGHTEST) / (1 + STRAIGHTEST * STRAIGHTEST))

oa_vec3 oa__hinge_axis(oa_vec3 upper, oa_vec3 lower, oa_vec3 usual) {
    oa_vec3 bend =
        oa__scale(oa__cross(upper, lower), 1 / sqrtf(oa__dot(upper, upper) * oa__dot(lower, lower) + 1e-36f));
    float doubt = oa__dot(upper, lower) > 0 ? 0.25f - oa__dot(bend, bend) : 0;
    return oa__direction(oa__add_scaled(bend, usual, OA__MAX(doubt, 0)));
}

oa__hinge oa__hinge_of(const oa__stance *stance, const oa__rig_limb *limb) {
    oa_vec3 middle = stance->frames[limb->middle].position;
    oa__hinge hinge = {.upper = oa__subtract(middle, stance->frames[limb->base].position),
                       .lower = oa__subtract(oa__limb_end(stance, limb), middle)};
    oa_quat holder = stance->frames[stance->rig->joints[limb->middle].parent].rotation;
    hinge.axis = oa__hinge_axis(hinge.upper, hinge.lower, oa__rotate(holder, limb->hinge));
    hinge.cosine = oa__dot(hinge.upper, oa__across(hinge.lower, hinge.axis));
    hinge.sine = oa__dot(hinge.axis, oa__cross(hinge.upper, hinge.lower));
    hinge.weight = sqrtf(hinge.cosine * hinge.cosine + hinge.sine * hinge.sine) + 1e-24f;
    return hinge;
}

float oa__hinge_allows(const oa__hinge *hinge, float angle) {
    float flex = hinge->sine / OA__MAX(hinge->weight + hinge->cosine, 0.01f * hinge->weight);
    float least = flex > STRAIGHTEST ? (STRAIGHTEST - flex) / (1 + STRAIGHTEST * flex) : 0;
    float most = flex < FLATTEST ? (FLATTEST - flex) / (1 + FLATTEST * OA__MAX(flex, 0)) : 0;
    return 2 * oa__clamp(angle / 2, least, most);
}

static float straightest_cosine(const oa__hinge *hinge) {
    return OA__MAX(hinge->cosine, STRAIGHTEST_COSINE * hinge->weight);
}

float oa__hinge_reach(const oa__hinge *hinge) {
    oa_vec3 way = oa__add(hinge->upper, hinge->lower);
    return sqrtf(oa__dot(way, way) + 2 * (straightest_cosine(hinge) - hinge->cosine));
}

void oa__hinge_solve(const oa__hinge *hinge, oa_vec3 way, oa_quat *out_base, oa_quat *out_middle) {
    oa_vec3 was = oa__add(hinge->upper, hinge->lower);
    float wanted = hinge->cosine + (oa__dot(way, way) - oa__dot(was, was)) / 2;
    float cosine =
        oa__clamp(wanted, OA__MIN(hinge->cosine, -0.98f * hinge->weight), straightest_cosine(hinge)) / hinge->weight;
    float sine = sqrtf(OA__MAX(1 - cosine * cosine, 0));
    float turn = sine * hinge->cosine - cosine * hinge->sine;
    if (hinge->sine < 0) { // The animation locks it a little backward. It eases through straight, and does not jump.
        oa_vec3 moved = oa__subtract(way, was);
        turn *= OA__MIN(200 * sqrtf(oa__dot(moved, moved) / oa__dot(was, was)), 1);
    }
    *out_middle = oa__quat_along(oa__scale(hinge->axis, turn / hinge->weight),
                                 1 + (cosine * hinge->cosine + sine * hinge->sine) / hinge->weight);
    oa_vec3 from = oa__direction(oa__add(hinge->upper, oa__rotate(*out_middle, hinge->lower)));
    oa_vec3 to = oa__direction(way);
    *out_base = oa__quat_along(oa__cross(from, to), 1 + oa__dot(from, to));
}
