// The state of the panes beside the conversation.

import { signal } from "@preact/signals";

/** A pane that can open beside the conversation. */
export type PaneName =
  | "activity"
  | "terminal"
  | "tools"
  | "notebook"
  | "page"
  | "product"
  | "project"
  | "form"
  | "notes"
  | "promotion"
  | "options"
  | "keys"
  | "steps"
  | "researcher";

/** Keeps which pane is open beside the conversation. */
export class Panes {
  readonly open = signal<PaneName | null>(null);
  /** Goes up each time that the operator asks for a pane, which should then take the keyboard. */
  readonly focusRequests = signal(0);
  /** Whether the operator asked for the open pane. A pane that opens by itself leaves the keyboard where it is. */
  askedFor = false;

  show(pane: PaneName): void {
    this.askedFor = true;
    this.open.value = pane;
    this.focusRequests.value += 1;
  }

  /** Opens a pane unasked, if none is open. */
  offer(pane: PaneName): void {
    if (this.open.peek()) return;
    this.askedFor = false;
    this.open.value = pane;
  }
}
