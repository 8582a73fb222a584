// A model file's skeleton and clips, read through assimp, and turned to stand along Z and face along X, in centimetres.
#ifndef OA_TOOLS_MODEL_H
#define OA_TOOLS_MODEL_H

#include "base/memory.h"
#include "common/file_error.h"

#include <assimp/scene.h>
#include <overanim/rig.h>

// The bones, and the nodes that they hang from. The first node is ours, and turns the model.
typedef struct oa_model {
    const struct aiScene *scene;
    float cm_per_unit;
    uint32_t node_count, bone_count;
    const struct aiNode *nodes[OA_RIG_BONES_MAX];
    const char *names[OA_RIG_BONES_MAX]; // NULL for a node that is no bone.
    int32_t parents[OA_RIG_BONES_MAX];
    oa_bone_transform rest[OA_RIG_BONES_MAX];

    oa_rig *rig;
    oa_rig_info as_saved; // In the file's own axes.
    float height_cm;      // To the top of its meshes, where they go past the skeleton's.
} oa_model;

// NULL on failure.
oa_model *oa_model_load(const char *path, oa_file_error *error);
void oa_model_destroy(oa_model *model);

// The name of the bone that is most like `name`.
const char *oa_model_nearest_name(const oa_model *model, const char *name);

// A clip, bound to a model's nodes.
typedef struct oa_model_clip {
    const struct aiAnimation *animation; // NULL for the rest pose.
    const struct aiNodeAnim *channels[OA_RIG_BONES_MAX];
} oa_model_clip;

bool oa_model_find_clip(const oa_model *model, const char *name, oa_model_clip *clip, oa_file_error *error);

// The clip plays in a loop.
void oa_model_animate(const oa_model *model, const oa_model_clip *clip, double time_s, oa_bone_transform *pose);

#endif
