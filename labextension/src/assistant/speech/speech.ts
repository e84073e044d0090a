// Sets up all of a panel that listens, speaks or records.

import { computed } from "@preact/signals";
import type { OpenChat } from "../api";
import type { ChatStore } from "../chatStore";
import { Devices } from "../think_aloud/devices";
import { PieceQueue } from "../think_aloud/pieceQueue";
import { Recorder } from "../think_aloud/recorder";
import { Listener } from "./listener";
import { Speaker } from "./speaker";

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
  const listener = new Listener(devices, speaker, voice, (clip) => store.sendClip(clip));
  speaker.start();
  // A message that the end of one task has cut off is not asked for in the next.
  const stopForgetting = computed(() => page.value?.task?.started === false || !profile.value?.voice).subscribe(() => {
    listener.cutOff.value = false;
  });
  const stop = chat.on("messages", (messages) => speaker.receive(messages));
  return {
    devices,
    recorder,
    speaker,
    listener,
    voice,
    close(): void {
      stop();
      stopErasing();
      stopForgetting();
      for (const part of [listener, speaker, recorder, devices]) part.close();
    },
  };
}
