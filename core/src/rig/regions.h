// A region's stretch, bend and offset, done with bones.
#ifndef OA_RIG_REGIONS_H
#define OA_RIG_REGIONS_H

#include "model/profile.h"
#include "rig/rig.h"

// False if the rig has none of the region's bones.
bool oa__rig_deform_region(const oa_rig *rig, const oa__profile *profile, const oa_region_pose *region,
                           oa_bone_transform *pose);

#endif
