#include "codec/codec.h"
#include "model/profile_fields.h"
#include "stream/motion.h"

// Each function fills `m` from `c`. The schema's enums have the same numbers as the core's.
#define GIVE(field) (m.has_##field = c->has.field, OA__ASSIGN(m.field, c->field))
#define GIVE_NONZERO(field) (m.has_##field = c->field != 0, OA__ASSIGN(m.field, c->field))
#define GIVE_TARGET() (GIVE(component), GIVE(generation))
#define GIVE_POSITION(field) (m.has_##field = c->has.field, m.field = oa__position_message(c->field))
#define GIVE_VECTOR(field) (m.has_##field = !is_zero(c->field), m.field = vector_message(c->field))
#define GIVE_TRANSFORM() \
    (GIVE_POSITION(position), m.has_rotation = c->has.rotation, m.rotation = oa__quat_message(c->rotation))

#define GIVE_SIGNAL() \
    do { \
        GIVE_TARGET(); \
        GIVE(channel); \
        OA__FILL_TEXT(m, name, c->name); \
        GIVE_VECTOR(direction); \
        GIVE_POSITION(contact_point); \
        m.has_contact_normal = c->has.contact_normal; \
        m.contact_normal = vector_message(c->contact_normal); \
        OA__FILL_TEXT(m, contact_bone, c->contact_bone); \
        GIVE_POSITION(origin); \
        OA__FILL_TEXT(m, source_id, c->source_id); \
        OA__FILL_TEXT(m, source_region, c->source_region); \
        GIVE_NONZERO(space); \
        GIVE_NONZERO(key); \
        GIVE_NONZERO(tag); \
    } while (0)

static bool is_zero(oa_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static overanim_v1_Vec3 vector_message(oa_vec3 v) {
    return (overanim_v1_Vec3){true, v.x, true, v.y, true, v.z};
}

static void put_spawn(oa__writer *w, const oa_command *c) {
    overanim_v1_Spawn m = {0};
    GIVE_TARGET();
    GIVE_TRANSFORM();
    OA__FILL_TEXT(m, profile, c->profile_name);
    GIVE_NONZERO(restore);
    OA__ENCODE(w, c->kind, Spawn, &m);
}

static void put_target(oa__writer *w, const oa_command *c) {
    overanim_v1_Target m = {0};
    GIVE_TARGET();
    OA__ENCODE(w, c->kind, Target, &m);
}

static void put_configure(oa__writer *w, const oa_command *c) {
    overanim_v1_Configure m = {0};
    GIVE_TARGET();
#define GIVE_SETTING(field) (m.has_##field = c->has.time.field, OA__ASSIGN(m.field, c->time.field));
    OA__EACH_TIME_SETTING(GIVE_SETTING)
#undef GIVE_SETTING
    OA__ENCODE(w, c->kind, Configure, &m);
}

static void put_enable(oa__writer *w, const oa_command *c) {
    overanim_v1_Enable m = {0};
    GIVE_TARGET();
    GIVE(enabled);
    OA__ENCODE(w, c->kind, Enable, &m);
}

static void put_dilation(oa__writer *w, const oa_command *c) {
    overanim_v1_Dilation m = {0};
    GIVE_TARGET();
    GIVE(scale);
    GIVE(duration);
    GIVE_NONZERO(cancel_timed);
    OA__ENCODE(w, c->kind, Dilation, &m);
}

static void put_pause(oa__writer *w, const oa_command *c) {
    overanim_v1_Pause m = {0};
    GIVE(paused);
    OA__ENCODE(w, c->kind, Pause, &m);
}

static void put_signal(oa__writer *w, const oa_command *c) {
    overanim_v1_Signal m = {0};
    GIVE_SIGNAL();
    GIVE(magnitude);
    GIVE_NONZERO(source);
    GIVE_NONZERO(lifecycle);
    GIVE_NONZERO(restore);
    OA__ENCODE(w, c->kind, Signal, &m);
}

static void put_hit(oa__writer *w, const oa_command *c) {
    overanim_v1_Hit m = {0};
    GIVE_SIGNAL();
    GIVE(magnitude);
    GIVE(damage);
    OA__ENCODE(w, c->kind, Hit, &m);
}

static void put_collision(oa__writer *w, const oa_command *c) {
    overanim_v1_Collision m = {0};
    GIVE_SIGNAL();
    GIVE_VECTOR(relative_velocity);
    GIVE_VECTOR(normal_impulse);
    OA__ENCODE(w, c->kind, Collision, &m);
}

static void put_transform(oa__writer *w, const oa_command *c) {
    overanim_v1_Transform m = {0};
    GIVE_TARGET();
    GIVE_TRANSFORM();
    OA__ENCODE(w, c->kind, Transform, &m);
}

// Begins a message whose lists nanopb has no room for.
static uint32_t open_for_target(oa__writer *w, const oa_command *c) {
    uint32_t start = oa__open(w, c->kind);
    if (c->has.component) {
        oa__put_varint(w, OA__FIELD(Target, component), c->component);
    }
    if (c->has.generation) {
        oa__put_varint(w, OA__FIELD(Target, generation), c->generation);
    }
    return start;
}

static void put_skeleton(oa__writer *w, const oa_command *c, oa__span skeleton) {
    uint32_t start = open_for_target(w, c);
    oa__write(w, skeleton.bytes, skeleton.size);
    oa__close(w, start);
}

// Bones that whole numbers cannot hold are left out, for which the world finds the pose invalid all the same.
static void put_pose(oa__writer *w, const oa_command *c) {
    uint32_t start = open_for_target(w, c);
    if (oa__pose_fault(c->bones, c->bone_count) == NULL) {
        oa__placed_bone placed[OA_BONES_MAX];
        oa__place_bones(c->bones, c->bone_count, placed);
        oa__encode_bones(w, OA__FIELD(Pose, bones), c->bones[0].position, placed, c->bone_count);
    }
    if (c->has.sample_time) {
        oa__put_double(w, OA__FIELD(Pose, sample_time), c->sample_time);
    }
    oa__close(w, start);
}

static void put_stage(oa__writer *w, const oa_command *c) {
    overanim_v1_Stage m = {0};
    GIVE_TARGET();
    GIVE(phase);
    OA__FILL_TEXT(m, region, c->region);
    GIVE(progress);
    GIVE(strength);
    GIVE_VECTOR(direction);
    GIVE_NONZERO(restore);
    OA__ENCODE(w, c->kind, Stage, &m);
}

void oa__encode_command(oa__writer *w, uint32_t field, const oa_command *command, oa__span payload) {
    uint32_t start = oa__open(w, field);
    switch (command->kind) {
    case OA_COMMAND_SPAWN: put_spawn(w, command); break;
    case OA_COMMAND_DESPAWN:
    case OA_COMMAND_POSE_CUT:
    case OA_COMMAND_RELEASE: put_target(w, command); break;
    case OA_COMMAND_CONFIGURE: put_configure(w, command); break;
    case OA_COMMAND_ENABLE: put_enable(w, command); break;
    case OA_COMMAND_DILATION: put_dilation(w, command); break;
    case OA_COMMAND_PAUSE: put_pause(w, command); break;
    case OA_COMMAND_SIGNAL: put_signal(w, command); break;
    case OA_COMMAND_HIT: put_hit(w, command); break;
    case OA_COMMAND_COLLISION: put_collision(w, command); break;
    case OA_COMMAND_TRANSFORM: put_transform(w, command); break;
    case OA_COMMAND_PROFILE: oa__put_bytes(w, command->kind, payload.bytes, payload.size); break;
    case OA_COMMAND_SKELETON: put_skeleton(w, command, payload); break;
    case OA_COMMAND_POSE: put_pose(w, command); break;
    case OA_COMMAND_STAGE: put_stage(w, command); break;
    case OA_COMMAND_CLOSE: oa__put_bytes(w, command->kind, NULL, 0); break;
    default: break; // The daemon answers that its kind is missing.
    }
    oa__close(w, start);
}
