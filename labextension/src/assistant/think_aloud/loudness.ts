// Measures how loud a microphone is.

const EVERY_MS = 50;

export interface Listening {
  context: AudioContext;
  input: AudioNode;
  stop(): void;
}

/** Calls `hear` twenty times a second with the level, from 0 to 1. */
export function listenTo(stream: MediaStream, hear: (level: number) => void): Listening {
  const context = new AudioContext();
  const [input, analyser] = [context.createMediaStreamSource(stream), context.createAnalyser()];
  input.connect(analyser);
  const samples = new Float32Array(analyser.fftSize);
  const timer = setInterval(() => {
    analyser.getFloatTimeDomainData(samples);
    hear(Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length));
  }, EVERY_MS);
  return {
    context,
    input,
    stop() {
      clearInterval(timer);
      void context.close();
    },
  };
}
