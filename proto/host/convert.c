#include "host/convert.h"

#include "model/packed_bones.h"
#include "model/schema.h"

static bool take_message(oa_arena *arena, const oa__schema *schema, const void *message, void *out);

// `from` is a value as protobuf-c holds it.
static inline bool take_value(oa_arena *arena, const oa__schema_member *member, const void *from, void *to) {
    switch (member->type) {
    case OA__VALUE_MESSAGE: // Every hit has vectors, and walking their tables would double its cost here.
        if (member->schema == &oa__schema_Vec3) {
            const Overanim__V1__Vec3 *v = *(const void *const *)from;
            *(oa_vec3 *)to = (oa_vec3){v->x, v->y, v->z};
        } else if (member->schema == &oa__schema_Position) {
            *(oa_position *)to = oa_convert_position(*(const void *const *)from);
        } else {
            return take_message(arena, member->schema, *(const void *const *)from, to);
        }
        break;
    case OA__VALUE_NAME: *(const char **)to = oa_arena_text(*(char *const *)from); break;
    case OA__VALUE_BOOL: *(bool *)to = *(const protobuf_c_boolean *)from; break;
    case OA__VALUE_FLOAT: // Where a def has 0 for absence, a 0 that is written out must stay out of range.
        *(float *)to = *(const float *)from == 0 && oa__member_is_zero_if_absent(member) ? -1 : *(const float *)from;
        break;
    case OA__VALUE_UINT64:
    case OA__VALUE_INT64:
    case OA__VALUE_FIXED64:
    case OA__VALUE_DOUBLE: memcpy(to, from, sizeof(uint64_t)); break;
    default: memcpy(to, from, sizeof(uint32_t));
    }
    return true;
}

// One item past its limit is enough for a list to be refused.
static bool take_list(oa_arena *arena, const oa__schema_member *member, void *const *from, size_t count, void *out) {
    count = count > member->count ? member->count + 1U : count;
    char *items = OA__AT(char *, out, member->offset) = oa_arena_allocate(arena, count * member->size);
    OA__AT(uint32_t, out, member->marker) = (uint32_t)count;
    bool has_room = items != NULL;
    for (size_t i = 0; has_room && i < count; i++) {
        has_room = take_value(arena, member, &from[i], items + i * member->size);
    }
    return has_room;
}

static bool take_message(oa_arena *arena, const oa__schema *schema, const void *message, void *out) {
    const ProtobufCFieldDescriptor *field = ((const ProtobufCMessage *)message)->descriptor->fields;
    bool has_room = true;
    if (schema->defaults != NULL) {
        memcpy(out, schema->defaults, schema->size);
    }
    OA__EACH_MEMBER(schema, member) {
        while (field->id != member->number) { // Both are in the order of their numbers.
            field++;
        }
        const void *from = (const char *)message + field->offset;
        if (member->presence == OA__PRESENCE_LIST) {
            size_t count = OA__AT(const size_t, message, field->quantifier_offset);
            has_room &= take_list(arena, member, *(void **const *)from, count, out);
        } else if (field->quantifier_offset != 0 ? OA__AT(const protobuf_c_boolean, message, field->quantifier_offset)
                                                 : *(const void *const *)from != NULL) {
            has_room &= take_value(arena, member, from, (char *)out + member->offset);
            oa__member_mark(member, out);
        }
    }
    return has_room;
}

oa_position oa_convert_position(const Overanim__V1__Position *message) {
    return message != NULL ? (oa_position){message->x, message->y, message->z} : (oa_position){0};
}

oa_profile_def *oa_convert_profile(oa_arena *arena, const Overanim__V1__Profile *message) {
    oa_profile_def *def = oa_arena_allocate(arena, sizeof *def);
    if (def == NULL || !take_message(arena, &oa__schema_Profile, message, def)) {
        return NULL;
    }
    oa_rule_def *rules = (oa_rule_def *)def->rules;
    for (uint32_t i = 0; i < def->rule_count; i++) {
        if (message->rules[i]->axis != NULL && !message->rules[i]->has_direction) {
            rules[i].direction = OA_DIRECTION_FIXED;
        }
    }
    return def;
}

static bool take_skeleton(oa_arena *arena, const Overanim__V1__Skeleton *m, oa_command *command) {
    oa_skeleton *skeleton = oa_arena_allocate(arena, sizeof *skeleton);
    if (skeleton == NULL) {
        return false;
    }
    *skeleton = (oa_skeleton){.names = (const char *const *)m->bones,
                              .parents = m->n_parents == m->n_bones ? m->parents : NULL,
                              .bone_count = (uint32_t)m->n_bones};
    for (size_t i = 0; i < m->n_bones; i++) {
        oa_arena_text(m->bones[i]);
    }
    command->skeleton = skeleton;
    return true;
}

// Numbers that make no whole bones are left out, so that the command is invalid.
static bool take_bones(oa_arena *arena, const Overanim__V1__Bones *packed, oa_command *command) {
    uint32_t count = packed != NULL ? oa__packed_bone_count(packed->n_positions, packed->n_rotations) : 0;
    if (count == 0) {
        return true;
    }
    oa_transform *bones = oa_arena_allocate(arena, count * sizeof *bones);
    for (uint32_t i = 0; bones != NULL && i < count; i++) {
        bones[i] = oa__bone_unpack(oa_convert_position(packed->origin), &packed->positions[3 * i],
                                   packed->n_rotations > 0 ? &packed->rotations[4 * i] : NULL);
    }
    command->bones = bones;
    command->bone_count = count;
    return bones != NULL;
}

bool oa_convert_command(oa_arena *arena, const Overanim__V1__Command *message, oa_command *command) {
    *command = oa_command_for_world((oa_command_kind)message->kind_case);
    const oa__schema_member *kind = oa__schema_find(&oa__schema_Command, command->kind);
    if (command->kind == OA_COMMAND_PROFILE) {
        command->profile = oa_convert_profile(arena, message->profile);
        return command->profile != NULL;
    }
    if (kind != NULL) {
        take_message(arena, kind->schema, message->spawn, command); // All kinds share that pointer.
    }
    return command->kind == OA_COMMAND_SKELETON ? take_skeleton(arena, message->skeleton, command)
           : command->kind == OA_COMMAND_POSE   ? take_bones(arena, message->pose->bones, command)
                                                : true;
}
