#include "rig/pose.h"

#include "rig/recoil.h"
#include "rig/regions.h"

// The body as the animation has it, and as it is now. Its flesh is worked out when a contact first needs it.
typedef struct change {
    oa__stance stance;
    oa__flesh flesh;
    bool has_flesh;
    oa__frames_now now;
    oa__affine to_component;
} change;

static uint32_t bone_of(const oa_rig *rig, const oa_contact *contact) {
    if (contact->bone_key == 0 && contact->bone != 0) {
        return oa__map_get(&rig->bones_by_key, OA__EXACT_NAME | contact->bone);
    }
    return oa__rig_bone_of(rig, contact->bone_key, (oa_rig_part)(contact->site & OA__SITE_PART));
}

// Moves a contact in the component's space as its joint has moved.
static void carry(const oa_rig *rig, change *body, oa_contact *contact) {
    const oa__stance *stance = &body->stance;
    quad point = v_mapped_point(&stance->to_body, v_of(contact->point));
    uint32_t bone = bone_of(rig, contact);
    if (bone == OA__NONE && !body->has_flesh) {
        oa__flesh_of(stance, &body->flesh);
        body->has_flesh = true;
    }
    uint8_t joint = bone != OA__NONE ? rig->bones[bone].joint : oa__nearest_joint(rig, &body->flesh, v_vec3(point));
    const oa__frame *frame = &stance->frames[joint];
    quad normal = oa__frame_local(frame, v_mapped(&stance->to_body, v_of(contact->normal)));
    point = oa__frame_local(frame, v_sub(point, frame->position));
    frame = oa__frame_now(&body->now, joint);
    contact->point =
        v_vec3(v_mapped_point(&body->to_component, v_add(frame->position, oa__frame_vector(frame, point))));
    contact->normal = v_vec3(v_direction(v_mapped(&body->to_component, oa__frame_vector(frame, normal))));
}

// Brings a contact into the component's space, where the new pose has it. False if the rig lacks its bone.
static bool place_contact(const oa_rig *rig, change *body, const oa_bone_transform *pose, oa_contact *contact) {
    if (contact->bone != 0) {
        uint32_t bone = bone_of(rig, contact);
        if (bone == OA__NONE) {
            return false;
        }
        oa__site_from_bone(rig, pose, bone, contact->site, &contact->point, &contact->normal);
    } else if (body != NULL) {
        carry(rig, body, contact);
    }
    contact->bone = 0;
    contact->point = oa__snap_vec3(contact->point, 1e-9f);
    contact->normal = oa__snap_vec3(contact->normal, 1e-9f);
    return oa__vec3_is_finite(oa__add(contact->point, contact->normal));
}

bool oa__rig_pose(const oa_rig *rig, const oa__reaction *reaction, oa_bone_transform *pose) {
    oa_silhouette *silhouette = reaction->silhouette;
    change body;
    body.has_flesh = false;
    bool has_changed = false;
    if (reaction->recoil_count + silhouette->region_count > 0 && oa__stance_of(rig, pose, &body.stance)) {
        if (reaction->recoil_count > 0) {
            oa__strain strain;
            oa__strain_of(&body.stance, pose, reaction->recoils, reaction->recoil_count, &strain);
            oa__give_way(&body.stance, &strain, pose);
            has_changed = true;
        }
        for (uint32_t i = silhouette->region_count; i-- > 0;) { // Backwards, so that the body comes last.
            has_changed |= oa__rig_deform_region(rig, reaction->profile, &silhouette->regions[i], pose);
        }
        oa__frames_now_init(&body.now, rig, pose);
        body.to_component = silhouette->region_count > 0 ? oa__body_map(rig, pose) : body.stance.to_component;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < silhouette->contact_count; i++) {
        silhouette->contacts[kept] = silhouette->contacts[i];
        kept += place_contact(rig, has_changed ? &body : NULL, pose, &silhouette->contacts[kept]);
    }
    silhouette->region_count = 0;
    silhouette->contact_count = kept;
    oa_convention_export_silhouette(rig->convention, silhouette);
    return has_changed;
}

// A region's axis is in a bone's space if the world could not place that bone. Recoils see to their own.
static void place_axes(const oa_rig *rig, const oa_bone_transform *pose, oa__sample *samples, uint32_t count) {
    for (oa__sample *sample = samples; sample < samples + count; sample++) {
        const oa__site *site = &sample->cause->site;
        const oa_rule_def *rule = sample->rule->def;
        if ((site->code & OA__SITE_DIRECTION_ON_BONE) != 0 && sample->cause->axis != 0 &&
            oa__module_of(rule)->change_region != NULL) {
            uint32_t bone = oa__rig_bone_of(rig, site->bone_key, (oa_rig_part)(site->code & OA__SITE_PART));
            if (bone != OA__NONE) {
                oa__site_from_bone(rig, pose, bone, site->code, &(oa_vec3){0}, &sample->axis);
            }
        }
    }
}

bool oa__rig_pose_samples(const oa_rig *rig, const oa__profile *profile, oa__sample *samples, uint32_t count,
                          oa_bone_transform *pose, oa_silhouette *out_contacts) {
    oa__recoil recoils[OA_RESPONSES_MAX];
    oa_silhouette unwanted;
    oa__reaction reaction = {profile, recoils, oa__compose_recoils(samples, count, recoils),
                             out_contacts != NULL ? out_contacts : &unwanted};
    place_axes(rig, pose, samples, count);
    oa__compose(profile, samples, count, reaction.silhouette);
    reaction.silhouette->contact_count = out_contacts != NULL ? out_contacts->contact_count : 0;
    return oa__rig_pose(rig, &reaction, pose);
}
