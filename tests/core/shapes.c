// Modules, regions, the deformer, bone poses and conventions.
#include "fixture.h"
#include "shape/deform.h"
#include "support/random_play.h"
#include "support/sphere.h"

enum { SEEDS = 12 };

static sphere source, deformed;

static void deform_sphere(const oa_silhouette *silhouette) {
    sphere_fill(&source);
    oa_mesh mesh = sphere_mesh(&source, &deformed);
    oa_deform(silhouette, &mesh);
}

static oa_vec3 deform_point(const oa_silhouette *silhouette, oa_vec3 point, uint8_t region) {
    oa_deform(silhouette, &(oa_mesh){.vertex_count = 1,
                                     .positions = &point,
                                     .out_positions = &point,
                                     .bone_indices = (uint16_t[4]){0},
                                     .bone_weights = (float[4]){1},
                                     .bone_regions = &region});
    return point;
}

static oa_rule_def module_rule(oa_module module) {
    static const char *const names[] = {"", "squash", "spread", "offset", "bend", "dent", "ripple"};
    oa_rule_def rule = envelope_rule(names[module], 0, 10, 0);
    rule.module = module;
    return rule;
}

static void begin_with_module(oa_module module) {
    oa_rule_def rule = module_rule(module);
    begin_with_rules(&rule, 1);
}

// Every module on the body, and a second set on whichever region is nearest.
static void begin_with_everything(void) {
    oa_region_def regions[] = {oa_region_def_default(), oa_region_def_default()};
    regions[0].name = "arm";
    regions[0].pivot = (oa_vec3){30, 0, 20};
    regions[0].bones = (const char *[]){"hand"};
    regions[0].bone_count = 1;
    regions[1].name = "tail";
    regions[1].pivot = (oa_vec3){-30, 0, 20};
    oa_rule_def rules[8];
    for (int i = 0; i < 6; i++) {
        rules[i] = module_rule((oa_module)(i + 1));
    }
    rules[6] = rules[0];
    rules[7] = rules[3];
    rules[6].name = "near squash";
    rules[7].name = "near bend";
    rules[6].region_choice = rules[7].region_choice = OA_REGION_CHOICE_NEAREST;
    oa_profile_def profile = profile_of(rules, 8);
    profile.regions = regions;
    profile.region_count = 2;
    profile.max_responses = OA_RESPONSES_MAX;
    profile.impact.deduplication_window = 0;
    begin_with(profile);
}

// Hits within `spread` of one place on the sphere.
static const oa_silhouette *pile_up(int seed, int hits, float spread, float magnitude) {
    random_play play = {.seed = (uint64_t)seed};
    oa_vec3 centre = oa__unit_or(play_vector(&play, 1), OA__UP);
    for (int i = 0; i < hits; i++) {
        oa_vec3 normal = oa__unit_or(oa__add(centre, play_vector(&play, spread)), OA__UP);
        oa_command hit = hit_at(magnitude, sphere_point(normal), normal);
        hit.direction = play_vector(&play, 1);
        must(hit);
        step(2);
    }
    return silhouette_of(1);
}

TEST(the_source_pose_changes_no_bit) {
    begin();
    deform_sphere(silhouette_of(1));
    REQUIRE(same_bytes(&source, &deformed, sizeof source));
}

static const struct {
    oa_module module;
    oa_vec3 from, movement; // At a small gain, for each unit of it, under a hit along X.
} movements[] = {
    {OA_MODULE_SQUASH_STRETCH, {10, 10, 0}, {-2.5f, 1.25f, 0}},
    {OA_MODULE_SPREAD, {10, 10, 0}, {0, 1.5f, 0}},
    {OA_MODULE_OFFSET, {10, 10, 0}, {8, 0, 0}},
    {OA_MODULE_BEND, {0, 0, 100}, {25, 0, 0}},
    {OA_MODULE_BEND, {0, 0, 50}, {6.25f, 0, 0}},
    {OA_MODULE_CONTACT_DENT, {0, 0, 0}, {0, 0, -6}},
    {OA_MODULE_CONTACT_DENT, {18, 0, 0}, {0, 0, 0}},
    {OA_MODULE_CONTACT_DENT, {0, 25.456f, 0}, {0, 0, 1.5f}},
    {OA_MODULE_CONTACT_DENT, {37, 0, 0}, {0, 0, 0}},
    {OA_MODULE_IMPACT_RIPPLE, {54, 0, 0}, {0, 0, -1.284f}},
    {OA_MODULE_IMPACT_RIPPLE, {0, 0, 0}, {0, 0, 0}},
};

TEST_EACH(each_module_moves_a_vertex_as_described, row, OA__COUNT_OF(movements)) {
    begin_with_module(movements[row].module);
    oa_command hit = hit_at(0.01f, (oa_vec3){0}, OA__UP);
    hit.direction.x = 1;
    must(hit);
    step(30);
    oa_vec3 moved = oa__subtract(deform_point(silhouette_of(1), movements[row].from, 0), movements[row].from);
    REQUIRE_SAME_VECTOR(oa__scale(moved, 100), movements[row].movement, 0.05);
}

TEST_EACH(a_rule_takes_its_axis_from_its_direction_or_up, row, 5) {
    const oa_vec3 expected[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};
    oa_rule_def rule = module_rule(OA_MODULE_OFFSET);
    rule.direction = (oa_direction)(row % 4);
    rule.axis = (oa_vec3){0, 0, -2};
    begin_with_rules(&rule, 1);
    oa_command hit = hit_at(1, OA__UP, (oa_vec3){0, 3, 0});
    hit.direction.x = row < 4 ? 5 : 0;
    resolve(hit);
    REQUIRE_SAME_VECTOR(oa__unit_or(silhouette_of(1)->regions[0].offset, (oa_vec3){0}), expected[row], 1e-6);
}

TEST_EACH(the_nearest_region_goes_by_bone_then_contact_then_origin, clues, 4) {
    const uint32_t expected[] = {0, 1, 2, 1};
    begin_with_everything();
    oa_command hit = hit_at(1, (oa_vec3){-25, 0, 60}, OA__UP);
    hit.origin = clues > 0 ? (oa_position){25, 0, 60} : (oa_position){0};
    hit.has.contact_point = clues > 1;
    hit.contact_point = clues > 1 ? hit.contact_point : (oa_position){0};
    hit.contact_bone = clues > 2 ? "HAND" : NULL;
    resolve(hit);
    const oa_silhouette *silhouette = silhouette_of(1);
    REQUIRE(silhouette->regions[silhouette->region_count - 1].region == expected[clues]);
    REQUIRE(oa_world_bone_region(world, 1, "hand") == 1 && oa_world_bone_region(world, 1, "foot") == 0);
}

TEST(a_dent_is_as_exact_100_km_out_and_rides_with_the_body) {
    begin_with_module(OA_MODULE_CONTACT_DENT);
    oa_command move = oa_command_for(OA_COMMAND_TRANSFORM, 1);
    OA_SET(move, position, (oa_position){1e7, 1e7, 0});
    OA_SET(move, rotation, (oa_quat){0, 0, 1, 1}); // A quarter turn.
    must(move);
    oa_command hit = hit_at(1, OA__UP, (oa_vec3){0, 1, 0});
    hit.contact_point = (oa_position){1e7, 1e7 + 20.25, 5};
    must(hit);
    move.position.x = 0;
    resolve(move);
    REQUIRE_SAME_VECTOR(silhouette_of(1)->contacts[0].point, ((oa_vec3){20.25f, 0, 5}), 0);
    REQUIRE_SAME_VECTOR(silhouette_of(1)->contacts[0].normal, ((oa_vec3){1, 0, 0}), 0);
}

TEST(a_contact_on_a_bone_shows_once_it_is_anchored) {
    begin_with_module(OA_MODULE_CONTACT_DENT);
    oa_command hit = hit_at(1, (oa_vec3){5, 0, 0}, OA__UP);
    hit.space = OA_SPACE_BONE;
    hit.contact_bone = "hand";
    resolve(hit);
    oa_silhouette silhouette = *silhouette_of(1);
    oa_vec3 point = {10, 5, 0};
    REQUIRE(deform_point(&silhouette, point, 0).z == 0);
    oa_silhouette_anchor(&silhouette, oa_bone_id("Hand"), (oa_vec3){10, 0, 0}, (oa_quat){0, 0, 1, 1});
    REQUIRE_NEAR(deform_point(&silhouette, point, 0).z, -silhouette.contacts[0].depth, 1e-4);
}

TEST_EACH(squash_and_bend_keep_volume, seed, SEEDS) {
    begin_with_module(seed % 3 != 0 ? OA_MODULE_SQUASH_STRETCH : OA_MODULE_BEND);
    deform_sphere(pile_up(seed, 1 + seed, 2, 1 + (float)seed));
    REQUIRE(!same_bytes(&source, &deformed, sizeof source));
    REQUIRE_NEAR(sphere_volume(&deformed) / sphere_volume(&source), 1, 0.002);
}

TEST_EACH(a_dents_bulge_gives_back_most_of_its_volume, seed, SEEDS) {
    begin_with_module(OA_MODULE_CONTACT_DENT);
    const oa_silhouette *silhouette = pile_up(seed, 1, 0, 1);
    deform_sphere(silhouette);
    double hollow = 0.4 * OA__PI * 18 * 18 * silhouette->contacts[0].depth; // What the trough alone takes.
    REQUIRE_NEAR(sphere_volume(&deformed), sphere_volume(&source), 0.3 * hollow);
}

// How the deformer carries a small step from `point`.
static oa_vec3 carried(const oa_silhouette *silhouette, oa_vec3 point, oa_vec3 direction) {
    oa_vec3 nudge = oa__scale(direction, 0.05f);
    oa_vec3 ahead = deform_point(silhouette, oa__add(point, nudge), 0);
    return oa__scale(oa__subtract(ahead, deform_point(silhouette, oa__subtract(point, nudge), 0)), 10);
}

TEST_EACH(no_pile_of_hits_folds_a_surface_and_normals_stay_true_to_it, seed, SEEDS) {
    begin_with_everything();
    const oa_silhouette *silhouette = pile_up(seed, 1 + seed, 0.1f * (float)seed, seed % 2 ? 1000 : 1);
    deform_sphere(silhouette);
    for (int i = SPHERE_SIDES; i < SPHERE_VERTICES - SPHERE_SIDES; i += 7) {
        oa_vec3 normal = source.normals[i];
        oa_vec3 east = oa__unit_or(oa__cross(OA__UP, normal), OA__UP);
        oa_vec3 facing = oa__cross(carried(silhouette, source.positions[i], east),
                                   carried(silhouette, source.positions[i], oa__cross(normal, east)));
        REQUIRE(oa__dot(facing, carried(silhouette, source.positions[i], normal)) > 0.01f);
        REQUIRE_SAME_VECTOR(deformed.normals[i], oa__unit_or(facing, OA__UP), 0.01);
    }
}

TEST_EACH(the_vector_deformer_gives_the_portable_ones_bits, seed, SEEDS) {
    static sphere portable;
    static uint16_t indices[4 * SPHERE_VERTICES];
    static float weights[4 * SPHERE_VERTICES];
    random_play play = {.seed = (uint64_t)seed};
    for (size_t i = 0; i < OA__COUNT_OF(indices); i++) {
        indices[i] = (uint16_t)(i < OA__COUNT_OF(indices) / 2 ? 0 : i % 3);
        weights[i] = play_between(&play, 0, 0.25f);
    }
    begin_with_everything();
    const oa_silhouette *silhouette = pile_up(seed, 4, 2, 1);
    sphere_fill(&source);
    oa_mesh mesh = sphere_mesh(&source, &portable);
    mesh.bone_indices = indices;
    mesh.bone_weights = weights;
    mesh.bone_regions = (uint8_t[]){0, 1, 2};
    mesh.normals = seed % 2 ? mesh.normals : NULL;
    oa__deform_with(&oa__portable_kernels, silhouette, &mesh);
    mesh.out_positions = deformed.positions;
    mesh.out_normals = deformed.normals;
    oa_deform(silhouette, &mesh);
    REQUIRE(same_bytes(&portable, &deformed, sizeof portable));
}

TEST_EACH(a_bone_goes_where_a_vertex_at_its_origin_goes, seed, SEEDS) {
    begin_with_everything();
    oa_silhouette silhouette = *pile_up(seed, 3, 2, 1);
    silhouette.contact_count = 0;
    random_play play = {.seed = (uint64_t)seed};
    for (uint8_t region = 0; region < 3; region++) {
        oa_vec3 position = play_vector(&play, 80);
        oa_bone_pose pose = oa_silhouette_bone(&silhouette, region, position, (oa_quat){1, 2, 3, 4});
        REQUIRE_SAME_VECTOR(oa__add(position, pose.offset), deform_point(&silhouette, position, region), 1e-3);
    }
}

TEST(a_bone_scales_along_its_own_axes_and_turns_with_a_bend) {
    oa_silhouette silhouette = {.region_count = 1, .regions = {{.length = 100, .stretch.xx = 0.5f}}};
    oa_bone_pose pose = oa_silhouette_bone(&silhouette, 0, OA__UP, (oa_quat){0, 0, 1, 1});
    REQUIRE_SAME_VECTOR(pose.scale, ((oa_vec3){1, expf(0.5f), 1}), 1e-5);
    silhouette.regions[0].bend.y = 0.4f;
    oa_vec3 position = {0, 0, 80};
    pose = oa_silhouette_bone(&silhouette, 0, position, OA__NO_ROTATION);
    REQUIRE_SAME_VECTOR(oa__rotate(pose.rotation, position), deform_point(&silhouette, position, 0), 1e-3);
}

// Our vector as a game with these axes writes it.
static oa_vec3 in_axes(oa_axes axes, oa_vec3 v, float factor) {
    const oa_vec3 forms[] = {{v.x, v.y, v.z}, {v.x, -v.y, v.z}, {v.x, v.z, -v.y}, {v.x, v.z, v.y}};
    return oa__scale(forms[axes], factor);
}

static float collide_in(oa_convention convention, oa_silhouette *silhouette) {
    oa_axes axes = convention.axes;
    float unit = 1 / convention.cm_per_unit;
    bool mirrors = axes == OA_AXES_Z_UP_LEFT_HANDED || axes == OA_AXES_Y_UP_LEFT_HANDED;
    oa_vec3 turn = in_axes(axes, (oa_vec3){0.1f, 0.2f, 0.3f}, mirrors ? -1 : 1);
    begin_with_everything();
    oa_command move = oa_command_for(OA_COMMAND_TRANSFORM, 1);
    OA_SET(move, position, oa__widen(in_axes(axes, (oa_vec3){100, 200, 300}, unit)));
    OA_SET(move, rotation, (oa_quat){turn.x, turn.y, turn.z, 1});
    oa_position position = move.position;
    oa_convention_import_command(convention, &move);
    must(move);
    oa_transform back = oa_convention_export_transform(convention, state_of(1).transform);
    REQUIRE_NEAR(oa__distance_squared(back.position, position), 0, 1e-12);
    REQUIRE_SAME_VECTOR(((oa_vec3){back.rotation.x, back.rotation.y, back.rotation.z}),
                        oa__scale(turn, back.rotation.w), 1e-6);

    oa_command collision =
        hit_at(1, in_axes(axes, (oa_vec3){140, 220, 360}, unit), in_axes(axes, (oa_vec3){3, 2, 1}, 1));
    collision.kind = OA_COMMAND_COLLISION;
    collision.name = "Combat.HitImpact";
    collision.direction = in_axes(axes, (oa_vec3){-2, -3, 1}, 1);
    collision.relative_velocity = in_axes(axes, (oa_vec3){-800, -500, 100}, unit);
    collision.normal_impulse = in_axes(axes, (oa_vec3){9000, 0, 0}, unit);
    oa_convention_import_command(convention, &collision);
    float magnitude = oa_world_apply(world, &collision).magnitude;
    step(10);
    *silhouette = *silhouette_of(1);
    oa_convention_export_silhouette(convention, silhouette);
    return magnitude;
}

TEST_EACH(the_same_hit_looks_the_same_in_every_convention, row, 8) {
    oa_convention convention = {(oa_axes)(row % 4), row < 4 ? 1 : 100};
    oa_silhouette ours;
    oa_silhouette theirs;
    float magnitude = collide_in((oa_convention){.cm_per_unit = 1}, &ours);
    REQUIRE(magnitude > 0.3f && magnitude < 0.9f && ours.contact_count == 2 && ours.region_count == 2);
    REQUIRE_NEAR(collide_in(convention, &theirs), magnitude, 1e-6);
    sphere_fill(&source);
    float unit = 1 / convention.cm_per_unit;
    for (int i = 0; i < SPHERE_VERTICES; i += 11) {
        oa_vec3 expected = in_axes(convention.axes, deform_point(&ours, source.positions[i], 1), unit);
        oa_vec3 actual = deform_point(&theirs, in_axes(convention.axes, source.positions[i], unit), 1);
        REQUIRE_SAME_VECTOR(actual, expected, 0.02 * unit);
    }
}
