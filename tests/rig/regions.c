// Regions and contacts on a rig.
#include "rig/actor.h"

static oa_rule_def rule_for(oa_module module) {
    oa_rule_def rule = oa_rule_def_default();
    rule.name = "rule";
    rule.signal = "Combat.HitImpact";
    rule.region = "listed";
    rule.timing = OA_TIMING_ENVELOPE;
    rule.envelope.hold = 1;
    rule.module = module;
    return rule;
}

// The pivot is left at the origin, where it would swing the region about the feet.
static void begin_with_region(int style, oa_rule_def rule, const char *const *bones, uint32_t count) {
    oa_region_def region = oa_region_def_default();
    region.name = "listed";
    region.bones = bones;
    region.bone_count = count;
    region.part = count == 0 ? OA_PART_TORSO : OA_PART_NONE;
    oa_profile_def profile = oa_profile_def_default();
    profile.name = "own";
    profile.regions = &region;
    profile.rules = &rule;
    profile.region_count = profile.rule_count = 1;
    begin(MIXAMO, styles[style], &profile);
}

// It and all that hangs from it have moved as one solid thing.
static void require_rigid(int32_t top) {
    oa__affine to_top = {0};
    oa__affine_invert(&a.before[top], &to_top);
    const oa_vec3 was[] = {a.before[top].x, a.before[top].y, a.before[top].z};
    const oa_vec3 is[] = {a.after[top].x, a.after[top].y, a.after[top].z};
    for (int i = 0; i < 9; i++) {
        REQUIRE_NEAR(oa__dot(is[i / 3], is[i % 3]) / oa__dot(was[0], was[0]), i / 3 == i % 3, 1e-4);
    }
    for (int32_t i = top + 1; i < (int32_t)a.skeleton.count; i++) {
        int32_t above = i;
        while (above > top) {
            above = a.skeleton.parents[above];
        }
        oa_vec3 carried = oa__affine_point(&a.after[top], oa__affine_point(&to_top, a.before[i].origin));
        REQUIRE(above != top || oa__distance(carried, a.after[i].origin) < 0.01f);
    }
}

TEST_EACH(the_head_and_the_arms_ride_on_the_torso_and_keep_their_shape, index, 4 * 2 * 5) {
    oa_module module = (oa_module)(OA_MODULE_SQUASH_STRETCH + index % 4);
    begin_with_region(index / 8, rule_for(module), (const char *[]){"mixamorigSpine", "Spine1", "chest"},
                      index / 4 % 2 ? 3 : 0);
    strike(blow_to(NULL, module == OA_MODULE_SQUASH_STRETCH ? OA__UP : FROM_THE_FRONT));
    REQUIRE(step() && a.contacts.region_count == 0);
    oa_vec3 head = moved(part_bone(OA_RIG_HEAD));
    switch (module) {
    case OA_MODULE_SQUASH_STRETCH: REQUIRE_NEAR(head.z, 41 * (exp(-0.25) - 1), 0.5); break;
    case OA_MODULE_SPREAD: REQUIRE_NEAR(head.z, 41 * (exp(0.15) - 1), 0.5); break;
    case OA_MODULE_OFFSET: REQUIRE_NEAR(head.x, -8, 0.1); break;
    default: REQUIRE_NEAR(degrees_turned(part_bone(OA_RIG_HEAD)), 14.3, 0.5); REQUIRE(head.x < -6);
    }
    require_rigid(part_bone(OA_RIG_NECK));
    require_rigid(bone_named(&a.skeleton, "mixamorig:LeftShoulder"));
    require_rigid(bone_named(&a.skeleton, "mixamorig:RightShoulder"));
    REQUIRE(oa__length(moved(part_bone(OA_RIG_LEFT_FOOT))) == 0);
}

TEST_EACH(fingers_ride_on_an_arm_that_lists_no_fingers, module_index, 4) {
    begin_with_region(1, rule_for((oa_module)(OA_MODULE_SQUASH_STRETCH + module_index)),
                      (const char *[]){"mixamorig:LeftArm", "mixamorig:LeftForeArm"}, 2);
    strike(blow_to(NULL, (oa_vec3){-1, 0.5f, 0}));
    step();
    require_rigid(part_bone(OA_RIG_LEFT_HAND));
    REQUIRE(oa__length(moved(part_bone(OA_RIG_LEFT_HAND))) > 2);
    REQUIRE(module_index == 2 || oa__length(moved(part_bone(OA_RIG_LEFT_UPPER_ARM))) < 1e-3f);
}

TEST(a_region_works_about_its_joint_wherever_the_animation_has_that) {
    begin_with_region(1, rule_for(OA_MODULE_BEND), (const char *[]){"head"}, 1);
    a.animated[part_bone(OA_RIG_HIPS)].position.x += 300;
    strike(blow_to(NULL, FROM_THE_FRONT));
    step();
    REQUIRE(oa__length(moved(part_bone(OA_RIG_HEAD))) == 0);
    REQUIRE_NEAR(degrees_turned(part_bone(OA_RIG_HEAD)), 14.3, 0.5);
    require_rigid(part_bone(OA_RIG_HEAD));
}

TEST(the_body_squashes_toward_the_floor_and_the_skull_stays_rigid) {
    oa_profile_def profile = oa_profile_def_builtin("default");
    begin(MIXAMO, styles[1], &profile);
    strike(blow_to(NULL, (oa_vec3){0, 0, -1}));
    step();
    REQUIRE(moved(part_bone(OA_RIG_HEAD)).z < -25 && fabsf(moved(part_bone(OA_RIG_LEFT_FOOT)).z) < 3);
    require_rigid(part_bone(OA_RIG_HEAD));
}

static oa_vec3 dent_in_our_space(void) {
    REQUIRE(a.contacts.contact_count == 1 && a.contacts.contacts[0].bone == 0);
    oa_position p = oa_convention_import_position(a.skeleton.style.convention, oa__widen(a.contacts.contacts[0].point));
    return (oa_vec3){(float)p.x, (float)p.y, (float)p.z};
}

// The point is given as the world has it, as the bone's own matrix has it, and as that would without its scale.
TEST_EACH(a_dent_rides_on_its_bone_under_any_armature, index, 5 * 4) {
    int form = index % 4;
    begin(MIXAMO, styles[index / 4], NULL);
    int32_t head = part_bone(OA_RIG_HEAD);
    oa__affine to_head = {0};
    oa__affine_invert(&a.before[head], &to_head);
    oa_vec3 brow = {9, 2, 172};
    oa_vec3 local = oa__affine_point(&to_head, brow);
    float scale = fabsf(a.skeleton.rest[0].scale.x);
    oa_command hit = blow_to(form == 0 ? NULL : "mixamorigHead", FROM_THE_FRONT);
    OA_SET(hit, contact_normal, (oa_vec3){1, 0, 0});
    OA_SET(hit, contact_point, oa__widen(brow));
    if (form >= 2) {
        hit.space = OA_SPACE_CONTACT_ON_BONE;
        bool is_unscaled = form == 3 && (scale < 0.1f || scale > 10);
        hit.contact_point = oa_convention_import_position(a.skeleton.style.convention,
                                                          oa__widen(oa__scale(local, is_unscaled ? scale : 1)));
    }
    strike(hit);
    step();
    oa_vec3 carried = oa__affine_point(&a.after[head], local);
    REQUIRE(carried.x < brow.x - 10);
    REQUIRE_NEAR(oa__distance(dent_in_our_space(), carried), 0, scale > 10 && form == 2 ? 1.5 : 0.05);
}

TEST_EACH(a_direction_in_bone_space_turns_with_the_bone, is_recoil, 2) {
    begin_with_region(1, rule_for(is_recoil ? OA_MODULE_RECOIL : OA_MODULE_OFFSET), NULL, 0);
    int32_t chest = part_bone(OA_RIG_CHEST);
    oa__affine to_chest = {0};
    oa__affine_invert(&a.before[chest], &to_chest);
    oa_command hit = blow_to("chest", oa__affine_vector(&to_chest, (oa_vec3){0, 1, 0}));
    hit.space = OA_SPACE_BONE;
    oa_convention_import_command(styles[1].convention, &hit);
    strike(hit);
    step();
    REQUIRE(oa__direction(moved(part_bone(OA_RIG_HEAD))).y > 0.9f);
}

TEST(a_rule_finds_the_region_of_a_bone_that_is_spelled_another_way) {
    oa_rule_def rule = rule_for(OA_MODULE_OFFSET);
    rule.region = NULL;
    rule.region_choice = OA_REGION_CHOICE_NEAREST;
    begin_with_region(0, rule, (const char *[]){"mixamorig:Head"}, 1);
    REQUIRE(oa_world_bone_region(a.world, 1, "mixamorigHead") == 1 && oa_world_bone_region(a.world, 1, "Neck") == 0);
    strike(blow_to("mixamorigHead", FROM_THE_FRONT));
    step();
    REQUIRE(moved(part_bone(OA_RIG_HEAD)).x < -7 && moved(part_bone(OA_RIG_NECK)).x == 0);
}
