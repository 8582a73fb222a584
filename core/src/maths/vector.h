// Vectors, quaternions and symmetric matrices.
#ifndef OA_MATHS_VECTOR_H
#define OA_MATHS_VECTOR_H

#include "maths/scalar.h"

#include <overanim/state.h>

#define OA__UP ((oa_vec3){0, 0, 1})
#define OA__NO_ROTATION ((oa_quat){0, 0, 0, 1})

static inline oa_vec3 oa__add(oa_vec3 a, oa_vec3 b) {
    return (oa_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline oa_vec3 oa__subtract(oa_vec3 a, oa_vec3 b) {
    return (oa_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline oa_vec3 oa__scale(oa_vec3 v, float factor) {
    return (oa_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline oa_vec3 oa__add_scaled(oa_vec3 a, oa_vec3 b, float factor) {
    return oa__add(a, oa__scale(b, factor));
}

// Coordinate by coordinate.
static inline oa_vec3 oa__multiply(oa_vec3 a, oa_vec3 b) {
    return (oa_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline oa_vec3 oa__lerp(oa_vec3 from, oa_vec3 to, float share) {
    return oa__add(from, oa__scale(oa__subtract(to, from), share));
}

static inline float oa__dot(oa_vec3 a, oa_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline oa_vec3 oa__cross(oa_vec3 a, oa_vec3 b) {
    return (oa_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float oa__length(oa_vec3 v) {
    return sqrtf(oa__dot(v, v));
}

static inline float oa__distance(oa_vec3 a, oa_vec3 b) {
    return oa__length(oa__subtract(a, b));
}

// `v` at length 1, or zero. It is quicker than oa__unit_or(), and takes short vectors, but not very long ones.
static inline oa_vec3 oa__direction(oa_vec3 v) {
    return oa__scale(v, 1 / sqrtf(oa__dot(v, v) + 1e-24f));
}

// The part of `v` that is at right angles to a unit vector.
static inline oa_vec3 oa__across(oa_vec3 v, oa_vec3 unit) {
    return oa__add_scaled(v, unit, -oa__dot(v, unit));
}

static inline oa_position oa__widen(oa_vec3 v) {
    return (oa_position){v.x, v.y, v.z};
}

static inline double oa__distance_squared(oa_position a, oa_position b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

// In doubles, so that any finite vector has one.
static inline double oa__exact_length(oa_vec3 v) {
    return sqrt(oa__distance_squared(oa__widen(v), (oa_position){0}));
}

static inline bool oa__vec3_is_finite(oa_vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static inline bool oa__position_is_finite(oa_position p) {
    return oa__is_finite(p.x) && oa__is_finite(p.y) && oa__is_finite(p.z);
}

static inline bool oa__is_nearly_zero(oa_vec3 v) {
    return fabsf(v.x) <= 0.0001f && fabsf(v.y) <= 0.0001f && fabsf(v.z) <= 0.0001f;
}

static inline oa_vec3 oa__snap_vec3(oa_vec3 v, float tiny) {
    return (oa_vec3){oa__snap(v.x, tiny), oa__snap(v.y, tiny), oa__snap(v.z, tiny)};
}

// `v` at length 1, or `fallback` if it is nearly zero.
oa_vec3 oa__unit_or(oa_vec3 v, oa_vec3 fallback);

// Whether `q` is finite and not nearly zero.
bool oa__quat_is_rotation(oa_quat q);
oa_quat oa__quat_unit(oa_quat q);

static inline oa_quat oa__quat_multiply(oa_quat second, oa_quat first) {
    oa_vec3 a = {second.x, second.y, second.z};
    oa_vec3 b = {first.x, first.y, first.z};
    oa_vec3 v = oa__add(oa__add(oa__scale(b, second.w), oa__scale(a, first.w)), oa__cross(a, b));
    return (oa_quat){v.x, v.y, v.z, second.w * first.w - oa__dot(a, b)};
}

static inline oa_quat oa__quat_inverse(oa_quat q) {
    return (oa_quat){-q.x, -q.y, -q.z, q.w};
}

static inline oa_vec3 oa__rotate(oa_quat q, oa_vec3 v) {
    oa_vec3 axis = {q.x, q.y, q.z};
    oa_vec3 twice = oa__scale(oa__cross(axis, v), 2);
    return oa__add(oa__add(v, oa__scale(twice, q.w)), oa__cross(axis, twice));
}

// Between world space and a transform's own. A point more than 100 km from the transform is brought to that distance.
oa_vec3 oa__to_local(const oa_transform *transform, oa_position point);
oa_position oa__to_world(const oa_transform *transform, oa_vec3 point);

static inline oa_vec3 oa__symmetric_apply(const oa_symmetric *m, oa_vec3 v) {
    return (oa_vec3){m->xx * v.x + m->xy * v.y + m->xz * v.z, m->xy * v.x + m->yy * v.y + m->yz * v.z,
                     m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

// The matrix exponential of `sign` × `m`, for entries up to about 3.
oa_symmetric oa__symmetric_exp(const oa_symmetric *m, float sign);

#endif
