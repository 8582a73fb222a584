// Moves a region along the axis.
#include "maths/vector.h"
#include "modules/modules.h"

static oa__region_change change_region(const oa_rule_def *rule, const oa_region_def *region, float value,
                                       oa_vec3 axis) {
    (void)region;
    return (oa__region_change){.offset = oa__scale(axis, value * rule->offset.distance)};
}

const oa__module oa__module_offset = {"offset", .change_region = change_region};
