// A pose says where the trunk, fists and feet are. This finds the turn of each bone from that.
import { type Bone, Euler, MathUtils, Matrix4, Quaternion, Vector3 } from "three";

import { type Bones, eachSide, type Side, SIDES, type Triple } from "./skeleton.js";

/** From the wrist to the middle of the glove. */
const FIST_REACH = 0.09;

/**
 * All in the figure's own space. A turn is in degrees: forward and down, to the left, and tilted to the right.
 * An elbow or a knee is the way that it points, and a foot is where its ankle is.
 */
export type Pose = Record<
  | "hips"
  | "hipsTurn"
  | "chestTurn"
  | "headTurn"
  | `${Lowercase<Side>}${"Fist" | "Elbow" | "Foot" | "FootTurn" | "Knee"}`,
  Triple
>;

function turnOf(degrees: Triple): Quaternion {
  const [pitch, yaw, roll] = degrees.map((angle) => MathUtils.degToRad(angle));
  return new Quaternion().setFromEuler(new Euler(pitch, yaw, roll, "YXZ"));
}

function turnTo(bone: Bone, turn: Quaternion): void {
  bone.quaternion.copy(bone.parent?.getWorldQuaternion(new Quaternion()).invert().multiply(turn) ?? turn);
}

function frameOf(along: Vector3, hinge: Vector3): Quaternion {
  return new Quaternion().setFromRotationMatrix(new Matrix4().makeBasis(along, hinge, along.clone().cross(hinge)));
}

interface Limb {
  bones: [upper: Bone, lower: Bone, end: Bone];
  /** How far its tip is beyond the last joint. */
  beyond: number;
  /** The way that its middle joint points in the T-pose. */
  restBend: Triple;
}

/** Brings the limb's tip to `target`, or as near as it goes. */
function reach({ bones: [upper, lower, end], beyond, restBend }: Limb, target: Triple, bend: Triple): void {
  const [a, b] = [lower.position.length(), end.position.length() + beyond];
  const way = new Vector3(...target).sub(upper.getWorldPosition(new Vector3()));
  const c = Math.min(way.length(), 0.999 * (a + b));
  const hinge = way
    .normalize()
    .clone()
    .cross(new Vector3(...bend))
    .normalize();
  const restAlong = lower.position.clone().normalize();
  const fromRest = frameOf(restAlong, restAlong.clone().cross(new Vector3(...restBend))).invert();
  const aim = (bone: Bone, angle: number): void =>
    turnTo(bone, frameOf(way.clone().applyAxisAngle(hinge, angle), hinge).multiply(fromRest));
  aim(upper, Math.acos((a * a + c * c - b * b) / (2 * a * c)));
  aim(lower, -Math.acos((b * b + c * c - a * a) / (2 * b * c)));
}

export function applyPose(bones: Bones, pose: Pose): void {
  const [hips, chest, head] = [turnOf(pose.hipsTurn), turnOf(pose.chestTurn), turnOf(pose.headTurn)];
  bones.Hips.position.set(...pose.hips);
  turnTo(bones.Hips, hips);
  turnTo(bones.Spine, hips.clone().slerp(chest, 0.5));
  turnTo(bones.Chest, chest);
  turnTo(bones.Neck, chest.clone().slerp(head, 0.5));
  turnTo(bones.Head, head);
  for (const side of eachSide) {
    const own = SIDES[side] > 0 ? "left" : "right";
    const arm: Limb["bones"] = [bones[`${side}UpperArm`], bones[`${side}LowerArm`], bones[`${side}Hand`]];
    const leg: Limb["bones"] = [bones[`${side}UpperLeg`], bones[`${side}LowerLeg`], bones[`${side}Foot`]];
    reach({ bones: arm, beyond: FIST_REACH, restBend: [0, 0, -1] }, pose[`${own}Fist`], pose[`${own}Elbow`]);
    reach({ bones: leg, beyond: 0, restBend: [0, 0, 1] }, pose[`${own}Foot`], pose[`${own}Knee`]);
    const [pitch] = pose[`${own}FootTurn`];
    turnTo(bones[`${side}Foot`], turnOf(pose[`${own}FootTurn`]));
    // The toes stay flat under a raised heel.
    bones[`${side}Toes`].quaternion.copy(turnOf([-Math.max(pitch, 0), 0, 0]));
  }
}
