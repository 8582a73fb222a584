// The names of the C enums' values, each at its number.

export const COMMAND_KINDS = [
  "none",
  "spawn",
  "despawn",
  "configure",
  "enable",
  "dilation",
  "pause",
  "signal",
  "hit",
  "collision",
  "transform",
  "pose_cut",
  "release",
  "profile",
  "close",
  "skeleton",
  "pose",
  "stage",
] as const;
export const CHANNELS = [
  "custom",
  "manual_preview",
  "attack_swing",
  "hit_impact",
  "wide_spread",
  "collision_impact",
  "animation_accent",
] as const;
export const SIGNAL_SOURCES = ["manual", "motion_analyzer", "anim_notify", "gameplay_event"] as const;
export const LIFECYCLES = ["pulse", "state_update", "state_end"] as const;
export const SPACES = ["world", "component", "bone", "contact_on_bone"] as const;
export const PHASES = ["stable", "anticipation", "action", "overshoot", "recoil", "settle"] as const;
export const TIMING_SOURCES = ["automatic_analysis", "authored_curve", "authored_marker"] as const;
export const TIME_DILATION_POLICIES = [
  "follow_game_time",
  "ignore_time_dilation",
  "disable_during_slow_motion",
] as const;
export const SILHOUETTE_POLICIES = ["immediate_reset", "blend_to_source"] as const;
export const PAUSE_BEHAVIORS = [
  "freeze_current_silhouette",
  "return_to_source_pose",
  "finish_existing_effects_in_real_time",
] as const;
export const BODY_PARTS = ["none", "left_arm", "right_arm", "left_leg", "right_leg", "torso", "head"] as const;
export const ACTIVATIONS = ["any", "manual_only", "motion_only", "anim_notify_only", "gameplay_event_only"] as const;
export const REGION_CHOICES = ["fixed", "nearest", "source"] as const;
export const DIRECTIONS = ["along_signal", "against_signal", "contact_normal", "fixed"] as const;
export const MAGNITUDE_SOURCES = [
  "signal",
  "linear_speed",
  "linear_acceleration",
  "angular_speed",
  "angular_acceleration",
  "tip_speed",
] as const;
export const TIMINGS = ["none", "envelope", "spring", "sustained", "six_stage"] as const;
export const MODULES = [
  "none",
  "squash_stretch",
  "spread",
  "offset",
  "bend",
  "contact_dent",
  "impact_ripple",
  "recoil",
] as const;
export const RIG_PARTS = [
  "none",
  "hips",
  "spine",
  "chest",
  "neck",
  "head",
  "left_upper_arm",
  "left_forearm",
  "left_hand",
  "right_upper_arm",
  "right_forearm",
  "right_hand",
  "left_thigh",
  "left_shin",
  "left_foot",
  "right_thigh",
  "right_shin",
  "right_foot",
] as const;
export const EVIDENCE = ["not_found", "name", "shape", "override"] as const;
export const MODES = ["running", "frozen", "finishing", "returning", "inactive"] as const;
export const AXES = ["z_up_right_handed", "z_up_left_handed", "y_up_right_handed", "y_up_left_handed"] as const;
export const STREAMS = ["events", "state"] as const;
export const ROLES = ["none", "authority", "viewer", "admin"] as const;
export const CLIENT_STATES = ["connecting", "ready", "closing", "closed"] as const;
export const PRESENCES = ["spawned", "entered", "left", "despawned"] as const;
export const SNAPSHOT_REASONS = ["join", "backlog", "request", "restart"] as const;
export const RECORDING_ENDS = ["cut", "closed", "rotated", "excerpt", "damaged"] as const;
export const REFUSALS = [
  "none",
  "malformed",
  "too_large",
  "out_of_order",
  "unsupported_version",
  "forbidden",
  "over_limit",
  "timed_out",
  "displaced",
  "shutting_down",
  "world_closed",
  "unauthenticated",
  "token_expired",
  "redirect",
  "unavailable",
] as const;

/** The enum of each whole-number field that has one, by its struct and path, or else by its name. */
export const FIELD_ENUMS: Readonly<Partial<Record<string, readonly string[]>>> = {
  "oa_region_def.part": BODY_PARTS,
  "oa_rule_def.magnitude.source": MAGNITUDE_SOURCES,
  action_entry_previous_phase: PHASES,
  activation: ACTIVATIONS,
  axes: AXES,
  channel: CHANNELS,
  direction: DIRECTIONS,
  end: RECORDING_ENDS,
  forward_evidence: EVIDENCE,
  kind: COMMAND_KINDS,
  lifecycle: LIFECYCLES,
  mode: MODES,
  module: MODULES,
  pause_behavior: PAUSE_BEHAVIORS,
  pause_return_policy: SILHOUETTE_POLICIES,
  phase: PHASES,
  previous_phase: PHASES,
  refusal: REFUSALS,
  region_choice: REGION_CHOICES,
  role: ROLES,
  slow_motion_silhouette_policy: SILHOUETTE_POLICIES,
  source: SIGNAL_SOURCES,
  space: SPACES,
  state: CLIENT_STATES,
  stream: STREAMS,
  time_dilation_policy: TIME_DILATION_POLICIES,
  timing: TIMINGS,
  timing_source: TIMING_SOURCES,
};

/** The name of `value`. One from a later version of the daemon reads "unknown". */
export function nameOf<Name extends string>(names: readonly Name[], value: number): Name {
  return names[value] ?? ("unknown" as Name);
}
