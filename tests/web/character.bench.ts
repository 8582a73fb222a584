// What a reacting character adds to a frame of three.js, against its own mixer's update. tests/bench/three.sh runs it.
import { existsSync, readFileSync } from "node:fs";

import { Client } from "overanim";
import { Character, THREE_CONVENTION } from "overanim/three";
import { AnimationClip, AnimationMixer, Texture } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

const MODELS = [
  ["build/figure.glb", "idle"],
  ["../shared/data/characters/mannequin.glb", "Idle_Loop"],
  ["../shared/data/characters/knight.glb", "Idle"],
] as const;
const [ROUNDS, FRAMES] = [101, 200];

const game = new Client({ role: "authority", transport: "hosted", view: {}, convention: THREE_CONVENTION });
const blow = { component: 1, direction: [0.2, 0, -1], contact_normal: [0, 0, 1] } as const;
await game.send([1, 2].map((component) => ({ spawn: { component, profile: "character" } })));
game.replica.advance(0);
const [result] = await game.send([
  { hit: { ...blow, contact_bone: "head", contact_point: [0, 1.65, 0.1] } },
  { hit: { ...blow, contact_bone: "chest", contact_point: [0.05, 1.3, 0.1] } },
]);
game.replica.advance((result?.tick ?? 0) + 2.5);

// Node cannot decode images.
const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: () => Promise.resolve(new Texture()) }));

function microseconds(work: () => unknown): number {
  const start = performance.now();
  for (let frame = 0; frame < FRAMES; frame++) work();
  return ((performance.now() - start) * 1000) / FRAMES;
}

for (const [path, clip] of MODELS) {
  if (!existsSync(path)) {
    console.log(`${path}: skipped`);
    continue;
  }
  const { scene, animations } = await loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
  const [reacting, resting] = [new Character(scene, game.replica, 1), new Character(scene, game.replica, 2)];
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(AnimationClip.findByName(animations, clip) ?? new AnimationClip()).play();
  if (!reacting.update()) throw new Error("the benchmark is void: nothing reacts");
  const works = [() => mixer.update(1 / 60), () => reacting.update(), () => resting.update()];
  const rounds = Array.from({ length: ROUNDS }, () => works.map(microseconds));
  const [ofMixer = 0, ofHits = 0, ofRest = 0] = works.map(
    (_, i) => rounds.map((round) => round[i] ?? 0).sort((a, b) => a - b)[ROUNDS >> 1],
  );
  console.log(
    `${path}: the mixer takes ${ofMixer.toFixed(1)} µs. A character adds ${(ofRest / ofMixer).toFixed(3)} times that ` +
      `at rest, and ${(ofHits / ofMixer).toFixed(2)} under two hits (target 1): ${ofHits <= ofMixer ? "met" : "MISSED"}`,
  );
  if (ofHits > ofMixer) process.exitCode = 1;
}
game.destroy();
