// What the figure looks like: a sparring robot in headgear, gloves, shorts and boots.
import { MeshStandardMaterial } from "three";

import type { LimbBone, Triple, TrunkBone } from "./skeleton.js";

export const MATERIALS = {
  /** The inspector gives this one each component's colour. */
  paint: new MeshStandardMaterial({ color: "#f08f5a", roughness: 0.36 }),
  shell: new MeshStandardMaterial({ color: "#dfe3ea", roughness: 0.42 }),
  rubber: new MeshStandardMaterial({ color: "#414a5c", roughness: 0.5 }),
  light: new MeshStandardMaterial({ color: "#000000", emissive: "#9ff0ff" }),
};

/**
 * A cut across a piece: how far along its axis, its half sizes on the other two axes (in the order X, Y, Z), and how far
 * it is shifted on the last of them.
 */
export type Section = [along: number, first: number, second: number, shift?: number];

/** A bone takes over from the one before it at a place on the piece's axis, gradually over a length. */
export type Joint = [bone: TrunkBone | LimbBone, along: number, length: number];

/** A closed surface through its sections, with the corners rounded off. */
export interface Piece {
  material: keyof typeof MATERIALS;
  axis: "x" | "y" | "z";
  /** From which the sections are measured. */
  origin?: Triple;
  sections: Section[];
  /** The power of the sections' curve: 2, the default, is an ellipse, and more is squarer. */
  power?: number;
  bone: TrunkBone | LimbBone;
  joints?: Joint[];
}

const drum = (from: number, to: number, first: number, second = first): Section[] => [
  [from, first, second],
  [to, first, second],
];

const WAIST: Joint[] = [
  ["Spine", 1.07, 0.14],
  ["Chest", 1.21, 0.16],
];

// prettier-ignore
export const MIDDLE_PIECES: Piece[] = [
  // The belly, the chest and its lamp, and the neck.
  { material: "rubber", axis: "y", bone: "Hips", joints: WAIST, power: 2.4,
    sections: [[0.96, 0.135, 0.1], [1.1, 0.122, 0.098, 0.004], [1.3, 0.15, 0.105]] },
  { material: "shell", axis: "y", bone: "Hips", joints: WAIST, power: 2.7,
    sections: [[1.14, 0.135, 0.11, 0.004], [1.17, 0.146, 0.116, 0.006], [1.33, 0.205, 0.145, 0.014], [1.45, 0.19, 0.112],
      [1.49, 0.08, 0.07, -0.008]] },
  { material: "paint", axis: "z", bone: "Chest", origin: [0, 1.325, 0], sections: drum(0.12, 0.162, 0.056) },
  { material: "light", axis: "z", bone: "Chest", origin: [0, 1.325, 0], sections: drum(0.15, 0.167, 0.028) },
  { material: "rubber", axis: "y", bone: "Chest", joints: [["Neck", 1.48, 0.06], ["Head", 1.56, 0.06]],
    sections: [[1.44, 0.064, 0.062], [1.52, 0.05, 0.052], [1.62, 0.054, 0.056]] },

  // The head, its visor, and the headgear.
  { material: "shell", axis: "y", bone: "Head", power: 2.6,
    sections: [[1.53, 0.066, 0.078, 0.03], [1.61, 0.104, 0.114, 0.012], [1.72, 0.108, 0.116, 0.008], [1.775, 0.08, 0.09]] },
  { material: "rubber", axis: "y", bone: "Head", origin: [0, 0, 0.05], power: 3,
    sections: [[1.615, 0.086, 0.079], [1.63, 0.092, 0.084], [1.7, 0.092, 0.084], [1.712, 0.086, 0.079]] },
  { material: "paint", axis: "y", bone: "Head", power: 2.6,
    sections: [[1.57, 0.08, 0.06, -0.04], [1.62, 0.116, 0.085, -0.04], [1.7, 0.122, 0.092, -0.036], [1.705, 0.122, 0.134, 0.008],
      [1.75, 0.118, 0.13, 0.006], [1.805, 0.075, 0.085]] },

  // The top of the shorts, and the belt.
  { material: "paint", axis: "y", bone: "Hips", power: 2.5,
    sections: [[0.83, 0.09, 0.085], [0.9, 0.178, 0.124, -0.006], [1.01, 0.15, 0.112]] },
  { material: "shell", axis: "y", bone: "Hips", joints: WAIST, power: 2.5,
    sections: [[0.985, 0.16, 0.121], [0.995, 0.162, 0.123], [1.035, 0.153, 0.119], [1.045, 0.149, 0.115]] },
];

const ELBOW: Joint[] = [["LowerArm", 0.5, 0.09]];
const ON_ARM: Triple = [0, 1.4, 0];
const ON_LEG: Triple = [0.1, 0, 0];

/** Each has a mirror image on the right. */
// prettier-ignore
export const LEFT_PIECES: Piece[] = [
  // An eye, and an ear.
  { material: "light", axis: "z", bone: "Head", origin: [0.038, 1.663, 0], power: 3, sections: drum(0.12, 0.138, 0.015, 0.022) },
  { material: "shell", axis: "x", bone: "Head", origin: [0, 1.655, -0.012], sections: drum(0.09, 0.138, 0.046) },

  // The arm: its core, the shoulder pad, and the upper and lower shells.
  { material: "rubber", axis: "x", bone: "UpperArm", joints: ELBOW, origin: ON_ARM,
    sections: [[0.2, 0.045, 0.045], [0.44, 0.04, 0.04], [0.5, 0.052, 0.052], [0.56, 0.038, 0.038], [0.76, 0.034, 0.034]] },
  { material: "paint", axis: "x", bone: "UpperArm", origin: ON_ARM,
    sections: [[0.14, 0.06, 0.06], [0.18, 0.09, 0.09], [0.27, 0.088, 0.088], [0.32, 0.068, 0.068]] },
  { material: "shell", axis: "x", bone: "UpperArm", joints: ELBOW, origin: ON_ARM,
    sections: [[0.27, 0.055, 0.056], [0.37, 0.064, 0.068], [0.465, 0.052, 0.053]] },
  { material: "shell", axis: "x", bone: "UpperArm", joints: ELBOW, origin: ON_ARM,
    sections: [[0.535, 0.054, 0.054], [0.59, 0.062, 0.062], [0.72, 0.044, 0.044]] },

  // The glove: its cuff, fist and thumb.
  { material: "rubber", axis: "x", bone: "LowerArm", joints: [["Hand", 0.74, 0.06]], origin: ON_ARM,
    sections: drum(0.695, 0.765, 0.06) },
  { material: "paint", axis: "x", bone: "Hand", origin: ON_ARM, power: 2.3,
    sections: [[0.74, 0.052, 0.054], [0.8, 0.076, 0.08], [0.88, 0.086, 0.088], [0.925, 0.06, 0.066]] },
  { material: "paint", axis: "x", bone: "Hand", origin: [0, 1.385, 0.05],
    sections: [[0.77, 0.028, 0.028], [0.82, 0.038, 0.038, 0.022], [0.885, 0.028, 0.028, 0.02]] },

  // The leg: its core, the shorts, and the upper and lower shells.
  { material: "rubber", axis: "y", bone: "LowerLeg", joints: [["UpperLeg", 0.5, 0.11]], origin: ON_LEG,
    sections: [[0.36, 0.045, 0.045], [0.44, 0.05, 0.05], [0.5, 0.066, 0.068, 0.004], [0.56, 0.052, 0.052], [0.64, 0.05, 0.05]] },
  { material: "paint", axis: "y", bone: "UpperLeg", joints: [["Hips", 0.94, 0.14]], origin: ON_LEG,
    sections: [[0.675, 0.1, 0.106], [0.69, 0.103, 0.11], [0.86, 0.098, 0.116], [0.98, 0.055, 0.085]] },
  { material: "shell", axis: "y", bone: "UpperLeg", origin: ON_LEG,
    sections: [[0.54, 0.066, 0.068], [0.64, 0.082, 0.088, 0.002], [0.74, 0.086, 0.092]] },
  { material: "shell", axis: "y", bone: "LowerLeg", origin: ON_LEG,
    sections: [[0.18, 0.046, 0.048], [0.37, 0.072, 0.08, -0.01], [0.46, 0.064, 0.066]] },

  // The boot: its shaft, foot and sole.
  { material: "paint", axis: "y", bone: "Foot", joints: [["LowerLeg", 0.12, 0.08]], origin: ON_LEG,
    sections: [[0.04, 0.06, 0.072], [0.13, 0.055, 0.06], [0.235, 0.066, 0.07, -0.002], [0.25, 0.066, 0.07, -0.002]] },
  { material: "paint", axis: "z", bone: "Foot", joints: [["Toes", 0.12, 0.06]], origin: ON_LEG, power: 2.8,
    sections: [[-0.078, 0.052, 0.05, 0.062], [0.03, 0.06, 0.06, 0.072], [0.13, 0.066, 0.04, 0.052], [0.205, 0.052, 0.03, 0.043]] },
  { material: "shell", axis: "z", bone: "Foot", joints: [["Toes", 0.12, 0.06]], origin: [0.1, 0.016, 0], power: 5,
    sections: [[-0.084, 0.054, 0.016], [0.02, 0.06, 0.016], [0.14, 0.07, 0.016], [0.212, 0.054, 0.016]] },
];
