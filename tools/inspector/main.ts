// The inspector: chooses what to look at, and keeps each part of the page in step with it.
import type { Command } from "overanim";

import * as api from "./api.js";
import { leaveFor, otherOwner } from "./cluster.js";
import { ComponentPanel } from "./component.js";
import {
  Chooser,
  chosen,
  count,
  input,
  messageOf,
  part,
  setFacts,
  setText,
  toast,
  type Tone,
  toned,
  words,
} from "./dom.js";
import { ProfileEditor } from "./editor.js";
import { componentRow, nodeRow, recordingRow, worldRow } from "./lists.js";
import { LiveWorld } from "./live.js";
import { ModelPanel } from "./model_panel.js";
import { Replay } from "./replay.js";
import type { Notice, Source } from "./source.js";
import { type Components, type Pick, Viewport } from "./viewport.js";

const ROWS_MAX = 200; // In each list, and bodies in the view.
const RECORDING_BYTES_MAX = 1 << 30;
const LISTS_POLL_MS = 1000;
const DETAIL_POLL_MS = 250;
const REDRAW_MS = 100;
const FULL_FORCE_SPEED = 1600; // In cm/s. The built-in profile takes it for magnitude 1.

const NOTICE_TONES: Record<Notice["state"], Tone> = {
  connecting: "dim",
  empty: "dim",
  disconnected: "warn",
  refused: "bad",
  unsupported: "bad",
};
const NO_WORLDS: Notice = {
  state: "empty",
  title: "No worlds yet",
  text: "A world starts when its first authority connects. Start your game server, or spawn a component yourself:",
  command: `curl --json '{"spawn": {"component": 1}}' ${new URL("api/v1/worlds/test/commands", location.href).href}`,
};
const NO_LOCAL_WORLDS: Notice = {
  state: "empty",
  title: "This node has no worlds",
  text: "Choose one from the list, and it opens on the node that has it.",
};
const NO_COMPONENTS: Notice = {
  state: "empty",
  title: "This world has no components",
  text: "They appear here as its authority spawns them.",
};

const byName = (a: { name: string }, b: { name: string }): number => a.name.localeCompare(b.name);

function toComponentId(text: string | null): bigint | undefined {
  return text !== null && /^\d{1,20}$/.test(text) && BigInt(text) < 2n ** 64n ? BigInt(text) : undefined;
}

function strike(tool: string, pick: Pick): Command {
  const force = input("force").valueAsNumber / 100;
  if (tool === "hit") return { hit: { ...pick, magnitude: force } };
  const outward = pick.contact_normal as readonly number[];
  return { collision: { ...pick, relative_velocity: outward.map((axis) => -axis * force * FULL_FORCE_SPEED) } };
}

function showNotice(notice: Notice | undefined): void {
  const element = part("notice");
  element.hidden = notice === undefined;
  if (notice === undefined) return;
  toned(element, NOTICE_TONES[notice.state]).dataset.state = notice.state;
  setText(part("notice-title"), notice.title);
  setText(part("notice-text"), notice.text);
  setText(part("notice-command"), notice.command ?? "");
  part("retry").hidden = notice.state !== "refused";
}

/** Runs `work` again and again, one run at a time, while the tab can be seen. */
function poll(intervalMs: number, work: () => Promise<void>): void {
  void (document.hidden ? Promise.resolve() : work()).finally(() => setTimeout(poll, intervalMs, intervalMs, work));
}

class Inspector {
  readonly #nodeList = new Chooser("nodes", (name) => this.#chooseNode(name));
  readonly #worldList = new Chooser("worlds", (name) => this.#chooseWorld(name));
  readonly #componentList = new Chooser("components", (id) => this.#select(BigInt(id)));
  readonly #recordingList = new Chooser("recordings", (file) => void this.#replay(file, api.getRecording(file)));
  readonly #panel = new ComponentPanel((command) => this.#live?.send(command));
  readonly #editor = new ProfileEditor();
  readonly #models = new ModelPanel(() => this.#choosePanel("model"));
  readonly #viewport: Viewport | undefined;
  readonly #viewportFault: Notice | undefined;
  #daemonFault: Notice | undefined;
  #worlds: api.WorldSummary[] | undefined;
  #nodes: api.NodeSummary[] = []; // Kept while the daemon is out of reach, as the way to another.
  #recordings: api.RecordingSummary[] = [];
  #source: Source | undefined;
  #selected: bigint | undefined;
  #selectedProfile: string | undefined;
  #components: Components = new Map();
  #lastFrameMs = 0;
  #nextRedrawMs = 0;

  constructor() {
    try {
      this.#viewport = new Viewport((pick) => this.#click(pick));
    } catch (error) {
      this.#viewportFault = { state: "unsupported", title: "The 3D view needs WebGL 2", text: messageOf(error) };
    }
    this.#listen();
    this.#followAddress();
    poll(LISTS_POLL_MS, () => this.#fetchLists());
    poll(DETAIL_POLL_MS, () => this.#fetchDetails());
    requestAnimationFrame((now) => this.#frame(now));
  }

  get #live(): LiveWorld | undefined {
    return this.#source instanceof LiveWorld ? this.#source : undefined;
  }

  #listen(): void {
    addEventListener("hashchange", () => this.#followAddress());
    addEventListener("keydown", (event) => {
      if (event.target !== document.body || event.ctrlKey || event.metaKey) return;
      if (event.key === " ") this.#source?.toggle();
      if (event.key === "f") this.#viewport?.frame();
    });
    for (const tab of document.getElementsByName("panel")) tab.addEventListener("change", () => this.#showPanel());
    part("force").addEventListener("input", () => setText(part("force-value"), `${input("force").value}%`));
    part("find").addEventListener("input", () => this.#select(toComponentId(input("find").value.trim())));
    part("open-file").addEventListener("click", () => part("file").click());
    part("file").addEventListener("change", () => {
      const file = input("file").files?.[0];
      if (file !== undefined) void this.#replay(file.name, Promise.resolve(file));
      input("file").value = "";
    });
    part("retry").addEventListener("submit", (event) => {
      event.preventDefault();
      api.credentials.token = input("token").value.trim();
      this.#followAddress();
    });
  }

  #choosePanel(name: string): void {
    for (const tab of document.getElementsByName("panel")) {
      if (tab instanceof HTMLInputElement) tab.checked = tab.value === name;
    }
    this.#showPanel();
  }

  #showPanel(): void {
    const shown = chosen("panel") === "profile" && this.#source instanceof Replay ? "component" : chosen("panel");
    for (const name of ["component", "model", "profile"]) part(`${name}-panel`).hidden = name !== shown;
    if (shown === "profile") void this.#editor.open(this.#selectedProfile);
  }

  #look(source: Source | undefined, selected?: bigint): void {
    this.#source?.close();
    this.#source = source;
    this.#components = new Map();
    this.#viewport?.reset();
    this.#editor.showWorld(undefined, []);
    this.#select(selected);
    document.body.classList.toggle("replay", source instanceof Replay);
    this.#showPanel();
  }

  // The address names the world and the component, so that a link shows a colleague the same thing.
  #followAddress(): void {
    const parameters = new URLSearchParams(location.hash.slice(1));
    this.#navigate(parameters.get("world") ?? undefined, toComponentId(parameters.get("component")));
  }

  #otherOwner(world: string | undefined): api.NodeSummary | undefined {
    return otherOwner(
      this.#worlds?.find(({ name }) => name === world),
      this.#nodes,
    );
  }

  #chooseNode(name: string): void {
    const node = this.#nodes.find((each) => each.name === name);
    if (node?.local === false) leaveFor(node.http_url, this.#daemonFault ? location.hash : "", false);
  }

  #chooseWorld(world: string): void {
    const owner = this.#otherOwner(world);
    if (owner === undefined) this.#navigate(world);
    else leaveFor(owner.http_url, `#${new URLSearchParams({ world }).toString()}`, false);
  }

  #navigate(world: string | undefined, selected?: bigint): void {
    try {
      this.#look(world === undefined ? undefined : new LiveWorld(world), selected);
    } catch {
      toast("No world can have that name.");
    }
  }

  #select(id: bigint | undefined): void {
    this.#selected = id;
    this.#selectedProfile = undefined;
    this.#panel.select(id);
    const parameters = new URLSearchParams(this.#live && { world: this.#live.title });
    if (this.#live && id !== undefined) parameters.set("component", String(id));
    history.replaceState(null, "", `#${parameters.toString()}`);
  }

  async #replay(file: string, contents: Promise<Blob>): Promise<void> {
    try {
      const blob = await contents;
      if (blob.size > RECORDING_BYTES_MAX) throw new Error("it is over 1 GiB; cut it with overanim replay");
      this.#look(new Replay(file, new Uint8Array(await blob.arrayBuffer())));
    } catch (error) {
      toast(`${file}: ${messageOf(error)}`);
    }
  }

  #click(pick: Pick): void {
    if (pick.component !== this.#selected) this.#select(pick.component);
    if (chosen("tool") !== "select") this.#live?.send(strike(chosen("tool"), pick));
  }

  async #fetchLists(): Promise<void> {
    try {
      const { worlds, nodes = [] } = await api.getWorlds();
      this.#worlds = worlds.sort(byName);
      this.#nodes = nodes.sort(byName);
      this.#daemonFault = undefined;
    } catch (error) {
      this.#worlds = [];
      this.#daemonFault =
        error instanceof api.ApiError && error.status < 500
          ? { state: "refused", title: "The daemon refused this page", text: error.message }
          : { state: "disconnected", title: "Disconnected", text: `${location.host} does not answer. Trying again…` };
    }
    const owner = this.#otherOwner(this.#live?.title);
    if (owner?.http_url) leaveFor(owner.http_url, location.hash, true);
    const first = this.#worlds.find((world) => otherOwner(world, this.#nodes) === undefined);
    if (this.#source === undefined && first !== undefined) this.#navigate(first.name);
    this.#recordings = this.#daemonFault ? [] : await api.getRecordings().catch(() => []);
  }

  async #fetchDetails(): Promise<void> {
    const [live, id] = [this.#live, this.#selected];
    if (live === undefined || live.notice !== undefined) return;
    const isPresent = id !== undefined && live.replica.component(id) !== undefined;
    const [detail] = await Promise.all([
      isPresent ? live.fresh((world) => api.getComponent(world, id)) : undefined,
      live.refresh(),
    ]);
    if (live !== this.#live) return;
    if (live.detail !== undefined) this.#editor.showWorld(live.title, live.detail.profiles);
    if (detail === undefined || id !== this.#selected) return;
    this.#selectedProfile = detail.profile;
    this.#panel.showDetail(detail);
  }

  get #notice(): Notice | undefined {
    const source = this.#source;
    if (source instanceof Replay) return this.#viewportFault;
    if (source?.notice?.state === "refused") return source.notice;
    const none = this.#worlds?.length ? NO_LOCAL_WORLDS : NO_WORLDS;
    const own = source ? (source.notice ?? (this.#components.size === 0 ? NO_COMPONENTS : undefined)) : none;
    const first: Notice = { state: "connecting", title: "Connecting…", text: "Asking the daemon for its worlds." };
    return (
      this.#daemonFault ?? (source === undefined && this.#worlds === undefined ? first : own) ?? this.#viewportFault
    );
  }

  #listComponents(): void {
    const replica = this.#source?.replica;
    const all = BigUint64Array.from(replica?.status.is_ready === true ? replica.components() : []).sort();
    const ids = [...all.subarray(0, ROWS_MAX)];
    if (this.#selected === undefined && all.length > 0 && input("find").value === "") this.#select(all[0]);
    const selected = this.#selected;
    if (selected !== undefined && !ids.includes(selected) && all.includes(selected)) ids.push(selected);
    this.#components = new Map(ids.map((id) => [id, this.#models.wornBy(replica?.profile(id))]));
    this.#models.show(selected === undefined ? undefined : replica?.profile(selected));
    const states = ids.flatMap((id) => replica?.component(id) ?? []);
    this.#componentList.show(states.map(componentRow), selected?.toString());
    const shown = all.length > ids.length ? `${ids.length} of ` : "";
    setText(part("component-count"), shown + count(all.length));
  }

  #redraw(): void {
    const source = this.#source;
    const worlds = this.#worlds ?? [];
    this.#listComponents();
    part("cluster").hidden = this.#nodes.length === 0;
    this.#nodeList.show(this.#nodes.slice(0, ROWS_MAX).map(nodeRow), this.#nodes.find(({ local }) => local)?.name);
    setText(part("node-count"), count(this.#nodes.length));
    this.#worldList.show(worlds.slice(0, ROWS_MAX).map(worldRow), this.#live?.title);
    setText(part("world-count"), `${worlds.length > ROWS_MAX ? `${ROWS_MAX} of ` : ""}${count(worlds.length)}`);
    const recordings = this.#recordings.slice(0, ROWS_MAX).map(recordingRow);
    this.#recordingList.show(recordings, source instanceof Replay ? source.file : undefined);
    if (source instanceof Replay && this.#selected !== undefined)
      this.#panel.showSignals(source.signalsOf(this.#selected));

    const notice = this.#notice;
    const isShowing = source !== undefined && [undefined, NO_COMPONENTS, this.#viewportFault].includes(notice);
    const state = notice?.state ?? "connecting";
    const [tone, label] = isShowing
      ? source.label
      : [NOTICE_TONES[state], state === "empty" ? "Connected" : words(state)];
    showNotice(notice);
    setText(toned(part("link"), tone), label);
    setText(part("title"), source?.title ?? "");
    setFacts(part("figures"), isShowing ? source.figures : {});
    // Commands go through the API, so no click is lost while only the stream reconnects.
    const isInReach = isShowing || worlds.some(({ name }) => name === source?.title);
    part("world-controls").toggleAttribute("disabled", !isInReach || this.#live?.detail === undefined);
  }

  #frame(nowMs: number): void {
    requestAnimationFrame((next) => this.#frame(next));
    this.#source?.advance(Math.min(nowMs - this.#lastFrameMs, 1000) / 1000);
    this.#lastFrameMs = nowMs;
    if (nowMs >= this.#nextRedrawMs) {
      const start = performance.now();
      this.#redraw();
      // A huge world is listed less often, so that this takes no more than a tenth of the time.
      this.#nextRedrawMs = nowMs + Math.max(REDRAW_MS, 10 * (performance.now() - start));
    }
    this.#viewport?.show(this.#source, this.#components, this.#selected);
    this.#panel.show(this.#source?.replica);
  }
}

new Inspector();
