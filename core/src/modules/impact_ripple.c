// Sends a wave over the surface from the contact.
#include "base/memory.h"
#include "maths/vector.h"
#include "modules/modules.h"

static float shape_contact(const oa_rule_def *rule, float value, float age_s, oa_contact *contact) {
    float radius = rule->impact_ripple.radius;
    contact->front = OA__MIN(age_s * rule->impact_ripple.speed, radius);
    contact->width = rule->impact_ripple.wavelength * 0.70710678f; // The crests lie at ±width/√2.
    contact->depth = value * rule->impact_ripple.amplitude * oa__smoothstep(1 - contact->front / radius);
    return radius + contact->width;
}

const oa__module oa__module_impact_ripple = {"impact_ripple", .shape_contact = shape_contact};
