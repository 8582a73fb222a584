// Finds the first bad value in a profile.
#include "base/compiler.h"
#include "base/name.h"
#include "maths/vector.h"
#include "model/defaults.h"
#include "model/profile.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LENGTH_MAX_CM 10000.0f
#define RULE_SIZE_V1 OA__SIZE_THROUGH(oa_rule_def, impact_ripple)
#define REGION_SIZE_V1 (offsetof(oa_region_def, action_group) + sizeof(void *))

typedef struct checker {
    const oa_profile_def *def;
    oa_profile_error *error;
    const char *list; // "rules" or "regions" while in an item of one.
    uint32_t index;
    bool is_received;
    bool failed;
} checker;

OA__PRINTF(4) static void require(checker *c, bool holds, const char *field, const char *format, ...) {
    if (holds || c->failed) {
        return;
    }
    c->failed = true;
    *c->error = (oa_profile_error){0};
    if (c->list == NULL) {
        snprintf(c->error->path, sizeof c->error->path, "%s", field);
    } else {
        snprintf(c->error->path, sizeof c->error->path, "%s[%u]%s%s", c->list, (unsigned)c->index,
                 field[0] != '\0' ? "." : "", field);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(c->error->cause, sizeof c->error->cause, format, arguments);
    va_end(arguments);
}

static void require_range(checker *c, const char *field, float value, float low, float high) {
    if (high < FLT_MAX) {
        require(c, value >= low && value <= high, field, "must be from %g to %g", low, high);
    } else {
        require(c, isfinite(value), field, "must be finite");
        require(c, value >= low, field, "must be %g or more", low);
    }
}

static void require_name(checker *c, const char *field, const char *name, bool is_required) {
    const char *fault = oa__name_fault(name);
    require(c, fault == NULL, field, "%s", fault != NULL ? fault : "");
    require(c, !is_required || !oa__name_is_none(name), field, "is required");
}

// These take the path from the member's own name.
#define RANGE(owner, member, low, high) require_range(c, #member, (owner)->member, low, high)
#define NEEDED(owner, member, low, high) \
    require(c, (owner)->member >= (low) && (owner)->member <= (high), #member, "must be given, from %g to %g", \
            (double)(low), (double)(high))
#define ENUM(owner, member, last) \
    require(c, c->is_received || (unsigned)(owner)->member <= (last), #member, "is not a known value")
#define ABOVE(owner, member, minimum) require(c, (owner)->member > (owner)->minimum, #member, "must exceed " #minimum)
#define NAME(owner, member, is_required) require_name(c, #member, (owner)->member, is_required)

static void check_settings(checker *c) {
    const oa_profile_def *def = c->def;
    ENUM(def, time.time_dilation_policy, OA_TIME_DILATION_DISABLE_DURING_SLOW_MOTION);
    RANGE(def, time.slow_motion_disable_threshold, 0.01f, 1);
    RANGE(def, time.slow_motion_resume_hysteresis, 0, 0.5f);
    ENUM(def, time.slow_motion_silhouette_policy, OA_SILHOUETTE_BLEND_TO_SOURCE);
    RANGE(def, time.slow_motion_silhouette_blend_duration, 0, OA_DURATION_MAX_S);
    ENUM(def, time.pause_behavior, OA_PAUSE_FINISH_EXISTING_EFFECTS_IN_REAL_TIME);
    ENUM(def, time.pause_return_policy, OA_SILHOUETTE_BLEND_TO_SOURCE);
    RANGE(def, time.pause_return_blend_duration, 0, OA_DURATION_MAX_S);

    RANGE(def, impact.min_equivalent_impact_speed, 0, FLT_MAX);
    RANGE(def, impact.max_equivalent_impact_speed, 1, FLT_MAX);
    ABOVE(def, impact.max_equivalent_impact_speed, impact.min_equivalent_impact_speed);
    RANGE(def, impact.reference_mass_kg, 0.01f, FLT_MAX);
    RANGE(def, impact.response_exponent, 0.01f, FLT_MAX);
    RANGE(def, impact.min_gameplay_damage, 0, FLT_MAX);
    RANGE(def, impact.max_gameplay_damage, 0.01f, FLT_MAX);
    ABOVE(def, impact.max_gameplay_damage, impact.min_gameplay_damage);
    RANGE(def, impact.gameplay_damage_exponent, 0.01f, FLT_MAX);
    RANGE(def, impact.deduplication_window, 0, OA_DURATION_MAX_S);
    RANGE(def, impact.contact_merge_distance, 0, FLT_MAX);
    RANGE(def, impact.stronger_impact_bypass_ratio, 1, FLT_MAX);

    NAME(def, signal_names.manual_preview, false);
    NAME(def, signal_names.attack_swing, false);
    NAME(def, signal_names.hit_impact, false);
    NAME(def, signal_names.wide_spread, false);
    NAME(def, signal_names.collision_impact, false);
    NAME(def, signal_names.animation_accent, false);
    require(c, def->max_responses >= 1 && def->max_responses <= OA_RESPONSES_MAX, "max_responses",
            "must be from 1 to %d", OA_RESPONSES_MAX);
}

// The first region before `limit` that has this name, or OA__NONE.
static uint32_t find_region(const oa_profile_def *def, const char *name, uint32_t limit) {
    for (uint32_t i = 0; i < limit; i++) {
        if (oa__name_equal(oa__profile_def_region(def, i).name, name)) {
            return i;
        }
    }
    return OA__NONE;
}

static void check_bones(checker *c, const oa_region_def *region, uint32_t *seen, uint32_t *seen_count) {
    require(c, region->bone_count <= OA_BONES_MAX - *seen_count, "bones", "takes the profile past %d bones",
            OA_BONES_MAX);
    require(c, region->bone_count == 0 || region->bones != NULL, "bones", "is missing");
    for (uint32_t i = 0; !c->failed && region->bones != NULL && i < region->bone_count; i++) {
        char field[24];
        snprintf(field, sizeof field, "bones[%u]", (unsigned)i);
        require_name(c, field, region->bones[i], true);
        uint32_t id = oa_bone_id(region->bones[i]);
        for (uint32_t k = 0; k < *seen_count; k++) {
            require(c, seen[k] != id, field, "is in a region already");
        }
        seen[(*seen_count)++] = id;
    }
}

static void check_regions(checker *c) {
    uint32_t bones[OA_BONES_MAX];
    uint32_t bone_count = 0;
    c->list = "regions";
    for (c->index = 0; !c->failed && c->index < c->def->region_count; c->index++) {
        oa_region_def region = oa__profile_def_region(c->def, c->index);
        NAME(&region, name, true);
        if (!c->failed) {
            uint32_t twin = find_region(c->def, region.name, c->index);
            require(c, twin == OA__NONE, "name", "is also the name of regions[%u]", (unsigned)twin);
        }
        check_bones(c, &region, bones, &bone_count);
        require(c, oa__exact_length(region.pivot) <= 100000, "pivot", "must be within 100000 of the origin");
        require(c, oa__vec3_is_finite(region.axis) && !oa__is_nearly_zero(region.axis), "axis",
                "must be finite and not zero");
        RANGE(&region, length, 0.1f, 100000);
        RANGE(&region, limits.offset, 0, LENGTH_MAX_CM);
        RANGE(&region, limits.bend, 0, 3);
        RANGE(&region, limits.stretch, 0, 2);
        RANGE(&region, limits.depth, 0, LENGTH_MAX_CM);
        ENUM(&region, part, OA_PART_HEAD);
        NAME(&region, action_group, false);
    }
    c->list = NULL;
    if (!c->failed && c->def->region_count == OA_REGIONS_MAX) {
        require(c, find_region(c->def, OA__BODY_REGION_NAME, OA_REGIONS_MAX) != OA__NONE, "regions",
                "may have at most %d, counting body", OA_REGIONS_MAX);
    }
}

static void check_route(checker *c, const oa_rule_def *rule) {
    NAME(rule, name, true);
    for (uint32_t i = 0; !c->failed && i < c->index; i++) {
        require(c, !oa__name_equal(oa__profile_def_rule(c->def, i).name, rule->name), "name",
                "is also the name of rules[%u]", (unsigned)i);
    }
    NAME(rule, signal, true);
    ENUM(rule, activation, OA_ACTIVATION_GAMEPLAY_EVENT_ONLY);
    NAME(rule, source_region, false);
    NAME(rule, region, false);
    if (!c->failed && !c->is_received && !oa__name_is_none(rule->region) &&
        !oa__name_equal(rule->region, OA__BODY_REGION_NAME)) {
        require(c, find_region(c->def, rule->region, c->def->region_count) != OA__NONE, "region",
                "is not a region of this profile");
    }
    ENUM(rule, region_choice, OA_REGION_CHOICE_SOURCE);
    ENUM(rule, direction, OA_DIRECTION_FIXED);
    require(c, oa__vec3_is_finite(rule->axis), "axis", "must be finite");
    if (rule->magnitude.enabled) {
        ENUM(rule, magnitude.source, OA_MAGNITUDE_SOURCE_TIP_SPEED);
        RANGE(rule, magnitude.in_min, -FLT_MAX, FLT_MAX);
        RANGE(rule, magnitude.in_max, -FLT_MAX, FLT_MAX);
        ABOVE(rule, magnitude.in_max, magnitude.in_min);
        RANGE(rule, magnitude.out_min, -OA_MAGNITUDE_MAX, OA_MAGNITUDE_MAX);
        RANGE(rule, magnitude.out_max, -OA_MAGNITUDE_MAX, OA_MAGNITUDE_MAX);
        ABOVE(rule, magnitude.out_max, magnitude.out_min);
    }
}

static void check_six_stage(checker *c, const oa_rule_def *rule) {
    NEEDED(rule, six_stage.frequency, 0.1f, 60);
    if (rule->six_stage.release_frequency != 0) {
        RANGE(rule, six_stage.release_frequency, 0.1f, 60);
    }
    RANGE(rule, six_stage.anticipation, -10, 10);
    RANGE(rule, six_stage.action, -10, 10);
    RANGE(rule, six_stage.overshoot, -10, 10);
    RANGE(rule, six_stage.recoil, -10, 10);
    RANGE(rule, six_stage.settle, -10, 10);
}

static void check_timing(checker *c, const oa_rule_def *rule) {
    switch (rule->timing) {
    case OA_TIMING_ENVELOPE:
        RANGE(rule, envelope.attack, 0, OA_DURATION_MAX_S);
        RANGE(rule, envelope.hold, 0, OA_DURATION_MAX_S);
        RANGE(rule, envelope.release, 0, OA_DURATION_MAX_S);
        break;
    case OA_TIMING_SPRING:
        NEEDED(rule, spring.frequency, 0.1f, 60);
        NEEDED(rule, spring.damping_ratio, 0.05f, 1);
        break;
    case OA_TIMING_SUSTAINED:
        NEEDED(rule, sustained.frequency, 0.1f, 60);
        if (rule->sustained.release_frequency != 0) {
            RANGE(rule, sustained.release_frequency, 0.1f, 60);
        }
        require(c, rule->sustained.timeout >= 0 && rule->sustained.timeout <= OA_DURATION_MAX_S, "sustained.timeout",
                "must be above 0 and at most 3600");
        break;
    case OA_TIMING_SIX_STAGE: check_six_stage(c, rule); break;
    default:
        require(c, c->is_received && rule->timing == OA_TIMING_NONE, "",
                "needs exactly one timing model: envelope, spring, sustained or six_stage");
    }
}

static void check_module(checker *c, const oa_rule_def *rule) {
    switch (rule->module) {
    case OA_MODULE_SQUASH_STRETCH: RANGE(rule, squash_stretch.amount, -2, 2); break;
    case OA_MODULE_SPREAD: RANGE(rule, spread.amount, -2, 2); break;
    case OA_MODULE_OFFSET: RANGE(rule, offset.distance, -LENGTH_MAX_CM, LENGTH_MAX_CM); break;
    case OA_MODULE_BEND: RANGE(rule, bend.angle, -3, 3); break;
    case OA_MODULE_CONTACT_DENT:
        RANGE(rule, contact_dent.depth, 0, LENGTH_MAX_CM);
        RANGE(rule, contact_dent.radius, 0.1f, LENGTH_MAX_CM);
        break;
    case OA_MODULE_IMPACT_RIPPLE:
        RANGE(rule, impact_ripple.amplitude, 0, LENGTH_MAX_CM);
        RANGE(rule, impact_ripple.wavelength, 0.1f, LENGTH_MAX_CM);
        RANGE(rule, impact_ripple.speed, 0.1f, 100000);
        RANGE(rule, impact_ripple.radius, 0.1f, LENGTH_MAX_CM);
        break;
    case OA_MODULE_RECOIL:
        RANGE(rule, recoil.angle, 0, 3);
        RANGE(rule, recoil.push, 0, 0.5f);
        RANGE(rule, recoil.falloff, 0.01f, 10);
        RANGE(rule, recoil.trail, 0, 1);
        break;
    default:
        require(
            c, c->is_received && rule->module == OA_MODULE_NONE, "",
            "needs exactly one module: squash_stretch, spread, offset, bend, contact_dent, impact_ripple or recoil");
    }
    require(c, !oa__is_contact_module(rule->module) || oa__is_pulse_timing(rule->timing) || c->is_received,
            rule->module == OA_MODULE_CONTACT_DENT ? "contact_dent" : "impact_ripple",
            "takes only pulses, so it needs an envelope or a spring");
}

static bool check(const oa_profile_def *given, oa_profile_error *error, bool is_received) {
    oa_profile_def def;
    if (!oa__profile_def_read(given, &def, error)) {
        return false;
    }
    checker *c = &(checker){.def = &def, .error = error, .is_received = is_received};
    NAME(&def, name, true);
    check_settings(c);
    require(c, def.region_count <= OA_REGIONS_MAX, "regions", "may have at most %d, counting body", OA_REGIONS_MAX);
    check_regions(c);
    require(c, def.rule_count <= OA_RULES_MAX, "rules", "may have at most %d", OA_RULES_MAX);
    c->list = "rules";
    for (c->index = 0; !c->failed && c->index < def.rule_count; c->index++) {
        oa_rule_def rule = oa__profile_def_rule(&def, c->index);
        check_route(c, &rule);
        check_timing(c, &rule);
        check_module(c, &rule);
    }
    return !c->failed;
}

bool oa_profile_check(const oa_profile_def *def, oa_profile_error *error) {
    return check(def, error, false);
}

bool oa__profile_check_received(const oa_profile_def *def, oa_profile_error *error) {
    return check(def, error, true);
}

// The items of an array are as far apart as its first one is large.
static const void *item_of(const void *items, uint32_t index) {
    uint32_t stride;
    memcpy(&stride, items, sizeof stride);
    return (const char *)items + (size_t)index * stride;
}

static bool items_fit(const void *items, uint32_t count, size_t first_size, size_t full_size) {
    uint32_t stride = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = 0;
        if (items != NULL) {
            memcpy(&size, item_of(items, i), sizeof size);
        }
        if (size < first_size || size > full_size || (i > 0 && size != stride)) {
            return false;
        }
        stride = size;
    }
    return true;
}

// Denormals are flushed on the way in, from each number that is compared with 0 or reaches the output as it is.
static void flush_all(float *const *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        *numbers[i] = oa__flush(*numbers[i]);
    }
}

#define FLUSH(...) flush_all((float *[]){__VA_ARGS__}, sizeof((float *[]){__VA_ARGS__}) / sizeof(float *))

bool oa__profile_def_read(const oa_profile_def *given, oa_profile_def *out, oa_profile_error *error) {
    checker *c = &(checker){.error = error};
    const char *cause = "must start from its _default() function, of a header no newer than this library";
    *out = oa_profile_def_default();
    size_t first_size = OA__SIZE_THROUGH(oa_profile_def, rule_count);
    require(c, oa__sized_read(given, first_size, out, sizeof *out) == OA_OK, "struct_size", "%s", cause);
    require(c, items_fit(out->regions, out->region_count, REGION_SIZE_V1, sizeof(oa_region_def)), "regions", "%s",
            cause);
    require(c, items_fit(out->rules, out->rule_count, RULE_SIZE_V1, sizeof(oa_rule_def)), "rules", "%s", cause);
    require(c, !OA__USES_RESERVED(out->time), "time", "%s", cause);
    require(c, !OA__USES_RESERVED(out->impact), "impact", "%s", cause);
    require(c, !OA__USES_RESERVED(out->signal_names), "signal_names", "%s", cause);
    for (uint32_t i = 0; !c->failed && i < out->region_count; i++) {
        oa_region_limits limits = oa__profile_def_region(out, i).limits;
        require(c, !OA__USES_RESERVED(limits), "regions", "%s", cause);
    }
    FLUSH(&out->time.slow_motion_resume_hysteresis, &out->time.slow_motion_silhouette_blend_duration,
          &out->time.pause_return_blend_duration, &out->impact.min_equivalent_impact_speed,
          &out->impact.min_gameplay_damage, &out->impact.deduplication_window, &out->impact.contact_merge_distance);
    return !c->failed;
}

oa_rule_def oa__profile_def_rule(const oa_profile_def *def, uint32_t index) {
    oa_rule_def rule = oa_rule_def_default();
    oa__sized_read(item_of(def->rules, index), RULE_SIZE_V1, &rule, sizeof rule);
    FLUSH(&rule.magnitude.in_min, &rule.magnitude.in_max, &rule.magnitude.out_min, &rule.magnitude.out_max,
          &rule.envelope.attack, &rule.envelope.hold, &rule.envelope.release, &rule.sustained.release_frequency,
          &rule.sustained.timeout, &rule.contact_dent.depth, &rule.impact_ripple.amplitude, &rule.recoil.angle,
          &rule.recoil.push, &rule.recoil.trail);
    return rule;
}

oa_region_def oa__profile_def_region(const oa_profile_def *def, uint32_t index) {
    oa_region_def region = oa_region_def_default();
    oa__sized_read(item_of(def->regions, index), REGION_SIZE_V1, &region, sizeof region);
    FLUSH(&region.pivot.x, &region.pivot.y, &region.pivot.z, &region.limits.offset, &region.limits.bend,
          &region.limits.stretch, &region.limits.depth);
    return region;
}

oa_status oa_profile_def_region(const oa_profile_def *def, uint32_t index, oa_region_def *out, size_t size) {
    oa_profile_def own;
    oa_profile_error unused;
    bool is_read = oa__profile_def_read(def, &own, &unused);
    bool is_there = is_read && index < own.region_count;
    oa_region_def region = is_there ? oa__profile_def_region(&own, index) : oa_region_def_default();
    oa__sized_init(out, size, &region, sizeof region);
    return is_there ? OA_OK : is_read ? OA_ERR_NOT_FOUND : OA_ERR_VERSION;
}

oa_status oa_profile_def_rule(const oa_profile_def *def, uint32_t index, oa_rule_def *out, size_t size) {
    oa_profile_def own;
    oa_profile_error unused;
    bool is_read = oa__profile_def_read(def, &own, &unused);
    bool is_there = is_read && index < own.rule_count;
    oa_rule_def rule = is_there ? oa__profile_def_rule(&own, index) : oa_rule_def_default();
    oa__sized_init(out, size, &rule, sizeof rule);
    return is_there ? OA_OK : is_read ? OA_ERR_NOT_FOUND : OA_ERR_VERSION;
}
