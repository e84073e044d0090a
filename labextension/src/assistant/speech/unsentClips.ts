// Holds spoken messages that could not be sent, since speech cannot go back into the box as text does.

import { effect, type ReadonlySignal, signal } from "@preact/signals";
import type { SpokenClip } from "../../common/protocol";
import { Stored } from "../../common/storage";

export interface UnsentClip {
  speech: SpokenClip;
  /** The step that it was spoken at. */
  page: number;
  /** The participant stopped it themselves, so only they may send it. */
  cancelled?: boolean;
}

/** While its step lasts, a clip is the participant's to send or discard. After that it goes to `handIn`. */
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
      if (!over.cancelled) queueMicrotask(() => handIn(over));
    });
  }

  add(clip: UnsentClip): void {
    this.clips.value = [...this.clips.peek(), clip];
  }

  remove(clip: UnsentClip): void {
    this.clips.value = this.clips.peek().filter((each) => each !== clip);
  }
}
