// The 3D view. It works in the daemon's own axes and units, and draws only when something has changed.
import type { CommandBodies, ComponentState, Replica, Transform } from "overanim";
import {
  Box3,
  Color,
  DirectionalLight,
  Fog,
  Group,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  NeutralToneMapping,
  PerspectiveCamera,
  PlaneGeometry,
  Raycaster,
  RingGeometry,
  Scene,
  Sphere,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import { Body } from "./body.js";
import { find, input, part, setText } from "./dom.js";
import { Figure } from "./figure.js";
import type { Model } from "./model.js";
import { floorLines, type ShapeName, shapeOf } from "./shapes.js";
import { Skeleton } from "./skeleton.js";
import type { Source } from "./source.js";
import { StandIn } from "./stand_in.js";

const BACKGROUND = "#11151c";
const FLOOR_METRES = 400;
const SLOW_FRAME_MS = 50;
const GRID_SPACING = 150;
const FINE_BODIES_MAX = 32;
const CLICK_SLOP_PIXELS = 5;
const SUN = new Vector3(0.7, 0.3, 1).normalize();
const FIRST_VIEW = new Vector3(1, -0.6, 0.6).normalize();

/** A click on a body, as a hit from the camera that has no magnitude yet. */
export type Pick = CommandBodies["hit"] & { component: bigint };

/** The components to draw, each with the model that it wears, if any. */
export type Components = ReadonlyMap<bigint, Model | undefined>;

/** What a body is made for: the number of bones in the component's poses, a model, or a stand-in. */
type Form = number | Model | undefined;

function isUnplaced({ position, rotation }: Transform): boolean {
  return position.every((part) => part === 0) && rotation[3] === 1;
}

export class Viewport {
  readonly #canvas = find("view", HTMLCanvasElement);
  readonly #shape = find("shape", HTMLSelectElement);
  readonly #renderer = new WebGLRenderer({ canvas: this.#canvas, antialias: true });
  readonly #scene = new Scene();
  readonly #fog = new Fog(BACKGROUND);
  readonly #camera = new PerspectiveCamera(32);
  readonly #controls: OrbitControls;
  readonly #sun = new DirectionalLight("#fff4e8", 2.5);
  readonly #floor = new Mesh(
    new PlaneGeometry(100 * FLOOR_METRES, 100 * FLOOR_METRES, 20, 20),
    new MeshLambertMaterial({ color: "#3b3e45", depthWrite: false }),
  ).add(floorLines());
  readonly #ring = new Mesh(
    new RingGeometry(0.94, 1, 64),
    new MeshBasicMaterial({ color: "#ff9a52", polygonOffset: true, polygonOffsetFactor: -2 }),
  );
  readonly #crowd = new Group();
  readonly #bodies = new Map<bigint, Body>();
  readonly #forms = new WeakMap<Body, Form>();
  #selected: Body | undefined;
  #style = "";
  #isStale = true;
  #isFramed = false;
  #drawnMs: number | undefined;
  #restUntilMs = 0;

  /** Throws if the browser has no WebGL 2. */
  constructor(onPick: (pick: Pick) => void) {
    this.#renderer.shadowMap.enabled = true;
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#furnish();
    this.#camera.up.set(0, 0, 1);
    this.#camera.position.copy(FIRST_VIEW).multiplyScalar(900);
    this.#controls = new OrbitControls(this.#camera, this.#canvas);
    this.#controls.minDistance = 20;
    this.#controls.addEventListener("change", () => (this.#isStale = true));
    this.#canvas.addEventListener("webglcontextrestored", () => (this.#isStale = true));
    new ResizeObserver(() => this.#resize()).observe(this.#canvas);
    this.#resize();
    this.#listenForClicks(onPick);
    part("frame").addEventListener("click", () => this.frame());
  }

  #furnish(): void {
    const sky = new HemisphereLight("#cfe0ff", "#6b625c", 1.3);
    const rim = new DirectionalLight("#8fb8ff", 1.1);
    sky.position.set(0, 0, 1);
    rim.position.set(-0.4, -1, 0.25);
    this.#sun.castShadow = this.#floor.receiveShadow = true;
    this.#sun.shadow.mapSize.setScalar(1024);
    this.#sun.shadow.radius = 2;
    this.#floor.renderOrder = -1; // It hides nothing, not even what a game puts below it.
    this.#scene.background = new Color(BACKGROUND);
    this.#scene.fog = this.#fog;
    this.#scene.add(sky, rim, this.#sun, this.#sun.target, this.#floor, this.#ring, this.#crowd);
  }

  #resize(): void {
    const { clientWidth, clientHeight } = this.#canvas;
    this.#renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.#camera.aspect = clientWidth / Math.max(clientHeight, 1);
    this.#draw();
  }

  #listenForClicks(onPick: (pick: Pick) => void): void {
    const pressed = new Vector2();
    this.#canvas.addEventListener("pointerdown", (event) => pressed.set(event.offsetX, event.offsetY));
    this.#canvas.addEventListener("click", (event) => {
      const at = new Vector2(event.offsetX, event.offsetY);
      const pick = at.distanceTo(pressed) <= CLICK_SLOP_PIXELS ? this.#pick(at) : undefined;
      if (pick !== undefined) onPick(pick);
    });
  }

  #pick({ x, y }: Vector2): Pick | undefined {
    const caster = new Raycaster();
    const { clientWidth, clientHeight } = this.#canvas;
    caster.setFromCamera(new Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight), this.#camera);
    this.#crowd.updateMatrixWorld();
    const hit = caster.intersectObject(this.#crowd).find(({ object }) => object instanceof Mesh);
    let body = hit?.object.parent;
    while (body && !(body instanceof Body)) body = body.parent;
    return hit && body ? { ...body.blowAt(hit, caster.ray.direction), component: body.component } : undefined;
  }

  /** Brings every body into view. */
  frame(): void {
    if (this.#bodies.size === 0) return;
    const centres = [...this.#bodies.values()].map((body) => body.centre);
    const bounds = new Box3().setFromPoints(centres).getBoundingSphere(new Sphere());
    const reach = (0.8 * bounds.radius + 135) / Math.min(this.#camera.aspect, 1);
    const distance = reach / Math.tan((this.#camera.fov * Math.PI) / 360);
    this.#controls.target.copy(bounds.center);
    this.#camera.position.copy(bounds.center).addScaledVector(FIRST_VIEW, distance);
    this.#controls.update();
    this.#isFramed = true;
  }

  /** Frames the next bodies that it is given. */
  reset(): void {
    this.#keepOnly([]);
    this.#isFramed = false;
  }

  #keepOnly(ids: readonly bigint[]): void {
    const wanted = new Set(ids);
    for (const [id, body] of this.#bodies) {
      if (wanted.has(id)) continue;
      body.release();
      this.#bodies.delete(id);
      this.#isStale = true;
    }
  }

  #makeBody(replica: Replica, { id, transform }: ComponentState, form: Form, isCoarse: boolean): Body {
    const percent = input("size").valueAsNumber;
    const size = percent > 0 ? percent / 100 : 1;
    if (typeof form === "number") return new Skeleton(replica, id, form);
    if (form !== undefined) return new Figure(replica, id, form, size);
    // An origin on the ground is a character's feet. One in the air is the middle of something.
    const guess = Math.abs(transform.position[2]) < 1 ? "dummy" : "box";
    const name = this.#shape.value === "auto" ? guess : (this.#shape.value as ShapeName);
    return new StandIn(replica, id, shapeOf(name, isCoarse), size);
  }

  #bodyOf(replica: Replica, state: ComponentState, form: Form, isCoarse: boolean): Body {
    const old = this.#bodies.get(state.id);
    if (old !== undefined && this.#forms.get(old) === form) return old;
    old?.release();
    const body = this.#makeBody(replica, state, form, isCoarse);
    this.#bodies.set(state.id, body);
    this.#forms.set(body, form);
    this.#crowd.add(body);
    return body;
  }

  #follow({ replica, isPaused }: Source, components: Components, isCoarse: boolean): void {
    const { position: tick, tick_rate: tickRate } = replica.status;
    const members = [...components].flatMap(([id, model]) => {
      const state = replica.component(id);
      const form = replica.bones(id).length || (this.#shape.value === "auto" ? model : undefined);
      return state === undefined ? [] : [{ ...state, form }];
    });
    const unplaced = members.filter(({ transform, form }) => isUnplaced(transform) && typeof form !== "number");
    const columns = Math.ceil(Math.sqrt(unplaced.length));
    for (const member of members) {
      const body = this.#bodyOf(replica, member, member.form, isCoarse);
      const index = unplaced.indexOf(member);
      if (index >= 0) {
        const spacing = GRID_SPACING * body.size;
        const across = (index % columns) - (columns - 1) / 2;
        member.transform.position = [
          -Math.floor(index / columns) * spacing,
          across * spacing,
          body.extent.below * body.size,
        ];
      }
      if (body.follow(member, { tick, tickRate, isPaused })) this.#isStale = true;
    }
  }

  /** Call once a frame. */
  show(source: Source | undefined, components: Components, selected: bigint | undefined): void {
    const isCoarse = components.size > FINE_BODIES_MAX;
    const style = [this.#shape.value, input("size").value, isCoarse].join();
    this.#keepOnly(style === this.#style ? [...components.keys()] : []);
    this.#style = style;
    if (source !== undefined) this.#follow(source, components, isCoarse);
    if (!this.#isFramed) this.frame();
    const body = selected === undefined ? undefined : this.#bodies.get(selected);
    if (!this.#isResting() && (this.#isStale || body !== this.#selected)) {
      this.#selected = body;
      this.#draw();
    }
    const isBusy = String(this.#isStale || body !== this.#selected);
    if (this.#canvas.ariaBusy !== isBusy) this.#canvas.ariaBusy = isBusy;
  }

  // Without a GPU, drawing can take all the time there is. Resting after a slow frame keeps the controls alive.
  #isResting(): boolean {
    const now = performance.now();
    const took = now - (this.#drawnMs ?? now);
    this.#drawnMs = undefined;
    if (took > SLOW_FRAME_MS) this.#restUntilMs = now + Math.min(took, 1000);
    return now < this.#restUntilMs;
  }

  // The fog, the shadows and the floor keep to what the camera looks at, wherever and however large that is.
  #fitSurroundings(): void {
    const { target } = this.#controls;
    const distance = this.#camera.position.distanceTo(target);
    Object.assign(this.#camera, { near: distance / 50, far: distance * 50 }).updateProjectionMatrix();
    Object.assign(this.#fog, { near: distance * 1.05, far: distance * 2.6 + 600 });
    this.#sun.target.position.copy(target);
    this.#sun.position.copy(target).addScaledVector(SUN, 2 * distance);
    const half = 0.6 * distance + 150;
    Object.assign(this.#sun.shadow.camera, {
      left: -half,
      right: half,
      top: half,
      bottom: -half,
      far: 4 * distance,
    }).updateProjectionMatrix();
    this.#floor.position.copy(target).divideScalar(100).round().multiplyScalar(100).setZ(0);
  }

  #mark(body: Body | undefined): void {
    const tag = part("tag");
    const at = body?.top.clone().project(this.#camera);
    this.#ring.visible = body !== undefined;
    tag.hidden = at === undefined || Math.abs(at.z) > 1;
    if (body === undefined || at === undefined) return;
    this.#ring.position.copy(body.centre).setZ(0.3);
    this.#ring.scale.setScalar(1.6 * body.extent.radius * body.size);
    setText(tag, String(body.component));
    tag.style.left = `${50 + 50 * at.x}%`;
    tag.style.top = `${50 - 50 * at.y}%`;
  }

  #draw(): void {
    this.#isStale = false;
    this.#drawnMs = performance.now();
    this.#fitSurroundings();
    this.#camera.updateMatrixWorld();
    this.#mark(this.#selected);
    this.#renderer.render(this.#scene, this.#camera);
  }
}
