// Each command's function gives one that a world takes, and that does what its name says.
#include "fixture.h"

TEST(a_zero_that_a_function_takes_counts) {
    begin();
    REQUIRE(resolve(oa_command_hit(1, 0)) == OA_RESULT_TOO_WEAK);
    REQUIRE(resolve(oa_command_hit_magnitude(1, 0)) == OA_RESULT_TOO_WEAK);
    REQUIRE(resolve(oa_command_signal(1, "Combat.HitImpact", 0)) == OA_RESULT_TOO_WEAK);
    REQUIRE(apply(oa_command_dilation(1, 0, 0)) == OA_RESULT_INVALID); // Not a freeze for ever.
    REQUIRE(apply(oa_command_scale(0, 0)) == OA_RESULT_UNKNOWN_COMPONENT);

    must(oa_command_transform(1, (oa_position){5, 0, 0}, OA__NO_ROTATION));
    must(oa_command_transform(1, (oa_position){0}, OA__NO_ROTATION));
    REQUIRE(state_of(1).transform.position.x == 0);

    oa_command configure = oa_command_configure(1, (oa_time_settings){0});
    must(configure);
    REQUIRE(configure.has.time.time_dilation_policy && configure.has.time.pause_return_blend_duration);
}

TEST(the_functions_for_time_act_on_one_component_or_on_all) {
    begin();
    must(oa_command_spawn(2, "character"));
    must(oa_command_world_scale(2));
    must(oa_command_scale(1, 3));
    must(oa_command_world_dilation(0.5f, 1));
    must(oa_command_dilation(2, 0.25f, 2));
    REQUIRE(state_of(1).time_scale == 3 && state_of(2).time_scale == 0.25f);
    step(150);
    REQUIRE(state_of(1).time_scale == 6 && state_of(2).time_scale == 0.5f);

    must(oa_command_enable(1, false));
    REQUIRE(!state_of(1).accepting && state_of(2).accepting);
    must(oa_command_world_enable(false));
    REQUIRE(!state_of(2).accepting);
}

TEST(the_other_functions_give_commands_that_apply) {
    begin();
    oa_profile_def profile = oa_profile_def_builtin("humanoid");
    oa_skeleton skeleton = {.names = (const char *[]){"Hips"}, .parents = (int32_t[]){-1}, .bone_count = 1};
    oa_command commands[] = {oa_command_profile(&profile),
                             oa_command_skeleton(1, &skeleton),
                             oa_command_pose(1, &(oa_transform){.rotation = OA__NO_ROTATION}, 1),
                             oa_command_stage(1, OA_PHASE_STABLE),
                             oa_command_collision(1, (oa_vec3){900, 0, 0}, (oa_vec3){0}),
                             oa_command_release(1),
                             oa_command_pose_cut(1),
                             oa_command_pause(false),
                             oa_command_despawn(1),
                             oa_command_close()};
    for (size_t i = 0; i < sizeof commands / sizeof commands[0]; i++) {
        ck_assert_str_eq(oa_result_name(resolve(commands[i])), "applied");
    }
}

TEST(a_value_that_is_assigned_without_its_flag_counts) {
    begin();
    oa_command hit = oa_command_for(OA_COMMAND_HIT, 1);
    hit.damage = 40;
    float magnitude = oa_world_apply(world, &hit).magnitude;
    hit = oa_command_hit(1, 40);
    REQUIRE(magnitude < 1 && magnitude == oa_world_apply(world, &hit).magnitude);

    must(oa_command_spawn(2, NULL));
    oa_command stop = oa_command_world_scale(0);
    stop.component = 1;
    stop.duration = 0.1f;
    must(stop);
    REQUIRE(state_of(1).time_scale == 0 && state_of(2).time_scale == 1);
    step(20);
    REQUIRE(state_of(1).time_scale == 1);
}
