// Sets up all of a panel that listens, speaks or records.

import { computed } from "@preact/signals";
import type { OpenChat } from "../api";
import type { ChatStore } from "../chatStore";
import { Devices } from "../think_aloud/devices";
import { PieceQueue } from "../think_aloud/pieceQueue";
import { Recorder } from "../think_aloud/recorder";
import { Listener } from "./listener";
import { Speaker } from "./speaker";
import { type UnsentClip, UnsentClips } from "./unsentClips";

export type Speech = ReturnType<typeof openSpeech>;

export function openSpeech(chat: OpenChat, store: ChatStore, key: string) {
  const [ask, page] = [chat.ask, chat.progress.page];
  const profile = computed(() => store.state.value.profile);
  const ended = computed(() => store.state.value.ended);
  const report: Devices["report"] = (source, state) => void ask({ type: "device", source, state }).catch(() => {});
  const devices = new Devices(profile, page, ended, report, key);
  const queue = new PieceQueue(ask, key);
  const stopErasing = chat.erased.subscribe((erased) => erased && void queue.erase());
  const recorder = new Recorder(devices, queue, profile, page, key);
  const voice = computed(() => {
    const talking = !ended.value && !page.value?.paused && page.value?.task?.started !== false;
    return talking && !devices.checking.value ? (profile.value?.voice ?? null) : null;
  });
  const speaker = new Speaker(ask, profile, voice, key);
  const step = computed(() =>
    ended.value ? null : store.state.value.name === null ? undefined : (page.value?.id ?? 0),
  );
  const unsent = new UnsentClips(key, step, ({ speech, page }) => {
    if (!chat.erased.peek()) ask({ type: "keep unsent", speech, page }).catch(() => {});
  });
  const send = (clip: UnsentClip) => {
    unsent.remove(clip);
    if (!store.sendClip(clip.speech)) unsent.add(clip);
  };
  const discard = (clip: UnsentClip) => {
    unsent.remove(clip);
    store.problem.value = null;
  };
  const listener = new Listener(devices, speaker, voice, { step, send, hold: (clip) => unsent.add(clip) });
  const stopHolding = chat.on("refused", ({ clip }) => clip && unsent.add(clip));
  speaker.start();
  const stop = chat.on("messages", (messages) => speaker.receive(messages));
  return {
    devices,
    recorder,
    speaker,
    listener,
    unsent,
    send,
    discard,
    voice,
    close(): void {
      stop();
      stopErasing();
      stopHolding();
      for (const part of [listener, unsent, speaker, recorder, devices]) part.close();
    },
  };
}
