#include "base/name.h"
#include "common/words.h"
#include "maths/vector.h"
#include "models/model.h"
#include "motion/bone_names.h"

#include <assimp/cimport.h>
#include <string.h>

// FBX puts the armature's name before a clip's.
static const struct aiAnimation *animation_named(const struct aiScene *scene, const char *name) {
    const struct aiAnimation *found = NULL;
    for (unsigned i = 0; i < scene->mNumAnimations; i++) {
        const char *own = scene->mAnimations[i]->mName.data;
        if (strcmp(own, name) == 0) {
            return scene->mAnimations[i];
        }
        bool is_alike = oa__name_equal(own, name) || oa__name_equal(oa__without_namespace(own), name);
        found = found == NULL && is_alike ? scene->mAnimations[i] : found;
    }
    return found;
}

static bool fail_to_find(const struct aiScene *scene, const char *name, oa_file_error *error) {
    oa_suggestion suggestion = {.typed = name};
    for (unsigned i = 0; i < scene->mNumAnimations; i++) {
        oa_suggestion_offer(&suggestion, scene->mAnimations[i]->mName.data);
    }
    if (suggestion.best != NULL) {
        return oa_file_fail(error, (oa_place){0}, "", "it has no clip `%s`; did you mean `%s`?", OA_EXCERPT(name),
                            OA_EXCERPT(suggestion.best));
    }
    return oa_file_fail(error, (oa_place){0}, "", "it has no clip `%s`; `overanim rig` lists the %u that it has",
                        OA_EXCERPT(name), scene->mNumAnimations);
}

bool oa_model_find_clip(const oa_model *model, const char *name, oa_model_clip *clip, oa_file_error *error) {
    const struct aiAnimation *animation = clip->animation = animation_named(model->scene, name);
    if (animation == NULL) {
        return fail_to_find(model->scene, name, error);
    }
    for (uint32_t i = 1; i < model->node_count; i++) {
        for (unsigned k = 0; k < animation->mNumChannels; k++) {
            if (strcmp(animation->mChannels[k]->mNodeName.data, model->nodes[i]->mName.data) == 0) {
                clip->channels[i] = animation->mChannels[k];
            }
        }
    }
    return true;
}

// Two keys, and how far a time is from the one to the other.
typedef struct between {
    unsigned from, to;
    float share;
} between;

// Each key begins with its time.
static between find_keys(const void *keys, size_t key_size, unsigned count, double time) {
    between found = {0, count - 1, 0};
    while (found.to - found.from > 1) {
        unsigned middle = (found.from + found.to) / 2;
        *(*(const double *)((const char *)keys + middle * key_size) <= time ? &found.from : &found.to) = middle;
    }
    double start = *(const double *)((const char *)keys + found.from * key_size);
    double end = *(const double *)((const char *)keys + found.to * key_size);
    found.share = end > start ? (float)oa__clamp_double((time - start) / (end - start), 0, 1) : 0;
    return found;
}

static oa_vec3 vector_at(const struct aiVectorKey *keys, unsigned count, double time) {
    between at = find_keys(keys, sizeof *keys, count, time);
    struct aiVector3D a = keys[at.from].mValue;
    struct aiVector3D b = keys[at.to].mValue;
    return oa__lerp((oa_vec3){a.x, a.y, a.z}, (oa_vec3){b.x, b.y, b.z}, at.share);
}

static oa_quat rotation_at(const struct aiQuatKey *keys, unsigned count, double time) {
    between at = find_keys(keys, sizeof *keys, count, time);
    struct aiQuaternion q;
    aiQuaternionInterpolate(&q, &keys[at.from].mValue, &keys[at.to].mValue, at.share);
    oa_quat rotation = {q.x, q.y, q.z, q.w};
    return oa__quat_is_rotation(rotation) ? oa__quat_unit(rotation) : OA__NO_ROTATION;
}

void oa_model_animate(const oa_model *model, const oa_model_clip *clip, double time_s, oa_bone_transform *pose) {
    memcpy(pose, model->rest, model->node_count * sizeof *pose);
    const struct aiAnimation *animation = clip->animation;
    if (animation == NULL) {
        return;
    }
    double time = animation->mDuration > 0 ? fmod(time_s * animation->mTicksPerSecond, animation->mDuration) : 0;
    for (uint32_t i = 1; i < model->node_count; i++) {
        const struct aiNodeAnim *channel = clip->channels[i];
        if (channel != NULL && channel->mNumPositionKeys > 0) {
            pose[i].position =
                oa__scale(vector_at(channel->mPositionKeys, channel->mNumPositionKeys, time), model->cm_per_unit);
        }
        if (channel != NULL && channel->mNumRotationKeys > 0) {
            pose[i].rotation = rotation_at(channel->mRotationKeys, channel->mNumRotationKeys, time);
        }
        if (channel != NULL && channel->mNumScalingKeys > 0) {
            pose[i].scale = vector_at(channel->mScalingKeys, channel->mNumScalingKeys, time);
        }
    }
}
