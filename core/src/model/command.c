#include "model/command.h"

#include "base/name.h"
#include "maths/vector.h"
#include "motion/skeleton.h"

#include <string.h>

void oa_command_init(oa_command *command, size_t size, oa_command_kind kind) {
    memset(command, 0, size);
    command->struct_size = (uint32_t)size;
    command->kind = kind;
}

void oa_command_from_signal(oa_command *command, const oa_signal *signal) {
    command->name = signal->name;
    command->source = signal->source;
    command->lifecycle = signal->lifecycle;
    command->direction = signal->direction;
    command->source_region = signal->source_region;
    command->source_id = signal->source_id;
    command->contact_bone = signal->contact_bone;
    command->contact_point = signal->contact_point;
    command->has.contact_point = signal->has_contact_point;
    command->contact_normal = signal->contact_normal;
    command->has.contact_normal = signal->has_contact_normal;
    OA_SET(*command, magnitude, signal->magnitude);
    OA_SET(*command, origin, signal->origin);
}

// Any other field of a later header makes the command larger.
static bool uses_reserved(const oa_command *c) {
    return (c->kind == OA_COMMAND_CONFIGURE && OA__USES_RESERVED(c->has.time)) ||
           (c->kind == OA_COMMAND_SKELETON && c->skeleton != NULL && OA__USES_RESERVED(*c->skeleton));
}

const oa_command *oa__command_read(const oa_command *given, oa_command *copy) {
    if (given == NULL || given->struct_size != sizeof *given) {
        *copy = oa_command_for_world(OA_COMMAND_NONE);
        if (oa__sized_read(given, OA__SIZE_THROUGH(oa_command, strength), copy, sizeof *copy) != OA_OK) {
            return NULL;
        }
        given = copy;
    }
    return uses_reserved(given) ? NULL : given;
}

bool oa__command_targets_component(const oa_command *command) {
    switch (command->kind) {
    case OA_COMMAND_ENABLE:
    case OA_COMMAND_DILATION: return command->has.component;
    case OA_COMMAND_PAUSE:
    case OA_COMMAND_PROFILE:
    case OA_COMMAND_CLOSE:
    case OA_COMMAND_NONE: return false;
    default: return (unsigned)command->kind <= OA_COMMAND_STAGE;
    }
}

const char *oa_result_name(oa_result result) {
    switch (result) {
    case OA_RESULT_PENDING: return "pending";
    case OA_RESULT_APPLIED: return "applied";
    case OA_RESULT_UNKNOWN_COMPONENT: return "unknown_component";
    case OA_RESULT_EXISTS: return "exists";
    case OA_RESULT_UNKNOWN_PROFILE: return "unknown_profile";
    case OA_RESULT_INVALID: return "invalid";
    case OA_RESULT_OVER_LIMIT: return "over_limit";
    case OA_RESULT_NOT_ACCEPTING: return "not_accepting";
    case OA_RESULT_TOO_WEAK: return "too_weak";
    case OA_RESULT_CLEARED: return "cleared";
    case OA_RESULT_DUPLICATE: return "duplicate";
    case OA_RESULT_NO_RULE: return "no_rule";
    case OA_RESULT_MISSING_CONTACT: return "missing_contact";
    case OA_RESULT_NOT_HELD: return "not_held";
    case OA_RESULT_FULL: return "full";
    case OA_RESULT_EXPIRED: return "expired";
    case OA_RESULT_UNKNOWN_OUTCOME: return "unknown_outcome";
    case OA_RESULT_SUPERSEDED: return "superseded";
    }
    return "unknown";
}

// Each check below keeps the first fault in `fault`.
static void require(oa_outcome *fault, bool holds, const char *field, const char *detail) {
    if (!holds && fault->result == OA_RESULT_APPLIED) {
        *fault = oa__invalid(field, detail);
    }
}

static void require_finite(oa_outcome *fault, bool is_finite, const char *field) {
    require(fault, is_finite, field, "must be finite");
}

static void require_enum(oa_outcome *fault, bool present, unsigned value, unsigned last, const char *field) {
    require(fault, !present || value <= last, field, "is not a known value");
}

static void require_name(oa_outcome *fault, const char *name, const char *field) {
    const char *detail = oa__name_fault(name);
    require(fault, detail == NULL, field, detail);
}

static void check_transform(oa_outcome *fault, const oa_command *c) {
    require_finite(fault, !c->has.position || oa__position_is_finite(c->position), "position");
    require(fault, !c->has.rotation || oa__quat_is_rotation(c->rotation), "rotation", "must be finite and not zero");
}

static void check_configure(oa_outcome *fault, const oa_command *c) {
#define CHECK(field, last) require_enum(fault, c->has.time.field, c->time.field, last, #field)
    CHECK(time_dilation_policy, OA_TIME_DILATION_DISABLE_DURING_SLOW_MOTION);
    CHECK(slow_motion_silhouette_policy, OA_SILHOUETTE_BLEND_TO_SOURCE);
    CHECK(pause_behavior, OA_PAUSE_FINISH_EXISTING_EFFECTS_IN_REAL_TIME);
    CHECK(pause_return_policy, OA_SILHOUETTE_BLEND_TO_SOURCE);
#undef CHECK
}

static void check_dilation(oa_outcome *fault, const oa_command *c) {
    require(fault, c->has.scale, "scale", "is required");
    require(fault, oa__flush(c->scale) >= 0 && c->scale <= OA_TIME_SCALE_MAX, "scale", "must be from 0 to 100");
    require(fault, !c->has.duration || (oa__flush(c->duration) > 0 && c->duration <= OA_DURATION_MAX_S), "duration",
            "must be above 0 and at most 3600");
}

static void check_signal(oa_outcome *fault, const oa_command *c) {
    bool is_plain = c->kind == OA_COMMAND_SIGNAL;
    bool needs_name = c->has.channel ? c->channel == OA_CHANNEL_CUSTOM : is_plain;
    require(fault, !needs_name || !oa__name_is_none(c->name), "name", "is required without a protocol channel");
    require_name(fault, c->name, "name");
    require_name(fault, c->source_region, "source_region");
    require_name(fault, c->source_id, "source_id");
    require_name(fault, c->contact_bone, "contact_bone");

    require_finite(fault, oa__vec3_is_finite(c->direction), "direction");
    require_finite(fault, !c->has.origin || oa__position_is_finite(c->origin), "origin");
    require_finite(fault, !c->has.contact_point || oa__position_is_finite(c->contact_point), "contact_point");
    require_finite(fault, !c->has.contact_normal || oa__vec3_is_finite(c->contact_normal), "contact_normal");
    if (c->kind == OA_COMMAND_COLLISION) {
        require_finite(fault, oa__vec3_is_finite(c->relative_velocity), "relative_velocity");
        require_finite(fault, oa__vec3_is_finite(c->normal_impulse), "normal_impulse");
    } else {
        bool has_damage = !is_plain && c->has.damage;
        require_finite(fault, !has_damage || isfinite(c->damage), "damage");
        require(fault, !c->has.magnitude || (oa__flush(c->magnitude) >= 0 && c->magnitude <= OA_MAGNITUDE_MAX),
                "magnitude", "must be from 0 to 1000");
        require(fault, !c->has.magnitude || !has_damage, "magnitude", "cannot be given with damage");
    }

    require_enum(fault, c->has.channel, c->channel, OA_CHANNEL_ANIMATION_ACCENT, "channel");
    require_enum(fault, is_plain, c->source, OA_SOURCE_GAMEPLAY_EVENT, "source");
    require_enum(fault, is_plain, c->lifecycle, OA_LIFECYCLE_STATE_END, "lifecycle");
    require_enum(fault, true, c->space, OA_SPACE_CONTACT_ON_BONE, "space");
}

static void check_skeleton(oa_outcome *fault, const oa_command *c) {
    const char *field = "bones";
    const char *detail = c->skeleton != NULL ? oa__skeleton_fault(c->skeleton, &field) : "is required";
    require(fault, detail == NULL, field, detail);
}

static void check_pose(oa_outcome *fault, const oa_command *c) {
    const char *detail = oa__pose_fault(c->bones, c->bone_count);
    require(fault, detail == NULL, "bones", detail);
    require_finite(fault, !c->has.sample_time || oa__is_finite(c->sample_time), "sample_time");
}

static void check_stage(oa_outcome *fault, const oa_command *c) {
    require(fault, c->has.phase, "phase", "is required");
    require_enum(fault, true, c->phase, OA_PHASE_SETTLE, "phase");
    require_name(fault, c->region, "region");
    require(fault, !c->has.progress || (c->progress >= 0 && c->progress <= 1), "progress", "must be from 0 to 1");
    require(fault, !c->has.strength || (c->strength >= 0 && c->strength <= 1), "strength", "must be from 0 to 1");
    require_finite(fault, oa__vec3_is_finite(c->direction), "direction");
}

oa_outcome oa__command_check(const oa_command *command) {
    oa_outcome fault = oa__outcome(OA_RESULT_APPLIED);
    require(&fault, command->has.component || !oa__command_targets_component(command), "component", "is required");
    switch (command->kind) {
    case OA_COMMAND_SPAWN:
        require(&fault, command->component != 0, "component", "must not be 0");
        check_transform(&fault, command);
        break;
    case OA_COMMAND_TRANSFORM: check_transform(&fault, command); break;
    case OA_COMMAND_CONFIGURE: check_configure(&fault, command); break;
    case OA_COMMAND_ENABLE: require(&fault, command->has.enabled, "enabled", "is required"); break;
    case OA_COMMAND_DILATION: check_dilation(&fault, command); break;
    case OA_COMMAND_PAUSE: require(&fault, command->has.paused, "paused", "is required"); break;
    case OA_COMMAND_SIGNAL:
    case OA_COMMAND_HIT:
    case OA_COMMAND_COLLISION: check_signal(&fault, command); break;
    case OA_COMMAND_PROFILE: require(&fault, command->profile != NULL, "profile", "is required"); break;
    case OA_COMMAND_SKELETON: check_skeleton(&fault, command); break;
    case OA_COMMAND_POSE: check_pose(&fault, command); break;
    case OA_COMMAND_STAGE: check_stage(&fault, command); break;
    case OA_COMMAND_DESPAWN:
    case OA_COMMAND_POSE_CUT:
    case OA_COMMAND_RELEASE:
    case OA_COMMAND_CLOSE: break;
    default: require(&fault, false, "command", "is missing, or from a later version");
    }
    return fault;
}
