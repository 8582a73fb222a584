// Which bones are joints, and how each gives way. The figures were tuned by eye, beside an animator's clips.
#include "rig/body.h"
#include "rig/limb.h"

// A branch of a body that is not upright counts from this length, in sizes of the body.
#define BRANCH_MIN 0.08f

// While joints are chosen, a bone's `joint` is its role, or this.
enum { NO_ROLE = OA__NO_JOINT };

typedef struct builder {
    oa_rig *rig;
    const oa__rest *rest;
    uint32_t first; // The bone of the first joint.
    uint32_t count;
} builder;

// A node that only holds the bones: it is where the first of them is, or that one leads back past it.
static bool is_wrapper(const oa_rig *rig, const oa__rest *rest, uint32_t bone) {
    uint32_t next = rest->bones[bone].next;
    if (next == OA__NONE || rest->bones[next].next == OA__NONE) {
        return false;
    }
    oa_vec3 way = oa__rest_way(rest, bone, next);
    return oa__length(way) < 1e-3f * rig->size_cm || oa__dot(way, oa__rest_way(rest, next, rest->bones[next].next)) < 0;
}

static uint32_t first_bone(const oa_rig *rig, const oa__rest *rest, const oa__limb *limbs) {
    uint32_t first = OA__NONE;
    for (uint32_t i = 0; i < OA_RIG_HEAD + rig->limb_count; i++) {
        uint32_t bone = i < OA_RIG_HEAD ? rig->parts[OA_RIG_HIPS + i] : rig->bones[limbs[i - OA_RIG_HEAD].base].parent;
        uint32_t shared = oa__common_ancestor(&rest->skeleton, first, bone);
        first = first == OA__NONE ? bone : shared != OA__NONE ? shared : first;
    }
    if (first != OA__NONE && (rig->limb_count > 0 || rig->is_upright)) {
        return first;
    }
    first = 0; // Nothing holds it up but its root, less the nodes that only wrap that.
    for (uint32_t bone = 1; bone < rig->bone_count; bone++) {
        first =
            rig->bones[bone].parent == OA__NONE && rest->bones[bone].reach > rest->bones[first].reach ? bone : first;
    }
    while (is_wrapper(rig, rest, first)) {
        first = rest->bones[first].next;
    }
    return first;
}

// Gives a role to `bone`, and to those above it that have none. False if they are outside the body, or too many.
static bool cast(builder *b, uint32_t bone, oa__joint_role role) {
    oa__rig_bone *bones = b->rig->bones;
    if (!oa__is_under(b->rest, bone, b->first)) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t above = bone; bones[above].joint == NO_ROLE; above = bones[above].parent) {
        count++;
    }
    if (b->count + count > OA__JOINTS_MAX) {
        return false;
    }
    for (b->count += count; count > 0; count--, bone = bones[bone].parent) {
        bones[bone].joint = (uint8_t)role;
    }
    return true;
}

static bool has_own_tip(const oa__rest *rest, const oa__limb *limb) {
    return limb->tip != limb->middle && oa__is_under(rest, limb->tip, limb->middle);
}

static bool cast_limb(builder *b, const oa__limb *limb, bool is_leg) {
    return b->rig->bones[limb->base].joint == NO_ROLE &&
           cast(b, b->rig->bones[limb->base].parent, is_leg ? OA__TRUNK : OA__GIRDLE) &&
           cast(b, has_own_tip(b->rest, limb) ? limb->tip : limb->middle, is_leg ? OA__LEG : OA__ARM);
}

static void cast_branches(builder *b) {
    const oa_rig *rig = b->rig;
    for (uint32_t bone = b->first + 1; bone < rig->bone_count; bone++) {
        uint32_t parent = rig->bones[bone].parent;
        if (parent == OA__NONE || parent == rig->parts[OA_RIG_HEAD] || b->rest->bones[bone].meaning.is_helper) {
            continue;
        }
        uint8_t role = rig->bones[parent].joint;
        bool goes_on =
            role == OA__LOOSE && b->rest->bones[parent].next == bone && b->rest->bones[bone].next != OA__NONE;
        if (goes_on ||
            ((role == OA__TRUNK || role == OA__LOOSE) && b->rest->bones[bone].reach > BRANCH_MIN * rig->size_cm)) {
            cast(b, bone, OA__LOOSE);
        }
    }
}

// Returns the limbs that are left, in `kept`.
static void cast_all(builder *b, const oa__limb *limbs, oa__limb *kept) {
    oa_rig *rig = b->rig;
    for (uint32_t bone = 0; bone < rig->bone_count; bone++) {
        rig->bones[bone].joint = bone == b->first ? OA__TRUNK : NO_ROLE;
    }
    b->count = 1;
    if (rig->limb_count > 0 || rig->is_upright) {
        cast(b, rig->parts[OA_RIG_HIPS], OA__TRUNK);
        cast(b, rig->parts[OA_RIG_CHEST], OA__TRUNK);
    }
    uint32_t limb_count = rig->limb_count;
    uint32_t leg_count = rig->leg_count;
    rig->limb_count = rig->leg_count = 0;
    for (uint32_t i = 0; i < limb_count; i++) {
        if (cast_limb(b, &limbs[i], i < leg_count)) {
            kept[rig->limb_count++] = limbs[i];
            rig->leg_count += i < leg_count;
        }
    }
    cast(b, rig->parts[OA_RIG_HEAD], OA__LOOSE);
    if (!rig->is_upright) {
        cast_branches(b);
    }
}

static uint8_t joint_of(const oa_rig *rig, uint32_t bone) {
    return bone != OA__NONE && rig->joints[rig->bones[bone].joint].bone == bone ? rig->bones[bone].joint : OA__NO_JOINT;
}

static void number_joints(oa_rig *rig) {
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t bone = 0; bone < rig->bone_count; bone++) {
            uint8_t role = rig->bones[bone].joint;
            if (role != NO_ROLE && (role == OA__TRUNK) == (pass == 0)) {
                rig->joints[rig->joint_count++] = (oa__rig_joint){.bone = bone, .role = (oa__joint_role)role};
            }
        }
        rig->trunk_count = pass == 0 ? rig->joint_count : rig->trunk_count;
    }
    for (uint32_t i = 0; i < rig->joint_count; i++) {
        rig->bones[rig->joints[i].bone].joint = (uint8_t)i;
    }
    for (oa__rig_bone *bone = rig->bones; bone < rig->bones + rig->bone_count; bone++) {
        if (bone->joint == NO_ROLE) {
            bone->joint = bone->parent != OA__NONE ? rig->bones[bone->parent].joint : 0;
        }
    }
}

static float sign_of(float x) {
    return x < 0 ? -1.0f : 1.0f;
}

static void link_joints(oa_rig *rig, const oa__rest *rest, const oa_bone_transform *pose) {
    oa_vec3 signs[OA__JOINTS_MAX];
    for (uint32_t i = 0; i < rig->joint_count; i++) {
        oa__rig_joint *joint = &rig->joints[i];
        joint->parent = i > 0 ? rig->bones[rig->bones[joint->bone].parent].joint : OA__NO_JOINT;
        joint->anchor = joint->role == OA__TRUNK ? (uint8_t)i : rig->joints[joint->parent].anchor;
        joint->struck = joint->role == OA__GIRDLE ? joint->anchor : (uint8_t)i;
        joint->rest_position = oa__rest_position(rest, joint->bone);
        oa_vec3 above = i > 0 ? signs[joint->parent] : (oa_vec3){1, 1, 1};
        oa_vec3 scale = pose[joint->bone].scale;
        signs[i] = oa__multiply(above, (oa_vec3){sign_of(scale.x), sign_of(scale.y), sign_of(scale.z)});
        joint->mirror = (oa_quat){above.y * above.z, above.x * above.z, above.x * above.y, 1};
        if (i > 0) {
            const oa__rig_joint *parent = &rig->joints[joint->parent];
            joint->depth = parent->depth + oa__distance(parent->rest_position, joint->rest_position) / rig->size_cm;
        }
    }
}

// To the next joint toward the head, or else along its line; and where that ends, on a little way.
static oa_vec3 span_of(const oa_rig *rig, const oa__rest *rest, const oa__rig_joint *joint) {
    uint32_t bone = joint->bone;
    if (rig->is_upright && bone == rig->parts[OA_RIG_HEAD]) {
        return oa__scale(rig->up, 0.12f * rig->size_cm);
    }
    uint32_t next = oa__child_toward(rest, bone, rig->parts[OA_RIG_HEAD]);
    next = next != OA__NONE ? next : rest->bones[bone].next;
    oa_vec3 span = next != OA__NONE ? oa__rest_way(rest, bone, next) : (oa_vec3){0};
    if (oa__length(span) < 0.01f * rig->size_cm) {
        uint32_t parent = rig->bones[bone].parent;
        oa_vec3 way = oa__direction(parent != OA__NONE ? oa__rest_way(rest, parent, bone) : rig->up);
        span = oa__scale(oa__unit_or(way, rig->up), (next != OA__NONE ? 0.01f : 0.08f) * rig->size_cm);
    }
    return span;
}

static void give_flesh(oa_rig *rig, const oa__rest *rest) {
    rig->rest_flesh.size = rig->size_cm;
    for (uint32_t i = rig->joint_count; i < OA__JOINTS_MAX; i++) {
        rig->radii[i] = -FLT_MAX;
    }
    for (oa__rig_joint *joint = rig->joints; joint < rig->joints + rig->joint_count; joint++) {
        oa__affine to_bone;
        joint->rest_span = span_of(rig, rest, joint);
        if (oa__affine_invert(&rest->bones[joint->bone].map, &to_bone)) {
            joint->span = oa__affine_vector(&to_bone, joint->rest_span);
        }
        oa__flesh_put(&rig->rest_flesh, (uint32_t)(joint - rig->joints), joint->rest_position, joint->rest_span);
        bool is_head = joint->bone == rig->parts[OA_RIG_HEAD];
        rig->radii[joint - rig->joints] = joint->role == OA__TRUNK ? 0.06f
                                          : is_head                ? 0.055f
                                          : joint->role == OA__LEG ? 0.035f
                                                                   : 0.025f;
    }
}

static void shape_limb(oa_rig *rig, const oa__rest *rest, const oa__stance *stance, uint32_t index,
                       const oa__limb *bones) {
    oa__rig_limb *limb = &rig->limbs[index];
    *limb = (oa__rig_limb){.base = joint_of(rig, bones->base),
                           .middle = joint_of(rig, bones->middle),
                           .tip = has_own_tip(rest, bones) ? joint_of(rig, bones->tip) : OA__NO_JOINT};
    limb->swing = limb->tip != OA__NO_JOINT || bones->tip == OA__NONE ? 1 : 0;
    const oa__frame *middle = &stance->frames[limb->middle];
    quad upper = v_sub(middle->position, stance->frames[limb->base].position);
    quad lower = bones->tip != OA__NONE
                     ? v_mapped(&stance->to_body, v_of(oa__rest_way(rest, bones->middle, bones->tip)))
                     : upper;
    limb->end = v_vec3(oa__frame_local(middle, lower));
    limb->length = v_length(upper) + v_length(lower);

    // A knee folds backward and an elbow forward, unless the rest pose clearly bends another way.
    bool is_arm = bones->base == rig->parts[OA_RIG_LEFT_UPPER_ARM] || bones->base == rig->parts[OA_RIG_RIGHT_UPPER_ARM];
    oa_vec3 fold = is_arm ? oa__add_scaled(rig->forward, rig->up, 0.01f) : oa__scale(rig->forward, -1);
    quad hinge = oa__hinge_axis(upper, lower, v_direction(v_cross(upper, v_mapped(&stance->to_body, v_of(fold)))));
    limb->hinge = v_vec3(q_rotate(q_inverse(stance->frames[rig->joints[limb->middle].parent].rotation), hinge));

    oa_body_part region = OA_PART_NONE;
    for (oa_body_part each = OA_PART_LEFT_ARM; each <= OA_PART_RIGHT_LEG; each++) {
        region = rig->parts[oa__limb_base(each)] == bones->base ? each : region;
    }
    for (uint8_t i = limb->tip != OA__NO_JOINT ? limb->tip : limb->middle; i != rig->joints[limb->base].parent;) {
        oa__rig_joint *joint = &rig->joints[i];
        bool is_upper = i < limb->middle;
        joint->limb = (uint8_t)index;
        joint->region = region;
        if (joint->role == OA__ARM) {
            joint->flex = i == limb->base ? 1.2f : i == limb->middle ? 1 : i == limb->tip ? 0.4f : 0;
            joint->limit = i == limb->base ? 1.5f : i == limb->middle ? 1.3f : 0.7f;
            joint->angle = is_upper ? 1.3f : 1.7f;
            joint->push = is_upper ? 0.8f : 0.4f;
        } else {
            joint->angle = 0.3f;
            joint->push = is_upper ? 2 : 0.8f;
            joint->fold = is_upper ? 0.5f : 0.3f;
        }
        i = joint->parent;
    }
    for (uint8_t i = rig->joints[limb->base].parent; index < rig->leg_count && i != OA__NO_JOINT;
         i = rig->joints[i].parent) {
        rig->joints[i].carries_legs = true;
    }
}

// A bone that only joins one leg to the trunk, or the legs to an upright body's hips, is stiff.
static bool bends(const oa_rig *rig, const oa__rest *rest, const oa__rig_joint *joint) {
    if (rig->is_upright) {
        return joint->bone == rig->parts[OA_RIG_HIPS] ||
               (joint != rig->joints && oa__is_under(rest, rig->parts[OA_RIG_CHEST], joint->bone));
    }
    uint32_t legs = 0;
    for (uint32_t i = 0; i < rig->leg_count; i++) {
        legs += oa__is_under(rest, rig->joints[rig->limbs[i].base].bone, joint->bone);
    }
    return legs != 1 || joint == rig->joints;
}

// The joints of the spine share its bend by their lengths, so that two bones and five look alike. The lower a blow
// lands, the less it tips the body over, and the more it pushes the hips and folds the body round it.
static void shape_trunk(oa_rig *rig, const oa__rest *rest) {
    float length = 1e-6f;
    for (oa__rig_joint *joint = rig->joints; joint < rig->joints + rig->trunk_count; joint++) {
        bool is_hips = rig->is_upright && joint->bone == rig->parts[OA_RIG_HIPS];
        joint->flex = bends(rig, rest, joint) && !is_hips ? oa__length(joint->rest_span) : 0;
        length += joint->flex;
    }
    float below = 0;
    for (oa__rig_joint *joint = rig->joints; joint < rig->joints + rig->trunk_count; joint++) {
        bool is_hips = rig->is_upright && joint->bone == rig->parts[OA_RIG_HIPS];
        joint->flex /= length;
        below += joint->flex;
        float high = rig->is_upright ? oa__smoothstep(oa__clamp((below - 0.3f) / 0.6f, 0, 1)) : 1;
        high = joint->bone == rig->parts[OA_RIG_SPINE] && joint->bone != rig->parts[OA_RIG_CHEST] && rig->is_upright
                   ? 0
                   : high;
        joint->region = joint->flex > 0 ? OA_PART_TORSO : OA_PART_NONE;
        joint->struck =
            joint->flex > 0 || is_hips || joint == rig->joints ? joint->struck : rig->joints[joint->parent].struck;
        joint->limit = is_hips ? 0.22f : 0.95f * joint->flex;
        joint->flex = is_hips ? 0.3f : joint->flex;
        joint->angle = 0.25f + 1.05f * high;
        joint->push = rig->is_upright ? 2.4f - 1.4f * high : 4;
        joint->fold = 1.35f * (1 - high);
    }
    float span = 0; // Between the legs' sockets, along the trunk.
    for (uint32_t i = 0; i < rig->leg_count; i++) {
        span = OA__MAX(span, rig->joints[rig->joints[rig->limbs[i].base].parent].depth * rig->size);
    }
    rig->trunk_give = rig->leg_count > 2 ? oa__clamp(0.45f * rig->limbs[0].length / (span + 1e-12f), 0.05f, 0.5f) : 1;
    for (uint32_t i = 0; i < rig->trunk_count; i++) {
        rig->joints[i].limit *= rig->trunk_give;
    }
}

// The joints of a neck or a tail share alike.
static void shape_loose(oa_rig *rig, const oa__rest *rest) {
    uint8_t before[OA__JOINTS_MAX] = {0};
    uint8_t after[OA__JOINTS_MAX] = {0};
    for (uint32_t i = rig->trunk_count; i < rig->joint_count; i++) {
        before[i] = rig->joints[i].role == OA__LOOSE ? (uint8_t)(before[rig->joints[i].parent] + 1) : 0;
    }
    for (uint32_t i = rig->joint_count; i-- > rig->trunk_count;) {
        oa__rig_joint *joint = &rig->joints[i];
        if (joint->role == OA__GIRDLE) {
            joint->flex = joint->limit = 0.25f;
        } else if (joint->role == OA__LOOSE) {
            after[joint->parent] = (uint8_t)OA__MAX(after[joint->parent], after[i] + 1);
            joint->flex = 1 / (float)(before[i] + after[i]);
            joint->limit = 0.1f + 0.75f * joint->flex;
            joint->angle = 1.85f;
            joint->push = 0.6f;
            joint->region = oa__is_under(rest, rig->parts[OA_RIG_HEAD], joint->bone) ? OA_PART_HEAD : OA_PART_NONE;
        }
    }
}

// A body with no legs is moved only if it is off the ground.
static void set_bounds(oa_rig *rig) {
    float lowest = FLT_MAX;
    for (uint32_t i = 0; i < rig->joint_count; i++) {
        lowest = OA__MIN(lowest, oa__dot(rig->joints[i].rest_position, rig->up));
    }
    rig->shift_max = rig->leg_count > 0 || lowest > 0.2f * rig->size_cm ? 0.12f * rig->size : 0;
    for (uint32_t i = 0; i < rig->leg_count; i++) {
        rig->shift_max = OA__MIN(rig->shift_max, 0.25f * rig->limbs[i].length);
    }
    for (uint32_t i = rig->leg_count; i < rig->limb_count; i++) {
        const oa__rig_joint *shoulder = &rig->joints[rig->limbs[i].base];
        oa_vec3 out =
            oa__across(oa__subtract(shoulder->rest_position, rig->joints[shoulder->anchor].rest_position), rig->up);
        rig->half_width = oa__length(out) * rig->size / rig->size_cm;
    }
}

void oa__find_joints(oa_rig *rig, const oa__rest *rest, const oa_bone_transform *pose, const oa__limb *limbs) {
    oa__limb kept[OA__LIMBS_MAX] = {0};
    cast_all(&(builder){.rig = rig, .rest = rest, .first = first_bone(rig, rest, limbs)}, limbs, kept);
    number_joints(rig);
    link_joints(rig, rest, pose);
    give_flesh(rig, rest);

    oa__stance stance;
    if (!oa__stance_of(rig, pose, &stance)) {
        stance.to_body = rig->to_game;
    }
    rig->size = rig->size_cm * oa__length(oa__affine_vector(&stance.to_body, rig->up));
    for (uint32_t i = 0; i < rig->limb_count; i++) {
        shape_limb(rig, rest, &stance, i, &kept[i]);
    }
    shape_trunk(rig, rest);
    shape_loose(rig, rest);
    set_bounds(rig);
    uint32_t chest = rig->parts[OA_RIG_CHEST];
    rig->chest = chest != OA__NONE
                     ? rig->bones[chest].joint
                     : rig->joints[(rig->trunk_count > 1 ? rig->trunk_count : rig->joint_count) / 2].struck;
}
