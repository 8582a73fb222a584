// Affine maps, for chains of bones, whose scales may stretch and mirror.
#ifndef OA_MATHS_AFFINE_H
#define OA_MATHS_AFFINE_H

#include "maths/vector.h"

#include <overanim/rig.h>

// Where the three axes and the origin go.
typedef struct oa__affine {
    oa_vec3 x, y, z, origin;
} oa__affine;

static inline oa_vec3 oa__affine_vector(const oa__affine *m, oa_vec3 v) {
    return oa__add_scaled(oa__add_scaled(oa__scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

static inline oa_vec3 oa__affine_point(const oa__affine *m, oa_vec3 point) {
    return oa__add(oa__affine_vector(m, point), m->origin);
}

// The map of a bone whose parent's is `parent`.
static inline oa__affine oa__affine_child(const oa__affine *parent, const oa_bone_transform *local) {
    oa_quat q = local->rotation;
    oa_vec3 twice = {q.x + q.x, q.y + q.y, q.z + q.z};
    oa_vec3 squares = {q.x * twice.x, q.y * twice.y, q.z * twice.z};
    oa_vec3 pairs = {q.y * twice.z, q.x * twice.z, q.x * twice.y};
    oa_vec3 sines = oa__scale(twice, q.w);
    oa_vec3 x = {1 - (squares.y + squares.z), pairs.z + sines.z, pairs.y - sines.y};
    oa_vec3 y = {pairs.z - sines.z, 1 - (squares.x + squares.z), pairs.x + sines.x};
    oa_vec3 z = {pairs.y + sines.y, pairs.x - sines.x, 1 - (squares.x + squares.y)};
    return (oa__affine){oa__affine_vector(parent, oa__scale(x, local->scale.x)),
                        oa__affine_vector(parent, oa__scale(y, local->scale.y)),
                        oa__affine_vector(parent, oa__scale(z, local->scale.z)),
                        oa__affine_point(parent, local->position)};
}

static inline float oa__affine_volume(const oa__affine *m) {
    return oa__dot(m->x, oa__cross(m->y, m->z));
}

// False for a map that is flat or not finite.
static inline bool oa__affine_invert(const oa__affine *m, oa__affine *inverse) {
    float volume = oa__affine_volume(m);
    if (!(fabsf(volume) > 1e-24f && fabsf(volume) < 1e24f)) {
        return false;
    }
    float factor = 1 / volume;
    oa_vec3 x = oa__scale(oa__cross(m->y, m->z), factor);
    oa_vec3 y = oa__scale(oa__cross(m->z, m->x), factor);
    oa_vec3 z = oa__scale(oa__cross(m->x, m->y), factor);
    *inverse = (oa__affine){{x.x, y.x, z.x},
                            {x.y, y.y, z.y},
                            {x.z, y.z, z.z},
                            {-oa__dot(x, m->origin), -oa__dot(y, m->origin), -oa__dot(z, m->origin)}};
    return true;
}

#endif
