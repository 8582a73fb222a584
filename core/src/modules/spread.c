// Widens a region across the axis.
#include "modules/modules.h"

static oa__region_change change_region(const oa_rule_def *rule, const oa_region_def *region, float value,
                                       oa_vec3 axis) {
    (void)region, (void)axis;
    return (oa__region_change){.across = value * rule->spread.amount};
}

const oa__module oa__module_spread = {"spread", .change_region = change_region};
