#include "models/posed.h"

#include "maths/affine.h"
#include "models/model.h"
#include "shared/memory.h"

#define DEGREES (180 / OA__PI)

// A node in the component's space.
typedef struct placed {
    oa__affine map;
    oa_quat rotation;
    oa_vec3 signs; // Of its scale.
} placed;

struct oa_posed_model {
    oa_model *model;
    oa_model_clip clip;
    oa_bone_transform pose[OA_RIG_BONES_MAX];
    placed animated[OA_RIG_BONES_MAX], reacting[OA_RIG_BONES_MAX];
};

oa_posed_model *oa_posed_model_load(const char *path, const char *clip, oa_file_error *error) {
    oa_model *model = oa_model_load(path, error);
    oa_posed_model *posed = model != NULL ? oa_or_exit(calloc(1, sizeof *posed)) : NULL;
    if (posed == NULL || (clip != NULL && !oa_model_find_clip(model, clip, &posed->clip, error))) {
        oa_model_destroy(model);
        free(posed);
        return NULL;
    }
    posed->model = model;
    return posed;
}

void oa_posed_model_destroy(oa_posed_model *posed) {
    if (posed != NULL) {
        oa_model_destroy(posed->model);
        free(posed);
    }
}

bool oa_posed_model_has_bone(const oa_posed_model *posed, const char *name, const char **out_nearest) {
    bool is_found = oa_rig_find_bone(posed->model->rig, name) >= 0;
    *out_nearest = is_found ? NULL : oa_model_nearest_name(posed->model, name);
    return is_found;
}

static void place(const oa_model *model, const oa_bone_transform *pose, placed *nodes) {
    static const placed origin = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}, {0, 0, 0, 1}, {1, 1, 1}};
    for (uint32_t i = 0; i < model->node_count; i++) {
        const placed *parent = i > 0 ? &nodes[model->parents[i]] : &origin;
        oa_vec3 s = parent->signs;
        oa_quat q = pose[i].rotation;
        oa_vec3 scale = pose[i].scale;
        oa_quat mirrored = {q.x * s.y * s.z, q.y * s.x * s.z, q.z * s.x * s.y, q.w};
        nodes[i] = (placed){
            oa__affine_child(&parent->map, &pose[i]), oa__quat_unit(oa__quat_multiply(parent->rotation, mirrored)),
            oa__multiply(s, (oa_vec3){copysignf(1, scale.x), copysignf(1, scale.y), copysignf(1, scale.z)})};
    }
}

static bool react(oa_posed_model *posed, const oa_world *world, uint64_t id) {
    oa_model_animate(posed->model, &posed->clip, (double)oa_world_game_time_ns(world) * 1e-9, posed->pose);
    place(posed->model, posed->pose, posed->animated);
    bool has_changed = oa_world_pose_rig(world, id, posed->model->rig, posed->pose, NULL);
    place(posed->model, posed->pose, posed->reacting);
    return has_changed;
}

void oa_posed_model_print_json(oa_posed_model *posed, const oa_world *world, uint64_t id, oa_json *json) {
    const oa_model *model = posed->model;
    react(posed, world, id);
    oa_json_list(json, "bones");
    for (uint32_t i = 0; i < model->node_count; i++) {
        if (model->names[i] == NULL) {
            continue;
        }
        const placed *bone = &posed->reacting[i];
        const char *parent = model->names[model->parents[i]];
        oa_json_object(json, NULL);
        oa_json_string(json, "name", model->names[i]);
        if (parent != NULL) {
            oa_json_string(json, "parent", parent);
        } else {
            oa_json_printf(json, "parent", "null");
        }
        oa_quat q = bone->rotation;
        oa_vec3 size = {oa__length(bone->map.x), oa__length(bone->map.y), oa__length(bone->map.z)};
        oa_json_vector(json, "position", bone->map.origin);
        oa_json_floats(json, "rotation", (float[]){q.x, q.y, q.z, q.w}, 4);
        oa_json_vector(json, "scale", oa__multiply(bone->signs, size));
        oa_json_end(json);
    }
    oa_json_end(json);
}

void oa_posed_model_print_text(oa_posed_model *posed, const oa_world *world, uint64_t id, FILE *out) {
    const char *before = "        turned:";
    for (oa_rig_part part = react(posed, world, id) ? OA_RIG_HIPS : OA_RIG_NO_PART; oa_rig_part_name(part) != NULL;
         part++) {
        int32_t bone = oa_rig_part_bone(posed->model->rig, part, NULL);
        oa_quat turn = bone >= 0 ? oa__quat_multiply(posed->reacting[bone].rotation,
                                                     oa__quat_inverse(posed->animated[bone].rotation))
                                 : OA__NO_ROTATION;
        double degrees = 2 * asin(fmin(oa__length((oa_vec3){turn.x, turn.y, turn.z}), 1)) * DEGREES;
        if (degrees >= 5) {
            fprintf(out, "%s %s %.0f°", before, oa_rig_part_name(part), degrees);
            before = ",";
        }
    }
    fputs(before[0] == ',' ? "\n" : "", out);
}
