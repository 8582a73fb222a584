// Turns a piece into triangles and skin weights.
import { BufferGeometry, Float32BufferAttribute, MathUtils, Uint8BufferAttribute, Vector3, Vector4 } from "three";

import type { Piece } from "./pieces.js";
import { type Side, SIDES } from "./skeleton.js";

/** About the longest side of a triangle, which is short enough for a dent. */
const EDGE = 0.04;
/** Rings that would be closer than this are left out. */
const RING_GAP_MIN = 0.013;
const RING_VERTICES_MIN = 12;
const ACROSS = { x: ["y", "z"], y: ["x", "z"], z: ["x", "y"] } as const;

function spans<Item>(items: readonly Item[]): [Item, Item][] {
  return items.slice(1).map((item, i) => [items[i] as Item, item]);
}

/** Cuts each corner off, and keeps the ends. */
function rounded(outline: readonly Vector4[]): Vector4[] {
  const cuts = spans(outline).flatMap(([a, b]) => [a.clone().lerp(b, 0.25), a.clone().lerp(b, 0.75)]);
  return [...outline.slice(0, 1), ...cuts.slice(1, -1), ...outline.slice(-1)];
}

/** The piece's rings, each as a Section, from a point at one end to a point at the other. */
function ringsOf({ sections }: Piece): Vector4[] {
  const cuts = sections.map(([along, first, second, shift = 0]) => new Vector4(along, first, second, shift));
  const centre = ({ x, w }: Vector4): Vector4 => new Vector4(x, 0, 0, w);
  const outline = rounded(rounded([...cuts.slice(0, 1).map(centre), ...cuts, ...cuts.slice(-1).map(centre)]));
  const between = spans(outline).flatMap(([a, b]) => {
    const length = Math.ceil((b.x - a.x) / EDGE) || 1;
    return Array.from({ length }, (_, i) => a.clone().lerp(b, i / length));
  });
  const rings: Vector4[] = [];
  for (const ring of between) {
    if ((rings.at(-1)?.clone().sub(ring).length() ?? Infinity) >= RING_GAP_MIN) rings.push(ring);
  }
  return [...rings, ...outline.slice(-1)];
}

/** One for the piece's bone, and one for each of its joints. */
function weightsAt({ joints = [] }: Piece, along: number): number[] {
  const passed = joints.map(([, at, length]) => MathUtils.smoothstep(along, at - length / 2, at + length / 2));
  return spans([1, ...passed, 0]).map(([before, after]) => before - after);
}

export function surfaceOf(piece: Piece, side: Side, boneNames: readonly string[]): BufferGeometry {
  const { axis, origin = [0, 0, 0], power = 2, joints = [] } = piece;
  const [first, second] = ACROSS[axis];
  const rings = ringsOf(piece);
  const girth = Math.PI * Math.max(...rings.map(({ y, z }) => y + z));
  const around = Math.max(RING_VERTICES_MIN, 4 * Math.round(girth / EDGE / 4));
  const bones = [piece.bone, ...joints.map(([bone]) => bone)].map((bone) =>
    boneNames.findIndex((name) => name === bone || name === side + bone),
  );

  const [positions, skinIndices, skinWeights]: [number[], number[], number[]] = [[], [], []];
  for (const ring of rings) {
    const weights = weightsAt(piece, ring.x);
    for (let i = 0; i < around; i++) {
      const [cos, sin] = [Math.cos((2 * Math.PI * i) / around), Math.sin((2 * Math.PI * i) / around)];
      const reach = (Math.abs(cos) ** power + Math.abs(sin) ** power) ** (-1 / power);
      const point = new Vector3(...origin);
      point[axis] += ring.x;
      point[first] += reach * cos * ring.y;
      point[second] += reach * sin * ring.z + ring.w;
      positions.push(point.x * SIDES[side], point.y, point.z);
      for (let slot = 0; slot < 4; slot++) {
        skinIndices.push(weights[slot] ? (bones[slot] ?? 0) : 0);
        skinWeights.push(weights[slot] ?? 0);
      }
    }
  }

  const isMirrored = (axis === "y") !== (side === "Right");
  const triangles: number[] = [];
  const add = (a: number, b: number, c: number): number => triangles.push(a, ...(isMirrored ? [c, b] : [b, c]));
  for (let ring = 0; ring + 1 < rings.length; ring++) {
    for (let i = 0; i < around; i++) {
      const [here, next] = [ring * around + i, ring * around + ((i + 1) % around)];
      if (ring > 0) add(here, next, ring + 2 < rings.length ? next + around : here + around);
      if (ring + 2 < rings.length) add(here, next + around, here + around);
    }
  }

  const geometry = new BufferGeometry().setIndex(triangles);
  geometry.setAttribute("position", new Float32BufferAttribute(positions, 3));
  geometry.setAttribute("skinIndex", new Uint8BufferAttribute(skinIndices, 4));
  geometry.setAttribute("skinWeight", new Float32BufferAttribute(skinWeights, 4));
  geometry.computeVertexNormals();
  return geometry;
}
