// The clock of a replay that has a recording. The media and the moments both follow it.

import { signal } from "@preact/signals";

const TICK_MS = 50;

export class Playhead {
  /** In seconds from the first moment. */
  readonly time = signal(0);
  readonly playing = signal(false);
  /** How many takes are not ready at this time. The clock waits for them. */
  readonly stalls = signal(0);
  moments: readonly number[] = [];
  end = 0;
  private timer: ReturnType<typeof setInterval> | undefined;
  private shown = -1;
  private asking = false;

  /** `show` has the kernel draw a moment. */
  constructor(private readonly show: (moment: number) => Promise<unknown>) {}

  /** The kernel has drawn a moment. Unless this clock asked for it, somebody has moved the slider. */
  drawn(moment: number): void {
    if (moment === this.shown) return;
    this.shown = moment;
    this.time.value = this.moments[moment] ?? 0;
  }

  seek(time: number): void {
    this.time.value = Math.max(0, Math.min(time, this.end));
    const moment = Math.max(
      this.moments.findLastIndex((at) => at <= this.time.peek()),
      0,
    );
    if (this.asking || this.moments[moment] === this.moments[this.shown]) return;
    [this.asking, this.shown] = [true, moment];
    this.show(moment).finally(() => {
      this.asking = false;
      this.seek(this.time.peek());
    });
  }

  play(on: boolean): void {
    clearInterval(this.timer);
    this.playing.value = on;
    if (!on) return;
    let last = performance.now();
    this.timer = setInterval(() => {
      const passed = (performance.now() - last) / 1000;
      last += passed * 1000;
      if (!this.stalls.peek()) this.seek(this.time.peek() + passed);
      if (this.time.peek() >= this.end) this.play(false);
    }, TICK_MS);
  }
}
