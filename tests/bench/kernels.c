// Response evaluation and the deformer, against plain scalar loops that use libm and give the same answers.
// Both evaluations start from ages in seconds, so neither includes the reading of clocks.
#include "bench.h"
#include "scene/responses.h"
#include "support/random_play.h"
#include "support/sphere.h"
#include "world/world.h"

enum { COMPONENTS = 2000, RESPONSES = 2 * COMPONENTS, ROUNDS = 301 };
#define TARGET 4.0

// A response as one would first write it: the timing model's formula, with its constants worked out beforehand.
typedef struct plain_response {
    oa_timing timing;
    float t, gain, value;
    float attack, hold, release; // Envelope.
    float decay, omega;          // Spring.
} plain_response;

static oa_world *world;
static plain_response responses[RESPONSES];
static oa_silhouette silhouette;
static sphere source, by_us, by_plain;

static void plain_evaluate(void) {
    for (plain_response *r = responses; r < responses + RESPONSES; r++) {
        if (r->timing == OA_TIMING_SPRING) {
            r->value = r->gain * expf(-r->decay * r->t) * sinf(r->omega * r->t);
        } else if (r->t < r->attack) {
            r->value = r->gain * oa__smoothstep(r->t / r->attack);
        } else if (r->t < r->attack + r->hold) {
            r->value = r->gain;
        } else {
            r->value = r->gain * (1 - oa__smoothstep((r->t - r->attack - r->hold) / r->release));
        }
    }
}

static void our_evaluate(void) {
    oa__scene_evaluate(&world->scene);
}

// Built-in hits of all ages: as many springs as envelopes.
static void prepare_responses(void) {
    world = make_world(COMPONENTS, (oa_allocator){0});
    for (uint64_t id = 1; id <= COMPONENTS; id++) {
        submit(world, make_hit(id));
        if (id % (COMPONENTS / 25) == 0) {
            oa_world_step(world);
        }
    }
    insist(world->scene.responses.count == RESPONSES, "a response has ended");
    for (uint32_t i = 0; i < RESPONSES; i++) {
        const oa__response *response = &world->scene.responses.items[i];
        const oa_rule_def *rule = response->rule->def;
        oa__curve curve = oa__response_curve(&world->scene, i);
        responses[i] = (plain_response){
            .timing = rule->timing,
            .t = oa__rule_moment(response->rule, oa__response_age(&world->scene, response), 1).t,
            .gain = curve.height + curve.target,
            .attack = rule->envelope.attack,
            .hold = rule->envelope.hold,
            .release = rule->envelope.release,
            .decay = curve.decay / (float)OA__LOG2_E,
            .omega = curve.frequency * 2 * (float)OA__PI,
        };
    }
}

static void plain_press(oa_vec3 *position, oa_vec3 *normal) {
    oa_vec3 at = *position;
    oa_vec3 by[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (const oa_contact *c = silhouette.contacts; c < silhouette.contacts + silhouette.contact_count; c++) {
        oa_vec3 away = oa__subtract(at, c->point);
        float tip = OA__MIN(c->front, 0.4f * c->width);
        float distance = sqrtf(oa__dot(away, away) + tip * tip);
        float x = (distance - c->front) / c->width;
        float u = x * x;
        if (u < 1 && distance > 0) {
            oa_vec3 push = oa__scale(c->normal, -c->depth);
            oa_vec3 gradient = oa__scale(away, (1 - u) * x * (24 * u - 12) / (c->width * distance));
            *position = oa__add(*position, oa__scale(push, (1 - u) * (1 - u) * (1 - 4 * u)));
            by[0] = oa__add(by[0], oa__scale(push, gradient.x));
            by[1] = oa__add(by[1], oa__scale(push, gradient.y));
            by[2] = oa__add(by[2], oa__scale(push, gradient.z));
        }
    }
    *normal =
        oa__add(oa__add(oa__scale(oa__cross(by[1], by[2]), normal->x), oa__scale(oa__cross(by[2], by[0]), normal->y)),
                oa__scale(oa__cross(by[0], by[1]), normal->z));
}

static oa_vec3 plain_turn(oa_vec3 q, float share, oa_vec3 v) {
    oa_vec3 once = oa__cross(q, v);
    return oa__add(v, oa__scale(oa__add(once, oa__cross(q, once)), share));
}

// It has the deformer's own shortcuts: no trigonometry, matrices made once, and distant contacts skipped.
static void plain_deform(void) {
    const oa_region_pose *body = &silhouette.regions[0];
    oa_symmetric scale = oa__symmetric_exp(&body->stretch, 1);
    oa_symmetric inverse = oa__symmetric_exp(&body->stretch, -1);
    oa_vec3 curl = oa__scale(body->bend, 0.5f / body->length);
    for (int i = 0; i < SPHERE_VERTICES; i++) {
        oa_vec3 position = source.positions[i];
        oa_vec3 normal = source.normals[i];
        plain_press(&position, &normal);
        oa_vec3 arm = oa__symmetric_apply(&scale, oa__subtract(position, body->pivot));
        normal = oa__symmetric_apply(&inverse, normal);
        float distance = oa__length(arm) + 1e-6f;
        oa_vec3 q = oa__scale(curl, distance);
        float share = 2 / (1 + oa__dot(q, q));
        normal = oa__subtract(normal, oa__scale(arm, oa__dot(oa__cross(curl, arm), normal) * share / distance));
        normal = plain_turn(q, share, normal);
        by_plain.positions[i] = oa__add(oa__add(plain_turn(q, share, arm), body->pivot), body->offset);
        by_plain.normals[i] = oa__scale(normal, 1 / oa__length(normal));
    }
}

static void our_deform(void) {
    oa_mesh mesh = sphere_mesh(&source, &by_us);
    oa_deform(&silhouette, &mesh);
}

// A swing, two hits and a collision: a stretch, a bend, three dents and a ripple.
static void prepare_silhouette(void) {
    oa_world *one = make_world(1, (oa_allocator){0});
    oa_command swing = make_hit(1);
    OA_SET(swing, channel, OA_CHANNEL_ATTACK_SWING);
    submit(one, swing);
    random_play play = {.seed = 1};
    for (int i = 0; i < 3; i++) {
        oa_command hit = make_hit(1);
        hit.contact_normal = oa__unit_or(play_vector(&play, 1), OA__UP);
        hit.contact_point = oa__widen(sphere_point(hit.contact_normal));
        hit.channel = i == 0 ? OA_CHANNEL_COLLISION_IMPACT : OA_CHANNEL_CUSTOM;
        submit(one, hit);
        for (int tick = 0; tick < 5; tick++) {
            oa_world_step(one);
        }
    }
    oa_world_silhouette(one, 1, &silhouette);
    insist(silhouette.region_count == 1 && silhouette.contact_count == 4, "the silhouette is not as described");
    oa_world_destroy(one);
    sphere_fill(&source);
}

static bool compare(const char *name, void (*plain)(void), void (*ours)(void), int items) {
    double times[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int side = 0; side < 2; side++) {
            void (*volatile run)(void) = side == 0 ? plain : ours;
            double start = thread_time_us();
            for (int i = 0; i < 4; i++) {
                run();
            }
            times[side][round] = (thread_time_us() - start) / 4;
        }
    }
    double plain_ns = median(times[0], ROUNDS) * 1000 / items;
    double our_ns = median(times[1], ROUNDS) * 1000 / items;
    bool is_met = plain_ns / our_ns >= TARGET;
    printf("%-20s plain %5.2f ns, ours %5.2f ns: %.1fx (at least %.0fx: %s)\n", name, plain_ns, our_ns,
           plain_ns / our_ns, TARGET, verdict(is_met));
    return is_met;
}

int main(void) {
    prepare_responses();
    prepare_silhouette();
    bool evaluates = compare("evaluate a response", plain_evaluate, our_evaluate, RESPONSES);
    bool deforms = compare("deform a vertex", plain_deform, our_deform, SPHERE_VERTICES);
    for (uint32_t i = 0; i < RESPONSES; i++) {
        float ours = world->scene.curves.items[i / OA__BLOCK].value[i % OA__BLOCK];
        insist(fabsf(ours - responses[i].value) < 1e-5f, "the values differ");
    }
    for (int i = 0; i < SPHERE_VERTICES; i++) {
        insist(oa__length(oa__subtract(by_us.positions[i], by_plain.positions[i])) < 1e-3f &&
                   oa__length(oa__subtract(by_us.normals[i], by_plain.normals[i])) < 1e-3f,
               "the meshes differ");
    }
    oa_world_destroy(world);
    return !(evaluates && deforms);
}
