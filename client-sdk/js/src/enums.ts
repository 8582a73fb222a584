// The names of the C enums' values, each at its number. Those that the schema has are generated.
import { ENUMS, FIELD_ENUMS as SCHEMA_FIELD_ENUMS } from "./schema.gen.js";

export const PHASES = ENUMS.MotionPhase;
export const TIME_DILATION_POLICIES = ENUMS.TimeDilationPolicy;
export const SILHOUETTE_POLICIES = ENUMS.SilhouettePolicy;
export const PAUSE_BEHAVIORS = ENUMS.PauseBehavior;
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
export const AXES = ["z_up_right_handed", "z_up_left_handed", "y_up_right_handed", "y_up_left_handed"] as const;
export const STREAMS = ["events", "state"] as const;
export const CLIENT_STATES = ["connecting", "ready", "closing", "closed"] as const;
export const PRESENCES = ["spawned", "entered", "left", "despawned"] as const;
export const RECORDING_ENDS = ["cut", "closed", "rotated", "excerpt", "damaged"] as const;

/** The enum of each whole-number field that has one, by its struct and path, or else by its name. */
export const FIELD_ENUMS: Readonly<Partial<Record<string, readonly string[]>>> = {
  ...SCHEMA_FIELD_ENUMS,
  axes: AXES,
  end: RECORDING_ENDS,
  forward_evidence: EVIDENCE,
  kind: ENUMS.Command,
  mode: ENUMS.Mode,
  module: ENUMS.Module,
  refusal: ENUMS.RefusalCode,
  role: ENUMS.Role,
  state: CLIENT_STATES,
  stream: STREAMS,
  timing: ENUMS.Timing,
};

/** The name of `value`. One from a later version of the daemon reads "unknown". */
export function nameOf<Name extends string>(names: readonly Name[], value: number): Name {
  return names[value] ?? ("unknown" as Name);
}
