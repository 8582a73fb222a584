// The data that goes in and comes out. Keys are those of the scenario files and the C headers, which document them.
import type * as enums from "./enums.js";
import type * as schema from "./schema.gen.js";

type Word<Enum extends keyof typeof schema.ENUMS> = (typeof schema.ENUMS)[Enum][number];

/** A component's id or a signal's key, up to 2⁶⁴ − 1. Those that come back are bigints. */
export type Id = bigint | number | string;

export type Vec3 = [x: number, y: number, z: number];
export type Quat = [x: number, y: number, z: number, w: number];
/** `[x, y, z]`, or an object such as a three.js Vector3. */
export type Vec3Like = readonly number[] | { readonly x: number; readonly y: number; readonly z: number };
export type QuatLike =
  | readonly number[]
  | { readonly x: number; readonly y: number; readonly z: number; readonly w: number };

export interface Transform {
  position: Vec3;
  rotation: Quat;
}

export interface TransformLike {
  position?: Vec3Like;
  rotation?: QuatLike;
}

export type Phase = Word<"MotionPhase">;
export type Mode = Word<"Mode">;
export type ClientState = (typeof enums.CLIENT_STATES)[number];
export type Presence = (typeof enums.PRESENCES)[number];
export type SnapshotReason = Word<"SnapshotReason">;
export type Result = Exclude<Word<"Result">, "none"> | "expired" | "unknown_outcome" | "superseded";

/** A game's axes and unit. The default is Z up, right-handed, in centimetres. */
export interface Convention {
  axes?: (typeof enums.AXES)[number];
  cm_per_unit?: number;
}

// ---- Profiles and commands

export type TimeSettings = Required<schema.TimeSettings>;
export type Region = schema.Region;
/** It needs one timing model and one module. */
export type Rule = schema.Rule;
/** Always in centimetres with Z up, whatever the client's convention. */
export type Profile = schema.Profile;
export type Target = schema.Target;
export type CommandBodies = schema.Command;

/** A pose as scenario files have it: positions in 64ths of a unit from `origin`, and rotations at any scale. */
export interface PackedBones {
  origin?: Vec3Like;
  positions: readonly number[];
  rotations?: readonly number[];
}

/** A line of a scenario file without its tick, such as `{hit: {component: 7, damage: 40}}`. */
export type Command = { [Kind in keyof CommandBodies]: Record<Kind, CommandBodies[Kind]> }[keyof CommandBodies];

export interface CommandResult {
  ticket: number;
  /** In which it landed; 0 for the results that the SDK gives itself. */
  tick: number;
  kind: keyof CommandBodies;
  component: bigint;
  key: bigint;
  tag: number;
  result: Result;
  generation: number;
  magnitude: number | null;
  /** The bad field for `invalid`, or the limit for `over_limit`. */
  field: string | null;
  detail: string | null;
}

/** Something that a world had, and that a restore could not bring back. */
export interface RestoreFailure {
  /** Of the command that would have brought it back; "none" if that is not known. */
  kind: keyof CommandBodies | "none";
  /** 0 for a profile, or a setting of the world. */
  component: bigint;
  /** The name of the profile, or of the one that a spawn needed; otherwise "". */
  profile: string;
  result: Result;
  field: string | null;
  detail: string | null;
}

// ---- Viewing

export interface View {
  stream?: (typeof enums.STREAMS)[number];
  transform_rate?: number;
  delivery_rate?: number;
  response_values?: boolean;
  motion_rate?: number;
  motion_poses?: boolean;
}

/** The components that are listed, and those in the sphere. */
export interface Interest {
  components?: readonly Id[];
  center?: Vec3Like;
  radius?: number;
}

export interface ClientStatus {
  state: ClientState;
  refusal: Word<"RefusalCode">;
  reason: string;
  epoch: bigint;
  tick_rate: number;
  queued: number;
  sessions: number;
  resumes: number;
  round_trip_ns: number;
  bytes_sent: number;
  bytes_received: number;
  connections: number;
  redirects: number;
  is_restoring: boolean;
  /** How many things its restores could not bring back. */
  restore_failures: number;
}

export interface WorldInfo {
  name: string;
  /** Without its timed layers. */
  time_scale: number;
  is_paused: boolean;
  epoch: bigint;
  tick: number;
  dropped_ns: number;
  tick_rate: number;
  components: number;
  responses: number;
  authorities: number;
  viewers: number;
  /** The node of a cluster that owns it; "" without a cluster. */
  node: string;
}

export interface NodeInfo {
  name: string;
  /** HOST:PORT. */
  address: string;
  /** Of its inspector, or "". */
  http_url: string;
  worlds: number;
  connections: number;
  /** The share of its threads' time that ticks take, from 0 to 1. */
  load: number;
  is_draining: boolean;
  /** It is the one that answered. */
  is_local: boolean;
}

export interface ReplicaStatus {
  epoch: bigint;
  complete_tick: number;
  position: number;
  delay_s: number;
  revision: number;
  tick_rate: number;
  snapshots: number;
  checksum_failures: number;
  has_stream: boolean;
  is_ready: boolean;
  is_exact: boolean;
  is_faulted: boolean;
}

export interface PlayerStatus {
  world: string;
  epoch: bigint;
  start_unix_ms: number;
  first_tick: number;
  last_tick: number;
  position: number;
  tick_rate: number;
  simulation_version: number;
  part: number;
  end: (typeof enums.RECORDING_ENDS)[number];
  is_damaged: boolean;
  damage_offset: number;
}

export interface ResponseStart {
  component: bigint;
  tick: number;
  rule: string;
  key: bigint;
  tag: number;
  gain: number;
  is_predicted: boolean;
}

export interface ComponentState {
  id: bigint;
  generation: number;
  mode: Mode;
  time_scale: number;
  blend_weight: number;
  response_count: number;
  active: boolean;
  accepting: boolean;
  transform: Transform;
}

export type RigPart = Exclude<(typeof enums.RIG_PARTS)[number], "none">;

/** What told a rig that a bone is a part, or which way the body faces. */
export type Evidence = (typeof enums.EVIDENCE)[number];

export interface ProfileSummary {
  name: string;
  rules: { name: string; module: Word<"Module"> }[];
}

export interface ResponseState {
  /** Since it started or was last retargeted, on its component's clock. 0 on the state stream. */
  age_s: number;
  rule: string;
  key: bigint;
  tag: number;
  value: number;
}

export interface RegionPose {
  region: number;
  length: number;
  pivot: Vec3;
  offset: Vec3;
  bend: Vec3;
  stretch: [xx: number, yy: number, zz: number, xy: number, xz: number, yz: number];
}

export interface Contact {
  module: "contact_dent" | "impact_ripple";
  bone: number;
  point: Vec3;
  normal: Vec3;
  depth: number;
  width: number;
  front: number;
}

export interface Silhouette {
  regions: RegionPose[];
  contacts: Contact[];
}

export interface BonePose {
  offset: Vec3;
  rotation: Quat;
  scale: Vec3;
}

export interface Skeleton {
  names: string[];
  parents: number[];
}

export interface RegionMotion {
  region: string;
  base_bone: number;
  tip_bone: number;
  features: Record<
    "linear_velocity" | "linear_acceleration" | "angular_velocity" | "angular_acceleration" | "tip_velocity",
    Vec3
  > & {
    has_tip_velocity: boolean;
    sample_delta_seconds: number;
    measurement_scales: { region_length: number; body_height: number };
  };
  phase: Record<"phase" | "previous_phase" | "action_entry_previous_phase", Phase> &
    Record<
      | "strength"
      | "previous_stage_strength"
      | "confidence"
      | "motion_energy"
      | "action_energy"
      | "preparation_energy"
      | "energy_trend"
      | "estimated_time_to_action"
      | "action_tempo_seconds"
      | "time_in_phase"
      | "previous_phase_duration"
      | "authored_stage_progress"
      | "cycle_id"
      | "action_id"
      | "direction_alignment",
      number
    > &
    Record<"phase_changed" | "has_authored_stage_progress" | "action_axis_provisional", boolean> & {
      timing_source: Word<"TimingSource">;
      action_axis: Vec3;
    };
}
