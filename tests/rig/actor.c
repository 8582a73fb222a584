#include "rig/actor.h"

actor a;

const skeleton_style styles[STYLES] = {
    {.convention = {OA_AXES_Z_UP_RIGHT_HANDED, 0}},
    {.convention = {OA_AXES_Y_UP_RIGHT_HANDED, 100}, .armature_scale = 0.01f},
    {.convention = {OA_AXES_Z_UP_LEFT_HANDED, 1}, .has_mirrored_side = true},
    {.convention = {OA_AXES_Y_UP_LEFT_HANDED, 100}, .armature_scale = 100},
    {.convention = {OA_AXES_Y_UP_RIGHT_HANDED, 2.54f}, .armature_scale = -2},
    {.convention = {OA_AXES_Y_UP_RIGHT_HANDED, 100}, .is_nameless = true},
};

void begin(family kind, skeleton_style style, const oa_profile_def *profile) {
    oa_rig_destroy(a.rig);
    oa_world_destroy(a.world);
    make_skeleton(kind, style, &a.skeleton);
    memcpy(a.animated, a.skeleton.rest, sizeof a.animated);
    oa_rig_def def = rig_def_of(&a.skeleton);
    oa_world_def world_def = oa_world_def_default();
    REQUIRE(oa_rig_create(&def, &a.rig) == OA_OK && oa_world_create(&world_def, &a.world) == OA_OK);
    oa_rig_info info;
    oa_rig_get_info(a.rig, &info);
    a.height_cm = info.height * (style.convention.cm_per_unit > 0 ? style.convention.cm_per_unit : 1);
    oa_command command = oa_command_for_world(OA_COMMAND_PROFILE);
    command.profile = profile;
    REQUIRE(profile == NULL || oa_world_apply(a.world, &command).result == OA_RESULT_APPLIED);
    command = oa_command_for(OA_COMMAND_SPAWN, 1);
    command.profile_name = profile != NULL ? profile->name : "character";
    REQUIRE(oa_world_apply(a.world, &command).result == OA_RESULT_APPLIED);
    step();
}

oa_command blow_to(const char *bone, oa_vec3 direction) {
    oa_command hit = oa_command_for(OA_COMMAND_HIT, 1);
    hit.contact_bone = bone;
    hit.direction = direction;
    return hit;
}

void strike(oa_command command) {
    REQUIRE(oa_world_apply(a.world, &command).result == OA_RESULT_PENDING);
}

bool step(void) {
    oa_world_step(a.world);
    memcpy(a.pose, a.animated, sizeof a.pose);
    bool has_changed = oa_world_pose_rig(a.world, 1, a.rig, a.pose, &a.contacts);
    place_skeleton(&a.skeleton, a.animated, a.before);
    place_skeleton(&a.skeleton, a.pose, a.after);
    return has_changed;
}

int32_t part_bone(oa_rig_part part) {
    return oa_rig_part_bone(a.rig, part, NULL);
}

oa_vec3 moved(int32_t bone) {
    return oa__subtract(a.after[bone].origin, a.before[bone].origin);
}

float degrees_turned(int32_t bone) {
    const oa__affine *was = &a.before[bone];
    const oa__affine *is = &a.after[bone];
    float chords = oa__length((oa_vec3){oa__distance(oa__direction(was->x), oa__direction(is->x)),
                                        oa__distance(oa__direction(was->y), oa__direction(is->y)),
                                        oa__distance(oa__direction(was->z), oa__direction(is->z))});
    return (float)(2 * asin(fmin(chords / sqrt(8), 1)) * 180 / OA__PI);
}
