// Finding the body in a skeleton.
#include "rig/actor.h"
#include "support/random_play.h"

#include <stdio.h>

// The trunk, the left arm and the right leg, with - for a part that is not there.
static const char *const expected[HUMANOID_FAMILIES] = {
    [MIXAMO] = "Hips Spine Spine2 Neck Head LeftArm LeftForeArm LeftHand RightUpLeg RightLeg RightFoot",
    [UNREAL] = "pelvis spine_01 spine_05 neck_01 head upperarm_l lowerarm_l hand_l thigh_r calf_r foot_r",
    [VRM] = "C_Hips C_Spine C_UpperChest C_Neck C_Head L_UpperArm L_LowerArm L_Hand R_UpperLeg R_LowerLeg R_Foot",
    [BIPED] = "Pelvis Spine Spine2 Neck Head L UpperArm L Forearm L Hand R Thigh R Calf R Foot",
    [RIGIFY] = "spine spine.001 spine.003 spine.004 spine.006 upper_arm.L forearm.L hand.L thigh.R shin.R foot.R",
    [DAZ] = "hip abdomenLower chestUpper neckLower head lShldrBend lForearmBend lHand rThighBend rShin rFoot",
    [CARTOON] = "hips spine chest - head upperarm.l lowerarm.l hand.l upperleg.r lowerleg.r foot.r",
};

static const float heights_cm[HUMANOID_FAMILIES] = {182, 185, 157, 180, 202, 185, 136};

static const char *parts_found(void) {
    static const char *const prefixes[] = {"mixamorig:", "J_Bip_", "Bip001 ", "DEF-"};
    static char text[400];
    size_t length = 0;
    for (oa_rig_part part = OA_RIG_HIPS; part <= OA_RIG_RIGHT_FOOT; part++) {
        const char *name = part_bone(part) >= 0 ? a.skeleton.texts[part_bone(part)] : "-";
        for (size_t i = 0; i < OA__COUNT_OF(prefixes); i++) {
            name += strncmp(name, prefixes[i], strlen(prefixes[i])) == 0 ? strlen(prefixes[i]) : 0;
        }
        if (part <= OA_RIG_LEFT_HAND || part >= OA_RIG_RIGHT_THIGH) {
            length += (size_t)snprintf(text + length, sizeof text - length, " %s", name);
        }
    }
    return text + 1;
}

static oa_rig_info info_in_our_axes(void) {
    oa_rig_info info;
    oa_rig_get_info(a.rig, &info);
    oa_convention axes = {a.skeleton.style.convention.axes, 1};
    oa_position up = oa_convention_import_position(axes, oa__widen(info.up));
    oa_position forward = oa_convention_import_position(axes, oa__widen(info.forward));
    info.up = (oa_vec3){(float)up.x, (float)up.y, (float)up.z};
    info.forward = (oa_vec3){(float)forward.x, (float)forward.y, (float)forward.z};
    return info;
}

TEST_EACH(each_family_has_its_parts_in_each_convention_and_without_names, index, HUMANOID_FAMILIES *STYLES) {
    family kind = (family)(index / STYLES);
    begin(kind, styles[index % STYLES], NULL);
    bool is_nameless = a.skeleton.style.is_nameless;
    // Shape cannot tell that 3ds Max hangs the legs from the spine.
    ck_assert_str_eq(parts_found(),
                     kind == BIPED && is_nameless
                         ? "Spine Spine1 Spine2 Neck Head L UpperArm L Forearm L Hand R Thigh R Calf R Foot"
                         : expected[kind]);
    oa_rig_info info = info_in_our_axes();
    REQUIRE_NEAR(a.height_cm, heights_cm[kind], 3);
    REQUIRE(info.up.z == 1 && info.forward.x == 1 && info.leg_count == 2);
    oa_rig_evidence evidence;
    oa_rig_part_bone(a.rig, OA_RIG_LEFT_FOREARM, &evidence);
    REQUIRE(evidence == (is_nameless ? OA_RIG_BY_SHAPE : OA_RIG_BY_NAME) && info.forward_evidence == evidence);
}

TEST_EACH(a_body_may_lie_down_or_face_any_way, index, 2 * 6) {
    static const oa_quat turns[] = {{0, 0, 1, 1}, {0, 0, 1, 0}, {1, 0, 0, 1},
                                    {0, 1, 0, 1}, {1, 0, 0, 0}, {0, 0, 0.41421f, 1}};
    oa_quat turn = oa__quat_unit(turns[index / 2]);
    begin(UNREAL, (skeleton_style){.turn = turn, .is_nameless = index % 2}, NULL);
    ck_assert_str_eq(parts_found(), expected[UNREAL]);
    oa_rig_info info = info_in_our_axes();
    REQUIRE_NEAR(oa__distance(info.up, oa__rotate(turn, OA__UP)), 0, 1e-3);
    REQUIRE_NEAR(oa__distance(info.forward, oa__rotate(turn, (oa_vec3){1, 0, 0})), 0, 1e-3);
}

TEST(an_animal_stands_on_all_its_legs_and_has_only_the_parts_that_it_names) {
    begin(WOLF, styles[1], NULL);
    ck_assert_str_eq(
        parts_found(),
        "Hip Spine01 Spine02 Neck Head LeftUpperArm LeftForeArm LeftHand RightLeg01 RightLeg02 RightFoot01");
    REQUIRE(info_in_our_axes().leg_count == 4 && info_in_our_axes().forward.x == 1);
    const uint32_t legs[] = {4, 8, 0};
    for (family kind = WOLF; kind < FAMILIES; kind++) {
        begin(kind, (skeleton_style){.is_nameless = true}, NULL);
        ck_assert_str_eq(parts_found(), "- - - - - - - - - - -");
        ck_assert_uint_eq(info_in_our_axes().leg_count, legs[kind - WOLF]);
        REQUIRE(kind != WOLF || info_in_our_axes().forward.x == 1);
    }
}

static void remake_rig(oa_rig_def def) {
    oa_rig_destroy(a.rig);
    REQUIRE(oa_rig_create(&def, &a.rig) == OA_OK);
}

TEST(a_prefix_that_reads_as_a_word_of_the_body_drops_out) {
    begin(UNREAL, styles[0], NULL);
    static char renamed[SKELETON_BONES_MAX][64];
    for (uint32_t i = 1; i < a.skeleton.count; i++) {
        snprintf(renamed[i], sizeof renamed[i], "LowTarget_%s", a.skeleton.texts[i]);
        a.skeleton.names[i] = renamed[i];
    }
    remake_rig(rig_def_of(&a.skeleton));
    oa_rig_evidence evidence;
    REQUIRE(oa_rig_part_bone(a.rig, OA_RIG_LEFT_HAND, &evidence) == bone_named(&a.skeleton, "hand_l") &&
            evidence == OA_RIG_BY_NAME);
    REQUIRE(oa_rig_find_bone(a.rig, "spine_03") == bone_named(&a.skeleton, "spine_03"));
}

TEST(a_game_may_choose_a_part_or_say_that_there_is_none) {
    begin(VRM, styles[0], NULL);
    int32_t spine = bone_named(&a.skeleton, "J_Bip_C_Chest");
    oa_rig_def def = rig_def_of(&a.skeleton);
    def.overrides = (oa_rig_override[]){{OA_RIG_SPINE, spine}, {OA_RIG_NECK, -1}};
    def.override_count = 2;
    remake_rig(def);
    oa_rig_evidence evidence;
    REQUIRE(oa_rig_part_bone(a.rig, OA_RIG_SPINE, &evidence) == spine && evidence == OA_RIG_BY_OVERRIDE);
    REQUIRE(oa_rig_part_bone(a.rig, OA_RIG_NECK, &evidence) == -1 && evidence == OA_RIG_NOT_FOUND);
    REQUIRE(oa_rig_find_bone(a.rig, "spine") == spine);
}

TEST(a_bone_answers_to_any_spelling_and_to_its_part) {
    begin(MIXAMO, styles[0], NULL);
    const char *const spellings[] = {"mixamorig:LeftForeArm",
                                     "mixamorigLeftForeArm",
                                     "MIXAMORIG_leftforearm",
                                     "LeftForeArm",
                                     "Armature|mixamorig2:LeftForeArm",
                                     "left_forearm",
                                     "lowerarm_l"};
    for (size_t i = 0; i < OA__COUNT_OF(spellings); i++) {
        ck_assert_msg(oa_rig_find_bone(a.rig, spellings[i]) == part_bone(OA_RIG_LEFT_FOREARM), "%s", spellings[i]);
    }
    REQUIRE(oa_rig_find_bone(a.rig, "Spine1") == bone_named(&a.skeleton, "mixamorig:Spine1"));
    const char *const strangers[] = {NULL, "", "Tail", "Spine7", "mixamorig:Haed", "LeftHandIndex9"};
    for (size_t i = 0; i < OA__COUNT_OF(strangers); i++) {
        ck_assert_msg(oa_rig_find_bone(a.rig, strangers[i]) == -1, "%s", strangers[i]);
    }
    REQUIRE(oa_rig_bone_part(a.rig, bone_named(&a.skeleton, "mixamorig:RightHandRing3")) == OA_RIG_RIGHT_HAND);
}

TEST(the_nearest_bone_is_that_of_the_pose_and_not_of_the_rest_pose) {
    begin(MIXAMO, styles[1], NULL);
    int32_t forearm = part_bone(OA_RIG_LEFT_FOREARM);
    a.animated[part_bone(OA_RIG_LEFT_UPPER_ARM)].rotation = oa__quat_unit((oa_quat){0.3f, -1, 0.2f, 0.4f});
    step();
    oa_vec3 middle = oa__lerp(a.before[forearm].origin, a.before[forearm + 1].origin, 0.5f);
    oa_position p =
        oa_convention_export_transform(styles[1].convention, (oa_transform){.position = oa__widen(middle)}).position;
    oa_vec3 point = {(float)p.x, (float)p.y, (float)p.z};
    REQUIRE(oa_rig_nearest_bone(a.rig, a.animated, point) == forearm);
    REQUIRE(oa_rig_nearest_bone(a.rig, a.skeleton.rest, point) != forearm);
}

TEST_EACH(a_bad_definition_is_refused_with_its_cause, index, 6) {
    static const char *const causes[] = {"4096", "parent", "finite", "override", "convention", "header"};
    begin(CARTOON, styles[0], NULL);
    oa_rig_def def = rig_def_of(&a.skeleton);
    def.bone_count = index == 0 ? OA_RIG_BONES_MAX + 1 : def.bone_count;
    a.skeleton.parents[3] = index == 1 ? 3 : a.skeleton.parents[3];
    a.skeleton.rest[2].scale.y = index == 2 ? NAN : 1;
    def.overrides = &(oa_rig_override){OA_RIG_HEAD, 99};
    def.override_count = index == 3;
    def.convention.cm_per_unit = index == 4 ? -1 : 1;
    def.struct_size += index == 5 ? 8 : 0;
    oa_rig *rig;
    REQUIRE(oa_rig_create(&def, &rig) == (index == 5 ? OA_ERR_VERSION : OA_ERR_ARGUMENT) && rig == NULL);
    ck_assert_ptr_nonnull(strstr(oa_rig_def_fault(&def), causes[index]));
}

static void require_a_finite_reaction(oa_bone_transform *pose, uint32_t count) {
    oa_world_pose_rig(a.world, 1, a.rig, pose, &a.contacts);
    for (uint32_t i = 0; i < count; i++) {
        REQUIRE(oa__vec3_is_finite(pose[i].position) && oa__vec3_is_finite(pose[i].scale) &&
                oa__quat_is_rotation(pose[i].rotation));
    }
}

TEST_EACH(the_largest_skeleton_is_taken_as_a_rope_or_as_a_bush, is_rope, 2) {
    static int32_t parents[OA_RIG_BONES_MAX];
    static oa_bone_transform rest[OA_RIG_BONES_MAX];
    for (int32_t i = 0; i < OA_RIG_BONES_MAX; i++) {
        parents[i] = is_rope || i == 0 ? i - 1 : (i - 1) / 3;
        rest[i] = (oa_bone_transform){{0, (float)(i % 3 - 1), 2}, OA__NO_ROTATION, {1, 1, 1}};
    }
    begin(SNAKE, styles[0], NULL);
    oa_rig_def def = oa_rig_def_default();
    def.bone_count = OA_RIG_BONES_MAX;
    def.parents = parents;
    def.rest = rest;
    remake_rig(def);
    strike(blow_to(NULL, FROM_THE_FRONT));
    oa_world_step(a.world);
    require_a_finite_reaction(rest, OA_RIG_BONES_MAX);
    uint32_t turned = 0;
    for (size_t i = 0; i < OA_RIG_BONES_MAX; i++) {
        turned += rest[i].rotation.y != 0;
    }
    REQUIRE(turned > 0);
}

// Bones are hung elsewhere, renamed, flattened and left out, and parts are overridden at random.
TEST_EACH(a_muddled_skeleton_still_gives_a_finite_pose, seed, 40) {
    random_play play = {.seed = (uint64_t)seed};
    for (int round = 0; round < 25; round++) {
        oa_profile_def humanoid = oa_profile_def_builtin("humanoid");
        begin((family)play_between(&play, 0, FAMILIES - 0.01f), styles[round % STYLES],
              round % 4 == 0 ? &humanoid : NULL);
        test_skeleton *s = &a.skeleton;
        s->count = round % 3 == 0 ? (uint32_t)play_between(&play, 1, (float)s->count) : s->count;
        oa_rig_override overrides[4];
        for (int i = 0; i < 4; i++) {
            uint32_t bone = (uint32_t)play_between(&play, 0, (float)s->count - 0.01f);
            uint32_t other = (uint32_t)play_between(&play, 0, (float)bone);
            overrides[i] = (oa_rig_override){(oa_rig_part)play_between(&play, 1, 17.9f), (int32_t)other - (i == 3)};
            s->parents[bone] = i == 0 ? (int32_t)other - 1 : s->parents[bone];
            s->names[bone] = i == 1 ? s->names[other] : s->names[bone];
            s->rest[bone].position = i == 2 ? (oa_vec3){0} : s->rest[bone].position;
            s->rest[bone].scale = i == 3 && round % 5 == 0 ? (oa_vec3){0} : s->rest[bone].scale;
        }
        oa_rig_def def = rig_def_of(s);
        def.overrides = overrides;
        def.override_count = (uint32_t)round % 5;
        remake_rig(def);
        for (oa_rig_part part = OA_RIG_NO_PART; part <= OA_RIG_RIGHT_FOOT; part += 1 + (unsigned)round % 3) {
            oa_command hit = blow_to(oa_rig_part_name(part), play_vector(&play, 1));
            OA_SET(hit, contact_point, oa__widen(play_vector(&play, 100)));
            OA_SET(hit, contact_normal, play_vector(&play, 1));
            hit.space = (oa_space)(part % 4);
            strike(hit);
        }
        oa_world_step(a.world);
        require_a_finite_reaction(s->rest, s->count);
    }
}
