// Where each field of the public structs lies, so that the TypeScript knows fields by their names alone.
#include "model/schema.h"

#include <overanim/recording.h>
#include <overanim/transport.h>

typedef struct field {
    const char *type;
    const char *path; // "" for the row that gives a struct's size as its offset.
    const char *kind;
    size_t offset;
    size_t is_inner; // The SDK fills it in itself, and does not show it.
} field;

// clang-format off
// A "word" is a pointer or a size_t, which have 32 bits in WebAssembly.
#define KIND(value) _Generic((value), \
    bool: "flag", uint32_t: "u32", int32_t: "i32", uint64_t: "u64", int64_t: "i64", \
    float: "f32", double: "f64", const char *: "text", \
    oa_vec3: "vec3", oa_position: "position", oa_quat: "quat", oa_symmetric: "symmetric", default: "word")

#define QUOTE(text) #text
#define NAME(type) QUOTE(type)
#define ROW(path, kind, is_inner) {NAME(T), #path, kind, offsetof(T, path), is_inner},
#define SIZE {NAME(T), "", "", sizeof(T), true},
#define F(path) ROW(path, KIND(((T *)NULL)->path), false)
#define INNER(path) ROW(path, KIND(((T *)NULL)->path), true)
#define ID(path) ROW(path, "id", false)
#define FLAG(path) INNER(has.path)
// Each 64-bit number of a command is an id.
#define OF_COMMAND(path) ROW(path, _Generic(((T *)NULL)->path, uint64_t: "id", default: KIND(((T *)NULL)->path)), false)

// Of two rows for one field, the later counts.
static const field fields[] = {
#define T oa_command
    SIZE OA__EACH_MEMBER_oa_command(OF_COMMAND) OA__EACH_FLAGGED(FLAG) INNER(kind) INNER(restore)
    INNER(profile_name) INNER(profile) INNER(skeleton) INNER(bones) INNER(bone_count)
#undef T
#define T oa_profile_def
    SIZE OA__EACH_MEMBER_oa_profile_def(F) INNER(regions) INNER(region_count) INNER(rules) INNER(rule_count)
#undef T
#define T oa_region_def
    SIZE OA__EACH_MEMBER_oa_region_def(F) INNER(bones) INNER(bone_count)
#undef T
#define T oa_rule_def
    SIZE OA__EACH_MEMBER_oa_rule_def(F) INNER(magnitude.enabled) INNER(timing) INNER(module)
#undef T
#define T oa_skeleton
    SIZE INNER(names) INNER(parents) INNER(bone_count)
#undef T
#define T oa_transform
    SIZE F(position) F(rotation)
#undef T
#define T oa_client_def
    SIZE F(role) F(world) F(name) F(token) INNER(view) INNER(interest) INNER(replica) F(tick_rate) F(pulse_expiry_ms)
    F(queue_max) F(reset) F(failures_only) ID(seed) F(convention.axes) F(convention.cm_per_unit)
#undef T
#define T oa_client_status
    SIZE F(state) F(refusal) F(reason) ID(epoch) F(tick_rate) F(queued) F(sessions) F(resumes) F(round_trip_ns)
    F(bytes_sent) F(bytes_received) F(connections) F(redirects) F(is_restoring) F(restore_failures)
#undef T
#define T oa_command_result
    SIZE F(ticket) F(tick) F(kind) F(tag) ID(component) ID(key) F(outcome.result) F(outcome.generation)
    F(outcome.magnitude) INNER(outcome.has_magnitude) F(outcome.field) F(outcome.detail)
#undef T
#define T oa_restore_failure
    SIZE F(kind) ID(component) F(profile) F(outcome.result) F(outcome.field) F(outcome.detail)
#undef T
#define T oa_world_info
    SIZE F(name) ID(epoch) F(tick) F(dropped_ns) F(tick_rate) F(components) F(responses) F(authorities) F(viewers)
    F(node) F(time_scale) F(is_paused)
#undef T
#define T oa_node_info
    SIZE F(name) F(address) F(http_url) F(worlds) F(connections) F(load) F(is_draining) F(is_local)
#undef T
#define T oa_link_target
    SIZE F(address) F(ip) F(index)
#undef T
#define T oa_view
    SIZE F(stream) F(transform_rate) F(delivery_rate) F(response_values) F(motion_poses) F(motion_rate)
#undef T
#define T oa_interest
    SIZE INNER(components) INNER(component_count) F(center) F(radius)
#undef T
#define T oa_replica_def
    SIZE F(queue_bytes_max) F(convention.axes) F(convention.cm_per_unit) F(prediction_timeout_s)
#undef T
#define T oa_replica_status
    SIZE ID(epoch) F(complete_tick) F(position) F(delay_s) F(revision) F(tick_rate) F(snapshots) F(checksum_failures)
    F(has_stream) F(is_ready) F(is_exact) F(is_faulted)
#undef T
#define T oa_player_def
    SIZE ID(size) INNER(replica)
#undef T
#define T oa_player_status
    SIZE F(world) ID(epoch) F(start_unix_ms) F(first_tick) F(last_tick) F(position) F(damage_offset) F(tick_rate)
    F(simulation_version) F(part) F(end) F(is_damaged)
#undef T
#define T oa_response_start
    SIZE ID(component) F(tick) F(rule) ID(key) F(tag) F(gain) F(is_predicted)
#undef T
#define T oa_component_state
    SIZE ID(id) F(generation) F(mode) F(time_scale) F(blend_weight) F(response_count) F(active) F(accepting)
    F(transform.position) F(transform.rotation)
#undef T
#define T oa_response_state
    SIZE F(rule) ID(key) F(tag) F(value) F(age_s)
#undef T
#define T oa_convention
    SIZE F(axes) F(cm_per_unit)
#undef T
#define T oa_rig_def
    SIZE INNER(bone_count) INNER(names) INNER(parents) INNER(rest) INNER(overrides) INNER(override_count)
    F(convention.axes) F(convention.cm_per_unit)
#undef T
#define T oa_rig_info
    SIZE F(height) F(up) F(forward) F(forward_evidence) F(leg_count)
#undef T
#define T oa_silhouette
    SIZE INNER(region_count) INNER(contact_count) INNER(regions) INNER(contacts)
#undef T
#define T oa_region_pose
    SIZE F(region) F(length) F(pivot) F(offset) F(bend) F(stretch)
#undef T
#define T oa_contact
    SIZE F(module) F(bone) F(point) F(normal) F(depth) F(width) F(front)
#undef T
#define T oa_mesh
    SIZE INNER(vertex_count) INNER(positions) INNER(normals) INNER(out_positions) INNER(out_normals)
    INNER(bone_indices) INNER(bone_weights) INNER(bone_regions)
#undef T
#define T oa_bone_pose
    SIZE F(offset) F(rotation) F(scale)
#undef T
#define T oa_region_motion
    SIZE F(region) OA__EACH_MEMBER_oa_region_motion(F)
#undef T
    {0},
};
// clang-format on

// The rows, five words each, up to one that is all zero.
OA_API const void *oa_js_layout(void);
const void *oa_js_layout(void) {
    return fields;
}
