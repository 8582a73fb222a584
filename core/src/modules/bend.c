// Curves a region toward the axis.
#include "maths/vector.h"
#include "modules/modules.h"

static oa__region_change change_region(const oa_rule_def *rule, const oa_region_def *region, float value,
                                       oa_vec3 axis) {
    oa_vec3 about = oa__cross(oa__unit_or(region->axis, OA__UP), axis);
    return (oa__region_change){.bend = oa__scale(about, value * rule->bend.angle)};
}

const oa__module oa__module_bend = {"bend", .change_region = change_region};
