// A spoken message, as the operator hears it.

import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { bytesOf } from "../../common/files";
import type { SpeechPart, TurnView } from "../../common/protocol";
import { only } from "../../common/text";
import { PanelContext } from "../operatorStore";

const TRANSCRIPTS = { "no words": "no words were made out", failed: "the transcriber failed", ok: "spoken" };
/** The clips that have played by themselves, so that none does again when its row is drawn anew. */
const played = new Set<string>();
let playing = Promise.resolve();

export function SpokenMessage({ turn }: { turn: TurnView }) {
  const [clip] = only("speech", turn.prompt ?? []);
  if (!clip) return null;
  return (
    <div class="op-spoken">
      {turn.audible && <ClipPlayer turn={turn} clip={clip} />}
      <small>
        {clip.seconds.toFixed(1)} s, {turn.transcription ? TRANSCRIPTS[turn.transcription] : "being written down…"}
      </small>
    </div>
  );
}

/** A message that waits plays at once. An older one is fetched only if it is asked for. */
function ClipPlayer({ turn, clip }: { turn: TurnView; clip: SpeechPart }) {
  const store = useContext(PanelContext);
  const player = useRef<HTMLAudioElement>(null);
  const [wanted, setWanted] = useState(turn.waiting);
  const [url, setUrl] = useState<string | null>(null);
  const [problem, setProblem] = useState<string | null>(null);
  const session = store.view.watching.peek() ?? "";
  useEffect(() => {
    if (!wanted) return;
    const loaded = store.commands.ask({ type: "read clip", session, turn: turn.number }, session).then(({ base64 }) => {
      return URL.createObjectURL(new Blob([bytesOf(base64 ?? "")], { type: clip.media_type }));
    });
    loaded.then(setUrl, ({ message }: Error) => setProblem(message));
    return () => void loaded.then(URL.revokeObjectURL, () => {});
  }, [wanted, clip.sha256]);
  useEffect(() => {
    const [audio, name] = [player.current, `${session} ${turn.number}`];
    if (!audio || played.has(name)) return;
    played.add(name);
    playing = playing.then(() =>
      playToEnd(audio).catch(() => setProblem("Press play: your browser waits for a click.")),
    );
  }, [url]);
  if (!wanted) {
    const play = () => {
      played.delete(`${session} ${turn.number}`);
      setWanted(true);
    };
    return (
      <button type="button" class="cx-button" onClick={play}>
        Play
      </button>
    );
  }
  return (
    <>
      {url && (
        // biome-ignore lint/a11y/useMediaCaption: its transcript is the message beside it.
        <audio ref={player} src={url} controls aria-label={`Message ${turn.number}`} onPlay={() => setProblem(null)} />
      )}
      {problem && <small role="alert">{problem}</small>}
    </>
  );
}

async function playToEnd(audio: HTMLAudioElement): Promise<void> {
  if (!audio.isConnected) return;
  await audio.play();
  await new Promise((resolve) => {
    for (const event of ["pause", "error", "emptied"]) audio.addEventListener(event, resolve, { once: true });
  });
}
