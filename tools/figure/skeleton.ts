// The figure's bones. Here, as in glTF, units are metres, Y is up, and the figure faces +Z with its left hand at +X.
import { Bone, Vector3 } from "three";

export type Triple = readonly [x: number, y: number, z: number];

export const SIDES = { Left: 1, Right: -1 } as const;
export type Side = keyof typeof SIDES;

// Where each joint is in the T-pose, in which no bone is turned. The right side mirrors the left.
const TRUNK = {
  Hips: [0, 0.96, 0],
  Spine: [0, 1.07, 0],
  Chest: [0, 1.23, 0],
  Neck: [0, 1.46, 0],
  Head: [0, 1.55, 0],
} as const;
const ARM = {
  Shoulder: [0.05, 1.4, 0],
  UpperArm: [0.215, 1.4, 0],
  LowerArm: [0.5, 1.4, 0],
  Hand: [0.75, 1.4, 0],
} as const;
const LEG = {
  UpperLeg: [0.1, 0.91, 0],
  LowerLeg: [0.1, 0.5, 0],
  Foot: [0.1, 0.09, 0],
  Toes: [0.1, 0.03, 0.12],
} as const;

export type TrunkBone = keyof typeof TRUNK;
export type LimbBone = keyof typeof ARM | keyof typeof LEG;
export type BoneName = TrunkBone | `${Side}${LimbBone}`;
export type Bones = Record<BoneName, Bone>;

export const eachSide = Object.keys(SIDES) as Side[];

/** Parents come before their children. */
export function makeBones(): Bones {
  const bones: Record<string, Bone> = {};
  const addChain = (joints: Record<string, Triple>, parent?: Bone, side?: Side): void => {
    for (const [name, [x, y, z]] of Object.entries(joints)) {
      const bone = new Bone();
      bone.name = (side ?? "") + name;
      bone.position.set(x * SIDES[side ?? "Left"], y, z);
      if (parent) bone.position.sub(parent.getWorldPosition(new Vector3()));
      parent?.add(bone);
      bones[bone.name] = parent = bone;
    }
  };
  addChain(TRUNK);
  for (const side of eachSide) addChain(ARM, bones.Chest, side);
  for (const side of eachSide) addChain(LEG, bones.Hips, side);
  return bones as Bones;
}
