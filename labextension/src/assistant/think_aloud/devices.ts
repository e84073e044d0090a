// The participant's microphone and screen: asking for them, and letting go of them.

import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import type { Page, Profile, ReportDevice } from "../../common/protocol";
import { Stored } from "../../common/storage";

export type Source = ReportDevice["source"];
export type Trouble = Extract<ReportDevice["state"], "refused" | "missing" | "insecure" | "stopped">;
/** What the participant said at the check. With `talks`, they were told only of their spoken messages. */
type Answers = Partial<Record<Source, "agreed" | "talks" | "skipped">>;

export const SOURCES: readonly Source[] = ["audio", "screen"];
// Enough to read code by, on a home's uplink. A take's time counts from its first picture, which Chromium may hold
// back for two frames, so a lower rate would put the replay ahead of the log.
const SCREEN = { video: { frameRate: { max: 12 }, width: { max: 1920 } }, audio: false, selfBrowserSurface: "include" };

/** Keeps each device open for as long as the study needs it, once the participant has been asked. */
export class Devices {
  readonly streams = { audio: signal<MediaStream | null>(null), screen: signal<MediaStream | null>(null) };
  readonly troubles = { audio: signal<Trouble | null>(null), screen: signal<Trouble | null>(null) };
  readonly answers = signal<Answers>({});
  /** What this step records. */
  readonly recorded = computed(() => (this.ended.value ? [] : (this.profile.value?.devices ?? [])));
  readonly wanted = computed(() => {
    const voice = this.profile.value?.voice && !this.ended.value;
    return SOURCES.filter((source) => this.recorded.value.includes(source) || (source === "audio" && voice));
  });
  /** The microphone is now to be recorded throughout, so they must be asked for it afresh. */
  private readonly untold = computed(
    () => this.answers.value.audio === "talks" && this.recorded.value.includes("audio"),
  );
  /** Whether the check is on the screen. A browser shares a screen only on a click, so a later task may need it again. */
  readonly checking = computed(() => {
    const [wanted, answers] = [this.wanted.value, this.answers.value];
    const lost = wanted.includes("screen") && answers.screen === "agreed" && !this.streams.screen.value;
    return (
      wanted.some((source) => !answers[source]) ||
      this.untold.value ||
      (lost && this.page.value?.task?.started === false)
    );
  });
  private readonly opening = new Map<Source, Promise<MediaStream | null>>();
  private readonly stored: Stored<Answers>;
  private readonly stop: () => void;

  constructor(
    private readonly profile: ReadonlySignal<Profile | null>,
    private readonly page: ReadonlySignal<Page | null>,
    private readonly ended: ReadonlySignal<boolean>,
    readonly report: (source: Source, state: ReportDevice["state"]) => void,
    key: string,
  ) {
    this.stored = new Stored(`devices:${key}`);
    this.answers.value = this.stored.read() ?? {};
    const listening = computed(() => this.wanted.value.includes("audio") && !this.untold.value);
    const over = computed(() => this.ended.value || this.page.value?.kind === "break");
    const stops = [
      listening.subscribe((on) => {
        if (!on) this.release("audio");
        else if ((this.answers.peek().audio ?? "skipped") !== "skipped") void this.open("audio");
      }),
      over.subscribe((is) => is && this.release("screen")),
      // A reload ends the sharing, and nothing tells of it.
      effect(() => {
        const lost = this.answers.value.screen === "agreed" && !this.streams.screen.value;
        if (lost && this.recorded.value.includes("screen") && !this.troubles.screen.peek())
          this.fail("screen", "stopped");
      }),
    ];
    this.stop = () => {
      for (const stop of stops) stop();
    };
  }

  /** Resolves to null if the device cannot be had, and then `troubles` says why. */
  open(source: Source): Promise<MediaStream | null> {
    const stream = this.streams[source].peek();
    if (stream) return Promise.resolve(stream);
    const asked = this.opening.get(source) ?? this.ask(source).finally(() => this.opening.delete(source));
    this.opening.set(source, asked);
    return asked;
  }

  /** Ends the check. Whatever is not on by now, they have chosen to go without. */
  finishCheck(): void {
    const answers = { ...this.answers.peek() };
    for (const source of this.wanted.peek()) {
      const told = answers[source] === "agreed" || this.recorded.peek().includes(source);
      answers[source] = this.streams[source].peek() ? (told ? "agreed" : "talks") : "skipped";
      if (answers[source] === "skipped" && !this.troubles[source].peek()) this.report(source, "skipped");
    }
    this.answer(answers);
  }

  /** Turns a recording on during a task, at the participant's wish. */
  async agree(source: Source): Promise<void> {
    if (await this.open(source)) this.answer({ ...this.answers.peek(), [source]: "agreed" });
  }

  close(): void {
    this.stop();
    for (const source of SOURCES) this.release(source);
  }

  private answer(answers: Answers): void {
    this.answers.value = answers;
    this.stored.write(answers);
  }

  private async ask(source: Source): Promise<MediaStream | null> {
    if (!isSecureContext) return this.fail(source, "insecure");
    let stream: MediaStream;
    try {
      const { mediaDevices } = navigator;
      stream = await (source === "audio"
        ? mediaDevices.getUserMedia({ audio: true })
        : mediaDevices.getDisplayMedia(SCREEN));
    } catch (error) {
      return this.fail(source, (error as Error).name === "NotAllowedError" ? "refused" : "missing");
    }
    this.streams[source].value = stream;
    this.troubles[source].value = null;
    if (!this.wanted.peek().includes(source)) {
      this.release(source); // The step ended while the browser was asking.
      return null;
    }
    stream.getTracks()[0]?.addEventListener("ended", () => {
      this.fail(source, "stopped");
      this.release(source);
    });
    if (!this.recorded.peek().includes(source)) this.report(source, "on");
    return stream;
  }

  private fail(source: Source, trouble: Trouble): null {
    this.troubles[source].value = trouble;
    this.report(source, trouble);
    return null;
  }

  private release(source: Source): void {
    const stream = this.streams[source].peek();
    this.streams[source].value = null;
    for (const track of stream?.getTracks() ?? []) track.stop();
  }
}
