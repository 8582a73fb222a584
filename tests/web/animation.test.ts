// How the inspector's figures move. Nothing is drawn, so this needs no browser.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";

import type { Client, Command, Replica } from "overanim";
import { tcp } from "overanim/node";
import { Vector3 } from "three";

import { Figure } from "../../tools/inspector/figure.js";
import { meshesOf, Model } from "../../tools/inspector/model.js";
import { changedFigure, FIGURE_GLB } from "./glb.js";
import { makeClient, programPath, reach, startDaemon, type Test, waitFor } from "./support.js";

const model = await Model.read("figure", new Uint8Array(FIGURE_GLB).buffer);
const VIEW = { transform_rate: 60 };

function makeFigure(t: Test, replica: Replica, id: bigint): Figure {
  const figure = new Figure(replica, id, model, 1);
  t.after(() => figure.release());
  return figure;
}

/** Poses it for the replica's position, and says whether that changed it. */
function pose(figure: Figure, replica: Replica): boolean {
  const state = replica.component(figure.component);
  assert.ok(state);
  const hasChanged = figure.follow(state, { tick: replica.status.position, tickRate: 60, isPaused: false });
  figure.updateMatrixWorld();
  return hasChanged;
}

function placeOf(figure: Figure, bone: string): Vector3 {
  return figure.getObjectByName(bone)?.getWorldPosition(new Vector3()) ?? assert.fail(bone);
}

function distanceToSkin(figure: Figure, point: Vector3): number {
  const distances = meshesOf(figure).flatMap((mesh) =>
    Array.from({ length: mesh.geometry.getAttribute("position").count }, (_, i) =>
      mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld).distanceTo(point),
    ),
  );
  return Math.min(...distances);
}

async function startGame(t: Test): Promise<{ game: Client; figure: Figure }> {
  const daemon = await startDaemon(t);
  const game = makeClient(t, { role: "authority", transport: tcp(daemon.address), view: VIEW });
  const { tick } = await game.send({ spawn: { component: 1, profile: "character" } });
  await reach(game.replica, tick);
  return { game, figure: makeFigure(t, game.replica, 1n) };
}

test("a figure stands still in a hit-stop and a pause, and slows in slow motion", async (t) => {
  const { game, figure } = await startGame(t);
  const { replica } = game;
  /** How far the head goes in the ticks after a command. 96 are one loop of the guard's sway. */
  const swayAfter = async (command: Command, ticks: number): Promise<number> => {
    const { tick } = await game.send(command);
    await reach(replica, tick);
    pose(figure, replica);
    let distance = 0;
    for (let i = 1; i <= ticks; i++) {
      const before = placeOf(figure, "Head");
      replica.advance(tick + i);
      assert.equal(pose(figure, replica), !placeOf(figure, "Head").equals(before));
      distance += placeOf(figure, "Head").distanceTo(before);
    }
    return distance;
  };
  const loop = await swayAfter({ dilation: { scale: 1 } }, 96);
  assert.ok(loop > 5);
  assert.ok(Math.abs((await swayAfter({ dilation: { scale: 0.8 } }, 120)) / loop - 1) < 0.03);
  assert.equal(await swayAfter({ pause: { paused: true } }, 10), 0);
  assert.ok((await swayAfter({ pause: { paused: false } }, 10)) > 0);
  assert.equal(await swayAfter({ dilation: { component: 1, scale: 0, duration: 600 } }, 10), 0);
});

test("a figure that moves walks, and the foot that it stands on does not slide", async (t) => {
  const { game, figure } = await startGame(t);
  const state = game.replica.component(1) ?? assert.fail();
  const steps = Array.from({ length: 120 }, (_, tick) => {
    state.transform = { position: [0, 2 * tick, 0], rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2] };
    figure.follow(state, { tick, tickRate: 60, isPaused: false });
    return placeOf(figure, "LeftFoot");
  });
  const moves = steps.slice(57).map((place, i) => place.distanceTo(steps[56 + i] ?? place)); // One loop.
  assert.ok(moves.filter((move) => move < 0.1).length > 10, "it never rests");
  assert.ok(Math.max(...moves) > 5, "it never swings");
});

test("a walk that covers ground is played on the spot", async () => {
  const travelling = changedFigure(({ animations, accessors }, append) => {
    const hips = accessors[animations.find(({ name }) => name === "walk")?.samplers[0]?.output ?? -1] ?? assert.fail();
    const places = Array.from({ length: hips.count }, (_, frame) => [0, 1, frame / 32]);
    hips.bufferView = append(Buffer.from(Float32Array.from(places.flat()).buffer));
  });
  const { walk } = await Model.read("travelling", new Uint8Array(travelling).buffer);
  const places = walk?.tracks.find(({ name }) => name === "Hips.position")?.values ?? assert.fail();
  assert.ok(places.every((value, i) => Math.abs(value - (i % 3 === 1 ? 1 : 0)) < 1e-5));
});

// A stall can put one blow off its tick, so this waits until it has seen each move land.
test("each of the arena's moves reaches the place of its blow as that lands, for a viewer that joins then", async (t) => {
  const daemon = await startDaemon(t);
  const { replica } = makeClient(t, { role: "viewer", transport: tcp(daemon.address), view: VIEW });
  const arena = spawn(programPath("arena"), ["--connect", daemon.address]);
  t.after(() => arena.kill("SIGKILL"));
  await waitFor("the arena", () => replica.status.has_stream);

  const unseen = new Set(["jab", "cross", "hook", "kick"]);
  const checkBlowOn = (struck: bigint): void => {
    const striker = ((struck - 1n) ^ 1n) + 1n;
    const move = replica.responses(striker).find(({ rule }) => unseen.has(rule));
    const isNew = replica.responses(struck).some(({ rule, age_s }) => rule.startsWith("hit") && age_s === 0);
    const contact = replica.silhouette(struck).contacts.at(-1);
    if (move === undefined || !isNew || contact === undefined) return;
    const [attacker, victim] = [makeFigure(t, replica, striker), makeFigure(t, replica, struck)];
    pose(attacker, replica);
    pose(victim, replica);
    const point = victim.localToWorld(new Vector3(...contact.point));
    const followThrough = victim.localToWorld(
      new Vector3(...contact.point).addScaledVector(new Vector3(...contact.normal), -7),
    );
    const unmoved = makeFigure(t, replica, 0n); // In its guard, and without responses.
    unmoved.follow(replica.component(struck) ?? assert.fail(), { tick: 0, tickRate: 60, isPaused: false });
    unmoved.updateMatrixWorld();
    if (distanceToSkin(attacker, followThrough) < 3 && distanceToSkin(unmoved, point) < 3) unseen.delete(move.rule);
  };
  await waitFor("each move to land", () => {
    while (unseen.size > 0 && replica.status.position < replica.status.complete_tick) {
      replica.advance(Math.floor(replica.status.position) + 1);
      for (const id of replica.busyComponents()) if (id <= 6n) checkBlowOn(id);
    }
    return unseen.size === 0;
  }).catch(() => assert.fail(`never landed: ${[...unseen].join()}`));
});
