// The errors that can go with the participant's next message.

import { computed, signal } from "@preact/signals";
import type { Send } from "../common/protocol";

/** Keeps the preview's errors, and the participant's choice to send them. */
export class AppErrors {
  readonly wanted = signal(true);
  private readonly present = signal<readonly string[]>([]);
  private readonly sent = signal<readonly string[]>([]);
  readonly unsent = computed(() => this.present.value.filter((error) => !this.sent.value.includes(error)));

  /** For a preview's `onErrors`. An error that comes back after the app has loaded again is offered again. */
  readonly set = (errors: readonly string[]): void => {
    this.present.value = errors;
    this.sent.value = this.sent.peek().filter((error) => errors.includes(error));
  };

  /** Calls `send` with those that are to go. Unless it throws, they are not offered again. */
  sendWith(send: (errors: Send["errors"]) => void): void {
    const errors = this.wanted.peek() ? this.unsent.peek() : [];
    send(errors as Send["errors"]);
    this.sent.value = [...this.sent.peek(), ...errors];
  }
}
