// Routes, gains, timing models and the limit on responses.
#include "fixture.h"

#include <stdio.h>

TEST(an_envelope_rises_holds_falls_and_ends) {
    oa_rule_def rule = envelope_rule("e", 0.1f, 0.05f, 0.2f);
    begin_with_rules(&rule, 1);
    must(hit_of(2));
    for (int tick = 1; tick < 35; tick++) {
        step(1);
        double expected = tick < 10 ? smooth(tick / 10.0) : tick < 15 ? 1 : 1 - smooth((tick - 15) / 20.0);
        REQUIRE_NEAR(response_at(0).value, 2 * expected, 2e-6);
    }
    step(1);
    REQUIRE(state_of(1).response_count == 0);
}

static const float dampings[] = {0.05f, 0.4f, 0.999f, 0.99999994f, 1};

TEST_EACH(a_spring_follows_its_formula_to_its_end, row, 2 * OA__COUNT_OF(dampings)) {
    oa_rule_def rule = spring_rule(3, dampings[row / 2]);
    rule.spring.start_at_peak = row % 2;
    double zeta = rule.spring.damping_ratio;
    double omega = 6 * OA__PI;
    double swing = sqrt(1 - zeta * zeta);
    double peak = zeta < 1 ? acos(zeta) / (omega * swing) : 1 / omega;
    begin_with_rules(&rule, 1);
    must(hit_of(1));
    for (int tick = 1;; tick++) {
        step(1);
        double t = tick * STEP_S + (rule.spring.start_at_peak ? peak : 0);
        if (t >= (6 + 4 * zeta) / (zeta * omega)) {
            break;
        }
        double wave = zeta < 1 ? sin(omega * swing * t) / swing : omega * t;
        REQUIRE_NEAR(response_at(0).value, wave * exp(-zeta * omega * (t - peak)), 5e-6);
    }
    REQUIRE(state_of(1).response_count == 0);
}

TEST_EACH(an_activation_policy_admits_its_own_source, source, 4) {
    const oa_activation policies[] = {[OA_SOURCE_MANUAL] = OA_ACTIVATION_MANUAL_ONLY,
                                      [OA_SOURCE_MOTION_ANALYZER] = OA_ACTIVATION_MOTION_ONLY,
                                      [OA_SOURCE_ANIM_NOTIFY] = OA_ACTIVATION_ANIM_NOTIFY_ONLY,
                                      [OA_SOURCE_GAMEPLAY_EVENT] = OA_ACTIVATION_GAMEPLAY_EVENT_ONLY};
    oa_rule_def rule = spring_rule(3, 1);
    rule.activation = policies[source];
    begin_with_rules(&rule, 1);
    oa_command signal = signal_of(OA_LIFECYCLE_PULSE, 1);
    for (int other = 0; other < 4; other++) {
        signal.source = (oa_signal_source)other;
        REQUIRE(resolve(signal) == (other == source ? OA_RESULT_APPLIED : OA_RESULT_NO_RULE));
    }
    REQUIRE((resolve(hit_of(1)) == OA_RESULT_APPLIED) == (source == OA_SOURCE_GAMEPLAY_EVENT));
}

TEST(a_route_needs_name_region_and_lifecycle_in_any_case) {
    oa_rule_def rule = spring_rule(3, 1);
    rule.source_region = "Arm";
    begin_with_rules(&rule, 1);
    oa_command signal = signal_of(OA_LIFECYCLE_PULSE, 1);
    REQUIRE(resolve(signal) == OA_RESULT_NO_RULE);
    signal.source_region = "aRM";
    signal.has.channel = false;
    signal.channel = OA_CHANNEL_CUSTOM;
    signal.name = "other";
    REQUIRE(resolve(signal) == OA_RESULT_NO_RULE);
    signal.name = "COMBAT.hitimpact";
    REQUIRE(resolve(signal) == OA_RESULT_APPLIED);
    signal.lifecycle = OA_LIFECYCLE_STATE_UPDATE;
    REQUIRE(resolve(signal) == OA_RESULT_NO_RULE);
}

TEST(every_matching_rule_acts_in_order_with_its_own_gain) {
    oa_rule_def rules[] = {envelope_rule("plain", 0, 1, 0), envelope_rule("mapped", 0, 1, 0)};
    rules[1].magnitude.enabled = true;
    rules[1].magnitude.in_max = 2;
    rules[1].magnitude.out_min = 0.2f;
    begin_with_rules(rules, 2);
    oa_command hit = hit_of(0.5f);
    hit.key = 77;
    hit.tag = 5;
    resolve(hit);
    ck_assert_str_eq(response_at(0).rule, "plain");
    REQUIRE(response_at(0).value == 0.5f && response_at(1).key == 77 && response_at(1).tag == 5);
    REQUIRE_NEAR(response_at(1).value, 0.4, 1e-7);
}

TEST(when_no_rule_acts_the_first_gives_the_reason) {
    oa_rule_def rules[] = {envelope_rule("dent", 0, 1, 0), envelope_rule("knock", 0, 1, 0)};
    rules[0].module = OA_MODULE_CONTACT_DENT;
    begin_with_rules(rules, 2);
    REQUIRE(resolve(signal_of(OA_LIFECYCLE_PULSE, 0)) == OA_RESULT_MISSING_CONTACT);
    REQUIRE(resolve(signal_of(OA_LIFECYCLE_PULSE, 1)) == OA_RESULT_APPLIED);
    REQUIRE(resolve(hit_of(0)) == OA_RESULT_TOO_WEAK);
}

TEST(the_earliest_response_that_is_not_held_makes_room) {
    oa_rule_def rules[] = {envelope_rule("pulse", 0, 1, 0), sustained_rule(3)};
    oa_profile_def profile = profile_of(rules, 2);
    profile.max_responses = 2;
    begin_with(profile);
    oa_command hold = signal_of(OA_LIFECYCLE_STATE_UPDATE, 1);
    must(hold);
    must(signal_of(OA_LIFECYCLE_PULSE, 1));
    resolve(signal_of(OA_LIFECYCLE_PULSE, 2));
    ck_assert_str_eq(response_at(0).rule, "sustained");
    REQUIRE(response_at(1).value == 2);
    hold.source_id = "second";
    REQUIRE(resolve(hold) == OA_RESULT_APPLIED);
    REQUIRE(resolve(hit_of(1)) == OA_RESULT_FULL);
}

TEST_EACH(the_built_in_profile_answers_every_channel, index, 6) {
    begin();
    oa_command signal = signal_of(OA_LIFECYCLE_PULSE, 1);
    signal.channel = (oa_channel)(OA_CHANNEL_MANUAL_PREVIEW + index);
    REQUIRE(resolve(signal) == OA_RESULT_APPLIED);
    REQUIRE(silhouette_of(1)->region_count == 1);
}

TEST(the_built_in_hit_shows_in_a_hit_stop_and_lasts_half_a_second) {
    begin();
    must(dilation_of(1, 0, 0.01f));
    resolve(hit_at(1, (oa_vec3){20, 0, 100}, (oa_vec3){1, 0, 0}));
    REQUIRE_NEAR(response_at(0).value, 1, 1e-6);
    REQUIRE_NEAR(response_at(1).value, 1, 1e-6);
    step(45);
    REQUIRE(state_of(1).response_count == 2);
    step(10);
    REQUIRE(state_of(1).response_count == 0);
}

TEST(the_default_room_for_responses_grows_to_what_one_signal_starts) {
    static char names[25][8];
    oa_rule_def rules[25];
    for (size_t i = 0; i < OA__COUNT_OF(rules); i++) {
        snprintf(names[i], sizeof names[i], "r%u", (unsigned)i);
        rules[i] = envelope_rule(names[i], 0, 1, 0);
    }
    begin_with_rules(rules, OA__COUNT_OF(rules));
    for (int hit = 0; hit < 2; hit++) {
        REQUIRE(resolve(hit_of(1)) == OA_RESULT_APPLIED && state_of(1).response_count == 25);
        ck_assert_str_eq(response_at(0).rule, "r0");
        step(20);
    }
}
