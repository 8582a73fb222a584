// Composes responses into a silhouette.
#ifndef OA_SHAPE_COMPOSE_H
#define OA_SHAPE_COMPOSE_H

#include "model/cause.h"
#include "model/profile.h"

// One response at one moment.
typedef struct oa__sample {
    const oa__rule *rule;
    const oa__cause *cause;
    int64_t age_ns;
    float fade;
    float value; // With the fade.
    oa_vec3 axis, point;
    float gain; // The cause's, unless a prediction is easing into it.
} oa__sample;

// A response of the module `recoil` at one moment. What it does to a body is for that body's rig to say.
typedef struct oa__recoil {
    uint32_t site, bone_key; // An oa__site's code and key.
    oa_vec3 point;
    oa_vec3 direction; // Zero if the signal had none.
    float value;
    float late_value; // What the value was a moment ago, for the parts that trail.
    float angle, push, falloff;
} oa__recoil;

// The regions come out the same to the bit in whatever order the samples are, and so does each contact.
// `profile` is the component's present one, and `count` is at most OA_RESPONSES_MAX.
void oa__compose(const oa__profile *profile, const oa__sample *samples, uint32_t count, oa_silhouette *silhouette);

// Lists the recoils among the samples, and returns how many there are.
uint32_t oa__compose_recoils(const oa__sample *samples, uint32_t count, oa__recoil *recoils);

#endif
