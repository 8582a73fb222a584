// How a body gives way to its strain: each joint within its limit, elbows on their hinges, and feet on the ground.
// Only rotations change, and where the hips are, so no bone changes its length.
#include "rig/recoil.h"

#include "rig/limb.h"

#define FLINCH_LIMIT 2.5f
#define DIP 0.018f        // Of the hips at a flinch of 1, in lengths of a leg.
#define ELBOW_FLINCH 0.2f // Radians, likewise.
#define KICK_LIMIT 0.7f   // In lengths of the leg.
#define NEGLIGIBLE 1e-12f

enum { SETTLING_ROUNDS = 12 };

// Turns a joint, and all that hangs from it, by a rotation in the body's space as the animation has it.
static void turn_joint(const oa__stance *stance, uint8_t index, oa_quat turn, oa_bone_transform *pose) {
    const oa__rig_joint *joint = &stance->rig->joints[index];
    oa_vec3 own = oa__rotate(oa__quat_inverse(stance->frames[index].rotation), (oa_vec3){turn.x, turn.y, turn.z});
    oa_quat *rotation = &pose[joint->bone].rotation;
    oa_quat q = oa__quat_multiply(*rotation, oa__mirrored(joint, (oa_quat){own.x, own.y, own.z, turn.w}));
    if (fabsf(q.x + q.y + q.z + q.w) < 4) { // A bone of no length, say, makes no NaN in the game's pose.
        *rotation = (oa_quat){oa__snap(q.x, NEGLIGIBLE), oa__snap(q.y, NEGLIGIBLE), oa__snap(q.z, NEGLIGIBLE),
                              oa__snap(q.w, NEGLIGIBLE)};
    }
}

// Passes to the shoulder what the elbow cannot take, and keeps the hand out of the trunk.
static void strain_arm(const oa__stance *stance, const oa__rig_limb *arm, oa__strain *strain, oa_bone_transform *pose) {
    const oa_rig *rig = stance->rig;
    oa__hinge elbow = oa__hinge_of(stance, arm);
    oa_vec3 asked = strain->turns[arm->middle];
    float angle = oa__dot(asked, elbow.axis) + ELBOW_FLINCH * strain->flinch * strain->slack;
    float flex = oa__hinge_allows(&elbow, angle * oa__eased(angle * angle, rig->joints[arm->middle].limit));
    turn_joint(stance, arm->middle, oa__quat_along(oa__scale(elbow.axis, flex), 2), pose);
    strain->turns[arm->middle] = (oa_vec3){0};
    oa_vec3 rest = oa__add_scaled(oa__across(asked, elbow.axis), elbow.axis, OA__MIN(angle - flex, 0));
    oa_vec3 turn = oa__add_scaled(strain->turns[arm->base], rest, 0.5f);

    oa_vec3 way = oa__add(elbow.upper, elbow.lower);
    oa_vec3 out = oa__across(oa__subtract(oa__limb_end(stance, arm), stance->frames[0].position), strain->up);
    float distance = oa__length(out) + 1e-12f;
    float inward = -oa__dot(oa__cross(turn, way), out) / distance;
    float excess = inward - OA__MAX(distance - rig->half_width, 0.15f * arm->length);
    if (excess > 0) {
        turn = oa__add_scaled(turn, oa__cross(way, out),
                              excess / (distance * OA__MAX(oa__dot(way, way), 0.25f * arm->length * arm->length)));
    }
    strain->turns[arm->base] = turn;
}

static oa__frame turned_frame(const oa_rig *rig, const oa_bone_transform *pose, uint8_t index) {
    const oa__rig_joint *joint = &rig->joints[index];
    const oa_bone_transform *local = &pose[joint->bone];
    if (index == 0) {
        return (oa__frame){local->rotation, local->position, local->scale};
    }
    oa__frame parent = turned_frame(rig, pose, joint->parent);
    return oa__frame_child(&parent, joint, local);
}

// A leg under the trunk that has turned.
typedef struct footing {
    oa__hinge knee;
    oa_quat carried; // How the trunk has turned it.
    oa_vec3 way;     // From its socket to where its foot belongs.
    oa_quat tilt;    // Of the foot.
    float reach;
} footing;

// A foot that is knocked away swings up, and never goes under where it was.
static void kick_foot(const oa__rig_limb *leg, const oa__strain *strain, oa_vec3 kick, footing *foot) {
    kick = oa__scale(kick, oa__eased(oa__dot(kick, kick), KICK_LIMIT * leg->length));
    oa_vec3 was = oa__add(foot->knee.upper, foot->knee.lower);
    oa_vec3 way = oa__add(was, kick);
    float drop = -oa__dot(way, strain->up);
    oa_vec3 level = oa__across(way, strain->up);
    float room = oa__dot(was, was) - oa__dot(level, level);
    float lift = OA__MAX(drop - sqrtf(OA__MAX(room, 0)), 0) + 0.15f * oa__dot(kick, kick) / leg->length;
    way = oa__add_scaled(way, strain->up, lift);
    way = oa__scale(way, OA__MIN(foot->reach / (oa__length(way) + 1e-12f), 1));
    foot->way = oa__add(foot->way, oa__subtract(way, was));
    foot->tilt = oa__quat_along(oa__cross(kick, strain->up), 3 * leg->length);
}

static footing footing_of(const oa__stance *stance, uint32_t index, const oa__strain *strain,
                          const oa_bone_transform *pose) {
    const oa__rig_limb *leg = &stance->rig->limbs[index];
    const oa__rig_joint *base = &stance->rig->joints[leg->base];
    oa__frame holder = turned_frame(stance->rig, pose, base->parent);
    oa_vec3 socket = oa__add(holder.position, oa__frame_vector(&holder, pose[base->bone].position));
    footing foot = {.knee = oa__hinge_of(stance, leg),
                    .carried =
                        oa__quat_multiply(holder.rotation, oa__quat_inverse(stance->frames[base->parent].rotation)),
                    .way = oa__subtract(oa__limb_end(stance, leg), socket),
                    .tilt = OA__NO_ROTATION};
    foot.reach = oa__hinge_reach(&foot.knee);
    if (oa__dot(strain->kicks[index], strain->kicks[index]) > 0) {
        kick_foot(leg, strain, strain->kicks[index], &foot);
    }
    return foot;
}

// Draws the hips toward each foot that is out of reach, until none is.
static oa_vec3 settle(const footing *feet, uint32_t count, oa_vec3 shift) {
    bool is_settled = false;
    for (int round = 0; round < SETTLING_ROUNDS && !is_settled; round++) {
        is_settled = true;
        for (const footing *foot = feet; foot < feet + count; foot++) {
            oa_vec3 way = oa__subtract(foot->way, shift);
            float length = oa__length(way);
            if (length > foot->reach) {
                shift = oa__add_scaled(shift, way, 1 - foot->reach / length);
                is_settled &= length < 1.0002f * foot->reach;
            }
        }
    }
    return shift;
}

static void plant(const oa__stance *stance, const oa__rig_limb *leg, const footing *foot, oa_vec3 shift,
                  oa_bone_transform *pose) {
    oa_quat hip;
    oa_quat knee;
    oa__hinge_solve(&foot->knee, oa__rotate(oa__quat_inverse(foot->carried), oa__subtract(foot->way, shift)), &hip,
                    &knee);
    turn_joint(stance, leg->base, hip, pose);
    turn_joint(stance, leg->middle, knee, pose);
    if (leg->tip != OA__NO_JOINT) {
        oa_quat shin = oa__quat_multiply(foot->carried, oa__quat_multiply(hip, knee));
        turn_joint(stance, leg->tip, oa__quat_multiply(oa__quat_inverse(shin), foot->tilt), pose);
    }
}

static void stand(const oa__stance *stance, const oa__strain *strain, oa_bone_transform *pose) {
    const oa_rig *rig = stance->rig;
    footing feet[OA__LIMBS_MAX];
    for (uint32_t i = 0; i < rig->leg_count; i++) {
        feet[i] = footing_of(stance, i, strain, pose);
    }
    oa_vec3 shift = oa__add_scaled(strain->shift, strain->up,
                                   rig->leg_count > 0 ? -DIP * strain->flinch * rig->limbs[0].length : 0);
    shift = settle(feet, rig->leg_count, oa__scale(shift, oa__eased(oa__dot(shift, shift), rig->shift_max)));
    if (!oa__vec3_is_finite(shift)) {
        return;
    }
    oa_vec3 *hips = &pose[rig->joints[0].bone].position;
    *hips = oa__add(*hips, oa__snap_vec3(shift, NEGLIGIBLE));
    for (uint32_t i = 0; i < rig->leg_count; i++) {
        plant(stance, &rig->limbs[i], &feet[i], shift, pose);
    }
}

void oa__give_way(const oa__stance *stance, oa__strain *strain, oa_bone_transform *pose) {
    const oa_rig *rig = stance->rig;
    strain->flinch *= oa__eased(strain->flinch * strain->flinch, FLINCH_LIMIT);
    for (uint32_t i = rig->leg_count; i < rig->limb_count; i++) {
        strain_arm(stance, &rig->limbs[i], strain, pose);
    }
    for (uint32_t i = 0; i < rig->joint_count; i++) {
        oa_vec3 turn = strain->turns[i];
        float size_squared = oa__dot(turn, turn);
        float limit = rig->joints[i].limit;
        if (size_squared > NEGLIGIBLE * NEGLIGIBLE && limit > 0) {
            turn_joint(stance, (uint8_t)i, oa__quat_along(turn, 2 * sqrtf(1 + size_squared / (limit * limit))), pose);
        }
    }
    stand(stance, strain, pose);
}
