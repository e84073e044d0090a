// Holds spoken messages that could not be sent, since speech cannot go back into the box as text does.

import { effect, type ReadonlySignal, signal } from "@preact/signals";
import type { SpokenClip } from "../../common/protocol";
import { Stored } from "../../common/storage";

export interface UnsentClip {
  speech: SpokenClip;
  /** The step that it was spoken at. */
  page: number;
  /** The participant has stopped it, or has been offered it, so only they may send it. */
  theirs?: boolean;
}

/** A clip is the participant's to send or discard. If its step ends before they have that choice, it goes to `handIn`. */
export class UnsentClips {
  readonly clips = signal<readonly UnsentClip[]>([]);
  readonly close: () => void;

  /** `step` is undefined until the server has answered, and null once the session has ended. */
  constructor(key: string, step: ReadonlySignal<number | null | undefined>, handIn: (clip: UnsentClip) => void) {
    const stored = new Stored<readonly UnsentClip[]>(`clips:${key}`);
    this.clips.value = stored.read() ?? [];
    this.close = effect(() => {
      const clips = this.clips.value;
      stored.write(clips.length ? clips : null);
      const over = clips.find(({ page }) => step.value !== undefined && page !== step.value);
      if (!over) return;
      this.remove(over);
      // Not inside this effect, which would then depend on all that sending reads.
      if (!over.theirs) queueMicrotask(() => handIn(over));
    });
  }

  add(clip: UnsentClip): void {
    this.clips.value = [...this.clips.peek(), clip];
  }

  offer(clip: UnsentClip): void {
    if (!clip.theirs)
      this.clips.value = this.clips.peek().map((each) => (each === clip ? { ...clip, theirs: true } : each));
  }

  remove({ speech }: UnsentClip): void {
    this.clips.value = this.clips.peek().filter((each) => each.speech !== speech);
  }
}
