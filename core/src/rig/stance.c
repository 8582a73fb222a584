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
    stance->rig = rig;
    stance->to_component = oa__body_map(rig, pose);
    stance->frames[0] = oa__frame_of(&pose[rig->joints[0].bone]);
    for (uint32_t i = 1; i < rig->joint_count; i++) {
        const oa__rig_joint *joint = &rig->joints[i];
        stance->frames[i] = oa__frame_child(&stance->frames[joint->parent], joint, &pose[joint->bone]);
    }
    return oa__affine_invert(&stance->to_component, &stance->to_body);
}

void oa__flesh_of(const oa__stance *stance, oa__flesh *flesh) {
    const oa_rig *rig = stance->rig;
    flesh->size = rig->size;
    for (uint32_t i = 0; i < rig->joint_count; i++) {
        const oa__frame *frame = &stance->frames[i];
        oa__flesh_put(flesh, i, v_vec3(frame->position), v_vec3(oa__frame_vector(frame, v_of(rig->joints[i].span))));
    }
    for (uint32_t i = rig->joint_count; i % 4 != 0; i++) {
        oa__flesh_put(flesh, i, (oa_vec3){0}, (oa_vec3){0});
    }
}

OA__INLINE quad dots(const quad a[3], const quad b[3]) {
    return v_add(v_add(v_mul(a[0], b[0]), v_mul(a[1], b[1])), v_mul(a[2], b[2]));
}

// From the point to the skin of four joints.
OA__INLINE quad distances_from(const oa_rig *rig, const oa__flesh *flesh, uint32_t first, const quad point[3]) {
    quad span[3];
    quad away[3];
    for (int i = 0; i < 3; i++) {
        span[i] = v_load(&flesh->span[i][first]);
        away[i] = v_sub(point[i], v_load(&flesh->start[i][first]));
    }
    quad along = v_min(v_max(v_div(dots(away, span), v_add(dots(span, span), v_all(1e-24f))), V_ZERO), v_all(1));
    for (int i = 0; i < 3; i++) {
        away[i] = v_sub(away[i], v_mul(span[i], along));
    }
    return v_sub(v_sqrt(dots(away, away)), v_scale(v_load(&rig->radii[first]), flesh->size));
}

uint8_t oa__nearest_joint(const oa_rig *rig, const oa__flesh *flesh, oa_vec3 point) {
    float distances[OA__JOINTS_MAX];
    quad least = v_all(FLT_MAX);
    for (uint32_t i = 0; i < rig->joint_count; i += 4) {
        quad four = distances_from(rig, flesh, i, (quad[]){v_all(point.x), v_all(point.y), v_all(point.z)});
        memcpy(&distances[i], &four, sizeof four);
        least = v_min(four, least);
    }
    least = v_min(least, V_PICK(least, 2, 3, 0, 1));
    // Two that meet at the nearest point tie, whatever the rounding.
    float enough = OA__MIN(V_LANE(least, 0), V_LANE(least, 1)) + 1e-4f * flesh->size;
    for (uint32_t i = 0; i < rig->joint_count; i++) {
        if (distances[i] <= enough) {
            return rig->joints[i].struck;
        }
    }
    return rig->chest;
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
