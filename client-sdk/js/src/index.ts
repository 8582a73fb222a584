// The overanim SDK. docs/javascript.md is its manual.
export { type BatchTiming, Client, type ClientOptions } from "./client.js";
export { PAUSE_BEHAVIORS, PHASES, SILHOUETTE_POLICIES, TIME_DILATION_POLICIES } from "./enums.js";
export { Player } from "./player.js";
export {
  boneId,
  type BoneLocator,
  type Mesh,
  RelayedReplica,
  Replica,
  type ReplicaCallbacks,
  type ReplicaOptions,
} from "./replica.js";
export { BONE_FLOATS, Rig, type RigOptions, type RigSkeleton } from "./rig.js";
export {
  type Link,
  type LinkEvents,
  type Redirect,
  type Transport,
  webSocket,
  type WebSocketClass,
  type WebSocketLike,
} from "./transport.js";
export type * from "./types.js";
export { OveranimError, SHADER_BLOCK_FLOATS } from "./wasm.js";
