// Each bone of a region works about its own posed joint, and what hangs from it is carried. A stretch moves the joints
// apart, and gives a bone one scale for its girth, which its children undo. Any other scale would shear them.
#include "rig/regions.h"

#define NEGLIGIBLE 1e-12f

typedef struct bone_set {
    uint64_t words[OA_RIG_BONES_MAX / 64];
} bone_set;

static void add(bone_set *set, uint32_t bone) {
    set->words[bone / 64] |= UINT64_C(1) << bone % 64;
}

static bool has(const bone_set *set, uint32_t bone) {
    return (set->words[bone / 64] >> bone % 64 & 1) != 0;
}

// How many of the set are `bone` or above it.
static uint32_t count_above(const oa_rig *rig, const bone_set *set, uint32_t bone) {
    uint32_t count = 0;
    for (; bone != OA__NONE; bone = rig->bones[bone].parent) {
        count += has(set, bone);
    }
    return count;
}

static const oa__rig_joint *joint_at(const oa_rig *rig, uint32_t bone) {
    const oa__rig_joint *joint = &rig->joints[rig->bones[bone].joint];
    return joint->bone == bone ? joint : NULL;
}

static bool is_hand_or_foot(const oa_rig *rig, const oa__rig_joint *joint) {
    return (joint->role == OA__ARM || joint->role == OA__LEG) && joint - rig->joints == rig->limbs[joint->limb].tip;
}

static void find_members(const oa_rig *rig, const oa__profile *profile, uint32_t region, bone_set *members) {
    const oa_region_def *def = &profile->def.regions[region];
    for (const oa__rig_joint *joint = rig->joints; joint < rig->joints + rig->joint_count; joint++) {
        bool is_in = region == 0 ? joint->bone != rig->parts[OA_RIG_HEAD]
                                 : def->bone_count == 0 && def->part != OA_PART_NONE && joint->region == def->part;
        if (is_in && !is_hand_or_foot(rig, joint)) {
            add(members, joint->bone);
        }
    }
    for (const oa__bone *listed = profile->bones; region != 0 && listed < profile->bones + profile->bone_count;
         listed++) {
        uint32_t bone = listed->region == region ? oa__rig_named_bone(rig, listed->name) : OA__NONE;
        if (bone != OA__NONE) {
            add(members, bone);
        }
    }
}

// The members that take a share of a bend: the joints, short of moving the feet; or if it has none, all of them.
// Returns the most that lie on one line.
static uint32_t find_benders(const oa_rig *rig, const bone_set *members, bool is_body, bone_set *benders) {
    uint32_t most = 0;
    for (int pass = 0; pass < 2 && most == 0; pass++) {
        for (uint32_t bone = 0; bone < rig->bone_count; bone++) {
            const oa__rig_joint *joint = joint_at(rig, bone);
            bool bends = joint != NULL && !joint->carries_legs &&
                         (!is_body || joint->role == OA__TRUNK || joint->role == OA__LOOSE);
            if (has(members, bone) && (bends || pass == 1)) {
                add(benders, bone);
                uint32_t count = count_above(rig, benders, bone);
                most = OA__MAX(most, count);
            }
        }
    }
    return most;
}

// A bone in the pose so far.
typedef struct place {
    uint32_t bone;
    oa__affine to_component, to_bone;
    oa_vec3 axis; // Along it, in the component's space.
} place;

static bool find_place(const oa_rig *rig, const oa_bone_transform *pose, uint32_t bone, place *at) {
    const oa__rig_joint *joint = joint_at(rig, bone);
    uint32_t child = rig->bones[bone].first_child;
    at->bone = bone;
    at->to_component = oa__bone_map(rig, pose, bone);
    oa_vec3 span = joint != NULL       ? joint->span
                   : child != OA__NONE ? pose[child].position
                                       : oa__rotate(oa__quat_inverse(pose[bone].rotation), pose[bone].position);
    at->axis = oa__unit_or(oa__direction(oa__affine_vector(&at->to_component, span)), rig->up);
    return oa__affine_invert(&at->to_component, &at->to_bone);
}

static float stretch_along(const oa_symmetric *scale, oa_vec3 way) {
    return oa__length(oa__symmetric_apply(scale, oa__direction(way)));
}

static void stretch(const oa_rig *rig, const place *at, const oa_symmetric *scale, float volume,
                    oa_bone_transform *pose) {
    oa_vec3 *own = &pose[at->bone].scale;
    if (at->bone == rig->parts[OA_RIG_HEAD]) { // Its own region shapes a skull, and the face with it.
        const oa__affine *axes = &at->to_component;
        *own = oa__multiply(*own, (oa_vec3){stretch_along(scale, axes->x), stretch_along(scale, axes->y),
                                            stretch_along(scale, axes->z)});
        return;
    }
    float girth = sqrtf(volume / stretch_along(scale, at->axis));
    *own = oa__scale(*own, girth);
    for (uint32_t child = rig->bones[at->bone].first_child; child != OA__NONE; child = rig->bones[child].next_sibling) {
        oa_vec3 way = oa__symmetric_apply(scale, oa__affine_vector(&at->to_component, pose[child].position));
        pose[child].position = oa__snap_vec3(oa__scale(oa__affine_vector(&at->to_bone, way), 1 / girth), NEGLIGIBLE);
        pose[child].scale = oa__scale(pose[child].scale, 1 / girth);
    }
}

// Leans the bone's own axis toward `lean`, by its length.
static void bend(const place *at, oa_vec3 lean, oa_bone_transform *pose) {
    oa_vec3 scale = pose[at->bone].scale;
    oa_vec3 axis = oa__direction(oa__multiply(scale, oa__affine_vector(&at->to_bone, at->axis)));
    oa_vec3 toward = oa__direction(oa__multiply(scale, oa__affine_vector(&at->to_bone, lean)));
    oa_vec3 turn = oa__snap_vec3(oa__scale(oa__cross(axis, toward), oa__length(lean)), NEGLIGIBLE);
    pose[at->bone].rotation =
        oa__quat_multiply(pose[at->bone].rotation, oa__quat_unit((oa_quat){turn.x, turn.y, turn.z, 2}));
}

static void move(const oa_rig *rig, uint32_t bone, oa_vec3 way, oa_bone_transform *pose) {
    oa__affine parent = oa__bone_map(rig, pose, rig->bones[bone].parent);
    oa__affine to_parent;
    if (oa__affine_invert(&parent, &to_parent)) {
        pose[bone].position =
            oa__add(pose[bone].position, oa__snap_vec3(oa__affine_vector(&to_parent, way), NEGLIGIBLE));
    }
}

bool oa__rig_deform_region(const oa_rig *rig, const oa__profile *profile, const oa_region_pose *region,
                           oa_bone_transform *pose) {
    bone_set members = {0};
    bone_set benders = {0};
    find_members(rig, profile, region->region, &members);
    uint32_t shares = find_benders(rig, &members, region->region == 0, &benders);
    const oa_symmetric *s = &region->stretch;
    bool stretches = s->xx != 0 || s->yy != 0 || s->zz != 0 || s->xy != 0 || s->xz != 0 || s->yz != 0;
    oa_symmetric scale = oa__symmetric_exp(s, 1);
    float volume = oa__affine_volume(&(oa__affine){
        .x = {scale.xx, scale.xy, scale.xz}, .y = {scale.xy, scale.yy, scale.yz}, .z = {scale.xz, scale.yz, scale.zz}});
    oa_vec3 lean = oa__cross(region->bend, oa__unit_or(profile->def.regions[region->region].axis, OA__UP));

    for (uint32_t bone = 0; bone < rig->bone_count; bone++) {
        place at;
        if (!has(&members, bone) || !find_place(rig, pose, bone, &at)) {
            continue;
        }
        if (count_above(rig, &members, bone) == 1) { // The body alone stretches about its pivot, which is on the floor.
            oa_vec3 arm = region->region == 0 ? oa__subtract(at.to_component.origin, region->pivot) : (oa_vec3){0};
            move(rig, bone, oa__add(region->offset, oa__subtract(oa__symmetric_apply(&scale, arm), arm)), pose);
        }
        if (stretches) {
            stretch(rig, &at, &scale, volume, pose);
        }
        if (has(&benders, bone) && oa__dot(lean, lean) > 0) {
            bend(&at, oa__scale(lean, 1 / (float)shares), pose);
        }
    }
    return shares > 0;
}
