#include "model/command.h"

#include "base/name.h"
#include "maths/vector.h"
#include "model/schema.h"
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
    command->has.contact_point = signal->has_contact_point;
    command->contact_point = signal->has_contact_point ? signal->contact_point : (oa_position){0};
    command->has.contact_normal = signal->has_contact_normal;
    command->contact_normal = signal->has_contact_normal ? signal->contact_normal : (oa_vec3){0};
    OA_SET(*command, magnitude, signal->magnitude);
    OA_SET(*command, origin, signal->origin);
}

// Any other field of a later header makes the command larger.
static bool uses_reserved(const oa_command *c) {
    return (c->kind == OA_COMMAND_CONFIGURE && OA__USES_RESERVED(c->has.time)) ||
           (c->kind == OA_COMMAND_SKELETON && c->skeleton != NULL && OA__USES_RESERVED(*c->skeleton));
}

// By value, since turning a zero to our axes may give it a sign.
static bool is_number_set(double number) {
    return number != 0;
}

static bool is_vec3_set(oa_vec3 v) {
    return v.x != 0 || v.y != 0 || v.z != 0;
}

static bool is_position_set(oa_position p) {
    return p.x != 0 || p.y != 0 || p.z != 0;
}

static bool is_quat_set(oa_quat q) {
    return q.x != 0 || q.y != 0 || q.z != 0 || q.w != 0;
}

static bool is_whole_set(uint64_t whole) {
    return whole != 0;
}

// clang-format off
#define IS_SET(value) _Generic((value), float: is_number_set, double: is_number_set, oa_vec3: is_vec3_set, \
                               oa_position: is_position_set, oa_quat: is_quat_set, default: is_whole_set)(value)
// clang-format on

const oa_command *oa__command_read(const oa_command *given, oa_command *copy) {
#define LACKS_FLAG(member) || (!given->has.member && IS_SET(given->member))
    if (given == NULL || given->struct_size != sizeof *given OA__EACH_FLAGGED(LACKS_FLAG)) {
        oa_command own = oa_command_for_world(OA_COMMAND_NONE);
        if (oa__sized_read(given, OA__SIZE_THROUGH(oa_command, strength), &own, sizeof own) != OA_OK) {
            return NULL;
        }
#define FLAG(member) own.has.member |= IS_SET(own.member);
        OA__EACH_FLAGGED(FLAG)
        *copy = own;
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
    default: return oa__schema_find(&oa__schema_Command, command->kind) != NULL;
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

// What is wrong with a command whose fields are each in range.
static oa_outcome check_whole(const oa_command *c) {
    const char *field = "bones";
    const char *detail = NULL;
    if (c->kind == OA_COMMAND_SPAWN && c->component == 0) {
        return oa__invalid("component", "must not be 0");
    }
    bool needs_name = c->has.channel ? c->channel == OA_CHANNEL_CUSTOM : c->kind == OA_COMMAND_SIGNAL;
    if (oa__command_is_signal(c) && needs_name && oa__name_is_none(c->name)) {
        return oa__invalid("name", "is required without a protocol channel");
    }
    if (c->kind == OA_COMMAND_HIT && c->has.magnitude && c->has.damage) {
        return oa__invalid("magnitude", "cannot be given with damage");
    }
    if (c->kind == OA_COMMAND_PROFILE && c->profile == NULL) {
        return oa__invalid("profile", "is required");
    }
    if (c->kind == OA_COMMAND_SKELETON) {
        detail = c->skeleton != NULL ? oa__skeleton_fault(c->skeleton, &field) : "is required";
    } else if (c->kind == OA_COMMAND_POSE) {
        detail = oa__pose_fault(c->bones, c->bone_count);
    }
    return detail != NULL ? oa__invalid(field, detail) : oa__outcome(OA_RESULT_APPLIED);
}

oa_outcome oa__command_check(const oa_command *command) {
    oa_outcome outcome = oa__command_check_fields(command);
    return outcome.result == OA_RESULT_APPLIED ? check_whole(command) : outcome;
}
