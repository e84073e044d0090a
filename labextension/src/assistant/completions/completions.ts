// Asks the server for inline completions, and reports what became of each.

import { newId } from "../../common/outbox";
import type { Complete, Completion } from "../../common/protocol";
import type { Socket } from "../../common/socket";
import type { Report } from "../notebook/report";

const LONGEST = 20_000;

/** One inline completion at a time, from the request to what became of it. */
export class Completions {
  private current: { ref: string; shown: boolean; resolve(text: string | null): void } | null = null;

  constructor(
    private readonly socket: () => Socket,
    private readonly report: (item: Report) => void,
  ) {}

  /** Null if it is closed first. It may take as long as a person does. A request is never sent again. */
  ask({ cell, prefix, suffix, language }: Omit<Complete, "id" | "type">): Promise<string | null> {
    this.close();
    if (this.socket().connection.peek().state !== "online") return Promise.resolve(null);
    const ref = newId();
    const around = { prefix: prefix.slice(-LONGEST), suffix: suffix.slice(0, LONGEST) };
    this.socket().tell({ type: "complete", id: ref, cell, language, ...around });
    return new Promise((resolve) => {
      this.current = { ref, shown: false, resolve };
    });
  }

  /** Call it once the ghost text is really on the screen. */
  shown(): void {
    if (!this.current || this.current.shown) return;
    this.current.shown = true;
    this.report({ type: "completion", ref: this.current.ref, status: "shown" });
  }

  /** It is taken, with a key or by typing it out, or the participant has moved on. */
  close(taken?: "accepted" | "typed"): void {
    if (!this.current) return;
    if (taken) this.shown();
    const { ref, shown, resolve } = this.current;
    this.current = null;
    resolve(null);
    const status = taken ? "accepted" : shown ? "dismissed" : "dropped";
    this.report({ type: "completion", ref, status, typed: taken === "typed" });
  }

  receive(completion: Completion | null): void {
    if (completion && completion.ref === this.current?.ref) this.current.resolve(completion.text);
  }
}
