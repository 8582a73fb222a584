// Steps that the inspector's tests share.
import assert from "node:assert/strict";

import type { Client, Profile } from "overanim";
import { tcp } from "overanim/node";
import type { Page } from "playwright-core";

import { openPage } from "./browser.js";
import { CLAY, type Daemon, makeClient, type Test } from "./support.js";

export async function startWorld(t: Test, daemon: Daemon, world = "pit", profile: Profile = CLAY): Promise<Client> {
  const game = makeClient(t, { role: "authority", world, transport: tcp(daemon.address), view: {} });
  await game.send([{ profile }, { spawn: { component: 1, profile: profile.name } }]);
  return game;
}

export async function shows(page: Page, selector: string, text: string | RegExp): Promise<void> {
  try {
    await page.locator(selector).filter({ hasText: text }).first().waitFor();
  } catch (cause) {
    const [all, toast] = await Promise.all([page.innerText("body"), page.textContent("#toast")]);
    const seen = `The page reads: ${all.replaceAll(/\s+/g, " ")}\nIts last toast: ${toast ?? ""}`;
    throw new Error(`${selector} never showed ${String(text)}.\n${seen}`, { cause });
  }
}

export async function openInspector(t: Test, daemon: Daemon): Promise<Page> {
  const page = await openPage(t, `http://${daemon.http}/`);
  await shows(page, "#component-name", "Component 1");
  await page.locator("#notice").waitFor({ state: "hidden" });
  return page;
}

/** The middle of the view, where the only body is. */
export async function look(page: Page): Promise<Buffer> {
  await page.locator("#view[aria-busy=false]").waitFor();
  const box = await page.locator("#view").boundingBox();
  assert.ok(box);
  return page.screenshot({
    clip: { x: box.x + box.width / 2 - 60, y: box.y + box.height / 2 - 60, width: 120, height: 120 },
  });
}
