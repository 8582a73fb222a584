#include "models/model.h"

#include "base/name.h"
#include "common/words.h"
#include "maths/vector.h"
#include "models/import.h"
#include "motion/bone_names.h"
#include "shared/memory.h"

#include <assimp/cimport.h>

typedef struct reader {
    oa_model *model;
    oa__map skin_joints; // By the keys of their names.
    uint32_t wanted;     // Nodes, which may be more than there is room for.
} reader;

static uint64_t key_of(const struct aiString *name) {
    return oa__name_key(name->data) | 1;
}

static void list_skin_joints(reader *r) {
    const struct aiScene *scene = r->model->scene;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        for (unsigned k = 0; k < scene->mMeshes[i]->mNumBones; k++) {
            oa_map_put(&r->skin_joints, key_of(&scene->mMeshes[i]->mBones[k]->mName), 0);
        }
    }
}

static oa_bone_transform transform_of(const struct aiNode *node, float cm_per_unit) {
    struct aiVector3D scale;
    struct aiVector3D at;
    struct aiQuaternion turn;
    aiDecomposeMatrix(&node->mTransformation, &scale, &turn, &at);
    oa_quat rotation = {turn.x, turn.y, turn.z, turn.w};
    return (oa_bone_transform){oa__scale((oa_vec3){at.x, at.y, at.z}, cm_per_unit),
                               oa__quat_is_rotation(rotation) ? oa__quat_unit(rotation) : OA__NO_ROTATION,
                               {scale.x, scale.y, scale.z}};
}

// A bone is a joint of a skin, or hangs from one and is no mesh, as an end bone does. A file of clips has no skin, and
// is all bones. Returns whether the node is a bone or has one under it.
static bool add_node(reader *r, const struct aiNode *node, int32_t parent, bool is_under_bone) {
    oa_model *model = r->model;
    bool is_bone =
        node->mNumMeshes == 0 && (is_under_bone || oa__map_get(&r->skin_joints, key_of(&node->mName)) != OA__NONE);
    uint32_t index = r->wanted++;
    bool is_needed = is_bone;
    bool are_bones = is_bone || is_under_bone || model->scene->mNumMeshes == 0;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        is_needed |= add_node(r, node->mChildren[i], (int32_t)index, are_bones);
    }
    if (!is_needed) {
        r->wanted--;
    } else if (index < OA_RIG_BONES_MAX) {
        model->nodes[index] = node;
        model->names[index] = is_bone || is_under_bone ? node->mName.data : NULL;
        model->parents[index] = parent;
        model->rest[index] = transform_of(node, model->cm_per_unit);
    }
    model->bone_count += is_needed && (is_bone || is_under_bone);
    return is_needed;
}

static double metadata_of(const struct aiScene *scene, const char *key, double otherwise) {
    for (unsigned i = 0; scene->mMetaData != NULL && i < scene->mMetaData->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &scene->mMetaData->mValues[i];
        if (strcmp(scene->mMetaData->mKeys[i].data, key) == 0) {
            return entry->mType == AI_INT32    ? *(int32_t *)entry->mData
                   : entry->mType == AI_FLOAT  ? *(float *)entry->mData
                   : entry->mType == AI_DOUBLE ? *(double *)entry->mData
                                               : otherwise;
        }
    }
    return otherwise;
}

static bool read_nodes(oa_model *model, oa_file_error *error) {
    // glTF is in metres. FBX says, and some releases of assimp also put that into the root, where FBX has nothing.
    double fbx_unit = metadata_of(model->scene, "UnitScaleFactor", 0);
    model->cm_per_unit = fbx_unit > 0 ? (float)fbx_unit : 100;
    if (fbx_unit > 0) {
        aiIdentityMatrix4(&model->scene->mRootNode->mTransformation);
    }
    reader r = {.model = model, .wanted = 1};
    list_skin_joints(&r);
    if (model->scene->mRootNode != NULL) {
        add_node(&r, model->scene->mRootNode, 0, false);
    }
    oa__map_release(&r.skin_joints, &oa_heap);
    model->node_count = r.wanted;
    model->parents[0] = -1;
    model->rest[0] = (oa_bone_transform){.rotation = OA__NO_ROTATION, .scale = {1, 1, 1}};
    if (model->bone_count == 0) {
        return oa_file_fail(error, (oa_place){0}, "", "it has no skeleton: no mesh in it is skinned to bones");
    }
    return model->node_count <= OA_RIG_BONES_MAX ||
           oa_file_fail(error, (oa_place){0}, "",
                        "its skeleton has %u bones, and the limit is %d, counting the %u nodes above them",
                        (unsigned)model->bone_count, OA_RIG_BONES_MAX,
                        (unsigned)(model->node_count - model->bone_count));
}

static bool make_rig(oa_model *model, oa_axes axes, oa_file_error *error) {
    oa_rig_def def = oa_rig_def_default();
    def.bone_count = model->node_count;
    def.names = model->names;
    def.parents = model->parents;
    def.rest = model->rest;
    def.convention.axes = axes;
    oa_rig_destroy(model->rig);
    oa_status status = oa_rig_create(&def, &model->rig);
    return status == OA_OK || oa_file_fail(error, (oa_place){0}, "", "its skeleton cannot be used: %s",
                                           status == OA_ERR_MEMORY ? "out of memory" : oa_rig_def_fault(&def));
}

static struct aiMatrix4x4 map_of(const struct aiNode *node) {
    struct aiMatrix4x4 map = node->mTransformation;
    while ((node = node->mParent) != NULL) {
        struct aiMatrix4x4 child = map;
        map = node->mTransformation;
        aiMultiplyMatrix4(&map, &child);
    }
    return map;
}

// Where a mesh's vertices are at rest, if it is part of the body: skinned, or worn on the head.
static bool place_mesh(const oa_model *model, const struct aiNode *node, const struct aiMesh *mesh,
                       struct aiMatrix4x4 *map) {
    for (uint32_t i = 1; i < model->node_count; i++) {
        if (mesh->mNumBones > 0 && key_of(&model->nodes[i]->mName) == key_of(&mesh->mBones[0]->mName)) {
            *map = map_of(model->nodes[i]);
            aiMultiplyMatrix4(map, &mesh->mBones[0]->mOffsetMatrix);
            return true;
        }
        if (mesh->mNumBones == 0 && model->nodes[i] == node->mParent) {
            *map = map_of(node);
            return oa_rig_bone_part(model->rig, (int32_t)i) == OA_RIG_HEAD;
        }
    }
    return false;
}

static void measure_meshes(const oa_model *model, const struct aiNode *node, float *low, float *high) {
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = model->scene->mMeshes[node->mMeshes[i] % model->scene->mNumMeshes];
        struct aiMatrix4x4 map;
        for (unsigned k = mesh->mVertices != NULL && place_mesh(model, node, mesh, &map) ? mesh->mNumVertices : 0;
             k-- > 0;) {
            struct aiVector3D vertex = mesh->mVertices[k];
            aiTransformVecByMatrix4(&vertex, &map);
            float level = oa__dot((oa_vec3){vertex.x, vertex.y, vertex.z}, model->as_saved.up) * model->cm_per_unit;
            *low = fminf(*low, level);
            *high = fmaxf(*high, level);
        }
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        measure_meshes(model, node->mChildren[i], low, high);
    }
}

// Finds the body as the file has it, and again once it is turned.
static bool stand_up(oa_model *model, oa_file_error *error) {
    bool is_z_up = metadata_of(model->scene, "UpAxis", 1) == 2;
    if (!make_rig(model, is_z_up ? OA_AXES_Z_UP_RIGHT_HANDED : OA_AXES_Y_UP_RIGHT_HANDED, error)) {
        return false;
    }
    oa_rig_get_info(model->rig, &model->as_saved);
    float low = FLT_MAX;
    float high = -FLT_MAX;
    measure_meshes(model, model->scene->mRootNode, &low, &high);
    model->height_cm = isfinite(high - low) ? fmaxf(model->as_saved.height, high - low) : model->as_saved.height;

    oa_vec3 x = model->as_saved.forward;
    oa_vec3 z = model->as_saved.up;
    oa_vec3 y = oa__cross(z, x);
    struct aiQuaternion turn;
    aiCreateQuaternionFromMatrix(&turn, &(struct aiMatrix3x3){x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z});
    model->rest[0].rotation = oa__quat_unit((oa_quat){turn.x, turn.y, turn.z, turn.w});
    return make_rig(model, OA_AXES_Z_UP_RIGHT_HANDED, error);
}

oa_model *oa_model_load(const char *path, oa_file_error *error) {
    const struct aiScene *scene = oa_model_import(path, error);
    if (scene == NULL) {
        return NULL;
    }
    oa_model *model = oa_or_exit(calloc(1, sizeof *model));
    model->scene = scene;
    if (!read_nodes(model, error) || !stand_up(model, error)) {
        oa_model_destroy(model);
        return NULL;
    }
    return model;
}

void oa_model_destroy(oa_model *model) {
    if (model != NULL) {
        oa_rig_destroy(model->rig);
        aiReleaseImport(model->scene);
        free(model);
    }
}

// How many of the pairs of letters in one name the other has too, for their length.
static double likeness(const char *a, const char *b) {
    size_t shared = 0;
    for (const char *x = a; x[0] != '\0' && x[1] != '\0'; x++) {
        const char *y = b;
        while (*y != '\0' &&
               (oa__ascii_lower(y[0]) != oa__ascii_lower(x[0]) || oa__ascii_lower(y[1]) != oa__ascii_lower(x[1]))) {
            y++;
        }
        shared += *y != '\0';
    }
    return (double)shared / (double)(strlen(a) + strlen(b));
}

const char *oa_model_nearest_name(const oa_model *model, const char *name) {
    oa__bone_meaning meaning = oa__bone_meaning_of(name);
    const char *nearest = NULL;
    double most = -1;
    for (uint32_t i = 0; i < model->node_count; i++) {
        if (model->names[i] != NULL) {
            bool is_same_part =
                meaning.rig_part != OA_RIG_NO_PART && oa_rig_bone_part(model->rig, (int32_t)i) == meaning.rig_part;
            double score = likeness(oa__without_namespace(name), oa__without_namespace(model->names[i])) +
                           (is_same_part ? 0.2 : 0);
            nearest = score > most ? model->names[i] : nearest;
            most = fmax(most, score);
        }
    }
    return nearest;
}
