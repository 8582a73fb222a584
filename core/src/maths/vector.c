#include "maths/vector.h"

#define NEGLIGIBLE 1e-9f
#define REACH_CM 1e7

oa_vec3 oa__unit_or(oa_vec3 v, oa_vec3 fallback) {
    if (oa__is_nearly_zero(v)) {
        return fallback;
    }
    double inverse = 1 / oa__exact_length(v);
    return oa__snap_vec3((oa_vec3){(float)(v.x * inverse), (float)(v.y * inverse), (float)(v.z * inverse)}, NEGLIGIBLE);
}

static double quat_length(oa_quat q) {
    return sqrt((double)q.x * q.x + (double)q.y * q.y + (double)q.z * q.z + (double)q.w * q.w);
}

bool oa__quat_is_rotation(oa_quat q) {
    double length = quat_length(q);
    return oa__is_finite(length) && length > 0.0001;
}

oa_quat oa__quat_unit(oa_quat q) {
    double inverse = 1 / quat_length(q);
    return (oa_quat){oa__snap((float)(q.x * inverse), NEGLIGIBLE), oa__snap((float)(q.y * inverse), NEGLIGIBLE),
                     oa__snap((float)(q.z * inverse), NEGLIGIBLE), oa__snap((float)(q.w * inverse), NEGLIGIBLE)};
}

static float within_reach(double difference) {
    return oa__snap((float)oa__clamp_double(difference, -REACH_CM, REACH_CM), NEGLIGIBLE);
}

oa_vec3 oa__to_local(const oa_transform *transform, oa_position point) {
    oa_position from = transform->position;
    oa_vec3 away = {within_reach(point.x - from.x), within_reach(point.y - from.y), within_reach(point.z - from.z)};
    return oa__rotate(oa__quat_inverse(transform->rotation), away);
}

oa_position oa__to_world(const oa_transform *transform, oa_vec3 point) {
    oa_vec3 away = oa__rotate(transform->rotation, point);
    return (oa_position){transform->position.x + away.x, transform->position.y + away.y,
                         transform->position.z + away.z};
}

typedef struct wide_symmetric {
    double xx, yy, zz, xy, xz, yz;
} wide_symmetric;

// diagonal × I + factor × a × b, for matrices that commute, whose product is then symmetric too.
static wide_symmetric multiply_add(double diagonal, double factor, wide_symmetric a, wide_symmetric b) {
    return (wide_symmetric){diagonal + factor * (a.xx * b.xx + a.xy * b.xy + a.xz * b.xz),
                            diagonal + factor * (a.xy * b.xy + a.yy * b.yy + a.yz * b.yz),
                            diagonal + factor * (a.xz * b.xz + a.yz * b.yz + a.zz * b.zz),
                            factor * (a.xx * b.xy + a.xy * b.yy + a.xz * b.yz),
                            factor * (a.xx * b.xz + a.xy * b.yz + a.xz * b.zz),
                            factor * (a.xy * b.xz + a.yy * b.yz + a.yz * b.zz)};
}

oa_symmetric oa__symmetric_exp(const oa_symmetric *m, float sign) {
    // Taylor's series of a sixteenth of the matrix, squared four times.
    wide_symmetric wide = {m->xx, m->yy, m->zz, m->xy, m->xz, m->yz};
    wide_symmetric sum = {1, 1, 1, 0, 0, 0};
    for (int term = 6; term >= 1; term--) {
        sum = multiply_add(1, sign / (16.0 * term), wide, sum);
    }
    for (int i = 0; i < 4; i++) {
        sum = multiply_add(0, 1, sum, sum);
    }
    return (oa_symmetric){(float)sum.xx,
                          (float)sum.yy,
                          (float)sum.zz,
                          oa__snap((float)sum.xy, NEGLIGIBLE),
                          oa__snap((float)sum.xz, NEGLIGIBLE),
                          oa__snap((float)sum.yz, NEGLIGIBLE)};
}
