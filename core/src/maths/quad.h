// Vectors and quaternions in four lanes, for posing a rig, which is nearly all of them. The first few operations are
// SSE2 on x86-64 and plain C elsewhere. Both do the same IEEE operations in the same order, so they give the same bits.
#ifndef OA_MATHS_QUAD_H
#define OA_MATHS_QUAD_H

#include "base/compiler.h"
#include "base/memory.h"
#include "maths/affine.h"

#include <string.h>

// A vector's fourth lane means nothing.
#if OA__HAS_SSE2
#include <emmintrin.h>

typedef __m128 quad;

// NOLINTBEGIN(portability-simd-intrinsics)
#define V_PICK(v, a, b, c, d) _mm_castsi128_ps(_mm_shuffle_epi32(_mm_castps_si128(v), _MM_SHUFFLE(d, c, b, a)))
#define V_LANE(v, i) _mm_cvtss_f32(V_PICK(v, i, i, i, i))

OA__INLINE quad v_make(float x, float y, float z, float w) {
    return _mm_setr_ps(x, y, z, w);
}

OA__INLINE quad v_add(quad a, quad b) {
    return _mm_add_ps(a, b);
}

OA__INLINE quad v_sub(quad a, quad b) {
    return _mm_sub_ps(a, b);
}

OA__INLINE quad v_mul(quad a, quad b) {
    return _mm_mul_ps(a, b);
}

OA__INLINE quad v_div(quad a, quad b) {
    return _mm_div_ps(a, b);
}

OA__INLINE quad v_min(quad a, quad b) {
    return _mm_min_ps(a, b);
}

OA__INLINE quad v_max(quad a, quad b) {
    return _mm_max_ps(a, b);
}

OA__INLINE quad v_sqrt(quad v) {
    return _mm_sqrt_ps(v);
}

OA__INLINE float v_dot(quad a, quad b) {
    quad terms = v_mul(a, b);
    return _mm_cvtss_f32(_mm_add_ss(_mm_add_ss(terms, V_PICK(terms, 1, 1, 1, 1)), V_PICK(terms, 2, 2, 2, 2)));
}

// As oa__snap() does, in each lane.
OA__INLINE quad v_snap(quad v, float tiny) {
    return _mm_andnot_ps(_mm_cmplt_ps(_mm_andnot_ps(_mm_set1_ps(-0.0f), v), _mm_set1_ps(tiny)), v);
}
// NOLINTEND(portability-simd-intrinsics)
#else
typedef struct quad {
    float lanes[4];
} quad;

#define V_PICK(v, a, b, c, d) v_pick(v, a, b, c, d)
#define V_LANE(v, i) ((v).lanes[i])
#define V_EACH(a, sign, b) \
    v_make((a).lanes[0] sign(b).lanes[0], (a).lanes[1] sign(b).lanes[1], (a).lanes[2] sign(b).lanes[2], \
           (a).lanes[3] sign(b).lanes[3])

OA__INLINE quad v_make(float x, float y, float z, float w) {
    return (quad){{x, y, z, w}};
}

OA__INLINE quad v_pick(quad v, int a, int b, int c, int d) {
    return v_make(v.lanes[a], v.lanes[b], v.lanes[c], v.lanes[d]);
}

OA__INLINE quad v_add(quad a, quad b) {
    return V_EACH(a, +, b);
}

OA__INLINE quad v_sub(quad a, quad b) {
    return V_EACH(a, -, b);
}

OA__INLINE quad v_mul(quad a, quad b) {
    return V_EACH(a, *, b);
}

OA__INLINE quad v_div(quad a, quad b) {
    return V_EACH(a, /, b);
}

OA__INLINE quad v_min(quad a, quad b) {
    return v_make(OA__MIN(a.lanes[0], b.lanes[0]), OA__MIN(a.lanes[1], b.lanes[1]), OA__MIN(a.lanes[2], b.lanes[2]),
                  OA__MIN(a.lanes[3], b.lanes[3]));
}

OA__INLINE quad v_max(quad a, quad b) {
    return v_make(OA__MAX(a.lanes[0], b.lanes[0]), OA__MAX(a.lanes[1], b.lanes[1]), OA__MAX(a.lanes[2], b.lanes[2]),
                  OA__MAX(a.lanes[3], b.lanes[3]));
}

OA__INLINE quad v_sqrt(quad v) {
    return v_make(sqrtf(v.lanes[0]), sqrtf(v.lanes[1]), sqrtf(v.lanes[2]), sqrtf(v.lanes[3]));
}

OA__INLINE float v_dot(quad a, quad b) {
    return a.lanes[0] * b.lanes[0] + a.lanes[1] * b.lanes[1] + a.lanes[2] * b.lanes[2];
}

OA__INLINE quad v_snap(quad v, float tiny) {
    return v_make(oa__snap(v.lanes[0], tiny), oa__snap(v.lanes[1], tiny), oa__snap(v.lanes[2], tiny),
                  oa__snap(v.lanes[3], tiny));
}
#endif

#define V_ZERO v_make(0, 0, 0, 0)
#define Q_NONE v_make(0, 0, 0, 1)

OA__INLINE quad v_all(float x) {
    return v_make(x, x, x, x);
}

OA__INLINE quad v_of(oa_vec3 v) {
    return v_make(v.x, v.y, v.z, 0);
}

OA__INLINE oa_vec3 v_vec3(quad v) {
    return (oa_vec3){V_LANE(v, 0), V_LANE(v, 1), V_LANE(v, 2)};
}

// The first four floats from here.
OA__INLINE quad v_load(const void *floats) {
    quad v;
    memcpy(&v, floats, sizeof v);
    return v;
}

OA__INLINE quad v_scale(quad v, float factor) {
    return v_mul(v, v_all(factor));
}

OA__INLINE quad v_add_scaled(quad a, quad b, float factor) {
    return v_add(a, v_scale(b, factor));
}

OA__INLINE quad v_cross(quad a, quad b) {
    return V_PICK(v_sub(v_mul(a, V_PICK(b, 1, 2, 0, 3)), v_mul(V_PICK(a, 1, 2, 0, 3), b)), 1, 2, 0, 3);
}

OA__INLINE float v_length(quad v) {
    return sqrtf(v_dot(v, v));
}

// As oa__direction() and oa__across().
OA__INLINE quad v_direction(quad v) {
    return v_scale(v, 1 / sqrtf(v_dot(v, v) + 1e-24f));
}

OA__INLINE quad v_across(quad v, quad unit) {
    return v_sub(v, v_scale(unit, v_dot(v, unit)));
}

OA__INLINE quad v_mapped(const oa__affine *m, quad v) {
    return v_add(v_add(v_mul(v_load(&m->x), V_PICK(v, 0, 0, 0, 0)), v_mul(v_load(&m->y), V_PICK(v, 1, 1, 1, 1))),
                 v_mul(v_load(&m->z), V_PICK(v, 2, 2, 2, 2)));
}

OA__INLINE quad v_mapped_point(const oa__affine *m, quad point) {
    return v_add(v_mapped(m, point), v_of(m->origin));
}

OA__INLINE quad q_inverse(quad q) {
    return v_mul(q, v_make(-1, -1, -1, 1));
}

// It keeps the fourth lane, so given a quaternion, it turns that one's axis.
OA__INLINE quad q_rotate(quad q, quad v) {
    quad once = v_cross(q, v);
    quad twice = v_add(once, once);
    return v_add(v_add(v, v_mul(twice, V_PICK(q, 3, 3, 3, 3))), v_cross(q, twice));
}

OA__INLINE quad q_multiply(quad second, quad first) {
    quad own =
        v_sub(v_mul(V_PICK(second, 3, 3, 3, 3), first), v_mul(V_PICK(second, 2, 0, 1, 0), V_PICK(first, 1, 2, 0, 0)));
    quad rest = v_add(v_mul(V_PICK(second, 0, 1, 2, 1), V_PICK(first, 3, 3, 3, 1)),
                      v_mul(V_PICK(second, 1, 2, 0, 2), V_PICK(first, 2, 0, 1, 2)));
    return v_add(own, v_mul(rest, v_make(1, 1, 1, -1)));
}

// The unit quaternion along a vector and a fourth number.
OA__INLINE quad q_along(quad v, float w) {
    return v_scale(v_add(v_mul(v, v_make(1, 1, 1, 0)), v_make(0, 0, 0, w)), 1 / sqrtf(v_dot(v, v) + w * w));
}

#endif
