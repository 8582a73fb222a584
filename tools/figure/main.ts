// Writes the demo's figure, with its skin and its clips, to the .glb file that is named.
import { writeFile } from "node:fs/promises";

import {
  AnimationClip,
  type Bone,
  QuaternionKeyframeTrack,
  Scene,
  Skeleton,
  SkinnedMesh,
  VectorKeyframeTrack,
} from "three";
import { GLTFExporter } from "three/addons/exporters/GLTFExporter.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

import { type Clip, CLIPS } from "./clips.js";
import { LEFT_PIECES, MATERIALS, MIDDLE_PIECES } from "./pieces.js";
import { applyPose } from "./pose.js";
import { eachSide, makeBones } from "./skeleton.js";
import { surfaceOf } from "./surface.js";

const FRAME_RATE = 60;

function makeFigure(): Scene {
  const bones = makeBones();
  const scene = new Scene().add(bones.Hips);
  scene.updateMatrixWorld();
  const skeleton = new Skeleton(Object.values(bones));
  for (const [name, material] of Object.entries(MATERIALS)) {
    const surfaces = eachSide.flatMap((side) =>
      (side === "Left" ? [...MIDDLE_PIECES, ...LEFT_PIECES] : LEFT_PIECES)
        .filter((piece) => piece.material === name)
        .map((piece) => surfaceOf(piece, side, Object.keys(bones))),
    );
    const mesh = new SkinnedMesh(mergeGeometries(surfaces), material);
    mesh.name = material.name = name;
    mesh.bind(skeleton, mesh.matrixWorld);
    scene.add(mesh);
  }
  return scene;
}

function sample(name: string, clip: Clip): AnimationClip {
  const times = Array.from({ length: Math.round(clip.seconds * FRAME_RATE) + 1 }, (_, frame) => frame / FRAME_RATE);
  const frames = times.map((time) => {
    const bones = makeBones();
    applyPose(bones, clip.poseAt(time));
    return bones;
  });
  const turns = Object.keys(makeBones()).map((bone) => {
    const values = frames.flatMap((bones: Record<string, Bone>) => bones[bone]?.quaternion.toArray() ?? []);
    return new QuaternionKeyframeTrack(`${bone}.quaternion`, times, values);
  });
  const places = frames.flatMap(({ Hips }) => Hips.position.toArray());
  return new AnimationClip(name, clip.seconds, [new VectorKeyframeTrack("Hips.position", times, places), ...turns]);
}

/** As much of a browser's FileReader as the exporter uses. Node has none. */
class BlobReader {
  result?: ArrayBuffer;
  onloadend?: () => void;

  async readAsArrayBuffer(blob: Blob): Promise<void> {
    this.result = await blob.arrayBuffer();
    this.onloadend?.();
  }
}
Object.assign(globalThis, { FileReader: BlobReader });

const [path = "figure.glb"] = process.argv.slice(2);
const animations = Object.entries(CLIPS).map(([name, clip]) => sample(name, clip));
const bytes = await new GLTFExporter().parseAsync(makeFigure(), { binary: true, animations });
await writeFile(path, new Uint8Array(bytes as ArrayBuffer));
