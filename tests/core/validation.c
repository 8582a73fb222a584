// Bad commands and profiles, stated limits, and structs from other versions.
#include "fixture.h"

#include <string.h>

static void require_refusal(oa_command command, oa_result result, const char *field) {
    oa_outcome outcome = oa_world_apply(world, &command);
    ck_assert_str_eq(oa_result_name(outcome.result), oa_result_name(result));
    ck_assert_pstr_eq(outcome.field, field);
}

#define INVALID(start, member, value, field) \
    do { \
        oa_command it = start; \
        it.member = value; \
        require_refusal(it, OA_RESULT_INVALID, field); \
    } while (0)

TEST(an_invalid_command_names_its_field_and_changes_nothing) {
    begin();
    char long_name[OA_NAME_MAX + 2] = {0};
    memset(long_name, 'a', OA_NAME_MAX + 1);
    oa_command hit = hit_at(1, OA__UP, OA__UP);
    INVALID(oa_command_for_world(OA_COMMAND_HIT), damage, 1, "component");
    INVALID(hit, magnitude, 1001, "magnitude");
    INVALID(hit, magnitude, NAN, "magnitude");
    INVALID(hit, has.damage, true, "magnitude");
    INVALID(hit, direction.x, INFINITY, "direction");
    INVALID(hit, contact_point.y, NAN, "contact_point");
    INVALID(hit, contact_normal.z, NAN, "contact_normal");
    INVALID(hit, name, long_name, "name");
    INVALID(hit, source_id, "\xc0\x80", "source_id");
    INVALID(hit, space, (oa_space)4, "space");
    INVALID(hit, kind, (oa_command_kind)99, "command");
    INVALID(signal_of(OA_LIFECYCLE_PULSE, 1), channel, (oa_channel)7, "channel");
    INVALID(signal_of(OA_LIFECYCLE_PULSE, 1), channel, OA_CHANNEL_CUSTOM, "name");
    INVALID(dilation_of(1, 0, 1), scale, 101, "scale");
    INVALID(dilation_of(1, 0, 1), duration, 0, "duration");
    INVALID(oa_command_for(OA_COMMAND_SPAWN, 2), component, 0, "component");
    INVALID(oa_command_for(OA_COMMAND_TRANSFORM, 1), has.rotation, true, "rotation");
    INVALID(oa_command_for_world(OA_COMMAND_PAUSE), paused, false, "paused");
    REQUIRE(oa_world_is_settled(world) && state_of(1).time_scale == 1);
}

TEST(ids_and_profiles_are_looked_up_before_fields_are_checked) {
    begin();
    require_refusal(dilation_of(0, NAN, 0), OA_RESULT_UNKNOWN_COMPONENT, NULL);
    require_refusal(oa_command_for(OA_COMMAND_SPAWN, 1), OA_RESULT_EXISTS, NULL);
    oa_command spawn = oa_command_for(OA_COMMAND_SPAWN, 0);
    spawn.profile_name = "absent";
    require_refusal(spawn, OA_RESULT_UNKNOWN_PROFILE, NULL);
}

#define BAD_PROFILE(target, value, path) \
    do { \
        oa_rule_def rules[] = {spring_rule(3, 1), sustained_rule(3)}; \
        oa_profile_def profile = profile_of(rules, 2); \
        (target) = value; \
        require_refusal(profile_command(&profile), OA_RESULT_INVALID, path); \
    } while (0)
#define BAD_SETTING(member, value) BAD_PROFILE(profile.member, value, #member)

TEST(a_profile_setting_out_of_its_range_is_named) {
    begin();
    BAD_SETTING(name, "None");
    BAD_SETTING(max_responses, 65);
    BAD_SETTING(time.slow_motion_disable_threshold, 0.009f);
    BAD_SETTING(time.slow_motion_disable_threshold, 1.01f);
    BAD_SETTING(time.slow_motion_resume_hysteresis, -0.01f);
    BAD_SETTING(time.slow_motion_resume_hysteresis, 0.51f);
    BAD_SETTING(time.slow_motion_silhouette_blend_duration, -1);
    BAD_SETTING(time.pause_return_blend_duration, -1);
    BAD_SETTING(impact.min_equivalent_impact_speed, -1);
    BAD_SETTING(impact.max_equivalent_impact_speed, 200);
    BAD_SETTING(impact.reference_mass_kg, 0.009f);
    BAD_SETTING(impact.response_exponent, 0.009f);
    BAD_SETTING(impact.min_gameplay_damage, -1);
    BAD_SETTING(impact.max_gameplay_damage, 0.009f);
    BAD_SETTING(impact.gameplay_damage_exponent, 0.009f);
    BAD_SETTING(impact.deduplication_window, -1);
    BAD_SETTING(impact.contact_merge_distance, -1);
    BAD_SETTING(impact.stronger_impact_bypass_ratio, 0.99f);
}

TEST(a_bad_rule_is_named_by_its_path) {
    begin();
    BAD_PROFILE(rules[1].name, "SPRING", "rules[1].name");
    BAD_PROFILE(rules[0].signal, NULL, "rules[0].signal");
    BAD_PROFILE(rules[0].region, "tail", "rules[0].region");
    BAD_PROFILE(rules[0].spring.frequency, 0, "rules[0].spring.frequency");
    BAD_PROFILE(rules[0].timing, OA_TIMING_NONE, "rules[0]");
    BAD_PROFILE(rules[1].module, OA_MODULE_CONTACT_DENT, "rules[1].contact_dent");
    BAD_PROFILE(rules[1].module, OA_MODULE_IMPACT_RIPPLE, "rules[1].impact_ripple");
}

TEST(pending_signals_are_limited_but_an_end_always_fits) {
    begin();
    for (int i = 0; i < OA_PENDING_SIGNALS_MAX; i++) {
        must(hit_of(1));
    }
    require_refusal(hit_of(1), OA_RESULT_OVER_LIMIT, "pending_signals");
    REQUIRE(resolve(signal_of(OA_LIFECYCLE_STATE_END, 1)) == OA_RESULT_NO_RULE);
    REQUIRE(apply(hit_of(1)) == OA_RESULT_PENDING);
}

TEST(components_and_profiles_are_limited) {
    oa_world_def def = oa_world_def_default();
    def.components_max = 1;
    REQUIRE(oa_world_create(&def, &world) == OA_OK);
    must(oa_command_for(OA_COMMAND_SPAWN, 1));
    require_refusal(oa_command_for(OA_COMMAND_SPAWN, 2), OA_RESULT_OVER_LIMIT, "components");
    oa_profile_def profile = profile_of(NULL, 0);
    char name[3] = {0};
    profile.name = name;
    for (int i = 1; i < OA_PROFILES_MAX; i++) {
        name[0] = (char)('a' + i / 16);
        name[1] = (char)('a' + i % 16);
        must(profile_command(&profile));
    }
    profile.name = "one more";
    require_refusal(profile_command(&profile), OA_RESULT_OVER_LIMIT, "profiles");
}

TEST(a_world_needs_a_known_layout_and_tick_rate) {
    oa_world_def def = oa_world_def_default();
    def.struct_size += 8;
    REQUIRE(oa_world_create(&def, &world) == OA_ERR_VERSION && world == NULL);
    def.struct_size = 4;
    REQUIRE(oa_world_create(&def, &world) == OA_ERR_ARGUMENT);
    def = oa_world_def_default();
    def.tick_rate = 9;
    REQUIRE(oa_world_create(&def, &world) == OA_ERR_ARGUMENT);
    def.tick_rate = 60;
    REQUIRE(oa_world_create(&def, &world) == OA_OK && oa_world_step_ns(world) == 16666667);
}

TEST(structs_from_a_newer_header_are_refused) {
    begin();
    INVALID(hit_of(1), struct_size, sizeof(oa_command) + 8, "struct_size");
    BAD_SETTING(struct_size, sizeof(oa_profile_def) + 8);
    BAD_PROFILE(rules[0].struct_size, sizeof(oa_rule_def) + 8, "rules");
}

TEST(a_field_that_a_newer_header_carved_out_of_reserved_space_is_refused) {
    begin();
    INVALID(oa_command_for(OA_COMMAND_CONFIGURE, 1), has.time.reserved[0], true, "struct_size");
    INVALID(oa_command_for(OA_COMMAND_SKELETON, 1), skeleton, &(oa_skeleton){.reserved[4] = 1}, "struct_size");
    BAD_PROFILE(profile.time.reserved[3], 1, "time");
    BAD_PROFILE(profile.impact.reserved[0], 1, "impact");
    BAD_PROFILE(profile.signal_names.reserved[0], "Later", "signal_names");
}

TEST(a_built_in_profile_is_read_at_the_callers_sizes) {
    oa_profile_def def = {.rule_count = 77};
    REQUIRE(oa_profile_def_init_builtin(&def, offsetof(oa_profile_def, rule_count), "Humanoid") == OA_OK);
    REQUIRE(def.region_count == 7 && def.rule_count == 77);
    REQUIRE(oa_profile_def_init_builtin(&def, sizeof def, "later") == OA_ERR_NOT_FOUND && def.name == NULL);

    def = oa_profile_def_builtin("humanoid");
    oa_rule_def older = {.module = OA_MODULE_BEND};
    REQUIRE(oa_profile_def_rule(&def, 1, &older, offsetof(oa_rule_def, module)) == OA_OK);
    REQUIRE(strcmp(older.name, "hit_dent") == 0 && older.module == OA_MODULE_BEND);
    REQUIRE(oa_profile_def_rule(&def, def.rule_count, &older, sizeof older) == OA_ERR_NOT_FOUND && older.name == NULL);

    oa_region_def newer[2] = {[1].bone_count = 9};
    REQUIRE(oa_profile_def_region(&def, 6, newer, sizeof newer) == OA_OK);
    REQUIRE(newer[0].part == OA_PART_HEAD && newer[0].struct_size == sizeof newer && newer[1].bone_count == 0);
    def.struct_size += 8;
    REQUIRE(oa_profile_def_region(&def, 0, newer, sizeof newer[0]) == OA_ERR_VERSION);
}

TEST(an_older_struct_is_not_overrun_and_gets_new_defaults) {
    oa_world_def old = {.components_max = 5};
    size_t old_size = offsetof(oa_world_def, components_max);
    oa_world_def_init(&old, old_size);
    REQUIRE(old.struct_size == old_size && old.tick_rate == 60 && old.components_max == 5);
    old.tick_rate = 30;
    oa_world_def read = oa_world_def_default();
    REQUIRE(oa__sized_read(&old, old_size, &read, sizeof read) == OA_OK);
    REQUIRE(read.tick_rate == 30 && read.components_max == 1000000);
}
