import assert from "node:assert/strict";
import { test } from "node:test";

import { openPage } from "./browser.js";
import { FIGURE_GLB } from "./glb.js";
import type { CharacterPage } from "./pages/character.js";
import type { DeformerPage } from "./pages/deformer.js";
import { EVERYTHING } from "./support.js";

for (const isSkinned of [false, true]) {
  test(`the GPU deforms a ${isSkinned ? "skinned" : "rigid"} mesh as C does`, async (t) => {
    const page = await openPage(t, "about:blank");
    await page.addScriptTag({ type: "module", path: "build/js-tests/pages/deformer.js" });
    await page.waitForFunction(() => "compare" in globalThis);
    const { moved, positionError, normalError } = await page.evaluate(
      (args) => (globalThis as unknown as DeformerPage).compare(...args),
      [EVERYTHING, isSkinned] as const,
    );
    t.diagnostic(`moved by ${moved} m; positions differ by ${positionError} m, and normals by ${normalError}`);
    assert.ok(moved > 0.05);
    assert.ok(positionError < 1e-5);
    assert.ok(normalError < 1e-3);
  });
}

for (const kind of ["MeshStandardMaterial", "MeshToonMaterial"] as const) {
  test(`a character's dent shows on the game's own ${kind}, and in its shadow`, async (t) => {
    const page = await openPage(t, "about:blank");
    await page.addScriptTag({ type: "module", path: "build/js-tests/pages/character.js" });
    await page.waitForFunction(() => "dentedPixels" in globalThis);
    const [figure = 0, shadow = 0] = await page.evaluate(
      ([file, material]) => (globalThis as unknown as CharacterPage).dentedPixels(file, material),
      [FIGURE_GLB.toString("base64"), kind] as const,
    );
    assert.ok(figure > 10 && shadow > 10, `${figure} pixels of the figure changed, and ${shadow} of its shadow`);
  });
}
