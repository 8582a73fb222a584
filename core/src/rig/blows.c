// What blows ask of a body. Each turns the chain from the struck joint to the hips about lever × direction, and what
// hangs off that chain stays behind for a moment.
#include "model/cause.h"
#include "rig/recoil.h"

#include <string.h>

#define VALUE_LIMIT 1.8f     // A blow of any strength is at most about twice one of value 1.
#define TRUNK_SHARE_MIN 0.2f // Of a blow to a limb or the head.
#define LAG_PER_SIZE 1.7f    // The share of the trail by which a joint follows, for its distance from the blow.
#define CURL 0.24f           // Radians of the trunk, and as many of the neck, for each unit of flinch that is opposed.
#define BRACE 0.55f          // Joints stiffen by this, for each unit of flinch that other blows add to the largest.
#define WHIP 1.4f            // The head swings this much further than the chest.
#define HAND_FOLLOW 0.5f     // A free hand goes this share of its shoulder's way, late,
#define HAND_FLING 0.6f      // and is first flung this share of it the other way.

// In sizes of the body.
#define OFF_CENTRE_MAX 0.1f
#define LEVER_MIN 0.05f

typedef struct blow {
    const oa__recoil *recoil;
    uint8_t joint;
    quad point, direction;
    float value, late_value;
} blow;

// What one blow of value 1 does to a joint of the trunk, in all.
typedef struct sway {
    quad turn, shift;
    bool is_on_chain;
} sway;

// On the bone's axis, but for how far to the side it landed, which twists the body.
static quad point_on(const oa__stance *stance, const blow *b, const quad *given) {
    const oa__frame *frame = &stance->frames[b->joint];
    quad span = oa__frame_vector(frame, v_of(stance->rig->joints[b->joint].span));
    if (given == NULL) {
        return v_add_scaled(frame->position, span, 0.6f);
    }
    quad away = v_sub(*given, frame->position);
    float inverse = 1 / (v_dot(span, span) + 1e-24f);
    quad side = v_cross(span, b->direction);
    float most = OFF_CENTRE_MAX * stance->rig->size * sqrtf(inverse);
    quad on_axis = v_add_scaled(frame->position, span, oa__clamp(v_dot(away, span) * inverse, 0.4f, 1));
    return v_add_scaled(on_axis, side, oa__clamp(v_dot(away, side) * inverse, -most, most));
}

static blow blow_of(const oa__stance *stance, const oa_bone_transform *pose, const oa__strain *strain,
                    const oa__recoil *recoil) {
    const oa_rig *rig = stance->rig;
    uint32_t site = recoil->site;
    uint32_t bone = oa__rig_bone_of(rig, recoil->bone_key, (oa_rig_part)(site & OA__SITE_PART));
    oa_vec3 given = recoil->point;
    oa_vec3 direction = recoil->direction;
    bool has_point = (site & OA__SITE_HAS_POINT) != 0;
    if ((site & OA__SITE_POINT_ON_BONE) != 0 || (site & OA__SITE_DIRECTION_ON_BONE) != 0) {
        oa_vec3 turned = direction;
        has_point &= bone != OA__NONE;
        oa__site_from_bone(rig, pose, bone, site, &given, &turned);
        direction = (site & OA__SITE_DIRECTION_ON_BONE) != 0 ? turned : direction;
    }
    blow b = {.recoil = recoil,
              .joint = bone != OA__NONE ? rig->joints[rig->bones[bone].joint].struck
                       : has_point      ? oa__nearest_joint(rig, &rig->rest_flesh, given)
                                        : rig->chest,
              .direction = v_mapped(&stance->to_body, v_of(direction))};
    quad point = v_mapped_point(&stance->to_body, v_of(given));
    if (oa__is_nearly_zero(direction)) { // Into the body from where it landed, or else from the front.
        quad inward = v_across(v_sub(stance->frames[b.joint].position, point), strain->up);
        b.direction = v_add_scaled(has_point ? inward : V_ZERO, strain->forward, -0.02f * rig->size);
    }
    b.direction = v_direction(b.direction);
    b.point = point_on(stance, &b, has_point ? &point : NULL);
    // Normalised so that a value of 1 stays 1.
    float peak = OA__MAX(recoil->value * recoil->value, recoil->late_value * recoil->late_value);
    float ease = oa__eased(peak, VALUE_LIMIT) / oa__eased(1, VALUE_LIMIT);
    b.value = recoil->value * ease;
    b.late_value = recoil->late_value * ease;
    return b;
}

// Near enough to e^-x, for x of 0 or more.
static float fading(float x) {
    return 1 / (1 + x * (1 + x * (0.5f + x * (1.0f / 6))));
}

// Also notes in `sways` what the joints of the trunk take.
static void turn_chain(const oa__stance *stance, const blow *b, oa__strain *strain, sway *sways) {
    const oa_rig *rig = stance->rig;
    const oa__rig_joint *struck = &rig->joints[b->joint];
    float weights[OA__JOINTS_MAX];
    float totals[2] = {0, 0}; // Off the trunk, and on it.
    float closeness = 1 / b->recoil->falloff;
    for (uint8_t i = b->joint; i != OA__NO_JOINT; i = rig->joints[i].parent) {
        weights[i] = rig->joints[i].flex * fading((struck->depth - rig->joints[i].depth) * closeness);
        totals[i < rig->trunk_count] += weights[i];
    }
    float angle = b->recoil->angle * struck->angle;
    float trunk_share = OA__MAX(totals[1] / (totals[0] + totals[1] + 1e-24f), TRUNK_SHARE_MIN);
    const float factors[2] = {angle * (1 - trunk_share) / (totals[0] + 1e-24f),
                              angle * trunk_share * rig->trunk_give / (totals[1] + 1e-24f)};
    // A blow from above has no lever on an upright spine, and bows it forward.
    float downward = -v_dot(b->direction, strain->up);
    quad bowing = v_add_scaled(b->direction, strain->forward, 0.4f * OA__MAX(downward, 0) * downward);
    float lever_min = LEVER_MIN * rig->size;
    for (uint8_t i = b->joint; i != OA__NO_JOINT; i = rig->joints[i].parent) {
        quad lever = v_sub(b->point, stance->frames[i].position);
        float length = v_length(lever);
        quad turn = v_scale(v_cross(lever, rig->joints[i].role == OA__ARM ? b->direction : bowing),
                            weights[i] * factors[i < rig->trunk_count] / OA__MAX(length, lever_min));
        float lag = OA__MIN((struck->depth - rig->joints[i].depth) * LAG_PER_SIZE, 1) * 0.5f;
        strain->turns[i] = v_add_scaled(strain->turns[i], turn, b->value + (b->late_value - b->value) * lag);
        if (i < rig->trunk_count) {
            sways[i] = (sway){.turn = turn, .is_on_chain = true};
        }
    }
}

// Folds the trunk above the blow, and adds up what each of its joints does.
static void sway_trunk(const oa__stance *stance, const blow *b, oa__strain *strain, sway *sways) {
    const oa_rig *rig = stance->rig;
    const oa__rig_joint *struck = &rig->joints[b->joint];
    float above = 1e-24f;
    for (uint32_t i = 1; i < rig->trunk_count; i++) {
        above += sways[i].is_on_chain ? 0 : rig->joints[i].flex;
    }
    quad fold =
        v_scale(v_cross(b->direction, strain->up), rig->is_upright ? b->recoil->angle * struck->fold / above : 0);
    sways[0].shift = v_scale(b->direction, rig->shift_max > 0 ? b->recoil->push * struck->push * rig->size : 0);
    strain->shift = v_add_scaled(strain->shift, sways[0].shift, (b->value + b->late_value) / 2);
    for (uint32_t i = 1; i < rig->trunk_count; i++) {
        const sway *parent = &sways[rig->joints[i].parent];
        if (!sways[i].is_on_chain) {
            sways[i].turn = v_scale(fold, rig->joints[i].flex);
            strain->turns[i] = v_add_scaled(strain->turns[i], sways[i].turn, b->value);
        }
        quad way = v_sub(stance->frames[i].position, stance->frames[rig->joints[i].parent].position);
        sways[i].shift = v_add(parent->shift, v_cross(parent->turn, way));
        sways[i].turn = v_add(sways[i].turn, parent->turn);
    }
}

// The hand would ride on the chest. It is turned back, so that it stays behind.
static void trail_arm(const oa__stance *stance, const blow *b, const oa__rig_limb *arm, const sway *sways,
                      oa__strain *strain) {
    uint8_t anchor = stance->rig->joints[arm->base].anchor;
    const sway *chest = &sways[anchor];
    quad shoulder = stance->frames[arm->base].position;
    quad way = v_sub(oa__limb_end(stance, arm), shoulder);
    quad carried = v_add(chest->shift, v_cross(chest->turn, v_sub(shoulder, stance->frames[anchor].position)));
    quad lag = v_add_scaled(v_scale(carried, HAND_FOLLOW * b->late_value - (1 + HAND_FLING) * b->value),
                            v_cross(chest->turn, way), -b->value);
    float length_squared = OA__MAX(v_dot(way, way), 0.6f * arm->length * arm->length);
    strain->turns[arm->base] =
        v_add_scaled(strain->turns[arm->base], v_cross(way, lag), strain->slack / (length_squared + 1e-24f));
}

static void trail(const oa__stance *stance, const blow *b, const sway *sways, oa__strain *strain) {
    const oa_rig *rig = stance->rig;
    const oa__rig_joint *struck = &rig->joints[b->joint];
    for (uint32_t i = rig->leg_count; i < rig->limb_count; i++) {
        if (struck->role != OA__ARM || struck->limb != i) {
            trail_arm(stance, b, &rig->limbs[i], sways, strain);
        }
    }
    float whip = WHIP * (0.25f * b->value + 0.75f * b->late_value) - b->value;
    bool has_struck_head = rig->is_upright && struck->role == OA__LOOSE;
    for (uint32_t i = rig->trunk_count; i < rig->joint_count && !has_struck_head; i++) {
        const oa__rig_joint *joint = &rig->joints[i];
        if (joint->role == OA__LOOSE) {
            strain->turns[i] = v_add_scaled(strain->turns[i], sways[joint->anchor].turn, whip * joint->flex);
        }
    }
}

// A limb's end is knocked the further, the lower the limb is struck.
static void knock(const oa__stance *stance, const blow *b, oa__strain *strain) {
    uint8_t index = stance->rig->joints[b->joint].limb;
    const oa__rig_limb *limb = &stance->rig->limbs[index];
    float way = b->recoil->angle * limb->length * limb->swing * (b->joint < limb->middle ? 0.55f : 0.8f);
    strain->knocks[index] = v_add_scaled(strain->knocks[index], b->direction, way * b->value);
}

// Blows from opposite sides cancel each other's turns. The body curls up between them instead.
static void curl(const oa_rig *rig, float angle, oa__strain *strain) {
    quad turn = v_scale(v_cross(strain->up, strain->forward), angle * rig->trunk_give);
    for (uint32_t i = 1; i < rig->joint_count; i++) {
        if (rig->joints[i].role == OA__TRUNK || rig->joints[i].role == OA__LOOSE) {
            strain->turns[i] = v_add_scaled(strain->turns[i], turn, rig->joints[i].flex);
        }
    }
}

// It starts gently from 0, so that a straight knee does not snap, and is 1 at 1.
static float size_of(float value) {
    return 1.25f * value * value / (value + 0.25f);
}

static float slack_of(const oa__stance *stance) {
    const oa_rig *rig = stance->rig;
    if (rig->limb_count - rig->leg_count != 2) {
        return 1;
    }
    const oa__rig_limb *arms = &rig->limbs[rig->leg_count];
    float apart =
        v_length(v_sub(oa__limb_end(stance, &arms[0]), oa__limb_end(stance, &arms[1]))) / (arms[0].length + 1e-24f);
    return oa__smoothstep(oa__clamp((apart - 0.65f) / 0.2f, 0, 1));
}

void oa__strain_of(const oa__stance *stance, const oa_bone_transform *pose, const oa__recoil *recoils, uint32_t count,
                   oa__strain *strain) {
    const oa_rig *rig = stance->rig;
    strain->up = v_direction(v_mapped(&stance->to_body, v_of(rig->up)));
    strain->forward = v_direction(v_mapped(&stance->to_body, v_of(rig->forward)));
    strain->shift = V_ZERO;
    strain->flinch = 0;
    strain->slack = slack_of(stance);
    memset(strain->knocks, 0, rig->limb_count * sizeof *strain->knocks);
    memset(strain->turns, 0, rig->joint_count * sizeof *strain->turns);
    quad net = V_ZERO;
    float largest = 0;
    for (const oa__recoil *recoil = recoils; recoil < recoils + count; recoil++) {
        blow b = blow_of(stance, pose, strain, recoil);
        sway sways[OA__JOINTS_MAX];
        memset(sways, 0, rig->trunk_count * sizeof *sways);
        turn_chain(stance, &b, strain, sways);
        sway_trunk(stance, &b, strain, sways);
        trail(stance, &b, sways, strain);
        if (rig->joints[b.joint].role == OA__LEG || rig->joints[b.joint].role == OA__ARM) {
            knock(stance, &b, strain);
        }
        float flinch = 2 * recoil->angle * size_of(OA__MAX(b.value + b.late_value, 0) / 2);
        strain->flinch += flinch;
        net = v_add_scaled(net, b.direction, flinch);
        largest = OA__MAX(largest, flinch);
    }
    float together = v_length(net);
    strain->stiffness = 1 + BRACE * OA__MAX(together - largest, 0);
    float opposed = 0.9f * strain->flinch - together;
    if (opposed > 0) {
        curl(rig, CURL * opposed * oa__eased(opposed * opposed, 2), strain);
    }
}
