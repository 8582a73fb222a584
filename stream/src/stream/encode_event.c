// Events.
#include "scene/responses.h"
#include "stream/encode.h"

// An Event and the message of its kind, which close together.
typedef struct open_messages {
    uint32_t outer, inner;
} open_messages;

static open_messages open_event(oa__writer *w, uint32_t field, uint32_t kind) {
    uint32_t outer = oa__open(w, field);
    return (open_messages){outer, oa__open(w, kind)};
}

// Every event about a component begins as Start does.
static open_messages open_for(oa__writer *w, uint32_t field, uint32_t kind, uint64_t component) {
    open_messages event = open_event(w, field, kind);
    oa__put_varint(w, OA__FIELD(Start, component), component);
    return event;
}

static void close_event(oa__writer *w, open_messages event) {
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
    open_messages event = open_for(w, field, OA__FIELD(Event, start), group->component);
    oa__put_varints(w, OA__FIELD(Start, rules), group->rules, group->count);
    oa__put_floats(w, OA__FIELD(Start, gains), group->gains, gains);
    if (regions > 1 || group->regions[0] != 0) {
        oa__put_varints(w, OA__FIELD(Start, regions), group->regions, regions);
    }
    oa__put_nonzero(w, OA__FIELD(Start, serial), group->first.serial);
    put_nonzero_fixed32(w, OA__FIELD(Start, axis), group->axis);
    put_nonzero_fixed32(w, OA__FIELD(Start, normal), group->contact.axis);
    put_point(w, OA__FIELD(Start, point), group->contact_mask != 0 ? group->contact.point : group->first.site.point);
    put_nonzero_fixed32(w, OA__FIELD(Start, bone), group->contact.bone);
    oa__put_nonzero(w, OA__FIELD(Start, key), group->first.key);
    oa__put_nonzero(w, OA__FIELD(Start, tag), group->first.tag);
    oa__put_nonzero(w, OA__FIELD(Start, settled), group->is_settled);
    oa__put_nonzero(w, OA__FIELD(Start, contact_mask), group->contact_mask);
    oa__put_nonzero(w, OA__FIELD(Start, site), group->first.site.code);
    put_nonzero_fixed32(w, OA__FIELD(Start, bone_key), group->first.site.bone_key);
    close_event(w, event);
}

static void put_pace_fields(oa__writer *w, const oa__scene *scene, const oa__pace *pace) {
    oa__put_varint(w, OA__FIELD(Pace, time_class), pace->id);
    oa__put_nonzero(w, OA__FIELD(Pace, mode), pace->mode);
    if (pace->time_scale != 1) {
        oa__put_float(w, OA__FIELD(Pace, time_scale), pace->time_scale);
    }
    if (pace->rate_ns != scene->step_ns) {
        oa__put_varint(w, OA__FIELD(Pace, rate_ns), (uint64_t)pace->rate_ns);
    }
    oa__put_nonzero(w, OA__FIELD(Pace, return_ns), (uint64_t)pace->return_ns);
    oa__put_nonzero(w, OA__FIELD(Pace, return_tick), pace->return_tick);
}

static void put_pace(oa__writer *w, uint32_t field, const oa__scene *scene, const oa__pace *pace) {
    uint32_t start = oa__open(w, field);
    put_pace_fields(w, scene, pace);
    oa__close(w, start);
}

static void put_transform(oa__writer *w, uint32_t position, uint32_t rotation, const oa_transform *transform) {
    uint32_t start = oa__open(w, position);
    oa__put_double(w, OA__FIELD(Position, x), transform->position.x);
    oa__put_double(w, OA__FIELD(Position, y), transform->position.y);
    oa__put_double(w, OA__FIELD(Position, z), transform->position.z);
    oa__close(w, start);
    oa_quat q = transform->rotation;
    if (q.x != 0 || q.y != 0 || q.z != 0 || q.w != 1) {
        start = oa__open(w, rotation);
        oa__put_float(w, OA__FIELD(Quat, x), q.x);
        oa__put_float(w, OA__FIELD(Quat, y), q.y);
        oa__put_float(w, OA__FIELD(Quat, z), q.z);
        oa__put_float(w, OA__FIELD(Quat, w), q.w);
        oa__close(w, start);
    }
}

static void put_running(oa__writer *w, uint32_t field, const oa__running *running) {
    const oa__cause *cause = &running->cause;
    uint32_t start = oa__open(w, field);
    if (running->profile != NULL) {
        OA__ENCODE(w, OA__FIELD(Running, retired_rule), Rule, &running->profile->def.rules[cause->rule]);
    } else {
        oa__put_nonzero(w, OA__FIELD(Running, rule), cause->rule);
    }
    put_nonzero_fixed32(w, OA__FIELD(Running, gain), oa__float_bits(cause->gain));
    oa__put_nonzero(w, OA__FIELD(Running, region), cause->region);
    oa__put_nonzero(w, OA__FIELD(Running, serial), cause->serial);
    put_nonzero_fixed32(w, OA__FIELD(Running, axis), cause->axis);
    oa__put_nonzero(w, OA__FIELD(Running, age_ns), (uint64_t)running->age_ns);
    put_point(w, OA__FIELD(Running, point), cause->point);
    put_nonzero_fixed32(w, OA__FIELD(Running, bone), cause->bone);
    oa__put_nonzero(w, OA__FIELD(Running, key), cause->key);
    oa__put_nonzero(w, OA__FIELD(Running, tag), cause->tag);
    put_nonzero_fixed32(w, OA__FIELD(Running, from_value), oa__float_bits(running->from_value));
    put_nonzero_fixed32(w, OA__FIELD(Running, from_velocity), oa__float_bits(running->from_velocity));
    oa__put_nonzero(w, OA__FIELD(Running, released), running->is_released);
    oa__put_nonzero(w, OA__FIELD(Running, fade_ns), (uint64_t)running->fade_ns);
    oa__put_nonzero(w, OA__FIELD(Running, fade_tick), running->fade_tick);
    oa__put_nonzero(w, OA__FIELD(Running, site), cause->site.code);
    put_nonzero_fixed32(w, OA__FIELD(Running, bone_key), cause->site.bone_key);
    put_point(w, OA__FIELD(Running, site_point), cause->site.point);
    oa__close(w, start);
}

void oa__encode_enter(oa__writer *w, uint32_t field, const oa__scene *scene, uint32_t slot, bool with_transform) {
    const oa__component *component = &scene->components.items[slot];
    open_messages event = open_for(w, field, OA__FIELD(Event, enter), component->id);
    oa__put_varint(w, OA__FIELD(Enter, generation), component->generation);
    oa__put_nonzero(w, OA__FIELD(Enter, profile), component->profile);
    put_pace(w, OA__FIELD(Enter, pace), scene, oa__scene_pace(scene, slot));
    if (with_transform) {
        put_transform(w, OA__FIELD(Enter, position), OA__FIELD(Enter, rotation), &component->transform);
    }
    OA__EACH_RESPONSE(scene, slot, index) {
        oa__running running = oa__response_running(scene, index);
        put_running(w, OA__FIELD(Enter, responses), &running);
    }
    close_event(w, event);
}

void oa__encode_event(oa__writer *w, uint32_t field, const oa__scene *scene, const oa__event *event) {
    open_messages message;
    switch (event->kind) {
    case OA__EVENT_RETARGET:
        message = open_for(w, field, OA__FIELD(Event, retarget), event->component);
        oa__put_nonzero(w, OA__FIELD(Retarget, serial), event->retarget.serial);
        if (!event->retarget.is_release) {
            oa__put_float(w, OA__FIELD(Retarget, target), event->retarget.target);
        }
        put_nonzero_fixed32(w, OA__FIELD(Retarget, axis), event->retarget.axis);
        break;
    case OA__EVENT_CUT:
        message = open_for(w, field, OA__FIELD(Event, cut), event->component);
        oa__put_nonzero(w, OA__FIELD(Cut, serial), event->cut.serial);
        break;
    case OA__EVENT_PACE:
        message = open_event(w, field, OA__FIELD(Event, pace));
        put_pace_fields(w, scene, &event->pace);
        break;
    case OA__EVENT_JOIN:
        message = open_for(w, field, OA__FIELD(Event, join), event->component);
        put_pace(w, OA__FIELD(Join, pace), scene, &event->pace);
        break;
    case OA__EVENT_LEAVE:
        message = open_for(w, field, OA__FIELD(Event, leave), event->component);
        oa__put_nonzero(w, OA__FIELD(Leave, despawned), event->leave.is_despawn);
        break;
    case OA__EVENT_MOVE:
        message = open_for(w, field, OA__FIELD(Event, move), event->component);
        put_transform(w, OA__FIELD(Move, position), OA__FIELD(Move, rotation), &event->move);
        break;
    case OA__EVENT_PROFILE:
        message = open_event(w, field, OA__FIELD(Event, profile));
        oa__put_nonzero(w, OA__FIELD(ProfileSet, index), event->profile.index);
        oa__encode_profile(w, OA__FIELD(ProfileSet, profile), &event->profile.profile->def);
        break;
    case OA__EVENT_REFUSE:
        message = open_for(w, field, OA__FIELD(Event, refuse), event->component);
        oa__put_varint(w, OA__FIELD(Refuse, key), event->refuse.key);
        oa__put_varint(w, OA__FIELD(Refuse, result), event->refuse.result);
        break;
    default: return;
    }
    close_event(w, message);
}
