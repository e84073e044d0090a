// Decides when the microphone and the screen are recorded.

import { computed, effect, type ReadonlySignal, untracked } from "@preact/signals";
import type { Page, Profile } from "../../common/protocol";
import { type Devices, SOURCES, type Source } from "./devices";
import type { PieceQueue } from "./pieceQueue";
import { record } from "./takes";

/** Records each device that the participant has agreed to, while a task runs and is not paused. */
export class Recorder {
  /** What a task that is under way should be recording. */
  readonly due = computed(() => {
    const record = this.page.value?.paused ? [] : (this.profile.value?.record ?? []);
    return this.devices.recorded.value.filter((source) => record.includes(source));
  });
  readonly running = computed(() => {
    const { answers, streams } = this.devices;
    return this.due.value.filter((source) => answers.value[source] === "agreed" && streams[source].value);
  });
  private readonly stops: (() => void)[];

  constructor(
    private readonly devices: Devices,
    readonly queue: PieceQueue,
    private readonly profile: ReadonlySignal<Profile | null>,
    private readonly page: ReadonlySignal<Page | null>,
    private readonly key: string,
  ) {
    this.stops = SOURCES.map((source) => {
      const on = computed(() => this.running.value.includes(source));
      const step = computed(() => this.profile.value?.step ?? 0);
      return effect(() => {
        const [stream, entry] = [on.value && devices.streams[source].value, step.value];
        return stream ? untracked(() => this.start(stream, source, entry)) : undefined;
      });
    });
  }

  close(): void {
    for (const stop of this.stops) stop();
    this.queue.close();
  }

  /** Of two tabs, the second waits until the first has gone. */
  private start(stream: MediaStream, source: Source, entry: number): () => void {
    const over = new AbortController();
    const run = () =>
      new Promise<void>((resolve) => {
        if (over.signal.aborted) return resolve();
        const stop = record(stream, source, entry, (piece) => this.queue.put(piece));
        this.devices.report(source, "on");
        over.signal.addEventListener("abort", () => {
          stop();
          if (this.page.peek()?.paused) this.devices.report(source, "paused");
          resolve();
        });
      });
    navigator.locks.request(`record ${source} ${this.key}`, { signal: over.signal }, run).catch(() => {
      if (!over.signal.aborted) this.devices.report(source, "missing");
    });
    return () => over.abort();
  }
}
