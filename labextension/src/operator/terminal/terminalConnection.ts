// Passes a terminal's output and keys to and from the server.

import { signal } from "@preact/signals";
import type { Holding, Look, Screen as Output } from "../../common/protocol";
import type { Socket } from "../../common/socket";

/** What draws a terminal. */
export interface Display {
  start(columns: number, rows: number): void;
  write(bytes: Uint8Array): void;
}

const KEYS_A_FRAME = 10_000;

/** The agent's terminal that this panel has open, if any. The server says whether it has the keyboard. */
export class TerminalConnection {
  readonly holding = signal(false);
  readonly live = signal(false);
  readonly problem = signal<string | null>(null);
  private display: Display | null = null;

  constructor(private readonly socket: () => Socket) {}

  /** Returns the function that closes it. A new connection needs a new call. */
  open(target: Omit<Look, "type">, display: Display): () => void {
    this.display = display;
    this.socket().tell({ type: "look", ...target });
    return () => {
      this.display = this.problem.value = null;
      this.holding.value = this.live.value = false;
      this.socket().tell({ type: "look", session: null });
    };
  }

  hold(on: boolean): void {
    this.socket().tell({ type: "hold", on });
  }

  press(keys: string): void {
    const characters = [...keys];
    for (let at = 0; this.holding.value && at < characters.length; at += KEYS_A_FRAME) {
      this.socket().tell({ type: "press", keys: characters.slice(at, at + KEYS_A_FRAME).join("") });
    }
  }

  receive(frame: Output | Holding): void {
    if (!this.display) return;
    if (frame.type === "holding") {
      this.holding.value = frame.on;
      return;
    }
    this.problem.value = frame.problem;
    if (frame.columns && frame.rows) {
      this.live.value = true;
      this.display.start(frame.columns, frame.rows);
    }
    if (frame.data) this.display.write(Uint8Array.from(atob(frame.data), (byte) => byte.charCodeAt(0)));
  }
}
