// Turns what the participant says into messages, by a button or hands-free.

import { effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { LONGEST_CLIP_S, type VoiceProfile } from "../../common/protocol";
import type { Devices } from "../think_aloud/devices";
import { listenTo } from "../think_aloud/loudness";
import { type Clip, startClip } from "./clip";
import type { Speaker } from "./speaker";
import { SpeechDetector } from "./speechDetector";
import type { UnsentClip } from "./unsentClips";

/** A press that is shorter than this is a tap, which keeps listening until the next one. */
const TAP_S = 0.35;
/** People let go on their last syllable. */
const TAIL_MS = 250;
/** Hands-free records the microphone this late, so that a clip has the sound that set it off. */
const LEAD_S = 0.5;

interface Outlet {
  /** The step that the participant is at. */
  step: ReadonlySignal<number | null | undefined>;
  send(clip: UnsentClip): void;
  /** For one that was cut off, as by a pause or the end of a task. */
  hold(clip: UnsentClip): void;
}

export class Listener {
  /** How the clip that is being recorded began. */
  readonly hearing = signal<"held" | "tapped" | "heard" | null>(null);
  readonly handsFree = signal(false);
  private clip: Clip | null = null;
  private spokenAt = 0;
  private pressed = false;
  private readonly detector = new SpeechDetector();
  private limit: ReturnType<typeof setTimeout> | undefined;
  private readonly stops: (() => void)[];

  /** `voice` is null while nothing can be said, as in a pause or between tasks. */
  constructor(
    private readonly devices: Devices,
    private readonly speaker: Speaker,
    private readonly voice: ReadonlySignal<VoiceProfile | null>,
    private readonly outlet: Outlet,
  ) {
    speaker.mayBegin = () => this.hearing.value === null;
    this.stops = [
      effect(() => {
        const stream = this.handsFree.value && voice.value?.hands_free && devices.streams.audio.value;
        return stream ? untracked(() => this.listen(stream)) : undefined;
      }),
      effect(() => {
        const step = outlet.step.value;
        if (!voice.value || step !== this.spokenAt) untracked(() => this.cut());
      }),
    ];
  }

  async press(): Promise<void> {
    if (this.hearing.peek() === "tapped") return this.finish();
    this.cancel();
    this.speaker.interrupt();
    this.pressed = true;
    const stream = await this.devices.open("audio");
    if (stream && !this.clip && this.voice.peek()) this.begin(stream, this.pressed ? "held" : "tapped");
  }

  release(): void {
    const { clip } = this;
    this.pressed = false;
    if (!clip || this.hearing.peek() !== "held") return;
    if (clip.seconds() < TAP_S) this.hearing.value = "tapped";
    else void this.finish(TAIL_MS);
  }

  /** Hands-free then waits for a silence, so the rest of the sentence is no new message. */
  cancel(): void {
    this.take()?.cancel();
  }

  async setHandsFree(on: boolean): Promise<void> {
    this.handsFree.value = on && (await this.devices.open("audio")) !== null;
  }

  close(): void {
    this.cancel();
    for (const stop of this.stops) stop();
  }

  private cut(): void {
    void this.finish(0, false);
  }

  private begin(stream: MediaStream, how: "held" | "tapped" | "heard"): void {
    this.spokenAt = this.outlet.step.peek() ?? 0;
    this.clip = startClip(stream);
    this.hearing.value = how;
    this.limit = setTimeout(() => void this.finish(), LONGEST_CLIP_S * 1000);
  }

  private take(): Clip | null {
    const { clip } = this;
    clearTimeout(this.limit);
    this.clip = this.hearing.value = null;
    return clip;
  }

  private async finish(afterMs = 0, whole = true): Promise<void> {
    const [clip, page] = [this.take(), this.spokenAt];
    this.detector.reset();
    if (afterMs) await new Promise((resolve) => setTimeout(resolve, afterMs));
    const speech = await clip?.finish();
    if (!speech?.audio) return;
    if (whole && this.voice.peek() && page === this.outlet.step.peek()) this.outlet.send({ speech, page });
    else this.outlet.hold({ speech, page });
  }

  private listen(stream: MediaStream): () => void {
    const detector = this.detector;
    detector.reset();
    const { context, input, stop } = listenTo(stream, (level) => {
      const how = this.hearing.peek();
      // Without headphones it would hear the assistant, and answer that.
      const deaf = this.speaker.speaking.peek() && !this.voice.peek()?.headphones;
      if (how !== "heard") {
        if (how || deaf) return detector.reset();
        if (detector.hear(level) !== "began") return;
        this.speaker.interrupt();
        this.begin(late.stream, "heard");
      } else if (detector.hear(level) === "ended") void this.finish();
    });
    const late = context.createMediaStreamDestination();
    input.connect(new DelayNode(context, { delayTime: LEAD_S })).connect(late);
    return () => {
      if (this.hearing.peek() === "heard") this.cut();
      stop();
    };
  }
}
