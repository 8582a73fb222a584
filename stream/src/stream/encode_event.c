// Events. The numbers are those of the fields in stream.proto.
#include "scene/responses.h"
#include "stream/encode.h"

enum { START = 1, RETARGET, CUT, PACE, JOIN, ENTER, LEAVE, MOVE, PROFILE, REFUSE };

// An Event and the message of its kind, which close together.
typedef struct nest {
    uint32_t outer, inner;
} nest;

static nest open_event(oa__writer *w, uint32_t field, uint32_t kind) {
    uint32_t outer = oa__open(w, field);
    return (nest){outer, oa__open(w, kind)};
}

static nest open_for(oa__writer *w, uint32_t field, uint32_t kind, uint64_t component) {
    nest event = open_event(w, field, kind);
    oa__put_varint(w, 1, component);
    return event;
}

static void close_event(oa__writer *w, nest event) {
    oa__close(w, event.inner);
    oa__close(w, event.outer);
}

static void put_nonzero_fixed32(oa__writer *w, uint32_t field, uint32_t value) {
    if (value != 0) {
        oa__put_fixed32(w, field, value);
    }
}

static void put_point(oa__writer *w, uint32_t field, const int32_t point[3]) {
    if ((point[0] | point[1] | point[2]) != 0) {
        uint32_t zigzag[3];
        for (int i = 0; i < 3; i++) {
            zigzag[i] = oa__zigzag((uint32_t)point[i]);
        }
        oa__put_varints(w, field, zigzag, 3);
    }
}

// Fields 9 to 11, which Start and Running share.
static void put_bone_and_labels(oa__writer *w, const oa__cause *contact, const oa__cause *labels) {
    put_nonzero_fixed32(w, 9, contact->bone);
    oa__put_nonzero(w, 10, labels->key);
    oa__put_nonzero(w, 11, labels->tag);
}

static bool same_contact(const oa__cause *a, const oa__cause *b) {
    return a->axis == b->axis && a->bone == b->bone && memcmp(a->point, b->point, sizeof a->point) == 0;
}

bool oa__start_group_add(oa__start_group *group, const oa__event *start, bool is_contact) {
    const oa__cause *cause = &start->start.cause;
    if (group->count == 0) {
        *group =
            (oa__start_group){.component = start->component, .first = *cause, .is_settled = start->start.is_settled};
    }
    bool fits_shape = is_contact ? group->contact_mask == 0 || same_contact(&group->contact, cause)
                                 : !group->has_axis || group->axis == cause->axis;
    if (!fits_shape || group->count == OA__START_RESPONSES_MAX || group->component != start->component ||
        group->is_settled != start->start.is_settled || group->first.serial + group->count != cause->serial ||
        group->first.key != cause->key || group->first.tag != cause->tag ||
        memcmp(&group->first.site, &cause->site, sizeof cause->site) != 0) {
        return false;
    }
    if (is_contact) {
        group->contact_mask |= 1U << group->count;
        group->contact = *cause;
    } else {
        group->has_axis = true;
        group->axis = cause->axis;
    }
    group->rules[group->count] = cause->rule;
    group->regions[group->count] = cause->region;
    group->gains[group->count++] = cause->gain;
    return true;
}

void oa__encode_start(oa__writer *w, uint32_t field, const oa__start_group *group) {
    uint32_t gains = group->count;
    while (gains > 1 && oa__float_bits(group->gains[gains - 1]) == oa__float_bits(group->gains[gains - 2])) {
        gains--;
    }
    uint32_t regions = group->count;
    while (regions > 1 && group->regions[regions - 1] == group->regions[regions - 2]) {
        regions--;
    }
    nest event = open_for(w, field, START, group->component);
    oa__put_varints(w, 2, group->rules, group->count);
    oa__put_floats(w, 3, group->gains, gains);
    if (regions > 1 || group->regions[0] != 0) {
        oa__put_varints(w, 4, group->regions, regions);
    }
    oa__put_nonzero(w, 5, group->first.serial);
    put_nonzero_fixed32(w, 6, group->axis);
    put_nonzero_fixed32(w, 7, group->contact.axis);
    put_point(w, 8, group->contact_mask != 0 ? group->contact.point : group->first.site.point);
    put_bone_and_labels(w, &group->contact, &group->first);
    oa__put_nonzero(w, 12, group->is_settled);
    oa__put_nonzero(w, 13, group->contact_mask);
    oa__put_nonzero(w, 14, group->first.site.code);
    put_nonzero_fixed32(w, 15, group->first.site.bone_key);
    close_event(w, event);
}

static void put_pace_fields(oa__writer *w, const oa__scene *scene, const oa__pace *pace) {
    oa__put_varint(w, 1, pace->id);
    oa__put_nonzero(w, 2, pace->mode);
    if (pace->time_scale != 1) {
        oa__put_float(w, 3, pace->time_scale);
    }
    if (pace->rate_ns != scene->step_ns) {
        oa__put_varint(w, 4, (uint64_t)pace->rate_ns);
    }
    oa__put_nonzero(w, 5, (uint64_t)pace->return_ns);
    oa__put_nonzero(w, 6, pace->return_tick);
}

static void put_pace(oa__writer *w, uint32_t field, const oa__scene *scene, const oa__pace *pace) {
    uint32_t start = oa__open(w, field);
    put_pace_fields(w, scene, pace);
    oa__close(w, start);
}

// The position as `field`, and the rotation as the one after it.
void oa__encode_transform(oa__writer *w, uint32_t field, const oa_transform *transform) {
    uint32_t start = oa__open(w, field);
    oa__put_double(w, 1, transform->position.x);
    oa__put_double(w, 2, transform->position.y);
    oa__put_double(w, 3, transform->position.z);
    oa__close(w, start);
    oa_quat q = transform->rotation;
    if (q.x != 0 || q.y != 0 || q.z != 0 || q.w != 1) {
        start = oa__open(w, field + 1);
        oa__put_float(w, 1, q.x);
        oa__put_float(w, 2, q.y);
        oa__put_float(w, 3, q.z);
        oa__put_float(w, 4, q.w);
        oa__close(w, start);
    }
}

static void put_running(oa__writer *w, uint32_t field, const oa__running *running) {
    const oa__cause *cause = &running->cause;
    uint32_t start = oa__open(w, field);
    if (running->profile != NULL) {
        oa__encode_rule(w, 2, &running->profile->def.rules[cause->rule]);
    } else {
        oa__put_nonzero(w, 1, cause->rule);
    }
    put_nonzero_fixed32(w, 3, oa__float_bits(cause->gain));
    oa__put_nonzero(w, 4, cause->region);
    oa__put_nonzero(w, 5, cause->serial);
    put_nonzero_fixed32(w, 6, cause->axis);
    oa__put_nonzero(w, 7, (uint64_t)running->age_ns);
    put_point(w, 8, cause->point);
    put_bone_and_labels(w, cause, cause);
    put_nonzero_fixed32(w, 12, oa__float_bits(running->from_value));
    put_nonzero_fixed32(w, 13, oa__float_bits(running->from_velocity));
    oa__put_nonzero(w, 14, running->is_released);
    oa__put_nonzero(w, 15, (uint64_t)running->fade_ns);
    oa__put_nonzero(w, 16, running->fade_tick);
    oa__put_nonzero(w, 17, cause->site.code);
    put_nonzero_fixed32(w, 18, cause->site.bone_key);
    put_point(w, 19, cause->site.point);
    oa__close(w, start);
}

void oa__encode_enter(oa__writer *w, uint32_t field, const oa__scene *scene, uint32_t slot, bool with_transform) {
    const oa__component *component = &scene->components.items[slot];
    nest event = open_for(w, field, ENTER, component->id);
    oa__put_varint(w, 2, component->generation);
    oa__put_nonzero(w, 3, component->profile);
    put_pace(w, 4, scene, oa__scene_pace(scene, slot));
    if (with_transform) {
        oa__encode_transform(w, 5, &component->transform);
    }
    OA__EACH_RESPONSE(scene, slot, index) {
        oa__running running = oa__response_running(scene, index);
        put_running(w, 7, &running);
    }
    close_event(w, event);
}

void oa__encode_event(oa__writer *w, uint32_t field, const oa__scene *scene, const oa__event *event) {
    nest message;
    switch (event->kind) {
    case OA__EVENT_RETARGET:
        message = open_for(w, field, RETARGET, event->component);
        oa__put_nonzero(w, 2, event->retarget.serial);
        if (!event->retarget.is_release) {
            oa__put_float(w, 3, event->retarget.target);
        }
        put_nonzero_fixed32(w, 4, event->retarget.axis);
        break;
    case OA__EVENT_CUT:
        message = open_for(w, field, CUT, event->component);
        oa__put_nonzero(w, 2, event->cut.serial);
        break;
    case OA__EVENT_PACE:
        message = open_event(w, field, PACE);
        put_pace_fields(w, scene, &event->pace);
        break;
    case OA__EVENT_JOIN:
        message = open_for(w, field, JOIN, event->component);
        put_pace(w, 2, scene, &event->pace);
        break;
    case OA__EVENT_LEAVE:
        message = open_for(w, field, LEAVE, event->component);
        oa__put_nonzero(w, 2, event->leave.is_despawn);
        break;
    case OA__EVENT_MOVE:
        message = open_for(w, field, MOVE, event->component);
        oa__encode_transform(w, 2, &event->move);
        break;
    case OA__EVENT_PROFILE:
        message = open_event(w, field, PROFILE);
        oa__put_nonzero(w, 1, event->profile.index);
        oa__encode_profile(w, 2, &event->profile.profile->def);
        break;
    case OA__EVENT_REFUSE:
        message = open_for(w, field, REFUSE, event->component);
        oa__put_varint(w, 2, event->refuse.key);
        oa__put_varint(w, 3, event->refuse.result);
        break;
    default: return;
    }
    close_event(w, message);
}
