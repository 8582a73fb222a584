// Presses the surface in at the contact, with a bulge round it.
#include "modules/modules.h"

static float shape_contact(const oa_rule_def *rule, float value, float age_s, oa_contact *contact) {
    (void)age_s;
    contact->depth = value * rule->contact_dent.depth;
    contact->width = 2 * rule->contact_dent.radius;
    return contact->width;
}

const oa__module oa__module_contact_dent = {"contact_dent", .shape_contact = shape_contact};
