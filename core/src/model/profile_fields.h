// The plain fields of a profile's parts, as lists for X(field). A def and the schema use the same names, so each
// codec converts a part in one line, and a new field reaches all of them from here.
#ifndef OA_MODEL_PROFILE_FIELDS_H
#define OA_MODEL_PROFILE_FIELDS_H

#include "model/time_policy.h"

// clang-format off
#define OA__EACH_IMPACT_SETTING(X) \
    X(min_equivalent_impact_speed) X(max_equivalent_impact_speed) X(reference_mass_kg) X(response_exponent) \
    X(min_gameplay_damage) X(max_gameplay_damage) X(gameplay_damage_exponent) \
    X(deduplication_window) X(contact_merge_distance) X(stronger_impact_bypass_ratio)

#define OA__EACH_SIGNAL_NAME(X) \
    X(manual_preview) X(attack_swing) X(hit_impact) X(wide_spread) X(collision_impact) X(animation_accent)

#define OA__EACH_LIMIT(X) X(offset) X(bend) X(stretch) X(depth)
#define OA__EACH_REGION_NAME(X) X(name) X(action_group)
#define OA__EACH_REGION_VALUE(X) X(length) X(part)
#define OA__EACH_RULE_NAME(X) X(name) X(signal) X(source_region) X(region)
#define OA__EACH_RULE_CHOICE(X) X(activation) X(region_choice) X(direction) X(scale_by_detected_motion)
#define OA__EACH_MAGNITUDE_FIELD(X) X(source) X(in_min) X(in_max) X(out_min) X(out_max)

// Calls PART(member, constant, fields) for each timing model, where `fields` lists X(member, field).
#define OA__EACH_TIMING(PART, X) \
    PART(envelope, OA_TIMING_ENVELOPE, X(envelope, attack) X(envelope, hold) X(envelope, release)) \
    PART(spring, OA_TIMING_SPRING, X(spring, frequency) X(spring, damping_ratio) X(spring, start_at_peak)) \
    PART(sustained, OA_TIMING_SUSTAINED, X(sustained, frequency) X(sustained, release_frequency) X(sustained, timeout)) \
    PART(six_stage, OA_TIMING_SIX_STAGE, X(six_stage, frequency) X(six_stage, release_frequency) \
                                         X(six_stage, anticipation) X(six_stage, action) X(six_stage, overshoot) \
                                         X(six_stage, recoil) X(six_stage, settle))

// Likewise for each module.
#define OA__EACH_MODULE(PART, X) \
    PART(squash_stretch, OA_MODULE_SQUASH_STRETCH, X(squash_stretch, amount)) \
    PART(spread, OA_MODULE_SPREAD, X(spread, amount)) \
    PART(offset, OA_MODULE_OFFSET, X(offset, distance)) \
    PART(bend, OA_MODULE_BEND, X(bend, angle)) \
    PART(contact_dent, OA_MODULE_CONTACT_DENT, X(contact_dent, depth) X(contact_dent, radius)) \
    PART(impact_ripple, OA_MODULE_IMPACT_RIPPLE, X(impact_ripple, amplitude) X(impact_ripple, wavelength) \
                                                 X(impact_ripple, speed) X(impact_ripple, radius)) \
    PART(recoil, OA_MODULE_RECOIL, X(recoil, angle) X(recoil, push) X(recoil, falloff) X(recoil, trail))
// clang-format on

// What a rule has in place of its timing model or module when its source names several.
#define OA__SEVERAL 255

// Copies a number, a flag or an enum value between two types that agree on its meaning. The unary plus keeps
// compilers from objecting that two enums differ.
#define OA__ASSIGN(to, from) ((to) = +(from))

#endif
