// The figure's clips. examples/arena/bout.c has the time and the place at which each move lands, and
// tests/web/animation.test.ts holds the two together.
import { MathUtils } from "three";

import type { Pose } from "./pose.js";
import type { Triple } from "./skeleton.js";

export interface Clip {
  seconds: number;
  poseAt(seconds: number): Pose;
}

const TAU = 2 * Math.PI;

const GUARD: Pose = {
  hips: [0, 0.9, -0.02],
  hipsTurn: [2, -30, 0],
  chestTurn: [9, -22, 0],
  headTurn: [6, -4, 0],
  leftFist: [0.17, 1.36, 0.38],
  leftElbow: [0.3, -1, 0],
  rightFist: [-0.18, 1.38, 0.22],
  rightElbow: [-0.3, -1, 0],
  leftFoot: [0.15, 0.09, 0.17],
  leftFootTurn: [0, -10, 0],
  leftKnee: [0, 0, 1],
  rightFoot: [-0.18, 0.115, -0.24],
  rightFootTurn: [13, -38, 0],
  rightKnee: [-0.6, 0, 1],
};

const plus = ([x, y, z]: Triple, [dx, dy, dz]: Triple): Triple => [x + dx, y + dy, z + dz];

/** A bounce on the knees, twice for each sway. The fists follow a little late. */
const idle: Clip = {
  seconds: 1.6,
  poseAt(seconds) {
    const phase = (TAU * seconds) / this.seconds;
    const sway = (lag: number): Triple => [0.012 * Math.sin(phase - lag), 0.012 * Math.sin(2 * (phase - lag)), 0];
    return {
      ...GUARD,
      hips: plus(GUARD.hips, sway(0)),
      chestTurn: plus(GUARD.chestTurn, [0, 2.5 * Math.sin(phase), 0]),
      leftFist: plus(GUARD.leftFist, sway(0.4)),
      rightFist: plus(GUARD.rightFist, sway(0.6)),
    };
  },
};

/** How far two steps take the figure: 0.7 of its height, as the inspector assumes of any walk. */
const STRIDE = 1.26;
/** The share of the walk for which a foot is on the ground. */
const STANCE = 0.56;

/** A foot's place and turn, at a share of the walk since its heel came down. */
function step(x: number, share: number): [foot: Triple, turn: Triple] {
  const swing = MathUtils.smoothstep(share, STANCE, 1);
  const heelUp = MathUtils.smoothstep(share, 0.32, 0.62) - MathUtils.smoothstep(share, 0.62, 0.9);
  const toesUp = 1 - MathUtils.smoothstep(share, 0, 0.12) + MathUtils.smoothstep(share, 0.8, 1);
  const lift = 0.075 * heelUp + 0.02 * toesUp + 0.04 * Math.sin(Math.PI * swing);
  return [
    [x, 0.09 + lift, STRIDE * (0.24 - share + swing) + 0.05 * heelUp],
    [42 * heelUp - 16 * toesUp, 50 * x, 0],
  ];
}

const walk: Clip = {
  seconds: 1,
  poseAt(share) {
    const [leftFoot, leftFootTurn] = step(0.11, share % 1);
    const [rightFoot, rightFootTurn] = step(-0.11, (share + 0.5) % 1);
    const [ahead, aside] = [Math.cos(TAU * share), Math.sin(TAU * share)]; // Both for the left.
    const bob = -0.018 * Math.cos(2 * TAU * (share - 0.03));
    const fist = (x: number, swing: number): Triple => [
      x - 0.03 * swing,
      0.9 + 0.09 * swing + bob,
      0.12 + 0.22 * swing,
    ];
    return {
      hips: [0.018 * aside, 0.928 + bob, 0],
      hipsTurn: [2, -7 * ahead, 2 * aside],
      chestTurn: [5, 8 * ahead, -aside],
      headTurn: [2, 0, 0],
      leftFist: fist(0.3, -ahead),
      leftElbow: [0.4, 0, -1],
      rightFist: fist(-0.3, ahead),
      rightElbow: [-0.4, 0, -1],
      leftFoot,
      leftFootTurn,
      leftKnee: [0.08, 0, 1],
      rightFoot,
      rightFootTurn,
      rightKnee: [-0.08, 0, 1],
    };
  },
};

function mix(from: Pose, to: Pose, share: number): Pose {
  const entries = (Object.keys(from) as (keyof Pose)[]).map((key) => [
    key,
    ([0, 1, 2] as const).map((axis) => MathUtils.lerp(from[key][axis], to[key][axis], share)),
  ]);
  return Object.fromEntries(entries) as Pose;
}

/** How a move differs from the guard at a frame, of 60 a second. */
type Key = [frame: number, pose: Partial<Pose>];

/** It leaves the guard, winds up, speeds into the blow, and eases back. */
function move(windUp: Key, blow: Key, recovery: Key, frames: number): Clip {
  const keys: Key[] = [windUp, blow, recovery, [frames, {}]];
  return {
    seconds: frames / 60,
    poseAt(seconds) {
      let [pose, start] = [GUARD, 0];
      for (const key of keys) {
        const share = MathUtils.clamp(MathUtils.inverseLerp(start, key[0], 60 * seconds), 0, 1);
        pose = mix(pose, { ...GUARD, ...key[1] }, key === blow ? share ** 2 : MathUtils.smoothstep(share, 0, 1));
        start = key[0];
      }
      return pose;
    },
  };
}

const JAB: Partial<Pose> = {
  hips: [0, 0.895, 0.115],
  hipsTurn: [3, -42, 0],
  chestTurn: [9, -52, -5],
  headTurn: [9, -8, 0],
  leftFist: [0.01, 1.565, 0.89],
  leftElbow: [1, -0.7, 0],
  rightFist: [-0.17, 1.42, 0.25],
  rightFoot: [-0.18, 0.135, -0.22],
  rightFootTurn: [25, -38, 0],
};

const PIVOT: Partial<Pose> = { rightFoot: [-0.19, 0.16, -0.19], rightFootTurn: [40, -8, 0], rightKnee: [0, 0, 1] };

const CROSS: Partial<Pose> = {
  ...PIVOT,
  hips: [0.02, 0.865, 0.09],
  hipsTurn: [5, 14, 0],
  chestTurn: [16, 36, 0],
  headTurn: [8, 4, 0],
  leftFist: [0.22, 1.38, 0.3],
  rightFist: [0.01, 1.3, 0.885],
  rightElbow: [-1, -0.6, 0],
};

const HOOK: Partial<Pose> = {
  ...PIVOT,
  hips: [0.04, 0.89, 0.19],
  hipsTurn: [3, -40, 0],
  chestTurn: [14, -48, -10],
  headTurn: [8, -12, 0],
  leftFist: [0.13, 1.585, 0.945],
  leftElbow: [1, 0.1, -0.3],
  rightFist: [-0.15, 1.4, 0.38],
};

const CHAMBER: Partial<Pose> = {
  hips: [0.08, 0.93, 0.08],
  hipsTurn: [-8, 0, -4],
  chestTurn: [2, -10, 0],
  leftFist: [0.24, 1.42, 0.36],
  rightFist: [-0.16, 1.38, 0.26],
  leftFootTurn: [0, 12, 0],
  rightFoot: [-0.05, 0.66, 0.3],
  rightFootTurn: [0, 0, 0],
  rightKnee: [0, 1, 0.8],
};

const KICK: Partial<Pose> = {
  ...CHAMBER,
  hips: [0.09, 0.935, 0.11],
  hipsTurn: [-26, 18, -6],
  chestTurn: [-16, -8, 0],
  headTurn: [10, 0, 0],
  leftFist: [0.2, 1.44, 0.24],
  rightFist: [-0.32, 1.04, -0.12],
  rightElbow: [-0.4, -0.4, -1],
  leftFootTurn: [0, 28, 0],
  leftKnee: [0.4, 0, 1],
  rightFoot: [0, 1.02, 0.93],
  rightFootTurn: [-80, 0, 0],
  rightKnee: [0, 1, 0],
};

// prettier-ignore
export const CLIPS: Record<string, Clip> = {
  idle,
  walk,
  jab: move(
    [6, { hips: [0, 0.89, -0.03], chestTurn: [9, -14, 0], leftFist: [0.17, 1.39, 0.32] }],
    [13, JAB], [16, JAB], 32),
  cross: move(
    [9, { hips: [-0.02, 0.88, -0.05], hipsTurn: [2, -38, 0], chestTurn: [8, -42, 0], rightFist: [-0.24, 1.33, 0.08] }],
    [18, CROSS], [22, CROSS], 42),
  hook: move(
    [12, { hips: [0.04, 0.87, 0.05], hipsTurn: [3, -10, 0], chestTurn: [14, 10, -8], leftFist: [0.6, 1.42, 0.45], leftElbow: [1, -0.4, -0.6] }],
    [21, HOOK], [25, { ...HOOK, chestTurn: [14, -60, -10], leftFist: [0, 1.57, 0.9] }], 46),
  kick: move([16, CHAMBER], [24, KICK], [40, CHAMBER], 58),
};
