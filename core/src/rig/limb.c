// Angles are handled as the tangents of their halves, which need no trigonometry.
#include "rig/limb.h"

#include "base/memory.h"

#define STRAIGHTEST 0.05f // About 6° of flex,
#define FLATTEST 3.0f     // and 143°.

// The cosine at STRAIGHTEST.
#define STRAIGHTEST_COSINE ((1 - STRAIGHTEST * STRAIGHTEST) / (1 + STRAIGHTEST * STRAIGHTEST))

OA__INLINE quad axis_of(quad upper, quad lower, quad usual) {
    quad bend = v_cross(upper, lower);
    float squares = v_dot(upper, upper) * v_dot(lower, lower) + 1e-36f;
    float doubt = v_dot(upper, lower) > 0 ? 0.25f * squares - v_dot(bend, bend) : 0;
    return v_direction(doubt > 0 ? v_add_scaled(bend, usual, doubt / sqrtf(squares)) : bend);
}

quad oa__hinge_axis(quad upper, quad lower, quad usual) {
    return axis_of(upper, lower, usual);
}

// Each step is taken for all the limbs in turn, as a processor can then work on them side by side.
void oa__hinges_of(const oa__stance *stance, oa__hinge *hinges) {
    const oa_rig *rig = stance->rig;
    for (uint32_t i = 0; i < rig->limb_count; i++) {
        const oa__rig_limb *limb = &rig->limbs[i];
        quad middle = stance->frames[limb->middle].position;
        quad holder = stance->frames[rig->joints[limb->middle].parent].rotation;
        hinges[i].upper = v_sub(middle, stance->frames[limb->base].position);
        hinges[i].lower = v_sub(oa__limb_end(stance, limb), middle);
        hinges[i].axis = axis_of(hinges[i].upper, hinges[i].lower, q_rotate(holder, v_of(limb->hinge)));
    }
    for (oa__hinge *hinge = hinges; hinge < hinges + rig->limb_count; hinge++) {
        float cosine = v_dot(hinge->upper, v_across(hinge->lower, hinge->axis));
        float sine = v_dot(hinge->axis, v_cross(hinge->upper, hinge->lower));
        hinge->weight = sqrtf(cosine * cosine + sine * sine) + 1e-24f;
        hinge->cosine = cosine / hinge->weight;
        hinge->sine = sine / hinge->weight;
    }
}

float oa__hinge_allows(const oa__hinge *hinge, float angle) {
    float sine = hinge->sine;
    float whole = OA__MAX(1 + hinge->cosine, 0.01f); // The sine over this is the tangent of half the flex.
    float least = sine > STRAIGHTEST * whole ? (STRAIGHTEST * whole - sine) / (whole + STRAIGHTEST * sine) : 0;
    float most = sine < FLATTEST * whole ? (FLATTEST * whole - sine) / (whole + FLATTEST * OA__MAX(sine, 0)) : 0;
    return oa__clamp(angle, 2 * least, 2 * most);
}

static float straightest_cosine(const oa__hinge *hinge) {
    return OA__MAX(hinge->cosine, STRAIGHTEST_COSINE);
}

float oa__hinge_reach(const oa__hinge *hinge) {
    quad way = v_add(hinge->upper, hinge->lower);
    return sqrtf(v_dot(way, way) + 2 * hinge->weight * (straightest_cosine(hinge) - hinge->cosine));
}

quad oa__hinge_turn(const oa__hinge *hinge, quad way) {
    quad was = v_add(hinge->upper, hinge->lower);
    float wanted = hinge->cosine + (v_dot(way, way) - v_dot(was, was)) * (0.5f / hinge->weight);
    float cosine = oa__clamp(wanted, OA__MIN(hinge->cosine, -0.98f), straightest_cosine(hinge));
    float sine = sqrtf(OA__MAX(1 - cosine * cosine, 0));
    float turn = sine * hinge->cosine - cosine * hinge->sine;
    if (hinge->sine < 0) { // The animation locks it a little backward. It eases through straight, and does not jump.
        quad moved = v_sub(way, was);
        turn *= OA__MIN(200 * sqrtf(v_dot(moved, moved) / v_dot(was, was)), 1);
    }
    return q_along(v_scale(hinge->axis, turn), 1 + cosine * hinge->cosine + sine * hinge->sine);
}
