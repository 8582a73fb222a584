// A live world. It is followed as a viewer and commanded through the JSON API, so the inspector owns nothing in it.
import { Client, type Command, type Replica, type Transport, type View, webSocket } from "overanim";

import { credentials, getWorld, postCommand, type WorldDetail } from "./api.js";
import { followRedirect } from "./cluster.js";
import { count, input, messageOf, part, setText, setValue, toast, type Tone, words } from "./dom.js";
import type { Notice, Source } from "./source.js";

const VIEW_RATE = 60;
const PASSING_REFUSALS = ["none", "shutting_down", "timed_out", "redirect", "unavailable"];

/** All that the token's claims allow, since the daemon refuses a view that asks for more. */
function viewFor(token: string): View {
  let claims: { role?: unknown; transforms?: unknown; poses?: unknown } = {};
  try {
    claims = { ...(JSON.parse(atob((token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/"))) as object) };
  } catch {
    // There is none, or it is a bad one, and the daemon will say if that matters.
  }
  const rateWith = (claim: unknown): number => (claims.role !== "viewer" || claim === true ? VIEW_RATE : 0);
  return { transform_rate: rateWith(claims.transforms), motion_rate: rateWith(claims.poses), motion_poses: true };
}

export class LiveWorld implements Source {
  readonly replica: Replica;
  detail: WorldDetail | undefined;
  readonly #client: Client;
  readonly #listening = new AbortController();
  #commands = Promise.resolve();
  #unanswered = 0;
  #sent = 0;

  constructor(readonly title: string) {
    const socket = webSocket(new URL("ws", location.href).href.replace(/^http/, "ws"));
    const transport: Transport = (events, redirect) => {
      if (redirect === undefined) return socket(events);
      followRedirect(redirect.address);
      throw new Error("the world is on another node");
    };
    this.#client = new Client({
      role: "viewer",
      world: title,
      transport,
      view: viewFor(credentials.token),
      token: credentials.token || undefined,
    });
    this.replica = this.#client.replica;
    const on = (id: string, type: string, act: () => void): void => {
      part(id).addEventListener(type, act, { signal: this.#listening.signal });
    };
    on("pause", "click", () => this.toggle());
    on("enabled", "change", () => this.send({ enable: { enabled: input("enabled").checked } }));
    on("hit-stop", "click", () =>
      this.send({ dilation: { scale: 0, duration: Number(input("hit-stop-ms").value) / 1000 } }),
    );
    on("scale", "change", () => this.#sendScale());
    on("scale", "input", () => {
      if (this.#unanswered === 0) this.#sendScale();
    });
  }

  #sendScale(): void {
    const scale = input("scale").valueAsNumber;
    setText(part("scale-value"), `${scale.toFixed(2)}×`);
    this.send({ dilation: { scale } });
  }

  /** Commands land in the order in which they were given. One that has no effect says so. */
  send(command: Command): void {
    this.#sent++;
    this.#unanswered++;
    this.#commands = this.#commands
      .then(async () => {
        const outcome = await postCommand(this.title, command);
        if (outcome !== undefined && outcome.result !== "applied") {
          const cause = outcome.field ? `: ${outcome.field} ${outcome.detail ?? ""}` : "";
          toast(`That had no effect. ${words(outcome.result)}${cause}.`);
        }
      })
      .catch((error: unknown) => toast(`The command failed: ${messageOf(error)}`))
      .finally(() => this.#unanswered--);
  }

  /** Gives what `read` does; or nothing if it fails, or a command may have outdated it. */
  async fresh<Value>(read: (world: string) => Promise<Value>): Promise<Value | undefined> {
    const [sent, wasQuiet] = [this.#sent, this.#unanswered === 0];
    const value = await read(this.title).catch(() => undefined);
    return wasQuiet && sent === this.#sent && !this.#listening.signal.aborted ? value : undefined;
  }

  async refresh(): Promise<void> {
    const detail = await this.fresh(getWorld);
    if (detail !== undefined) this.#showDetail(detail);
  }

  #showDetail(detail: WorldDetail): void {
    this.detail = detail;
    setText(part("pause"), detail.paused ? "Resume" : "Pause");
    setText(part("scale-value"), `${detail.time_scale.toFixed(2)}×`);
    setValue(input("scale"), detail.time_scale);
    setValue(input("enabled"), detail.enabled);
  }

  toggle(): void {
    if (this.detail === undefined) return;
    const paused = !this.detail.paused;
    this.send({ pause: { paused } });
    this.#showDetail({ ...this.detail, paused });
  }

  advance(): void {
    this.replica.update();
  }

  get isPaused(): boolean {
    return this.detail?.paused === true;
  }

  get label(): [Tone, string] {
    if (this.replica.status.is_faulted) return ["bad", "Out of step"];
    return this.isPaused ? ["cool", "Paused"] : ["good", "Live"];
  }

  get notice(): Notice | undefined {
    const { state, refusal, reason, sessions } = this.#client.status;
    const { has_stream, is_ready } = this.replica.status;
    if (state !== "ready" && !PASSING_REFUSALS.includes(refusal)) {
      return { state: "refused", title: "The daemon refused this viewer", text: reason };
    }
    if (state !== "ready" && (sessions > 0 || reason !== "")) {
      return { state: "disconnected", title: "Disconnected", text: `${words(reason)}. Trying again…` };
    }
    if (state === "ready" && !has_stream) {
      return { state: "empty", title: "Waiting for this world", text: "It appears as soon as an authority starts it." };
    }
    return is_ready ? undefined : { state: "connecting", title: "Connecting…", text: "Asking for a snapshot." };
  }

  get figures(): Record<string, string> {
    const { position, tick_rate } = this.replica.status;
    return {
      Tick: count(position),
      Rate: `${tick_rate} Hz`,
      ...(this.detail && { Responses: count(this.detail.responses), Viewers: count(this.detail.viewers) }),
      "Round trip": `${(this.#client.status.round_trip_ns / 1e6).toFixed(1)} ms`,
    };
  }

  close(): void {
    this.#listening.abort();
    this.#client.destroy();
  }
}
