#include "rig/pose.h"

#include "rig/recoil.h"
#include "rig/regions.h"

// The bone that a contact rides on, or OA__NONE. One that is not in a bone's space yet is put there.
static uint32_t pin(const oa__stance *stance, oa_contact *contact) {
    const oa_rig *rig = stance->rig;
    uint32_t bone = oa__rig_bone_of(rig, contact->bone_key, (oa_rig_part)(contact->site & OA__SITE_PART));
    uint8_t joint = bone != OA__NONE ? rig->bones[bone].joint : oa__nearest_joint(rig, stance, contact->point);
    const oa__frame *frame = &stance->frames[joint];
    contact->point =
        oa__frame_local(frame, oa__subtract(oa__affine_point(&stance->to_body, contact->point), frame->position));
    contact->normal = oa__frame_local(frame, oa__affine_vector(&stance->to_body, contact->normal));
    return rig->joints[joint].bone;
}

// Brings a contact into the component's space, where the new pose has it. False if the rig lacks its bone.
static bool place_contact(const oa_rig *rig, const oa__stance *before, const oa_bone_transform *pose,
                          oa_contact *contact) {
    if (contact->bone != 0) {
        uint32_t bone = contact->bone_key != 0
                            ? oa__rig_bone_of(rig, contact->bone_key, (oa_rig_part)(contact->site & OA__SITE_PART))
                            : oa__map_get(&rig->bones_by_key, OA__EXACT_NAME | contact->bone);
        if (bone == OA__NONE) {
            return false;
        }
        oa__site_from_bone(rig, pose, bone, contact->site, &contact->point, &contact->normal);
    } else if (before != NULL) {
        oa__affine map = oa__bone_map(rig, pose, pin(before, contact));
        contact->point = oa__affine_point(&map, contact->point);
        contact->normal = oa__direction(oa__affine_vector(&map, contact->normal));
    }
    contact->bone = 0;
    contact->point = oa__snap_vec3(contact->point, 1e-9f);
    contact->normal = oa__snap_vec3(contact->normal, 1e-9f);
    return oa__vec3_is_finite(oa__add(contact->point, contact->normal));
}

bool oa__rig_pose(const oa_rig *rig, const oa__reaction *reaction, oa_bone_transform *pose) {
    oa_silhouette *silhouette = reaction->silhouette;
    oa__stance stance;
    bool has_changed = false;
    if (reaction->recoil_count + silhouette->region_count > 0 && oa__stance_of(rig, pose, &stance)) {
        if (reaction->recoil_count > 0) {
            oa__strain strain;
            oa__strain_of(&stance, pose, reaction->recoils, reaction->recoil_count, &strain);
            oa__give_way(&stance, &strain, pose);
            has_changed = true;
        }
        for (uint32_t i = silhouette->region_count; i-- > 0;) { // Backwards, so that the body comes last.
            has_changed |= oa__rig_deform_region(rig, reaction->profile, &silhouette->regions[i], pose);
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < silhouette->contact_count; i++) {
        silhouette->contacts[kept] = silhouette->contacts[i];
        kept += place_contact(rig, has_changed ? &stance : NULL, pose, &silhouette->contacts[kept]);
    }
    silhouette->region_count = 0;
    silhouette->contact_count = kept;
    oa_convention_export_silhouette(rig->convention, silhouette);
    return has_changed;
}

bool oa__rig_pose_samples(const oa_rig *rig, const oa__profile *profile, const oa__sample *samples, uint32_t count,
                          oa_bone_transform *pose, oa_silhouette *out_contacts) {
    oa__recoil recoils[OA_RESPONSES_MAX];
    oa_silhouette unwanted;
    oa__reaction reaction = {profile, recoils, oa__compose_recoils(samples, count, recoils),
                             out_contacts != NULL ? out_contacts : &unwanted};
    oa__compose(profile, samples, count, reaction.silhouette);
    reaction.silhouette->contact_count = out_contacts != NULL ? out_contacts->contact_count : 0;
    return oa__rig_pose(rig, &reaction, pose);
}
