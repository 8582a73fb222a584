#include "model/time_policy.h"

#include "maths/scalar.h"

#define DELTA_MAX_S 0.1f
#define DIVISIBLE_SCALE 0.0001f

#define CLAMPED(value, setting) \
    (isnan(value) ? OA__DEFAULT_TimeSettings_##setting \
                  : oa__clamp(oa__flush(value), OA__LOW_TimeSettings_##setting, OA__HIGH_TimeSettings_##setting))

static float safe_threshold(float threshold) {
    return CLAMPED(threshold, slow_motion_disable_threshold);
}

static float safe_hysteresis(float hysteresis) {
    return CLAMPED(hysteresis, slow_motion_resume_hysteresis);
}

static float safe_duration(float seconds) {
    return isfinite(seconds) ? oa__clamp(oa__flush(seconds), 0, OA_DURATION_MAX_S) : 0;
}

static float capped_delta(float seconds) {
    return seconds < DELTA_MAX_S ? seconds : DELTA_MAX_S;
}

bool oa_should_disable_effects_for_slow_motion(oa_time_dilation_policy policy, float effective_scale, float threshold) {
    return oa_resolve_slow_motion_suppression_state(policy, false, effective_scale, threshold, 0);
}

bool oa_resolve_slow_motion_suppression_state(oa_time_dilation_policy policy, bool was_suppressed,
                                              float effective_scale, float threshold, float hysteresis) {
    if (policy != OA_TIME_DILATION_DISABLE_DURING_SLOW_MOTION) {
        return false;
    }
    float scale = isfinite(effective_scale) ? effective_scale : 1;
    float bound = safe_threshold(threshold);
    if (was_suppressed) {
        bound = oa__clamp(bound + safe_hysteresis(hysteresis), 0, 1);
    }
    return scale < bound;
}

float oa_resolve_simulation_delta_seconds(oa_time_dilation_policy policy, float dilated_delta_s,
                                          float effective_scale) {
    if (!isfinite(dilated_delta_s) || dilated_delta_s <= 0) {
        return 0;
    }
    if (policy != OA_TIME_DILATION_IGNORE_TIME_DILATION) {
        return dilated_delta_s;
    }
    bool can_divide = isfinite(effective_scale) && effective_scale >= DIVISIBLE_SCALE;
    return capped_delta(can_divide ? dilated_delta_s / effective_scale : dilated_delta_s);
}

float oa_resolve_paused_simulation_delta_seconds(oa_pause_behavior behavior, float real_delta_s) {
    bool finishes = behavior == OA_PAUSE_FINISH_EXISTING_EFFECTS_IN_REAL_TIME;
    return finishes && isfinite(real_delta_s) && real_delta_s > 0 ? capped_delta(real_delta_s) : 0;
}

void oa__time_settings_configure(oa_time_settings *settings, const oa_command *configure) {
#define TAKE(field) settings->field = configure->has.time.field ? configure->time.field : settings->field;
    OA__EACH_TIME_SETTING(TAKE)
#undef TAKE
    settings->slow_motion_disable_threshold = safe_threshold(settings->slow_motion_disable_threshold);
    settings->slow_motion_resume_hysteresis = safe_hysteresis(settings->slow_motion_resume_hysteresis);
    settings->slow_motion_silhouette_blend_duration = safe_duration(settings->slow_motion_silhouette_blend_duration);
    settings->pause_return_blend_duration = safe_duration(settings->pause_return_blend_duration);
}

oa_command oa__configure_time_dilation(uint64_t id, oa_time_dilation_policy policy) {
    oa_command command = oa_command_for(OA_COMMAND_CONFIGURE, id);
    OA_SET(command, time.time_dilation_policy, policy);
    return command;
}

oa_command oa__configure_slow_motion_return(uint64_t id, oa_silhouette_policy policy, float blend_duration_s) {
    oa_command command = oa_command_for(OA_COMMAND_CONFIGURE, id);
    OA_SET(command, time.slow_motion_silhouette_policy, policy);
    OA_SET(command, time.slow_motion_silhouette_blend_duration, blend_duration_s);
    return command;
}

oa_command oa__configure_pause(uint64_t id, oa_pause_behavior behavior) {
    oa_command command = oa_command_for(OA_COMMAND_CONFIGURE, id);
    OA_SET(command, time.pause_behavior, behavior);
    return command;
}

oa_command oa__configure_pause_return(uint64_t id, oa_silhouette_policy policy, float blend_duration_s) {
    oa_command command = oa_command_for(OA_COMMAND_CONFIGURE, id);
    OA_SET(command, time.pause_return_policy, policy);
    OA_SET(command, time.pause_return_blend_duration, blend_duration_s);
    return command;
}
