// A rig's life, and the functions that read it.
#include "base/name.h"
#include "rig/body.h"
#include "rig/stance.h"

#include <string.h>

#define COORDINATE_MAX 1e9f

void oa_rig_def_init(oa_rig_def *def, size_t size) {
    static const oa_rig_def defaults = {0};
    oa__sized_init(def, size, &defaults, sizeof defaults);
}

static oa_status read_def(const oa_rig_def *given, oa_rig_def *def) {
    *def = oa_rig_def_default();
    oa_status status = oa__sized_read(given, OA__SIZE_THROUGH(oa_rig_def, allocator), def, sizeof *def);
    return status == OA_OK && def->reserved != 0 ? OA_ERR_VERSION : status;
}

static bool is_transform(const oa_bone_transform *bone) {
    return oa__exact_length(bone->position) < COORDINATE_MAX && oa__exact_length(bone->scale) < COORDINATE_MAX &&
           oa__quat_is_rotation(bone->rotation);
}

const char *oa_rig_def_fault(const oa_rig_def *def) {
    oa_rig_def own;
    if (read_def(def, &own) != OA_OK) {
        return "the def must start from oa_rig_def_default(), of a header no newer than this library";
    }
    if (own.bone_count == 0 || own.bone_count > OA_RIG_BONES_MAX) {
        return "a rig must have 1 to 4096 bones";
    }
    if (own.parents == NULL || own.rest == NULL || (own.overrides == NULL && own.override_count > 0)) {
        return "the parents, the rest pose or the overrides are missing";
    }
    if ((unsigned)own.convention.axes > OA_AXES_Y_UP_LEFT_HANDED ||
        !(own.convention.cm_per_unit == 0 ||
          (own.convention.cm_per_unit >= 1e-6f && own.convention.cm_per_unit <= 1e6f))) {
        return "the convention must have known axes, and 0.000001 to 1000000 cm to a unit";
    }
    for (uint32_t i = 0; i < own.bone_count; i++) {
        if (own.parents[i] < -1 || own.parents[i] >= (int32_t)i) {
            return "each bone's parent must be an earlier bone, or -1";
        }
        if (!is_transform(&own.rest[i])) {
            return "each bone's rest transform must be finite, with a rotation that is not zero";
        }
    }
    for (uint32_t i = 0; i < own.override_count; i++) {
        const oa_rig_override *given = &own.overrides[i];
        if (oa_rig_part_name(given->part) == NULL || given->bone < -1 || given->bone >= (int32_t)own.bone_count) {
            return "each override must have a known part, and a bone of the skeleton or -1";
        }
    }
    return NULL;
}

static oa_vec3 imported(oa_convention convention, oa_position axis) {
    oa_position ours = oa_convention_import_position(convention, axis);
    return (oa_vec3){(float)ours.x, (float)ours.y, (float)ours.z};
}

static void link_bones(oa_rig *rig, const int32_t *parents) {
    for (uint32_t i = 0; i < rig->bone_count; i++) {
        rig->bones[i] =
            (oa__rig_bone){.parent = (uint32_t)parents[i], .first_child = OA__NONE, .next_sibling = OA__NONE};
    }
    for (uint32_t i = rig->bone_count; i-- > 0;) {
        if (parents[i] >= 0) {
            rig->bones[i].next_sibling = rig->bones[parents[i]].first_child;
            rig->bones[parents[i]].first_child = i;
        }
    }
}

static void read_rest(const oa_rig *rig, const oa_bone_transform *pose, oa__rest *rest) {
    rest->naming = oa__naming_of(&rest->skeleton, OA_SIMULATION_VERSION);
    for (uint32_t i = 0; i < rig->bone_count; i++) {
        uint32_t parent = rig->bones[i].parent;
        rest->bones[i] = (oa__rest_bone){
            .map = oa__affine_child(parent != OA__NONE ? &rest->bones[parent].map : &rig->from_game, &pose[i]),
            .meaning = oa__meaning_in(&rest->naming, i),
            .next = OA__NONE};
    }
    for (uint32_t i = rig->bone_count; i-- > 0;) {
        uint32_t parent = rig->bones[i].parent;
        if (parent != OA__NONE && !rest->bones[i].meaning.is_helper) {
            float reach = rest->bones[i].reach + oa__length(oa__rest_way(rest, parent, i));
            uint32_t rival = rest->bones[parent].next;
            int lead = (rest->bones[i].next != OA__NONE) - (rival != OA__NONE && rest->bones[rival].next != OA__NONE);
            if (lead > 0 || (lead == 0 && reach > 0.999f * rest->bones[parent].reach) || rival == OA__NONE) {
                rest->bones[parent].reach = reach;
                rest->bones[parent].next = i;
            }
        }
    }
}

static void list_key(oa_rig *rig, uint64_t key, uint32_t bone) {
    if ((uint32_t)key != 0 && bone != OA__NONE && oa__map_get(&rig->bones_by_key, key) == OA__NONE) {
        oa__map_put(&rig->bones_by_key, &rig->allocator, key, bone);
    }
}

// The first to be listed under a key keeps it.
static void list_names(oa_rig *rig, const oa_skeleton *skeleton) {
    for (oa_rig_part part = OA_RIG_HIPS; part <= OA_RIG_RIGHT_FOOT; part++) {
        list_key(rig, rig->evidence[part] == OA_RIG_BY_OVERRIDE ? oa__bone_key(oa_rig_part_name(part)) : 0,
                 rig->parts[part]);
    }
    for (uint32_t i = 0; i < rig->bone_count; i++) {
        list_key(rig, oa__bone_key(skeleton->names[i]), i);
        list_key(rig, OA__EXACT_NAME | oa_bone_id(skeleton->names[i]), i);
    }
    for (oa_rig_part part = OA_RIG_HIPS; part <= OA_RIG_RIGHT_FOOT; part++) {
        list_key(rig, oa__bone_key(oa_rig_part_name(part)), rig->parts[part]);
    }
    const char *prefix;
    size_t length = oa__shared_prefix(skeleton, &prefix);
    for (uint32_t i = 0; i < rig->bone_count; i++) {
        const char *name = skeleton->names[i];
        list_key(rig, oa__bone_key(oa__without_namespace(name)), i);
        list_key(rig,
                 name != NULL && length > 0 && strncmp(name, prefix, length) == 0 ? oa__bone_key(name + length) : 0, i);
    }
}

static void note_parts(oa_rig *rig) {
    for (uint32_t part = OA_RIG_HIPS; part <= OA_RIG_RIGHT_FOOT; part++) {
        if (rig->parts[part] != OA__NONE) {
            rig->bones[rig->parts[part]].part = (uint8_t)part;
        }
    }
    for (oa__rig_bone *bone = rig->bones; bone < rig->bones + rig->bone_count; bone++) {
        bone->part =
            bone->part == OA_RIG_NO_PART && bone->parent != OA__NONE ? rig->bones[bone->parent].part : bone->part;
    }
}

// What is needed only while the rig is made.
typedef struct workspace {
    const char **names;
    oa__rest_bone *bones;
    oa_bone_transform *pose;
} workspace;

static void build(oa_rig *rig, const oa_rig_def *def, workspace space) {
    oa_convention convention = rig->convention = def->convention;
    rig->from_game = (oa__affine){.x = imported(convention, (oa_position){1, 0, 0}),
                                  .y = imported(convention, (oa_position){0, 1, 0}),
                                  .z = imported(convention, (oa_position){0, 0, 1})};
    oa__affine_invert(&rig->from_game, &rig->to_game);
    for (uint32_t i = 0; i < def->bone_count; i++) {
        space.names[i] = def->names != NULL ? def->names[i] : NULL;
        space.pose[i] =
            (oa_bone_transform){oa__snap_vec3(def->rest[i].position, 1e-12f), oa__quat_unit(def->rest[i].rotation),
                                oa__snap_vec3(def->rest[i].scale, 1e-12f)};
    }
    oa__rest rest = {.skeleton = {.names = space.names, .parents = def->parents, .bone_count = def->bone_count},
                     .links = rig->bones,
                     .bones = space.bones};
    oa__limb limbs[OA__LIMBS_MAX];
    link_bones(rig, def->parents);
    read_rest(rig, space.pose, &rest);
    oa__find_body(rig, &rest, def, limbs);
    oa__find_joints(rig, &rest, space.pose, limbs);
    note_parts(rig);
    list_names(rig, &rest.skeleton);
}

static size_t size_of_rig(uint32_t bone_count) {
    return sizeof(oa_rig) + bone_count * sizeof(oa__rig_bone);
}

oa_status oa_rig_create(const oa_rig_def *def, oa_rig **out_rig) {
    *out_rig = NULL;
    oa_rig_def own;
    oa_status status = read_def(def, &own);
    if (status != OA_OK || oa_rig_def_fault(def) != NULL) {
        return status != OA_OK ? status : OA_ERR_ARGUMENT;
    }
    uint32_t count = own.bone_count;
    oa_rig *rig = oa__allocate_zeroed(&own.allocator, size_of_rig(count));
    if (rig == NULL) {
        return OA_ERR_MEMORY;
    }
    rig->allocator = own.allocator;
    rig->bone_count = count;
    rig->bones = (oa__rig_bone *)(rig + 1);
    size_t size = count * (sizeof(const char *) + sizeof(oa__rest_bone) + sizeof(oa_bone_transform));
    const char **names = oa__allocate_zeroed(&own.allocator, size);
    if (names != NULL && oa__map_reserve(&rig->bones_by_key, &own.allocator, 4 * count + OA__RIG_PARTS)) {
        oa__rest_bone *bones = (oa__rest_bone *)(names + count);
        build(rig, &own, (workspace){names, bones, (oa_bone_transform *)(bones + count)});
        *out_rig = rig;
    } else {
        oa_rig_destroy(rig);
    }
    oa__free(&own.allocator, (void *)names, size);
    return *out_rig != NULL ? OA_OK : OA_ERR_MEMORY;
}

void oa_rig_destroy(oa_rig *rig) {
    if (rig != NULL) {
        oa_allocator allocator = rig->allocator;
        oa__map_release(&rig->bones_by_key, &allocator);
        oa__free(&allocator, rig, size_of_rig(rig->bone_count));
    }
}

int32_t oa_rig_part_bone(const oa_rig *rig, oa_rig_part part, oa_rig_evidence *out_evidence) {
    uint32_t bone = (unsigned)part < OA__RIG_PARTS ? rig->parts[part] : OA__NONE;
    if (out_evidence != NULL) {
        *out_evidence = bone != OA__NONE ? rig->evidence[part] : OA_RIG_NOT_FOUND;
    }
    return (int32_t)bone;
}

void oa_rig_get_info(const oa_rig *rig, oa_rig_info *out_info) {
    *out_info =
        (oa_rig_info){.height = rig->height_cm * oa__length(rig->to_game.z),
                      .up = oa__unit_or(oa__direction(oa__affine_vector(&rig->to_game, rig->up)), OA__UP),
                      .forward = oa__unit_or(oa__direction(oa__affine_vector(&rig->to_game, rig->forward)), OA__UP),
                      .forward_evidence = rig->forward_evidence,
                      .bone_count = rig->bone_count,
                      .leg_count = rig->leg_count};
}

uint32_t oa__rig_bone_of(const oa_rig *rig, uint32_t key, oa_rig_part part) {
    uint32_t bone = key != 0 ? oa__map_get(&rig->bones_by_key, key) : OA__NONE;
    if (bone != OA__NONE || part == OA_RIG_NO_PART || (unsigned)part >= OA__RIG_PARTS) {
        return bone;
    }
    // A neck that is not there is taken for the head, a spine for the chest, and a hand for its forearm.
    bool is_limb = part >= OA_RIG_LEFT_UPPER_ARM;
    bool is_base = is_limb && (part - OA_RIG_LEFT_UPPER_ARM) % 3 == 0;
    unsigned neighbour =
        part == OA_RIG_NECK || part == OA_RIG_SPINE || part == OA_RIG_HIPS || is_base ? part + 1 : part - 1;
    return rig->parts[part] != OA__NONE ? rig->parts[part] : rig->parts[neighbour];
}

uint32_t oa__rig_named_bone(const oa_rig *rig, oa__bone_name name) {
    uint32_t bone = oa__rig_bone_of(rig, name.key, OA_RIG_NO_PART);
    bone = bone != OA__NONE ? bone : oa__rig_bone_of(rig, name.short_key, OA_RIG_NO_PART);
    return bone == OA__NONE && name.is_part ? rig->parts[name.part] : bone;
}

int32_t oa_rig_find_bone(const oa_rig *rig, const char *name) {
    return (int32_t)oa__rig_named_bone(rig, oa__bone_name_of(name));
}

int32_t oa_rig_nearest_bone(const oa_rig *rig, const oa_bone_transform *pose, oa_vec3 point) {
    oa__stance stance;
    oa__flesh flesh;
    if (!oa__stance_of(rig, pose, &stance)) {
        return (int32_t)rig->joints[rig->chest].bone;
    }
    oa__flesh_of(&stance, &flesh);
    point = oa__affine_point(&stance.to_body, oa__affine_vector(&rig->from_game, point));
    return (int32_t)rig->joints[oa__nearest_joint(rig, &flesh, point)].bone;
}

oa_rig_part oa_rig_bone_part(const oa_rig *rig, int32_t bone) {
    return (uint32_t)bone < rig->bone_count ? (oa_rig_part)rig->bones[bone].part : OA_RIG_NO_PART;
}
