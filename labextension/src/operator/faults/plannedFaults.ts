// The state of the faults that are planned for the current reply.

import { computed } from "@preact/signals";
import type { BoxContent } from "../reply/boxContent";
import type { ReplyTarget } from "../reply/replyTarget";

/** Works out whether the reply that is being written has the fault that the study planned. */
export class PlannedFaults {
  /** The turns with a planned fault that a reply would answer now. */
  readonly planned = computed(() => this.target.covered.value.filter((turn) => turn.fault));
  /** Whether the reply has the fault. A draft that was asked for the fault has it, until the draft is changed. */
  readonly included = computed(() => {
    const [edit, draft] = [this.box.typed.value?.edit, this.target.ready.value];
    const untouched = edit ? this.box.whole.value === draft?.draft : !this.box.dirty.value;
    return this.ticked(this.target.aim.value?.turn) ?? Boolean(draft?.instructed && untouched);
  });

  constructor(
    private readonly box: BoxContent,
    private readonly target: ReplyTarget,
  ) {}

  /** Returns how the operator set the tick box for that turn's fault, or null if they have not touched it. */
  ticked(turn: number | undefined): boolean | null {
    const fault = this.box.typed.value?.fault;
    return fault && fault.turn === turn ? fault.on : null;
  }
}
