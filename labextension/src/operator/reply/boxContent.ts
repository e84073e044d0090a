// The content of the reply box.

import { computed, signal } from "@preact/signals";
import type { BackstageState } from "../server/backstageState";
import type { Typed, Unsent } from "./unsent";

/** Holds what the operator has typed and attached for the watched session. */
export class BoxContent {
  /** Null until the first frame has named the study. */
  readonly unsent = signal<Unsent | null>(null);
  readonly previewing = signal(false);

  readonly typed = computed(() => {
    const session = this.view.watching.value;
    return session === null ? null : (this.unsent.value?.get(session) ?? null);
  });
  /** The text in the box. */
  readonly text = computed(() => this.typed.value?.edit?.text ?? this.typed.value?.text ?? "");
  /** The text in the box, after any start of the draft that the participant already has. */
  readonly whole = computed(() => (this.typed.value?.edit?.shown ?? "") + this.text.value);
  /** The parts that go with the text. */
  readonly extras = computed(() => this.typed.value?.edit?.extras ?? this.typed.value?.extras ?? []);
  /** Whether the operator has begun a reply or an edit. */
  readonly dirty = computed(() => Boolean(this.text.value || this.extras.value.length || this.typed.value?.edit));

  constructor(private readonly view: BackstageState) {}

  change(change: Partial<Typed>, session = this.view.watching.value): void {
    if (session !== null) this.unsent.value?.change(session, change);
  }
}
