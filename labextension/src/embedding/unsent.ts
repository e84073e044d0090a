// Keeps what a page has said until the frame has it. A page that is being left takes its frame with it.

import { Stored } from "../common/storage";
import type { FromPage, Lasting } from "./contract";

/** The messages that the frame has not confirmed, in order. The app's next page sends those that are left. */
export class UnsentToFrame {
  private readonly stored: Stored<Lasting[]>;
  private waiting: Lasting[];
  private readonly sent = new Set<string>();

  constructor(seat: string) {
    this.stored = new Stored(`assistant:unsent:${seat.slice(0, 8)}`);
    this.waiting = this.stored.read() ?? [];
  }

  add(message: FromPage, step: string | null): void {
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.keep([...this.waiting, { type: "lasting", id, step, message }]);
  }

  /** Returns those that this page has not sent yet. */
  take(): Lasting[] {
    const unsent = this.waiting.filter(({ id }) => !this.sent.has(id));
    for (const { id } of unsent) this.sent.add(id);
    return unsent;
  }

  confirm(id: string): void {
    this.sent.delete(id);
    this.keep(this.waiting.filter((each) => each.id !== id));
  }

  private keep(waiting: Lasting[]): void {
    this.waiting = waiting;
    this.stored.write(waiting.length ? waiting : null);
  }
}
