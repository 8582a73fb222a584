import { Matrix4, type Object3D, Quaternion, Vector3 } from "three";

import type { Convention } from "../types.js";

/** three.js's own: Y up, right-handed, in metres. */
export const THREE_CONVENTION: Readonly<Convention> = { axes: "y_up_right_handed", cm_per_unit: 100 };

const position = new Vector3();
const rotation = new Quaternion();
const scale = new Vector3();
const UNSCALED = new Vector3(1, 1, 1);

/** From the world to a component's space, which has its root's position and rotation but not its scale. */
export function worldToComponent(root: Object3D, out = new Matrix4()): Matrix4 {
  root.matrixWorld.decompose(position, rotation, scale);
  return out.compose(position, rotation, UNSCALED).invert();
}
