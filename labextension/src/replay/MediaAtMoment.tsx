// The microphone, the screen and the spoken messages of a replay, in step with its moments.

import { effect } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { bytesOf } from "../common/files";
import { Banner, Panel } from "../common/Panel";
import type { Playhead } from "./playhead";

interface Take {
  name: string;
  source: "audio" | "screen";
  media_type: string;
  start: number;
  end: number;
}

/** As `replay_media.py` makes it. */
export interface ReplayMedia {
  moments: number[];
  takes: Take[];
  clips: { turn: number | null; at: number; sha256: string; media_type: string }[];
}

interface Said {
  start_s: number;
  end_s: number;
  text: string;
}

type Asked = { take: string } | { clip: string };
/** Asks the kernel, whose messages a notebook does not save. */
export type AskForMedia = (
  asked: Asked & { offset: number },
) => Promise<{ base64: string; size: number; said: Said[] }>;

/** Further from the clock than this, a take that plays is moved. */
const DRIFT_S = 0.12;

export function MediaAtMoment({ media, head, ask }: { media: ReplayMedia; head: Playhead; ask: AskForMedia }) {
  const [time, playing] = [head.time.value, head.playing.value];
  const takes = (["screen", "audio"] as const).flatMap(
    (source) => media.takes.findLast((take) => take.source === source && take.start <= time && time < take.end) ?? [],
  );
  const clip = media.clips.findLast(({ at }) => at <= time);
  return (
    <div class="oz-frame oz-moment">
      <Panel kind="oz-moment-page oz-media">
        {media.takes.length > 0 && (
          <div class="oz-transport">
            <button type="button" class="cx-button" onClick={() => head.play(!playing)}>
              {playing ? "Pause" : "Play"}
            </button>
            <input
              type="range"
              aria-label="Time"
              max={head.end}
              step="any"
              value={time}
              onInput={({ currentTarget }) => head.seek(currentTarget.valueAsNumber)}
            />
            <span>
              {Math.floor(time / 60)}:{String(Math.floor(time % 60)).padStart(2, "0")}
            </span>
          </div>
        )}
        {media.takes.length > 0 && !takes.length && <p>Nothing was recorded at this moment.</p>}
        {takes.map((take) => (
          <TakePlayer key={take.name} take={take} head={head} ask={ask} />
        ))}
        {clip && <ClipPlayer key={clip.sha256} {...clip} ask={ask} />}
      </Panel>
    </div>
  );
}

function useMedia(ask: AskForMedia, asked: Asked, type: string): { url?: string; said?: Said[]; problem?: string } {
  const [loaded, setLoaded] = useState({});
  useEffect(() => {
    let wanted = true;
    const load = async () => {
      const pieces: Uint8Array<ArrayBuffer>[] = [];
      for (let offset = 0; ; ) {
        const { base64, size, said } = await ask({ ...asked, offset });
        pieces.push(bytesOf(base64));
        offset += pieces.at(-1)?.length ?? 0;
        if (offset >= size || !wanted) return { url: URL.createObjectURL(new Blob(pieces, { type })), said };
      }
    };
    const loading = load();
    loading.then(setLoaded, ({ message }: Error) => setLoaded({ problem: message }));
    return () => {
      wanted = false;
      loading.then(
        ({ url }) => URL.revokeObjectURL(url),
        () => {},
      );
    };
  }, []);
  return loaded;
}

function TakePlayer({ take, head, ask }: { take: Take; head: Playhead; ask: AskForMedia }) {
  const { url, said, problem } = useMedia(ask, { take: take.name }, take.media_type);
  const element = useRef<HTMLVideoElement>(null);
  const [state, setState] = useState<"loading" | "ready" | "broken">("loading");
  const stalled = state === "loading" && !problem;
  useEffect(() => {
    head.stalls.value += Number(stalled);
    return () => {
      head.stalls.value -= Number(stalled);
    };
  }, [stalled]);
  useEffect(() => {
    const media = element.current;
    if (!media || state !== "ready") return;
    return effect(() => {
      const [at, runs] = [head.time.value - take.start, head.playing.value && !head.stalls.value];
      // A screen that stood still has no frames up to the take's end.
      const over = at >= media.duration;
      const off = Math.abs(media.currentTime - (over ? media.duration : at)) > (runs ? DRIFT_S : 0.001);
      if (off && !(runs && media.seeking)) media.currentTime = at;
      if (!runs || over) media.pause();
      else if (media.paused) media.play().catch(() => {});
    });
  }, [state]);
  const at = head.time.value - take.start;
  const Media = (take.source === "audio" ? "audio" : "video") as "video";
  return (
    <>
      {stalled && <p role="status">Loading the recording…</p>}
      {(problem || state === "broken") && (
        <Banner tone="bad">{problem ?? "This browser cannot play the recording."}</Banner>
      )}
      {url && (
        <Media
          ref={element}
          src={url}
          preload="auto"
          aria-label={take.source === "audio" ? "Microphone" : "Screen"}
          onLoadedData={() => setState("ready")}
          onError={() => setState("broken")}
        />
      )}
      {take.source === "audio" && said && said.length > 0 && (
        <p class="oz-caption" dir="auto">
          {said.findLast(({ start_s, end_s }) => start_s <= at && at < end_s + 1)?.text}
        </p>
      )}
    </>
  );
}

function ClipPlayer({ turn, sha256, media_type, ask }: ReplayMedia["clips"][number] & { ask: AskForMedia }) {
  const { url, problem } = useMedia(ask, { clip: sha256 }, media_type);
  const name = turn === null ? "An unsent message" : `Message ${turn}`;
  return (
    <div class="oz-transport">
      <span>{name}, as it was spoken</span>
      {/* biome-ignore lint/a11y/useMediaCaption: its transcript is in the chat above. */}
      {url ? <audio src={url} controls aria-label={name} /> : problem}
    </div>
  );
}
