// Stretches a region along the axis, and keeps its volume.
#include "modules/modules.h"

static oa__region_change change_region(const oa_rule_def *rule, const oa_region_def *region, float value,
                                       oa_vec3 axis) {
    (void)region, (void)axis;
    float along = value * rule->squash_stretch.amount;
    return (oa__region_change){.along = along, .across = -0.5f * along};
}

const oa__module oa__module_squash_stretch = {"squash_stretch", .change_region = change_region};
