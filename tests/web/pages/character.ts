// Draws a character and its shadow, with and without a dent, and counts the pixels that differ.
import { Client } from "overanim";
import { Character, THREE_CONVENTION } from "overanim/three";
import * as three from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

const SIDE = 160;

/** The ray comes from the figure's left, and the dent shows in its outline from the front. */
async function dentedPixels(base64: string, kind: "MeshStandardMaterial" | "MeshToonMaterial"): Promise<number[]> {
  const game = new Client({
    role: "authority",
    transport: "hosted",
    view: {},
    pulse_expiry_ms: 60_000,
    convention: THREE_CONVENTION,
  });
  const rules = [{ name: "dent", signal: "Combat.HitImpact", envelope: { hold: 600 }, contact_dent: { radius: 12 } }];
  await game.send([{ profile: { name: "default", rules } }, { spawn: { component: 1 } }]);
  game.replica.advance(0);

  const model = (
    await new GLTFLoader().parseAsync(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)).buffer, "")
  ).scene;
  const material = new three[kind]({ color: "white" });
  model.traverse((node) => node instanceof three.Mesh && Object.assign(node, { material, castShadow: true }));
  const character = new Character(model, game.replica, 1);
  const wall = new three.Mesh(new three.PlaneGeometry(9, 9).translate(0, 0, -1), new three.MeshLambertMaterial());
  const sun = new three.DirectionalLight("white", 2);
  wall.receiveShadow = sun.castShadow = true;
  sun.position.set(-4, 0, 4); // The shadow falls a metre to the right.
  sun.shadow.mapSize.setScalar(1024);
  const scene = new three.Scene().add(model, wall, sun, new three.AmbientLight("blue"));
  const camera = new three.OrthographicCamera(-0.5, 1.5, 2, 0, -5, 5);

  const renderer = new three.WebGLRenderer();
  const target = new three.WebGLRenderTarget(SIDE, SIDE);
  renderer.shadowMap.enabled = true;
  renderer.setRenderTarget(target);
  const draw = (): Uint8Array => {
    const pixels = new Uint8Array(4 * SIDE * SIDE);
    character.update();
    renderer.render(scene, camera);
    renderer.readRenderTargetPixels(target, 0, 0, SIDE, SIDE, pixels);
    return pixels;
  };
  const before = draw();
  const ray = new three.Raycaster(new three.Vector3(3, 1.15, 0), new three.Vector3(-1, 0, 0));
  const [struck] = ray.intersectObject(model);
  if (struck) game.replica.advance((await game.send(character.hit(struck, ray.ray.direction))).tick);
  const changed = [0, 0]; // On the figure's half of the picture, and on its shadow's.
  draw().forEach((value, i) => {
    const half = Number((i >> 2) % SIDE >= SIDE / 2);
    changed[half] = (changed[half] ?? 0) + Number(i % 4 === 0 && Math.abs(value - (before[i] ?? 0)) > 30);
  });
  character.dispose();
  game.destroy();
  return changed;
}

export interface CharacterPage {
  dentedPixels: typeof dentedPixels;
}
Object.assign(globalThis, { dentedPixels } satisfies CharacterPage);
