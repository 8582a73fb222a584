// What a blow does to a body under the profile `character`.
#include "rig/actor.h"
#include "support/random_play.h"

#define EACH_HUMANOID(name, index) TEST_EACH(name, index, HUMANOID_FAMILIES *STYLES)

static void begin_humanoid(int index) {
    begin((family)(index / STYLES), styles[index % STYLES], NULL);
}

typedef struct course {
    float first, peak, quarter; // Degrees in the first frame, at most, and after a quarter of a second.
} course;

// Also requires that the pose ends as the animation's, to the bit.
static course follow_blow(oa_rig_part struck, oa_rig_part watched) {
    course c = {0};
    strike(blow_to(oa_rig_part_name(struck), FROM_THE_FRONT));
    for (int tick = 0; step(); tick++) {
        float degrees = degrees_turned(part_bone(watched));
        c = (course){tick == 0 ? degrees : c.first, fmaxf(c.peak, degrees), tick == 15 ? degrees : c.quarter};
        REQUIRE(tick < 120);
    }
    REQUIRE(memcmp(a.pose, a.animated, sizeof a.pose) == 0); // NOLINT(bugprone-suspicious-memory-comparison)
    return c;
}

EACH_HUMANOID(blows_to_the_head_and_the_chest_turn_them_as_an_animator_would, index) {
    begin_humanoid(index);
    course head = follow_blow(OA_RIG_HEAD, OA_RIG_HEAD);
    course chest = follow_blow(OA_RIG_CHEST, OA_RIG_CHEST);
    REQUIRE_NEAR(head.peak, 40, 12);
    REQUIRE_NEAR(chest.peak, 27.5, 10);
    REQUIRE(follow_blow(OA_RIG_HEAD, OA_RIG_CHEST).peak < head.peak / 2);
    REQUIRE(head.first > 0.9f * head.peak && chest.first > 0.9f * chest.peak);
    REQUIRE(head.quarter > 0.15f * head.peak && chest.quarter > 0.15f * chest.peak);
}

// The middle of a part's flesh, in its own space.
static oa_vec3 middle_of(oa_rig_part part) {
    oa__affine to_bone = {0};
    oa__affine_invert(&a.before[part_bone(part)], &to_bone);
    oa_vec3 way = {0, 0, 0.05f * a.height_cm};
    if (part > OA_RIG_HEAD) {
        way = oa__scale(oa__subtract(a.before[part_bone(part + 1)].origin, a.before[part_bone(part)].origin), 0.5f);
    }
    return oa__affine_vector(&to_bone, way);
}

EACH_HUMANOID(the_struck_point_goes_with_the_blow_from_every_side, index) {
    static const oa_rig_part parts[] = {OA_RIG_HIPS,        OA_RIG_SPINE,          OA_RIG_CHEST,
                                        OA_RIG_HEAD,        OA_RIG_LEFT_UPPER_ARM, OA_RIG_LEFT_FOREARM,
                                        OA_RIG_RIGHT_THIGH, OA_RIG_RIGHT_SHIN};
    static const oa_vec3 ways[] = {{-1, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, -1, 0}};
    for (size_t i = 0; i < OA__COUNT_OF(parts) * OA__COUNT_OF(ways); i++) {
        oa_rig_part part = parts[i / OA__COUNT_OF(ways)];
        oa_vec3 way = ways[i % OA__COUNT_OF(ways)];
        begin_humanoid(index);
        strike(blow_to(oa_rig_part_name(part), way));
        step();
        int32_t bone = part_bone(part);
        oa_vec3 went = oa__subtract(oa__affine_point(&a.after[bone], middle_of(part)),
                                    oa__affine_point(&a.before[bone], middle_of(part)));
        if (!(oa__dot(went, way) > 0.005f * a.height_cm)) {
            ck_abort_msg("%s went %.2f cm along (%.0f, %.0f)", oa_rig_part_name(part), oa__dot(went, way), way.x,
                         way.y);
        }
    }
}

EACH_HUMANOID(hands_stay_behind_a_chest_that_is_knocked_back, index) {
    begin_humanoid(index);
    strike(blow_to("chest", FROM_THE_FRONT));
    step();
    REQUIRE(moved(part_bone(OA_RIG_LEFT_UPPER_ARM)).x < -0.03f * a.height_cm);
    REQUIRE(moved(part_bone(OA_RIG_LEFT_HAND)).x > 0.5f * moved(part_bone(OA_RIG_LEFT_UPPER_ARM)).x);
}

// Turns a bone of the animation so that the way to `child` becomes `way`.
static void aim(oa_rig_part part, oa_vec3 way) {
    step();
    int32_t bone = part_bone(part);
    oa__affine to_bone = {0};
    oa__affine_invert(&a.before[bone], &to_bone);
    oa_vec3 from = oa__direction(
        oa__affine_vector(&to_bone, oa__subtract(a.before[part_bone(part + 1)].origin, a.before[bone].origin)));
    oa_vec3 to = oa__direction(oa__affine_vector(&to_bone, way));
    oa_vec3 axis = oa__cross(from, to);
    a.animated[bone].rotation = oa__quat_multiply(
        a.animated[bone].rotation, oa__quat_unit((oa_quat){axis.x, axis.y, axis.z, 1 + oa__dot(from, to)}));
}

TEST(two_hands_on_one_rifle_keep_their_grip) {
    begin(MIXAMO, styles[1], NULL);
    aim(OA_RIG_LEFT_UPPER_ARM, (oa_vec3){1, -0.2f, -0.6f});
    aim(OA_RIG_LEFT_FOREARM, (oa_vec3){1, -0.6f, 0.4f});
    aim(OA_RIG_RIGHT_UPPER_ARM, (oa_vec3){0.2f, -0.2f, -1});
    aim(OA_RIG_RIGHT_FOREARM, (oa_vec3){1, 0.6f, 0.5f});
    int32_t left = part_bone(OA_RIG_LEFT_HAND);
    int32_t right = part_bone(OA_RIG_RIGHT_HAND);
    strike(blow_to("chest", (oa_vec3){-1, 0.5f, 0}));
    for (int tick = 0; tick < 20; tick++) {
        step();
        oa__affine to_right = {0};
        oa__affine_invert(&a.before[right], &to_right);
        oa_vec3 grip = oa__affine_point(&a.after[right], oa__affine_point(&to_right, a.before[left].origin));
        REQUIRE_NEAR(oa__distance(grip, a.after[left].origin), 0, 0.05);
        REQUIRE(tick > 0 || oa__length(moved(left)) > 5);
    }
}

// The sine of a hinge's flex, about the axis that it has in the animation's upper bone.
static float flex_of(const oa__affine *maps, oa_rig_part base) {
    int32_t upper = part_bone(base);
    int32_t middle = part_bone(base + 1);
    oa_vec3 way = oa__direction(oa__subtract(a.before[middle].origin, a.before[upper].origin));
    oa_vec3 fold = oa__across((oa_vec3){base < OA_RIG_LEFT_THIGH ? 1.0f : -1.0f, 0, 0}, way);
    oa__affine to_upper = {0};
    oa__affine_invert(&a.before[upper], &to_upper);
    fold = oa__direction(oa__affine_vector(&maps[upper], oa__affine_vector(&to_upper, fold)));
    return oa__dot(oa__direction(oa__subtract(maps[part_bone(base + 2)].origin, maps[middle].origin)), fold);
}

static void require_same_lengths(void) {
    for (uint32_t i = 1; i < a.skeleton.count; i++) {
        int32_t parent = a.skeleton.parents[i];
        bool carries_the_body = memcmp(&a.pose[parent], &a.animated[parent], sizeof a.pose[0]) == 0 && // NOLINT
                                oa__length(moved(parent)) == 0;
        REQUIRE(carries_the_body || fabsf(oa__distance(a.after[i].origin, a.after[parent].origin) -
                                          oa__distance(a.before[i].origin, a.before[parent].origin)) < 0.01f);
        REQUIRE(oa__distance(a.pose[i].scale, a.animated[i].scale) == 0);
    }
}

static oa_command random_blow(random_play *play, const char *bone) {
    oa_command hit = blow_to(bone, play_vector(play, 1));
    OA_SET(hit, magnitude, play_between(play, 0, 1) < 0.05f ? 1000 : play_between(play, 0.01f, 2));
    OA_SET(hit, contact_point, oa__widen(oa__add(play_vector(play, 60), (oa_vec3){0, 0, 100})));
    return hit;
}

EACH_HUMANOID(under_a_thousand_blows_no_bone_stretches_no_hinge_bends_backward_and_the_left_foot_stays, index) {
    static const oa_rig_part hinges[] = {OA_RIG_LEFT_UPPER_ARM, OA_RIG_RIGHT_UPPER_ARM, OA_RIG_LEFT_THIGH,
                                         OA_RIG_RIGHT_THIGH};
    begin_humanoid(index);
    random_play play = {.seed = (uint64_t)index};
    for (int blows = 0; blows < 1000;) {
        for (int i = (int)play_between(&play, -1, 3); i > 0; i--, blows++) {
            oa_rig_part part = (oa_rig_part)play_between(&play, OA_RIG_HIPS, OA_RIG_RIGHT_FOOT - 2.01f);
            strike(random_blow(&play, oa_rig_part_name(part < OA_RIG_LEFT_THIGH ? part : part + 3)));
        }
        step();
        require_same_lengths();
        REQUIRE_NEAR(oa__length(moved(part_bone(OA_RIG_LEFT_FOOT))), 0, 0.001 * a.height_cm);
        REQUIRE_NEAR(degrees_turned(part_bone(OA_RIG_LEFT_FOOT)), 0, 0.1);
        REQUIRE(moved(part_bone(OA_RIG_RIGHT_FOOT)).z > -0.001f * a.height_cm);
        for (size_t i = 0; i < OA__COUNT_OF(hinges); i++) {
            REQUIRE(flex_of(a.after, hinges[i]) >= fminf(flex_of(a.before, hinges[i]), 0) - 1e-3f);
        }
    }
}

EACH_HUMANOID(a_reaction_never_jumps_after_its_first_frame, index) {
    for (oa_rig_part part = OA_RIG_HIPS; part <= OA_RIG_RIGHT_FOOT; part++) {
        begin_humanoid(index);
        strike(blow_to(oa_rig_part_name(part), (oa_vec3){-1, part % 2 ? 0.5f : -0.5f, 0}));
        oa_vec3 last[SKELETON_BONES_MAX];
        for (int tick = 0; tick < 110; tick++) {
            step();
            for (uint32_t i = 0; i < a.skeleton.count; i++) {
                REQUIRE(tick == 0 ||
                        oa__distance(moved((int32_t)i), last[i]) < (tick < 45 ? 0.04f : 0.004f) * a.height_cm);
                last[i] = moved((int32_t)i);
            }
        }
    }
}

TEST_EACH(every_convention_gives_the_same_reaction, kind, SNAKE) {
    oa_vec3 first[SKELETON_BONES_MAX];
    for (int style = 0; style < STYLES - 1; style++) {
        begin((family)kind, styles[style], NULL);
        random_play play = {.seed = 1};
        for (int i = 0; i < 4; i++) {
            strike(random_blow(&play, NULL));
            step();
        }
        for (uint32_t i = 0; i < a.skeleton.count; i++) {
            first[i] = style == 0 ? moved((int32_t)i) : first[i];
            if (oa__distance(moved((int32_t)i), first[i]) > 0.05f) {
                ck_abort_msg("%s is %f cm off in style %d", a.skeleton.texts[i],
                             oa__distance(moved((int32_t)i), first[i]), style);
            }
        }
    }
}

TEST_EACH(an_animal_recoils_and_keeps_its_feet_on_the_ground, index, 2 * 2) {
    begin(index < 2 ? WOLF : SPIDER, styles[index % 2 ? 5 : 1], NULL);
    random_play play = {.seed = (uint64_t)index};
    float furthest = 0;
    for (int tick = 0; tick < 600; tick++) {
        oa_command hit = random_blow(&play, NULL);
        hit.contact_point = index < 2 ? (oa_position){play_between(&play, -90, 60), 0, 78} : (oa_position){-25, 0, 26};
        if (tick % 5 == 0) {
            strike(hit);
        }
        step();
        require_same_lengths();
        for (uint32_t i = 1; i < a.skeleton.count; i++) {
            REQUIRE(a.before[i].origin.z > 8 || oa__length(moved((int32_t)i)) < 0.005f * a.height_cm);
            furthest = fmaxf(furthest, oa__length(moved((int32_t)i)));
        }
    }
    REQUIRE(furthest > 10);
}

TEST(a_body_without_legs_bends_along_its_chain_and_stays_rooted) {
    begin(SNAKE, styles[0], NULL);
    strike(blow_to("s6", (oa_vec3){0, 1, 0}));
    step();
    REQUIRE(moved(bone_named(&a.skeleton, "s7")).y > 10 && oa__length(moved(bone_named(&a.skeleton, "s0"))) == 0);
}

static float furthest_moved(void) {
    float furthest = 0;
    for (uint32_t i = 0; i < a.skeleton.count; i++) {
        furthest = fmaxf(furthest, oa__length(moved((int32_t)i)));
    }
    return furthest;
}

static oa_result second_result(oa_command first, oa_command second) {
    begin(MIXAMO, styles[0], NULL);
    strike(first);
    strike(second);
    step();
    size_t count;
    return oa_world_outcomes(a.world, &count)[1].result;
}

TEST(two_blows_in_a_tick_both_show_unless_they_are_the_same_blow) {
    oa_command chest = blow_to("chest", FROM_THE_FRONT);
    REQUIRE(second_result(chest, blow_to("chest", (oa_vec3){-1, 0.2f, 0})) == OA_RESULT_DUPLICATE);
    float one_arm = moved(part_bone(OA_RIG_LEFT_HAND)).x;
    REQUIRE(second_result(chest, blow_to("left_forearm", FROM_THE_FRONT)) == OA_RESULT_APPLIED);
    REQUIRE(moved(part_bone(OA_RIG_LEFT_HAND)).x < one_arm - 10);
    REQUIRE(second_result(chest, blow_to("chest", (oa_vec3){1, 0, 0})) == OA_RESULT_APPLIED && furthest_moved() > 10);
}

static oa_vec3 head_moved_by(oa_command hit) {
    begin(MIXAMO, styles[1], NULL);
    strike(hit);
    step();
    return moved(bone_named(&a.skeleton, "mixamorig:HeadTop_End"));
}

TEST(a_blow_may_name_a_bone_a_point_or_neither) {
    oa_vec3 to_head = head_moved_by(blow_to("mixamorig:Head", FROM_THE_FRONT));
    const char *const spellings[] = {"mixamorigHead", "head", "DEF-head"};
    for (size_t i = 0; i < OA__COUNT_OF(spellings); i++) {
        REQUIRE(oa__distance(head_moved_by(blow_to(spellings[i], FROM_THE_FRONT)), to_head) == 0);
    }
    oa_command at_point = blow_to("no such bone", FROM_THE_FRONT);
    OA_SET(at_point, contact_point, (oa_position){9, 0, 173});
    REQUIRE_NEAR(oa__distance(head_moved_by(at_point), to_head), 0, 0.5);
    oa_vec3 to_chest = head_moved_by(blow_to("chest", FROM_THE_FRONT));
    REQUIRE(oa__distance(to_chest, to_head) > 2);
    REQUIRE_NEAR(oa__distance(head_moved_by(blow_to(NULL, (oa_vec3){0})), to_chest), 0, 1e-3);
}

TEST_EACH(without_a_direction_a_blow_goes_by_what_it_has, index, 4) {
    oa_command hit = blow_to(NULL, (oa_vec3){0});
    if (index == 0) {
        OA_SET(hit, contact_normal, (oa_vec3){0, 1, 0});
    } else if (index == 1) {
        OA_SET(hit, origin, (oa_position){0, 900, 100});
    } else if (index == 2) {
        OA_SET(hit, contact_point, (oa_position){-3, 12, 136});
    } else {
        hit.kind = OA_COMMAND_COLLISION;
        hit.relative_velocity = (oa_vec3){0, -1500, 0};
    }
    REQUIRE(head_moved_by(hit).y < -10);
}

TEST(an_off_centre_blow_twists_the_body) {
    oa_command hit = blow_to("chest", FROM_THE_FRONT);
    OA_SET(hit, contact_point, (oa_position){8, 14, 140});
    head_moved_by(hit);
    REQUIRE(moved(part_bone(OA_RIG_LEFT_UPPER_ARM)).x < moved(part_bone(OA_RIG_RIGHT_UPPER_ARM)).x - 6);
}

TEST(a_hit_stop_holds_the_peak_and_a_held_state_leans) {
    begin(MIXAMO, styles[0], NULL);
    oa_command stop = oa_command_for(OA_COMMAND_DILATION, 1);
    OA_SET(stop, scale, 0);
    OA_SET(stop, duration, 0.5f);
    strike(blow_to("head", FROM_THE_FRONT));
    oa_world_apply(a.world, &stop);
    for (int tick = 0; tick < 30; tick++) {
        REQUIRE(step() && degrees_turned(part_bone(OA_RIG_HEAD)) > 30);
    }
    oa_command wind = blow_to(NULL, (oa_vec3){0, 1, 0});
    wind.kind = OA_COMMAND_SIGNAL;
    wind.lifecycle = OA_LIFECYCLE_STATE_UPDATE;
    OA_SET(wind, channel, OA_CHANNEL_HIT_IMPACT);
    strike(wind);
    for (int tick = 0; tick < 300; tick++) {
        step();
    }
    REQUIRE(moved(part_bone(OA_RIG_HEAD)).y > 8);
}

TEST(a_collision_on_a_bone_has_the_magnitude_of_its_speed) {
    begin(MIXAMO, styles[1], NULL);
    oa_command collision = blow_to("chest", (oa_vec3){0});
    collision.kind = OA_COMMAND_COLLISION;
    collision.space = OA_SPACE_CONTACT_ON_BONE;
    collision.relative_velocity = (oa_vec3){-1600, 0, 0};
    OA_SET(collision, contact_normal, (oa_vec3){0, 0, 1});
    REQUIRE(oa_world_apply(a.world, &collision).magnitude == 1);
}
