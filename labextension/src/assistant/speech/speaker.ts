// Reads each new reply aloud, once it is whole, so that a wizard's and a model's sound alike.

import { effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { bytesOf } from "../../common/files";
import { type NewRequest, newId } from "../../common/outbox";
import type { Ack, Profile, ReplySpeech, ReportPlayback, VoiceProfile } from "../../common/protocol";
import type { ChatEvents } from "../api";
import { speakOnDevice } from "./deviceVoice";

export class Speaker {
  readonly speaking = signal(false);
  /** The last reply could not be spoken. */
  readonly mute = signal(false);
  /** A reply waits while the participant is talking. It reads a signal. */
  mayBegin = (): boolean => true;
  private readonly known = new Set<number>();
  private readonly queue = signal<readonly number[]>([]);
  private current: AbortController | null = null;
  private stop: (() => void) | undefined;

  /** `voice` is null while nothing is to be said, as in a pause or between tasks. */
  constructor(
    private readonly ask: (request: NewRequest) => Promise<Ack>,
    private readonly profile: ReadonlySignal<Profile | null>,
    private readonly voice: ReadonlySignal<VoiceProfile | null>,
    private readonly key: string,
  ) {}

  start(): void {
    this.stop = effect(() => {
      const [next, ...rest] = this.queue.value;
      if (!this.voice.value) return untracked(() => this.interrupt());
      if (next === undefined || this.speaking.value || !this.mayBegin()) return;
      this.speaking.value = true;
      this.queue.value = rest;
      void untracked(() => this.inOneTab(next)).finally(() => {
        this.speaking.value = false;
      });
    });
  }

  /** What was there before this page loaded is not spoken again. A new message interrupts. */
  receive({ messages, fresh }: ChatEvents["messages"]): void {
    if (fresh) this.interrupt();
    for (const { id, author, done, text } of messages) {
      if (this.known.has(id) || (author === "assistant" && !done)) continue;
      this.known.add(id);
      if (author === "you") this.interrupt();
      else if (!fresh && text && this.voice.peek()) this.queue.value = [...this.queue.peek(), id];
    }
  }

  interrupt(): void {
    const waiting = this.queue.peek();
    if (waiting.length) this.queue.value = [];
    for (const message of waiting) this.report(message, "interrupted");
    this.current?.abort();
  }

  close(): void {
    this.stop?.();
    this.current?.abort();
  }

  private report(message: number, playback: ReportPlayback["playback"]): void {
    this.ask({ type: "playback", message, playback }).catch(() => {});
  }

  private async inOneTab(message: number): Promise<void> {
    this.current = new AbortController();
    const { signal } = this.current;
    if (!isSecureContext) return this.speak(message, signal);
    await navigator.locks.request(`speak ${message} ${this.key}`, { ifAvailable: true }, async (lock) => {
      if (lock) await this.speak(message, signal);
    });
  }

  private async speak(message: number, signal: AbortSignal): Promise<void> {
    const stopped = new Promise<null>((resolve) => signal.addEventListener("abort", () => resolve(null)));
    const fetch = async (piece: number) => (await this.ask({ type: "get speech", id: newId(), message, piece })).speech;
    let begun = false;
    const began = () => {
      if (!begun) this.report(message, "started");
      begun = true;
    };
    try {
      let next: Promise<ReplySpeech | null | undefined> | null = fetch(0);
      for (let piece = 1; next && !signal.aborted; piece++) {
        const speech: ReplySpeech | null | undefined = await Promise.race([next, stopped]);
        if (!speech?.text) break;
        next = speech.last ? null : fetch(piece);
        next?.catch(() => {}); // It is awaited only if this piece is played to its end.
        await this.play(speech, signal, began);
      }
      if (begun || signal.aborted) this.report(message, signal.aborted ? "interrupted" : "finished");
      this.mute.value = false;
    } catch {
      this.report(message, "unavailable");
      this.mute.value = true;
    }
  }

  private async play({ text, audio }: ReplySpeech, signal: AbortSignal, began: () => void): Promise<void> {
    const language = this.profile.peek()?.language?.tag ?? "en";
    if (!audio) return speakOnDevice(text, language, this.voice.peek()?.voice ?? null, signal, began);
    const player = new Audio(URL.createObjectURL(new Blob([bytesOf(audio)], { type: "audio/mpeg" })));
    try {
      await new Promise((resolve, reject) => {
        signal.addEventListener("abort", resolve);
        Object.assign(player, { onplaying: began, onended: resolve, onerror: reject });
        player.play().catch(reject);
      });
    } finally {
      player.pause();
      URL.revokeObjectURL(player.src);
    }
  }
}
