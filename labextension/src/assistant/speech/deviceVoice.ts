// Speaks with a voice of the participant's own device.

const VOICES_MS = 1500;

/** Resolves once the text has been spoken or `signal` has stopped it. Rejects if it cannot be spoken. */
export async function speakOnDevice(
  text: string,
  language: string,
  name: string | null,
  signal: AbortSignal,
  began: () => void,
) {
  const utterance = new SpeechSynthesisUtterance(text);
  utterance.lang = language;
  const voices = await listed();
  // With none listed, there is no online voice to fall into either.
  if (voices.length) utterance.voice = chosen(voices, language, name);
  if (signal.aborted) return;
  await new Promise<void>((resolve, reject) => {
    const stop = () => {
      resolve();
      speechSynthesis.cancel();
    };
    signal.addEventListener("abort", stop);
    utterance.onstart = began;
    utterance.onend = () => resolve();
    utterance.onerror = ({ error }) => reject(new Error(error));
    speechSynthesis.speak(utterance);
  });
}

let loading: Promise<unknown> | undefined;

/** A browser lists its voices some time after it is first asked. */
export async function listed(): Promise<SpeechSynthesisVoice[]> {
  if (!speechSynthesis.getVoices().length) {
    loading ??= new Promise((resolve) => {
      speechSynthesis.addEventListener("voiceschanged", resolve, { once: true });
      setTimeout(resolve, VOICES_MS);
    });
    await loading;
  }
  return speechSynthesis.getVoices();
}

/** Always the same one. An online voice would send the reply to a company that the study has not named. */
export function chosen(voices: readonly SpeechSynthesisVoice[], language: string, name: string | null) {
  const tagOf = ({ lang }: SpeechSynthesisVoice) => lang.replace("_", "-").toLowerCase();
  const [tag, base] = [language.toLowerCase(), language.toLowerCase().split("-")[0]];
  const fitting = voices.filter((voice) => voice.localService && tagOf(voice).split("-")[0] === base);
  const voice =
    fitting.find((one) => name && one.name.toLowerCase().includes(name.toLowerCase())) ??
    fitting.find((one) => one.default) ??
    fitting.find((one) => tagOf(one) === tag) ??
    fitting[0];
  if (!voice) throw new Error("language-unavailable");
  return voice;
}
