// Follows one region through the six stages, from evidence that is already free of the body's size and travel.
#ifndef OA_MOTION_STAGES_H
#define OA_MOTION_STAGES_H

#include <overanim/motion.h>

// What one pose tells of a region. Speeds are in reaches a second, a reach being about the region's length.
typedef struct oa__evidence {
    oa_vec3 velocity; // Of the tip, relative to the hips.
    float own_speed;  // Of the tip, without what the trunk lends it.
    float extension;  // How fast the tip leaves the base; negative as the region folds.
    float departure;  // -1 to 1: the cosine between the velocity and the way out from the resting place.
    float lift;       // 0 for a limb that hangs, up to 1 for one that is held out.
    float gait;       // The speed that walking or running explains.
} oa__evidence;

typedef struct oa__stages {
    oa_motion_phase_snapshot snapshot;
    float peak;          // The highest action energy of the latest Action.
    float trough;        // The lowest since then.
    float since_action;  // Seconds since it ended.
    float top_speed;     // The highest of this stage.
    float slow_energy;   // Action energy, lagging.
    float calm_s;        // For how long the region has been calm,
    float stirring_s;    // or has been winding up.
    float hush_s;        // For how long a reset still rules out a wind-up.
    float told_strength; // The strength in the last update.
    bool has_authored_axis;
    bool has_rested; // Whether it has paused since its last stroke, so that a wind-up would be a new one.
} oa__stages;

// What the rules need to hear.
typedef enum oa__stage_change {
    OA__CHANGE_NONE,
    OA__CHANGE_STRENGTH, // The stage has grown notably stronger.
    OA__CHANGE_STAGE,    // A stage has begun.
} oa__stage_change;

oa__stages oa__stages_at_rest(void);

// Back to Stable, keeping the ids. A stroke that is under way will not count as a new one.
void oa__stages_reset(oa__stages *stages);

oa__stage_change oa__stages_follow(oa__stages *stages, const oa__evidence *evidence, float delta_s);

typedef struct oa__authored_stage {
    oa_motion_phase phase;
    float progress; // Negative for a marker.
    float strength;
    oa_vec3 axis;    // Unit length, or zero to leave it to the poses.
    oa_vec3 forward; // The axis of a cycle, until they give one.
} oa__authored_stage;

// Overrides the automatic timing until an authored stage is Stable.
oa__stage_change oa__stages_author(oa__stages *stages, const oa__authored_stage *stage);

static inline bool oa__stages_are_authored(const oa__stages *stages) {
    return stages->snapshot.timing_source != OA_TIMING_SOURCE_AUTOMATIC_ANALYSIS &&
           stages->snapshot.phase != OA_PHASE_STABLE;
}

#endif
