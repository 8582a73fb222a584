// Runs the text of both shaders as C++, and compares them with the deformer.
#include <overanim/core.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>

struct vec3 {
    float x, y, z;
    vec3() = default;
    vec3(float a, float b, float c) : x(a), y(b), z(c) {
    }
};
struct vec4 {
    vec3 xyz;
    float x, y, z, w;
};
using float3 = vec3;
using float4 = vec4;

// clang-format off
static vec3 operator+(vec3 a, vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
static vec3 operator-(vec3 a, vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
static vec3 operator*(vec3 v, float k) { return {v.x * k, v.y * k, v.z * k}; }
static vec3 cross(vec3 a, vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
static float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static float min(float a, float b) { return std::fmin(a, b); }
static float max(float a, float b) { return std::fmax(a, b); }
static vec3 to_vec3(oa_vec3 v) { return {v.x, v.y, v.z}; }
static vec4 to_vec4(const float *v) { return {{v[0], v[1], v[2]}, v[0], v[1], v[2], v[3]}; }
// clang-format on

static float block[73][4];
static_assert(sizeof block == sizeof(oa_shader_block), "the shaders declare 73 vectors");
#define OA_BLOCK(i) to_vec4(block[i])

namespace glsl {
#include "overanim.glsl"
}
namespace hlsl {
#include "overanim.hlsl"
}

static std::mt19937 generator;

static float within(float reach) {
    return std::uniform_real_distribution<float>(-reach, reach)(generator);
}

static oa_vec3 vector_within(float reach) {
    return {within(reach), within(reach), within(reach)};
}

static oa_silhouette make_silhouette(uint32_t regions, uint32_t contacts) {
    oa_silhouette silhouette = {};
    silhouette.region_count = regions;
    silhouette.contact_count = contacts;
    for (uint32_t i = 0; i < regions; i++) {
        oa_symmetric stretch = {within(0.3f), within(0.3f), within(0.3f), within(0.1f), within(0.1f), within(0.1f)};
        silhouette.regions[i] = {i, 100, vector_within(30), vector_within(9), vector_within(0.3f), stretch, {}};
    }
    for (uint32_t i = 0; i < contacts; i++) {
        silhouette.contacts[i] = {
            OA_MODULE_IMPACT_RIPPLE, 0, vector_within(50), vector_within(1), within(3), 36, 20 + within(20), 0, 0, {}};
    }
    return silhouette;
}

template <typename Vertex> static bool agrees(Vertex vertex, oa_vec3 position, oa_vec3 normal) {
    vec3 apart = vertex.position - to_vec3(position);
    vec3 turned = vertex.normal - to_vec3(normal);
    return dot(apart, apart) < 1e-6f && dot(turned, turned) < 1e-8f;
}

static bool shaders_agree_on_a_vertex(const oa_silhouette &silhouette) {
    static const uint8_t bone_regions[] = {0, 1, 2, 3, 4, 5, 6, 7};
    uint16_t bones[4];
    float regions[4];
    for (int i = 0; i < 4; i++) {
        regions[i] = bones[i] = generator() % OA_SHADER_REGIONS;
    }
    const float weights[] = {0.4f, 0.3f, 0.2f, 0.1f};
    oa_vec3 position = vector_within(60);
    oa_vec3 normal = vector_within(1);
    auto by_glsl = glsl::oa_deform({to_vec3(position), to_vec3(normal)}, to_vec4(regions), to_vec4(weights));
    auto by_hlsl = hlsl::oa_deform({to_vec3(position), to_vec3(normal)}, to_vec4(regions), to_vec4(weights));
    oa_mesh mesh = {1, &position, &normal, &position, &normal, bones, weights, bone_regions, {}};
    oa_deform(&silhouette, &mesh);
    return agrees(by_glsl, position, normal) && agrees(by_hlsl, position, normal);
}

int main() {
    for (uint32_t regions = 0; regions <= OA_SHADER_REGIONS; regions++) {
        for (uint32_t contacts = regions == 0; contacts <= OA_SHADER_CONTACTS; contacts++) {
            oa_silhouette silhouette = make_silhouette(regions, contacts);
            oa_shader_block filled;
            oa_silhouette_shader_block(&silhouette, &filled);
            std::memcpy(block, &filled, sizeof block);
            for (int i = 0; i < 100; i++) {
                if (!shaders_agree_on_a_vertex(silhouette)) {
                    std::printf("a shader departs from the deformer with %u regions and %u contacts\n", regions,
                                contacts);
                    return 1;
                }
            }
        }
    }
}
