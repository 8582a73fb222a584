#include "image/parts.h"

#include "hosting/origins.h"
#include "maths/scalar.h"
#include "overanim/image/v1/image.pb-c.h"
#include "scene/responses.h"

#include <float.h>
#include <math.h>

// The ranges are what the simulation's arithmetic can bear.
#define UP_TO(limit) .high = (double)(limit)
#define WITHIN(limit) .low = -(double)(limit), .high = (double)(limit)
#define POSITIVE .low = 1e-30, .high = 1e18
#define SHARE UP_TO(1)
#define SECONDS UP_TO(3600)
#define DURATION UP_TO(3600 * OA__NS_PER_S)
#define SPAN UP_TO(INT64_MAX / 4)
#define TICK UP_TO(UINT64_C(1) << 40)
#define SCALE_MAX 100

#define OA_STRUCT oa_vec3
static const oa_layout vector =
    OA_LAYOUT(overanim__v1__vec3__descriptor, {OA_MEMBER(x)}, {OA_MEMBER(y)}, {OA_MEMBER(z)});
#undef OA_STRUCT

#define OA_STRUCT oa_position
const oa_layout oa_position_layout =
    OA_LAYOUT(overanim__v1__position__descriptor, {OA_MEMBER(x)}, {OA_MEMBER(y)}, {OA_MEMBER(z)});
#undef OA_STRUCT

#define OA_STRUCT oa_quat
const oa_layout oa_rotation_layout =
    OA_LAYOUT(overanim__v1__quat__descriptor, {OA_MEMBER(x), WITHIN(FLT_MAX)}, {OA_MEMBER(y), WITHIN(FLT_MAX)},
              {OA_MEMBER(z), WITHIN(FLT_MAX)}, {OA_MEMBER(w), WITHIN(FLT_MAX)});
#undef OA_STRUCT

#define OA_STRUCT oa_time_settings
const oa_layout oa_time_settings_layout = OA_LAYOUT(
    overanim__v1__time_settings__descriptor, {OA_MEMBER(time_dilation_policy)},
    {OA_MEMBER(slow_motion_disable_threshold), SHARE}, {OA_MEMBER(slow_motion_resume_hysteresis), SHARE},
    {OA_MEMBER(slow_motion_silhouette_policy)}, {OA_MEMBER(slow_motion_silhouette_blend_duration), SECONDS},
    {OA_MEMBER(pause_behavior)}, {OA_MEMBER(pause_return_policy)}, {OA_MEMBER(pause_return_blend_duration), SECONDS});
#undef OA_STRUCT

#define OA_STRUCT oa_saved_room
const oa_layout oa_room_layout =
    OA_LAYOUT(overanim__image__v1__world_image__descriptor, {OA_MEMBER(version)}, {OA_MEMBER(simulation_version)},
              {OA_MEMBER(name)}, {OA_MEMBER(epoch)}, {OA_MEMBER(dropped_ns), SPAN}, {OA_MEMBER(unattended_ns), SPAN},
              {OA_MEMBER(settings_owner)}, {OA_MEMBER_AT(has_lost_grant, uses_visibility)}, {OA_MEMBER(session_count)},
              {OA_BY_HAND(authorities)}, {OA_BY_HAND(grants)}, {OA_BY_HAND(state)},
              {OA_MEMBER(recording_part), UP_TO(INT32_MAX)}, {OA_MEMBER(recording_start_unix_ms), UP_TO(1e14)},
              {OA_BY_HAND(check)}, {OA_BY_HAND(settings)}, {OA_BY_HAND(owners)}, {OA_BY_HAND(held_states)},
              {OA_MEMBER(era), UP_TO(OA_ERA_MAX + 1)}, {OA_MEMBER(generation_floor)}, {OA_BY_HAND(ancestors)},
              {OA_BY_HAND(origins)}, {OA_BY_HAND(sent_profiles)}, {OA_BY_HAND(list_owners)});
#undef OA_STRUCT

#define OA_STRUCT oa_saved_authority
const oa_layout oa_authority_layout =
    OA_LAYOUT(overanim__image__v1__authority__descriptor, {OA_MEMBER(owner)}, {OA_MEMBER(resume_token)},
              {OA_MEMBER(instance)}, {OA_MEMBER(attempt)}, {OA_MEMBER(is_resumable)}, {OA_MEMBER(is_leaving)},
              {OA_MEMBER(absent_ns), SPAN}, {OA_MEMBER(last_batch)}, {OA_MEMBER(waiting)}, {OA_MEMBER(unseen)},
              {OA_MEMBER(forgotten_through)}, {OA_MEMBER(keeps_copy)}, {OA_MEMBER(is_copy_awaited)},
              {OA_MEMBER(is_copy_current)}, {OA_MEMBER(changes_number)}, {OA_BY_HAND(lost)}, {OA_MEMBER(lost_through)});
#undef OA_STRUCT

#define OA_STRUCT oa_saved_grant
const oa_layout oa_grant_layout =
    OA_LAYOUT(overanim__image__v1__grant__descriptor, {OA_MEMBER(viewer)}, {OA_BY_HAND(components)});
#undef OA_STRUCT

#define OA_STRUCT oa_saved_state
const oa_layout oa_state_layout =
    OA_LAYOUT(overanim__image__v1__world_state__descriptor,
              {OA_MEMBER(tick_rate), .low = OA_TICK_RATE_MIN, .high = OA_TICK_RATE_MAX}, {OA_MEMBER(checksum)},
              {OA_BY_HAND(clocks)}, {OA_BY_HAND(layers)}, {OA_BY_HAND(profiles)}, {OA_BY_HAND(retired_profiles)},
              {OA_BY_HAND(classes)}, {OA_BY_HAND(components)}, {OA_BY_HAND(free_classes)}, {OA_BY_HAND(free_slots)},
              {OA_BY_HAND(layered)}, {OA_BY_HAND(responses)}, {OA_BY_HAND(impacts)}, {OA_BY_HAND(figures)},
              {OA_BY_HAND(busy_slots)});
#undef OA_STRUCT

#define OA_STRUCT oa_world
const oa_layout oa_clocks_layout =
    OA_LAYOUT(overanim__image__v1__clocks__descriptor, {OA_MEMBER_AT(tick, scene.tick), TICK}, {OA_MEMBER(game_ns)},
              {OA_MEMBER(unpaused_ns)}, {OA_MEMBER(moment)}, {OA_MEMBER(last_generation)},
              {OA_MEMBER(base_scale), UP_TO(SCALE_MAX)}, {OA_MEMBER(scale), UP_TO(SCALE_MAX *SCALE_MAX)},
              {OA_MEMBER(is_paused)}, {OA_MEMBER(is_enabled)});
#undef OA_STRUCT

#define OA_STRUCT oa__layer
const oa_layout oa_layer_layout =
    OA_LAYOUT(overanim__image__v1__layer__descriptor, {OA_MEMBER(scale), UP_TO(SCALE_MAX)}, {OA_MEMBER(runs_out_ns)});
#undef OA_STRUCT

#define OA_STRUCT oa__layered
const oa_layout oa_layered_layout =
    OA_LAYOUT(overanim__image__v1__layered__descriptor, {OA_MEMBER(slot)}, {OA_BY_HAND(layers)});
#undef OA_STRUCT

#define OA_STRUCT oa_saved_class
const oa_layout oa_class_layout = OA_LAYOUT(
    overanim__image__v1__time_class__descriptor,
    {OA_MEMBER_AT(settings, state.settings), .layout = &oa_time_settings_layout},
    {OA_MEMBER_AT(base_scale, state.base_scale), UP_TO(SCALE_MAX)}, {OA_MEMBER_AT(is_enabled, state.is_enabled)},
    {OA_MEMBER_AT(is_suppressed, state.is_suppressed)}, {OA_MEMBER_AT(mode, state.pace.mode)},
    {OA_MEMBER_AT(time_scale, state.pace.time_scale), UP_TO(1e8)},
    {OA_MEMBER_AT(rate_ns, state.pace.rate_ns), UP_TO(OA__RATE_MAX_NS)},
    {OA_MEMBER_AT(return_ns, state.pace.return_ns), DURATION},
    {OA_MEMBER_AT(return_tick, state.pace.return_tick), TICK}, {OA_MEMBER(transition_at)}, {OA_MEMBER(is_shared)});
#undef OA_STRUCT

#define OA_STRUCT oa_saved_component
const oa_layout oa_component_layout = OA_LAYOUT(
    overanim__image__v1__component__descriptor, {OA_MEMBER(id)}, {OA_MEMBER(generation)}, {OA_MEMBER(profile)},
    {OA_MEMBER(time_class)}, {OA_MEMBER_AT(position, transform.position), .layout = &oa_position_layout},
    {OA_MEMBER_AT(rotation, transform.rotation), .layout = &oa_rotation_layout}, {OA_MEMBER_AT(owner, member.owner)},
    {OA_MEMBER_AT(transition_at, member.transition_at)}, {OA_MEMBER_AT(joined_at, member.joined_at)});
#undef OA_STRUCT

#define OA_STRUCT oa_saved_response
const oa_layout oa_response_layout = OA_LAYOUT(
    overanim__image__v1__response__descriptor, {OA_MEMBER(slot)}, {OA_MEMBER(retired_profile)},
    {OA_MEMBER_AT(rule, running.cause.rule)}, {OA_MEMBER_AT(region, running.cause.region)},
    {OA_MEMBER_AT(serial, running.cause.serial)}, {OA_MEMBER_AT(key, running.cause.key)},
    {OA_MEMBER_AT(tag, running.cause.tag)}, {OA_MEMBER_AT(gain, running.cause.gain), WITHIN(1e6)},
    {OA_MEMBER_AT(axis, running.cause.axis)}, {OA_MEMBER_AT(point_x, running.cause.point[0]), WITHIN(OA__POINT_MAX)},
    {OA_MEMBER_AT(point_y, running.cause.point[1]), WITHIN(OA__POINT_MAX)},
    {OA_MEMBER_AT(point_z, running.cause.point[2]), WITHIN(OA__POINT_MAX)}, {OA_MEMBER_AT(bone, running.cause.bone)},
    {OA_MEMBER_AT(age_ns, running.age_ns), UP_TO(OA__AGE_MAX_NS)}, {OA_MEMBER_AT(fade_ns, running.fade_ns), DURATION},
    {OA_MEMBER_AT(fade_tick, running.fade_tick), TICK}, {OA_MEMBER_AT(from_value, running.from_value), WITHIN(1e7)},
    {OA_MEMBER_AT(from_velocity, running.from_velocity), WITHIN(1e10)},
    {OA_MEMBER_AT(is_released, running.is_released)}, {OA_MEMBER(owner)}, {OA_MEMBER(state_key)},
    {OA_MEMBER(place), UP_TO(OA_RESPONSES_MAX - 1)}, {OA_MEMBER_AT(site, running.cause.site.code)},
    {OA_MEMBER_AT(bone_key, running.cause.site.bone_key)},
    {OA_MEMBER_AT(site_x, running.cause.site.point[0]), WITHIN(OA__POINT_MAX)},
    {OA_MEMBER_AT(site_y, running.cause.site.point[1]), WITHIN(OA__POINT_MAX)},
    {OA_MEMBER_AT(site_z, running.cause.site.point[2]), WITHIN(OA__POINT_MAX)});
#undef OA_STRUCT

#define OA_STRUCT oa__record
const oa_layout oa_impact_layout =
    OA_LAYOUT(overanim__image__v1__impact__descriptor, {OA_MEMBER(slot)}, {OA_MEMBER(family)}, {OA_MEMBER(has_contact)},
              {OA_MEMBER(contact), .layout = &oa_position_layout}, {OA_MEMBER(magnitude)}, {OA_MEMBER(is_collision)},
              {OA_MEMBER(made_at)}, {OA_MEMBER(game_ns)}, {OA_MEMBER(tick), TICK}, {OA_MEMBER(window_ns), DURATION},
              {OA_MEMBER(blow)});
#undef OA_STRUCT

#define OA_STRUCT oa__figure
const oa_layout oa_figure_layout = OA_LAYOUT(
    overanim__image__v1__figure__descriptor, {OA_MEMBER(slot)}, {OA_MEMBER(has_pose)}, {OA_MEMBER(changed_tick), TICK},
    {OA_MEMBER(skeleton_tick), TICK}, {OA_MEMBER(origin), .layout = &oa_position_layout}, {OA_BY_HAND(bones)},
    {OA_BY_HAND(analyzer)}, {OA_BY_HAND(tracks)});
#undef OA_STRUCT

#define OA_STRUCT oa_saved_bone
const oa_layout oa_bone_layout =
    OA_LAYOUT(overanim__image__v1__bone__descriptor, {OA_MEMBER(name)}, {OA_MEMBER(parent)},
              {OA_MEMBER_AT(position, placed.position), .layout = &vector},
              {OA_MEMBER_AT(rotation, placed.rotation), .layout = &oa_rotation_layout});
#undef OA_STRUCT

#define OA_STRUCT oa__rig
const oa_layout oa_analyzer_layout = OA_LAYOUT(
    overanim__image__v1__analyzer__descriptor, {OA_MEMBER(clock_s)}, {OA_MEMBER(posed_at_s)},
    {OA_MEMBER(transition_at)}, {OA_MEMBER(author)}, {OA_MEMBER_AT(pose_count, analyzer.pose_count), UP_TO(2)},
    {OA_MEMBER_AT(time_s, analyzer.time_s)}, {OA_MEMBER_AT(age_s, analyzer.age_s), SECONDS},
    {OA_MEMBER_AT(hips, analyzer.hips), .layout = &oa_position_layout}, {OA_MEMBER_AT(cruise, analyzer.cruise)},
    {OA_MEMBER_AT(climb, analyzer.climb)}, {OA_MEMBER_AT(stride, analyzer.stride)},
    {OA_MEMBER_AT(last_action_id, analyzer.last_action_id), UP_TO(INT32_MAX)});
#undef OA_STRUCT

#define OA_STRUCT oa_motion_features
static const oa_layout features =
    OA_LAYOUT(overanim__image__v1__features__descriptor, {OA_MEMBER(linear_velocity), .layout = &vector},
              {OA_MEMBER(linear_acceleration), .layout = &vector}, {OA_MEMBER(angular_velocity), .layout = &vector},
              {OA_MEMBER(angular_acceleration), .layout = &vector}, {OA_MEMBER(tip_velocity), .layout = &vector},
              {OA_MEMBER_AT(tip_present, has_tip_velocity)}, {OA_MEMBER(sample_delta_seconds), POSITIVE},
              {OA_MEMBER_AT(region_length, measurement_scales.region_length), POSITIVE},
              {OA_MEMBER_AT(body_height, measurement_scales.body_height), POSITIVE});
#undef OA_STRUCT

#define OA_STRUCT oa_motion_phase_snapshot
static const oa_layout phase =
    OA_LAYOUT(overanim__image__v1__phase__descriptor, {OA_MEMBER(phase)}, {OA_MEMBER(previous_phase)},
              {OA_MEMBER(action_entry_previous_phase)}, {OA_MEMBER(timing_source)}, {OA_MEMBER(strength), SHARE},
              {OA_MEMBER(previous_stage_strength), SHARE}, {OA_MEMBER(confidence), SHARE}, {OA_MEMBER(motion_energy)},
              {OA_MEMBER(action_energy)}, {OA_MEMBER(preparation_energy)}, {OA_MEMBER(energy_trend)},
              {OA_MEMBER(estimated_time_to_action)}, {OA_MEMBER(action_tempo_seconds)}, {OA_MEMBER(time_in_phase)},
              {OA_MEMBER(previous_phase_duration)}, {OA_MEMBER(authored_stage_progress), SHARE},
              {OA_MEMBER(cycle_id), UP_TO(INT32_MAX)}, {OA_MEMBER(action_id), UP_TO(INT32_MAX)},
              {OA_MEMBER(direction_alignment)}, {OA_MEMBER(action_axis), .layout = &vector}, {OA_MEMBER(phase_changed)},
              {OA_MEMBER_AT(progress_present, has_authored_stage_progress)}, {OA_MEMBER(action_axis_provisional)});
#undef OA_STRUCT

#define OA_STRUCT oa__stages
static const oa_layout stages =
    OA_LAYOUT(overanim__image__v1__stages__descriptor, {OA_MEMBER(snapshot), .layout = &phase},
              {OA_MEMBER(peak), UP_TO(INFINITY)}, {OA_MEMBER(trough), UP_TO(INFINITY)}, {OA_MEMBER(since_action)},
              {OA_MEMBER(top_speed)}, {OA_MEMBER(slow_energy)}, {OA_MEMBER(calm_s)}, {OA_MEMBER(stirring_s)},
              {OA_MEMBER(hush_s)}, {OA_MEMBER(told_strength)}, {OA_MEMBER(has_authored_axis)}, {OA_MEMBER(has_rested)});
#undef OA_STRUCT

#define OA_STRUCT oa__track
const oa_layout oa_track_layout = OA_LAYOUT(
    overanim__image__v1__track__descriptor, {OA_MEMBER(features), .layout = &features},
    {OA_MEMBER(stages), .layout = &stages}, {OA_MEMBER_AT(base_position, base), .layout = &vector},
    {OA_MEMBER_AT(tip_position, tip), .layout = &vector}, {OA_MEMBER(rotation), .layout = &oa_rotation_layout},
    {OA_MEMBER(base_velocity), .layout = &vector}, {OA_MEMBER(tip_velocity), .layout = &vector},
    {OA_MEMBER(group_action_id), UP_TO(INT32_MAX)}, {OA_MEMBER(group_open_s)});
#undef OA_STRUCT
