// How a body gives way to its strain: each joint within its limit, elbows on their hinges, and feet on the ground.
// Only rotations change, and where the hips are, so no bone changes its length.
#include "rig/recoil.h"

#include "rig/limb.h"

#define FLINCH_LIMIT 2.5f
#define DIP 0.018f        // Of the hips at a flinch of 1, in lengths of a leg.
#define ELBOW_FLINCH 0.2f // Radians, likewise.
#define BUCKLE 3.5f       // Radians of an elbow, for each length of the arm by which its hand is knocked in.
#define KICK_LIMIT 0.7f   // In lengths of the leg.
#define NEGLIGIBLE 1e-12f

enum { SETTLING_ROUNDS = 12 };

// Turns a joint, and all that hangs from it, by a rotation in the body's space as the animation has it.
OA__INLINE void turn_joint(const oa__stance *stance, uint8_t index, quad turn, oa_bone_transform *pose) {
    const oa__rig_joint *joint = &stance->rig->joints[index];
    oa_quat *rotation = &pose[joint->bone].rotation;
    quad own = oa__mirrored(joint, q_rotate(q_inverse(stance->frames[index].rotation), turn));
    quad turned = v_snap(q_multiply(v_load(rotation), own), NEGLIGIBLE);
    if (fabsf(V_LANE(turned, 0)) < 2) { // A bone of no length, say, makes no NaN in the game's pose.
        memcpy(rotation, &turned, sizeof *rotation);
    }
}

// Passes to the shoulder what the elbow cannot take, and keeps the hand out of the trunk.
static void strain_arm(const oa__stance *stance, uint32_t index, const oa__hinge *elbow, oa__strain *strain,
                       oa_bone_transform *pose) {
    const oa_rig *rig = stance->rig;
    const oa__rig_limb *arm = &rig->limbs[index];
    quad way = v_add(elbow->upper, elbow->lower);
    float along = -v_dot(strain->knocks[index], way) / (arm->length * arm->length + 1e-24f);
    float buckle = along > 0 ? BUCKLE * along * along / (along + 0.2f) : 0;
    quad asked = strain->turns[arm->middle];
    float angle = v_dot(asked, elbow->axis) + ELBOW_FLINCH * strain->flinch * strain->slack + buckle;
    float flex = oa__hinge_allows(elbow, angle * oa__eased(angle * angle, rig->joints[arm->middle].limit));
    turn_joint(stance, arm->middle, q_along(v_scale(elbow->axis, flex), 2), pose);
    strain->turns[arm->middle] = V_ZERO;
    quad rest = v_add_scaled(v_across(asked, elbow->axis), elbow->axis, OA__MIN(angle - flex, 0));
    quad turn = v_add_scaled(strain->turns[arm->base], v_add_scaled(rest, elbow->axis, -buckle), 0.5f);

    quad out = v_across(v_sub(oa__limb_end(stance, arm), stance->frames[0].position), strain->up);
    float distance = v_length(out) + 1e-12f;
    float inward = -v_dot(v_cross(turn, way), out) / distance;
    float excess = inward - OA__MAX(distance - rig->half_width, 0.15f * arm->length);
    if (excess > 0) {
        turn = v_add_scaled(turn, v_cross(way, out),
                            excess / (distance * OA__MAX(v_dot(way, way), 0.25f * arm->length * arm->length)));
    }
    strain->turns[arm->base] = turn;
}

// A leg under the trunk that has turned.
typedef struct footing {
    const oa__hinge *knee;
    quad carried; // How the trunk has turned it.
    quad way;     // From its socket to where its foot belongs.
    quad tilt;    // Of the foot.
    float reach;
} footing;

// A foot that is knocked away swings up, passes in front of the other leg, and never goes under where it was.
static void kick_foot(const oa__stance *stance, uint32_t index, const oa__strain *strain, footing *foot) {
    const oa__rig_limb *leg = &stance->rig->limbs[index];
    quad side = v_cross(strain->up, strain->forward);
    side = v_scale(side, v_dot(v_sub(stance->frames[leg->base].position, stance->frames[0].position), side) < 0 ? -1.0f
                                                                                                                : 1.0f);
    quad kick = v_across(strain->knocks[index], strain->up);
    kick = v_add_scaled(kick, v_add(side, strain->forward), 0.4f * OA__MAX(-v_dot(kick, side), 0));
    kick = v_scale(kick, oa__eased(v_dot(kick, kick), KICK_LIMIT * leg->length));
    quad was = v_add(foot->knee->upper, foot->knee->lower);
    quad way = v_add(was, kick);
    float drop = -v_dot(way, strain->up);
    quad level = v_across(way, strain->up);
    float room = v_dot(was, was) - v_dot(level, level);
    float lift = OA__MAX(drop - sqrtf(OA__MAX(room, 0)), 0) + 0.15f * v_dot(kick, kick) / leg->length;
    way = v_add_scaled(way, strain->up, lift);
    way = v_scale(way, OA__MIN(foot->reach / (v_length(way) + 1e-12f), 1));
    foot->way = v_add(foot->way, v_sub(way, was));
    foot->tilt = q_along(v_cross(kick, strain->up), 3 * leg->length);
}

static footing footing_of(const oa__stance *stance, uint32_t index, const oa__hinge *knee, const oa__strain *strain,
                          oa__frames_now *now) {
    const oa__rig_limb *leg = &stance->rig->limbs[index];
    const oa__rig_joint *base = &stance->rig->joints[leg->base];
    const oa__frame *holder = oa__frame_now(now, base->parent);
    quad socket = v_add(holder->position, oa__frame_vector(holder, v_of(now->pose[base->bone].position)));
    footing foot = {.knee = knee,
                    .carried = q_multiply(holder->rotation, q_inverse(stance->frames[base->parent].rotation)),
                    .way = v_sub(oa__limb_end(stance, leg), socket),
                    .tilt = Q_NONE};
    foot.reach = oa__hinge_reach(knee);
    if (v_dot(strain->knocks[index], strain->knocks[index]) > 0) {
        kick_foot(stance, index, strain, &foot);
    }
    return foot;
}

// Draws the hips toward each foot that is out of reach, until none is.
static quad settle(const footing *feet, uint32_t count, quad shift) {
    bool is_settled = false;
    for (int round = 0; round < SETTLING_ROUNDS && !is_settled; round++) {
        is_settled = true;
        for (const footing *foot = feet; foot < feet + count; foot++) {
            quad way = v_sub(foot->way, shift);
            if (v_dot(way, way) > foot->reach * foot->reach) {
                float length = v_length(way);
                shift = v_add_scaled(shift, way, 1 - foot->reach / length);
                is_settled &= length < 1.0002f * foot->reach;
            }
        }
    }
    return shift;
}

// Bends each knee until its leg is long enough, swings the leg onto its foot's place, and turns the foot back.
static void plant(const oa__stance *stance, footing *feet, quad shift, oa_bone_transform *pose) {
    const oa_rig *rig = stance->rig;
    quad knees[OA__LIMBS_MAX];
    quad sockets[OA__LIMBS_MAX];
    for (uint32_t i = 0; i < rig->leg_count; i++) {
        feet[i].way = v_sub(feet[i].way, shift);
        knees[i] = oa__hinge_turn(feet[i].knee, feet[i].way);
    }
    for (uint32_t i = 0; i < rig->leg_count; i++) {
        quad from = v_add(feet[i].knee->upper, q_rotate(knees[i], feet[i].knee->lower));
        quad to = q_rotate(q_inverse(feet[i].carried), feet[i].way);
        sockets[i] = q_along(v_cross(from, to), sqrtf(v_dot(from, from) * v_dot(to, to)) + v_dot(from, to));
    }
    for (uint32_t i = 0; i < rig->leg_count; i++) {
        const oa__rig_limb *leg = &rig->limbs[i];
        turn_joint(stance, leg->middle, knees[i], pose);
        turn_joint(stance, leg->base, sockets[i], pose);
        if (leg->tip != OA__NO_JOINT) {
            quad shin = q_multiply(feet[i].carried, q_multiply(sockets[i], knees[i]));
            turn_joint(stance, leg->tip, q_multiply(q_inverse(shin), feet[i].tilt), pose);
        }
    }
}

static void stand(const oa__stance *stance, const oa__hinge *knees, const oa__strain *strain, oa_bone_transform *pose) {
    const oa_rig *rig = stance->rig;
    footing feet[OA__LIMBS_MAX];
    oa__frames_now now;
    oa__frames_now_init(&now, rig, pose);
    for (uint32_t i = 0; i < rig->leg_count; i++) {
        feet[i] = footing_of(stance, i, &knees[i], strain, &now);
    }
    quad shift =
        v_add_scaled(strain->shift, strain->up, rig->leg_count > 0 ? -DIP * strain->flinch * rig->limbs[0].length : 0);
    shift = settle(feet, rig->leg_count, v_scale(shift, oa__eased(v_dot(shift, shift), rig->shift_max)));
    if (!oa__vec3_is_finite(v_vec3(shift))) {
        return;
    }
    oa_vec3 *hips = &pose[rig->joints[0].bone].position;
    *hips = oa__add(*hips, v_vec3(v_snap(shift, NEGLIGIBLE)));
    plant(stance, feet, shift, pose);
}

void oa__give_way(const oa__stance *stance, oa__strain *strain, oa_bone_transform *pose) {
    const oa_rig *rig = stance->rig;
    oa__hinge hinges[OA__LIMBS_MAX];
    oa__hinges_of(stance, hinges);
    strain->flinch *= oa__eased(strain->flinch * strain->flinch, FLINCH_LIMIT);
    for (uint32_t i = rig->leg_count; i < rig->limb_count; i++) {
        strain_arm(stance, i, &hinges[i], strain, pose);
    }
    for (uint32_t i = 0; i < rig->joint_count; i++) {
        quad turn = strain->turns[i];
        float size_squared = v_dot(turn, turn);
        float limit = rig->joints[i].limit;
        if (size_squared > NEGLIGIBLE * NEGLIGIBLE && limit > 0) {
            float stiff = limit * strain->stiffness;
            turn_joint(stance, (uint8_t)i, q_along(v_scale(turn, limit), 2 * sqrtf(stiff * stiff + size_squared)),
                       pose);
        }
    }
    stand(stance, hinges, strain, pose);
}
