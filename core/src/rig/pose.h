// Applies a component's responses to a pose: recoils, then regions, and then the contacts follow their bones.
#ifndef OA_RIG_POSE_H
#define OA_RIG_POSE_H

#include "shape/compose.h"

#include <overanim/rig.h>

typedef struct oa__reaction {
    const oa__profile *profile;
    const oa__recoil *recoils;
    uint32_t recoil_count;
    oa_silhouette *silhouette; // In our convention. Posing leaves only its contacts, in the rig's.
} oa__reaction;

// These give what oa_world_pose_rig() does.
bool oa__rig_pose(const oa_rig *rig, const oa__reaction *reaction, oa_bone_transform *pose);
bool oa__rig_pose_samples(const oa_rig *rig, const oa__profile *profile, oa__sample *samples, uint32_t count,
                          oa_bone_transform *pose, oa_silhouette *out_contacts);

static inline bool oa__rig_leave_at_rest(oa_silhouette *out_contacts) {
    if (out_contacts != NULL) {
        out_contacts->region_count = out_contacts->contact_count = 0;
    }
    return false;
}

#endif
