// Sets up all of a panel that listens, speaks or records.

import { computed, type ReadonlySignal } from "@preact/signals";
import type { NewRequest } from "../../common/outbox";
import type { Ack, Page, Profile, SpokenClip } from "../../common/protocol";
import { Devices } from "../think_aloud/devices";
import { PieceQueue } from "../think_aloud/pieceQueue";
import { Recorder } from "../think_aloud/recorder";
import { Listener } from "./listener";
import { Speaker } from "./speaker";

interface Surroundings {
  ask(request: NewRequest): Promise<Ack>;
  send(clip: SpokenClip): void;
  profile: ReadonlySignal<Profile | null>;
  page: ReadonlySignal<Page | null>;
  ended: ReadonlySignal<boolean>;
  key: string;
}

export type Speech = ReturnType<typeof openSpeech>;

export function openSpeech({ ask, send, profile, page, ended, key }: Surroundings) {
  const report: Devices["report"] = (source, state) => void (async () => ask({ type: "device", source, state }))().catch(() => {});
  const devices = new Devices(profile, page, ended, report, key);
  const recorder = new Recorder(devices, new PieceQueue(ask, key), profile, page, key);
  const voice = computed(() => {
    const talking = !ended.value && !page.value?.paused && page.value?.task?.started !== false;
    return talking && !devices.checking.value ? (profile.value?.voice ?? null) : null;
  });
  const speaker = new Speaker(ask, profile, voice, key);
  const listener = new Listener(devices, speaker, voice, send);
  speaker.start();
  return {
    devices,
    recorder,
    speaker,
    listener,
    voice,
    close(): void {
      for (const part of [listener, speaker, recorder, devices]) part.close();
    },
  };
}
