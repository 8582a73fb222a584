// docs/motion.md gives the reasoning behind these figures.
#include "motion/stages.h"

#include "base/memory.h"
#include "maths/vector.h"

// Energies are speeds divided by these, so that each is 1 where its stage begins.
#define ACTION_SPEED 3.3f // Reaches a second. A deliberately slow punch makes 6, and a walking limb under 2.
#define PREPARATION_SPEED 1.5f

#define HANGING_WEIGHT 0.5f // Gravity swings a hanging limb for nothing, so its speed counts for less.
#define HOMEWARD_DISCOUNT 0.15f
#define GAIT_STIR 1.7f        // A gait folds the limbs as well as swinging them.
#define CALM_ENERGY 0.6f      // Of preparation.
#define GATHERING_ENERGY 0.4f // Of action: a stroke that starts from rest has no other wind-up.
#define FRESH_RISE 0.4f       // How far action energy must climb from its trough to be a new stroke.
#define SPENT_SHARE 0.6f      // Of its peak, at which a stroke has been delivered.
#define SWINGING_SHARE 0.8f   // Of its top speed, above which it goes on all the same.
#define RETURNED_SHARE 0.4f   // Of its top speed, at which a recoil is over.
#define REVERSAL_SPEED 0.6f

// For this long after an Action, a stroke back is its recoil unless it is about as strong.
#define RETURN_WINDOW_S 1.0f
#define RETURN_SHARE 0.85f
#define RETURN_ENERGY_MIN 1.6f

#define FULL_STRENGTH_ENERGY 3.0f
#define STRENGTH_STEP 0.15f // Strength only rises within a stage, so a stage makes few updates.
#define WARM_UP_S 0.2f      // After a reset, a gait takes this long to show.
#define STROKE_S 0.35f
#define TREND_S 0.05f
#define STIRRING_S 0.03f
#define TIME_MAX_S 1e6f

// No stage ends before `least`, except for an Action; each ends after `calm` seconds of calm, or at `most`.
static const struct {
    float least, calm, most;
} durations[] = {
    [OA_PHASE_STABLE] = {0.08f, INFINITY, INFINITY}, [OA_PHASE_ANTICIPATION] = {0.05f, 0.4f, 1.2f},
    [OA_PHASE_ACTION] = {0.06f, INFINITY, 0.6f},     [OA_PHASE_OVERSHOOT] = {0.04f, 0.35f, 0.5f},
    [OA_PHASE_RECOIL] = {0.08f, 0.15f, 0.9f},        [OA_PHASE_SETTLE] = {0.1f, 0.2f, 0.8f},
};

oa__stages oa__stages_at_rest(void) {
    return (oa__stages){
        .snapshot = oa_motion_phase_snapshot_default(), .trough = INFINITY, .since_action = RETURN_WINDOW_S};
}

void oa__stages_reset(oa__stages *stages) {
    oa__stages before = *stages;
    *stages = oa__stages_at_rest();
    stages->snapshot.cycle_id = before.snapshot.cycle_id;
    stages->snapshot.action_id = before.snapshot.action_id;
    bool is_mid_stroke = before.snapshot.phase == OA_PHASE_ACTION; // Its top and its end will never be seen.
    stages->peak = is_mid_stroke ? INFINITY : before.peak;
    stages->since_action = is_mid_stroke ? -STROKE_S : before.since_action;
    stages->hush_s = before.snapshot.phase != OA_PHASE_STABLE ? RETURN_WINDOW_S : OA__MAX(before.hush_s, WARM_UP_S);
}

static float at_least_zero(float x) {
    return x > 1e-6f ? x : 0;
}

static float lengthened(float time_s, float delta_s) {
    return OA__MIN(time_s + delta_s, TIME_MAX_S);
}

static void weigh(oa__stages *stages, const oa__evidence *evidence, float delta_s) {
    oa_motion_phase_snapshot *now = &stages->snapshot;
    float speed = oa__length(evidence->velocity);
    float weight = HANGING_WEIGHT + (1 - HANGING_WEIGHT) * evidence->lift;
    float thrust = speed * (1 - HOMEWARD_DISCOUNT * (1 - evidence->departure)) + evidence->extension;
    float stir = evidence->own_speed + OA__MAX(-evidence->extension, 0.5f * evidence->extension);
    now->motion_energy = speed / ACTION_SPEED;
    now->action_energy = at_least_zero(weight * thrust - evidence->gait) / ACTION_SPEED;
    now->preparation_energy = at_least_zero(weight * stir - GAIT_STIR * evidence->gait) / PREPARATION_SPEED;

    stages->slow_energy += (now->action_energy - stages->slow_energy) * delta_s / (delta_s + TREND_S);
    stages->slow_energy = at_least_zero(stages->slow_energy);
    float rate = (now->action_energy - stages->slow_energy) / TREND_S;
    now->energy_trend = oa__clamp(0.1f * rate, -1, 1);

    bool is_calm = now->preparation_energy < CALM_ENERGY;
    stages->calm_s = is_calm ? lengthened(stages->calm_s, delta_s) : 0;
    bool gathers = !is_calm && now->action_energy >= GATHERING_ENERGY && rate > 0;
    stages->stirring_s = now->preparation_energy >= 1 || gathers ? lengthened(stages->stirring_s, delta_s) : 0;
    stages->has_rested |= is_calm;
    // The trough is infinite after a reset, and stays so for the rest of a stroke that has had its Action.
    if (stages->trough < INFINITY || stages->since_action >= 0) {
        stages->trough = OA__MIN(stages->trough, now->action_energy);
    }
    stages->hush_s = at_least_zero(stages->hush_s - delta_s);
    stages->since_action = now->phase == OA_PHASE_ACTION ? 0 : lengthened(stages->since_action, delta_s);
    now->time_in_phase = lengthened(now->time_in_phase, delta_s);
    now->direction_alignment =
        speed > 0.01f ? oa__clamp(oa__dot(evidence->velocity, now->action_axis) / speed, -1, 1) : 0;
}

static bool is_returning(const oa__stages *stages, const oa__evidence *evidence) {
    const oa_motion_phase_snapshot *now = &stages->snapshot;
    bool goes_back = !now->action_axis_provisional && now->direction_alignment < -0.3f;
    bool is_lowered = evidence->velocity.z < -0.5f * oa__length(evidence->velocity) && now->action_axis.z > -0.3f;
    bool is_recent = stages->since_action < RETURN_WINDOW_S || now->phase == OA_PHASE_RECOIL;
    return is_recent && (goes_back || is_lowered || evidence->departure < -0.3f);
}

static bool begins_action(const oa__stages *stages, const oa__evidence *evidence) {
    float bar = OA__MAX(1, stages->trough + FRESH_RISE);
    if (is_returning(stages, evidence)) {
        bar = OA__MAX(bar, OA__MAX(RETURN_ENERGY_MIN, RETURN_SHARE * stages->peak));
    } else if (stages->snapshot.phase == OA_PHASE_OVERSHOOT && !stages->has_rested) {
        bar = OA__MAX(bar, RETURN_SHARE * stages->peak); // A ripple in the follow-through is not a second blow.
    }
    return stages->snapshot.action_energy >= bar;
}

static bool begins_wind_up(const oa__stages *stages, const oa__evidence *evidence) {
    return stages->has_rested && stages->hush_s == 0 && stages->stirring_s >= STIRRING_S &&
           !is_returning(stages, evidence);
}

// Energy alone would split a full swing in two where it passes through the hanging position.
static bool is_spent(const oa__stages *stages, float speed) {
    const oa_motion_phase_snapshot *now = &stages->snapshot;
    return now->action_energy < SPENT_SHARE * stages->peak &&
           (speed < SWINGING_SHARE * stages->top_speed || now->direction_alignment < 0);
}

static oa_motion_phase next_phase(const oa__stages *stages, const oa__evidence *evidence) {
    const oa_motion_phase_snapshot *now = &stages->snapshot;
    oa_motion_phase phase = now->phase;
    bool is_young = now->time_in_phase < durations[phase].least;
    bool may_strike = phase != OA_PHASE_ACTION && !(phase == OA_PHASE_OVERSHOOT && is_young);
    if (may_strike && begins_action(stages, evidence)) {
        return OA_PHASE_ACTION;
    }
    if (is_young) {
        return phase;
    }
    bool is_over = OA__MIN(stages->calm_s, now->time_in_phase) >= durations[phase].calm ||
                   now->time_in_phase >= durations[phase].most;
    float speed = now->motion_energy * ACTION_SPEED;
    switch (phase) {
    case OA_PHASE_STABLE: return begins_wind_up(stages, evidence) ? OA_PHASE_ANTICIPATION : phase;
    case OA_PHASE_ANTICIPATION: return is_over ? OA_PHASE_STABLE : phase;
    case OA_PHASE_ACTION: return is_over || is_spent(stages, speed) ? OA_PHASE_OVERSHOOT : phase;
    case OA_PHASE_OVERSHOOT:
        if (speed * now->direction_alignment < -REVERSAL_SPEED || evidence->extension < -REVERSAL_SPEED ||
            (stages->has_rested && speed * evidence->departure < -2 * REVERSAL_SPEED)) {
            return OA_PHASE_RECOIL;
        }
        return is_over ? OA_PHASE_SETTLE : phase;
    case OA_PHASE_RECOIL: return is_over || speed < RETURNED_SHARE * stages->top_speed ? OA_PHASE_SETTLE : phase;
    case OA_PHASE_SETTLE:
        return begins_wind_up(stages, evidence) ? OA_PHASE_ANTICIPATION : is_over ? OA_PHASE_STABLE : phase;
    }
    return phase;
}

static void enter(oa__stages *stages, oa_motion_phase phase) {
    oa_motion_phase_snapshot *now = &stages->snapshot;
    bool opens = phase == OA_PHASE_ANTICIPATION || (phase == OA_PHASE_ACTION && now->phase != OA_PHASE_ANTICIPATION);
    if ((opens || now->phase == OA_PHASE_STABLE) && now->cycle_id < INT32_MAX) {
        now->cycle_id++;
    }
    if (now->phase == OA_PHASE_ACTION) {
        now->action_tempo_seconds = oa__clamp(now->time_in_phase, 0.01f, 0.5f);
        stages->trough = now->action_energy;
    }
    if (phase == OA_PHASE_ACTION) {
        now->action_entry_previous_phase = now->phase;
        stages->peak = stages->since_action = 0;
    }
    now->previous_phase = now->phase;
    now->previous_phase_duration = now->time_in_phase;
    now->previous_stage_strength = now->strength;
    now->phase = phase;
    now->phase_changed = true;
    now->time_in_phase = now->estimated_time_to_action = 0;
    if (phase <= OA_PHASE_ACTION) { // The later stages play out the strength of their Action.
        now->strength = 0;
        now->action_axis_provisional = phase != OA_PHASE_ACTION;
    }
    if (phase == OA_PHASE_STABLE) {
        now->action_axis = oa_motion_phase_snapshot_default().action_axis;
    }
    stages->top_speed = 0;
    stages->has_rested = stages->calm_s > 0;
}

// Keeps the axis on the stroke while it gathers pace. A limb that folds is expected to strike the other way.
static void aim(oa__stages *stages, const oa__evidence *evidence) {
    oa_motion_phase_snapshot *now = &stages->snapshot;
    float speed = now->motion_energy * ACTION_SPEED;
    bool gathers = now->phase == OA_PHASE_ACTION &&
                   (now->action_energy >= stages->peak || (speed >= stages->top_speed && now->direction_alignment > 0));
    if (speed > REVERSAL_SPEED && !stages->has_authored_axis && (gathers || now->phase == OA_PHASE_ANTICIPATION)) {
        bool folds = !gathers && evidence->extension < -0.3f * speed;
        now->action_axis = oa__scale(evidence->velocity, (folds ? -1 : 1) / speed);
        now->direction_alignment = folds ? -1 : 1;
    }
    stages->peak = gathers ? OA__MAX(stages->peak, now->action_energy) : stages->peak;
    stages->top_speed = OA__MAX(stages->top_speed, speed);
}

static void grade(oa__stages *stages) {
    oa_motion_phase_snapshot *now = &stages->snapshot;
    float energy = now->phase == OA_PHASE_ACTION ? stages->peak : now->preparation_energy;
    if (now->phase == OA_PHASE_STABLE) {
        now->confidence = 1 - 0.5f * OA__MIN(OA__MAX(energy, now->action_energy), 1);
    } else if (now->phase <= OA_PHASE_ACTION) {
        now->strength = oa__clamp(energy / FULL_STRENGTH_ENERGY, now->strength, 1);
        now->confidence = OA__MIN(0.5f * (now->phase == OA_PHASE_ACTION ? energy : 0.5f + now->action_energy), 1);
    }
    if (now->phase == OA_PHASE_ANTICIPATION) {
        float rate = OA__MAX(10 * now->energy_trend, 1);
        now->estimated_time_to_action = at_least_zero(1 - now->action_energy) / rate;
    }
}

static oa__stage_change tell(oa__stages *stages) {
    const oa_motion_phase_snapshot *now = &stages->snapshot;
    if (!now->phase_changed && fabsf(now->strength - stages->told_strength) < STRENGTH_STEP) {
        return OA__CHANGE_NONE;
    }
    stages->told_strength = now->strength;
    return now->phase_changed ? OA__CHANGE_STAGE : OA__CHANGE_STRENGTH;
}

oa__stage_change oa__stages_follow(oa__stages *stages, const oa__evidence *evidence, float delta_s) {
    oa_motion_phase_snapshot *now = &stages->snapshot;
    now->phase_changed = false;
    weigh(stages, evidence, delta_s);
    if (oa__stages_are_authored(stages)) {
        aim(stages, evidence);
        return OA__CHANGE_NONE;
    }
    now->timing_source = OA_TIMING_SOURCE_AUTOMATIC_ANALYSIS;
    now->has_authored_stage_progress = false;
    now->authored_stage_progress = 0;
    oa_motion_phase phase = next_phase(stages, evidence);
    if (phase != now->phase) {
        enter(stages, phase);
    }
    aim(stages, evidence);
    grade(stages);
    return tell(stages);
}

oa__stage_change oa__stages_author(oa__stages *stages, const oa__authored_stage *stage) {
    oa_motion_phase_snapshot *now = &stages->snapshot;
    bool is_stable = stage->phase == OA_PHASE_STABLE;
    bool has_axis = !is_stable && !oa__is_nearly_zero(stage->axis);
    if (has_axis || (!is_stable && now->phase == OA_PHASE_STABLE)) {
        now->action_axis = has_axis ? stage->axis : stage->forward;
    }
    stages->has_authored_axis = !is_stable && (stages->has_authored_axis || has_axis);
    now->phase_changed = false;
    if (stage->phase != now->phase) {
        enter(stages, stage->phase);
    }
    now->action_axis_provisional &= !stages->has_authored_axis;
    now->has_authored_stage_progress = stage->progress >= 0;
    now->authored_stage_progress = OA__MAX(stage->progress, 0);
    now->timing_source = stage->progress >= 0 ? OA_TIMING_SOURCE_AUTHORED_CURVE : OA_TIMING_SOURCE_AUTHORED_MARKER;
    now->strength = is_stable ? 0 : stage->strength;
    now->confidence = 1;
    now->estimated_time_to_action = 0;
    stages->trough = INFINITY; // What is left of the authored stroke must not start an automatic one.
    return tell(stages);
}
