// Defaults that both functions and the constant built-in profile need.
#ifndef OA_MODEL_DEFAULTS_H
#define OA_MODEL_DEFAULTS_H

#include <overanim/profile.h>

#define OA__DEFAULT_PROFILE_NAME "default"
#define OA__HUMANOID_PROFILE_NAME "humanoid"
#define OA__BODY_REGION_NAME "body"
#define OA__DEFAULT_MAX_RESPONSES 16
#define OA__DEFAULT_THRESHOLD 0.95f
#define OA__DEFAULT_HYSTERESIS 0.05f

// The built-in profiles. Recordings and replicas depend on every value in them, so they never change: a better one
// gets a new name and a new simulation version.
// NULL if that version has none of this name.
const oa_profile_def *oa__profile_builtin(const char *name, uint32_t simulation_version);

static inline const oa_profile_def *oa__profile_default(void) {
    return oa__profile_builtin(OA__DEFAULT_PROFILE_NAME, 1);
}

static inline const oa_profile_def *oa__profile_humanoid(void) {
    return oa__profile_builtin(OA__HUMANOID_PROFILE_NAME, 1);
}

// clang-format off
#define OA__PROFILE_DEFAULTS OA__PROFILE_WITH(OA__DEFAULT_MAX_RESPONSES)
#define OA__PROFILE_WITH(responses) \
    .max_responses = (responses), \
    .struct_size = sizeof(oa_profile_def), \
    .time = { \
        .time_dilation_policy = OA_TIME_DILATION_FOLLOW_GAME_TIME, \
        .slow_motion_disable_threshold = OA__DEFAULT_THRESHOLD, \
        .slow_motion_resume_hysteresis = OA__DEFAULT_HYSTERESIS, \
        .slow_motion_silhouette_policy = OA_SILHOUETTE_IMMEDIATE_RESET, \
        .slow_motion_silhouette_blend_duration = OA_DEFAULT_BLEND_DURATION_S, \
        .pause_behavior = OA_PAUSE_FREEZE_CURRENT_SILHOUETTE, \
        .pause_return_policy = OA_SILHOUETTE_BLEND_TO_SOURCE, \
        .pause_return_blend_duration = OA_DEFAULT_BLEND_DURATION_S, \
    }, \
    .impact = { \
        .min_equivalent_impact_speed = 200, \
        .max_equivalent_impact_speed = 1600, \
        .reference_mass_kg = 80, \
        .response_exponent = 0.75f, \
        .min_gameplay_damage = 0, \
        .max_gameplay_damage = 100, \
        .gameplay_damage_exponent = 0.75f, \
        .deduplication_window = 0.08f, \
        .contact_merge_distance = 20, \
        .stronger_impact_bypass_ratio = 1.25f, \
    }, \
    .signal_names = { \
        .manual_preview = "Preview.Manual", \
        .attack_swing = "Combat.AttackSwing", \
        .hit_impact = "Combat.HitImpact", \
        .wide_spread = "Combat.WideSpread", \
        .collision_impact = "Collision.Impact", \
        .animation_accent = "Animation.Accent", \
    }
// clang-format on

#endif
