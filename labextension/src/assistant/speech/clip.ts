// Records one spoken message.

import { base64Of } from "../../common/files";
import type { SpokenClip } from "../../common/protocol";

export interface Clip {
  /** How long it is so far. */
  seconds(): number;
  finish(): Promise<SpokenClip>;
  cancel(): void;
}

export function startClip(stream: MediaStream): Clip {
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 32_000 });
  // It also comes by itself, if the microphone is unplugged.
  const whole = new Promise<Blob>((resolve) => {
    recorder.ondataavailable = ({ data }) => resolve(data);
  });
  recorder.start();
  const began = performance.now();
  const seconds = () => Math.round(performance.now() - began) / 1000;
  const cancel = () => recorder.state !== "inactive" && recorder.stop();
  return {
    seconds,
    cancel,
    async finish() {
      const length = seconds();
      cancel();
      return { audio: await base64Of(await whole), seconds: length };
    },
  };
}
