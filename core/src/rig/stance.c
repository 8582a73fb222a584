#include "rig/stance.h"

#include "model/cause.h"

// A bone's scale beyond this, or below its inverse, is a change of units.
#define UNIT_CHANGE 8.0f

// How far a point on the skin usually is from its bone's joint, in sizes of the body.
#define SKIN_DISTANCE 0.07f

oa__affine oa__bone_map(const oa_rig *rig, const oa_bone_transform *pose, uint32_t bone) {
    enum { STRETCH = 32 }; // Of ancestors for each call, so that a long rope needs little stack.
    uint32_t ancestors[STRETCH];
    uint32_t count = 0;
    for (; bone != OA__NONE && count < STRETCH; bone = rig->bones[bone].parent) {
        ancestors[count++] = bone;
    }
    oa__affine map = bone != OA__NONE ? oa__bone_map(rig, pose, bone) : rig->from_game;
    while (count > 0) {
        map = oa__affine_child(&map, &pose[ancestors[--count]]);
    }
    return map;
}

bool oa__stance_of(const oa_rig *rig, const oa_bone_transform *pose, oa__stance *stance) {
    const oa_bone_transform *first = &pose[rig->joints[0].bone];
    stance->rig = rig;
    stance->to_component = oa__bone_map(rig, pose, rig->bones[rig->joints[0].bone].parent);
    stance->frames[0] = (oa__frame){first->rotation, first->position, first->scale};
    for (uint32_t i = 1; i < rig->joint_count; i++) {
        const oa__rig_joint *joint = &rig->joints[i];
        stance->frames[i] = oa__frame_child(&stance->frames[joint->parent], joint, &pose[joint->bone]);
    }
    return oa__affine_invert(&stance->to_component, &stance->to_body);
}

uint8_t oa__nearest_joint(const oa_rig *rig, const oa__stance *stance, oa_vec3 point) {
    float unit = stance != NULL ? rig->size : rig->size_cm;
    point = stance != NULL ? oa__affine_point(&stance->to_body, point) : point;
    uint8_t nearest = rig->chest;
    float least = FLT_MAX;
    for (uint32_t i = 0; i < rig->joint_count; i++) {
        const oa__rig_joint *joint = &rig->joints[i];
        oa_vec3 span = stance != NULL ? oa__frame_vector(&stance->frames[i], joint->span) : joint->rest_span;
        oa_vec3 away = oa__subtract(point, stance != NULL ? stance->frames[i].position : joint->rest_position);
        float along = oa__clamp(oa__dot(away, span) / (oa__dot(span, span) + 1e-24f), 0, 1);
        float distance = oa__length(oa__add_scaled(away, span, -along)) - joint->radius * unit;
        if (distance < least) {
            least = distance;
            nearest = joint->struck;
        }
    }
    return nearest;
}

// A bone's space has the bone's scale, as in an engine. But one loader keeps an armature's 0.01 where another bakes it
// in, so a game server and its viewer may differ by a change of units. Only one reading is then anywhere near the skin.
static bool is_unscaled(const oa_rig *rig, uint32_t site, float given_cm, float scaled_cm) {
    if ((site & OA__SITE_UNSCALED) != 0) {
        return true;
    }
    float skin_cm = SKIN_DISTANCE * rig->size_cm;
    bool is_nearer = (given_cm * scaled_cm < skin_cm * skin_cm) == (given_cm > scaled_cm);
    return is_nearer && (given_cm > UNIT_CHANGE * scaled_cm || scaled_cm > UNIT_CHANGE * given_cm);
}

void oa__site_from_bone(const oa_rig *rig, const oa_bone_transform *pose, uint32_t bone, uint32_t site, oa_vec3 *point,
                        oa_vec3 *direction) {
    oa__affine map = oa__bone_map(rig, pose, bone);
    oa_vec3 away = oa__affine_vector(&map, oa__affine_vector(&rig->to_game, *point));
    float given_cm = oa__length(*point);
    if (is_unscaled(rig, site, given_cm, oa__length(away))) {
        away = oa__scale(oa__direction(away), given_cm);
    }
    *point = oa__add(map.origin, away);
    *direction = oa__direction(oa__affine_vector(&map, oa__affine_vector(&rig->to_game, *direction)));
}
