import type { Replica } from "overanim";

import type { Tone } from "./dom.js";

/** What covers the view when there is nothing live to see. */
export interface Notice {
  state: "connecting" | "empty" | "disconnected" | "refused" | "unsupported";
  title: string;
  text: string;
  command?: string;
}

/** What the inspector is looking at: a live world, or a recording. */
export interface Source {
  readonly title: string;
  readonly replica: Replica;
  readonly label: [Tone, string];
  readonly isPaused: boolean;
  readonly notice: Notice | undefined;
  /** For the header. */
  readonly figures: Record<string, string>;
  /** Moves the replica. Call once a frame. */
  advance(elapsedS: number): void;
  /** Pauses or resumes. */
  toggle(): void;
  close(): void;
}
