// Records a stream as takes, and cuts each into pieces.

import { newId } from "../../common/outbox";
import { LARGEST_RECORDED_PIECE, type RecordPiece } from "../../common/protocol";
import type { Source } from "./devices";

export interface Piece extends Pick<RecordPiece, "page" | "source" | "take" | "piece" | "until_s" | "last"> {
  content: Blob;
  /** When its take began, by `steadyNow`. */
  began: number;
}

const PIECE_MS = 2000;
/** A take is loaded whole, to be played or transcribed. */
const TAKE_MS = 300_000;
/** After a sleep, a take's own time would no longer match the clock. */
const ASLEEP_MS = 15_000;
/** The server knows a take's format by its start, of which a browser may first give a single byte. */
const SMALLEST_START = 32;
/** The server dates a take by its quickest piece. Now and then one is empty, so that it is quick on any link. */
const DATED_EVERY = 15;
const OPTIONS = {
  audio: { audioBitsPerSecond: 32_000 },
  // A replay decodes from the last key frame to the moment that it seeks.
  screen: { videoBitsPerSecond: 400_000, videoKeyFrameIntervalDuration: 20_000 },
};

/** The time in milliseconds, which does not jump when the computer's clock is set. */
export const steadyNow = (): number => performance.timeOrigin + performance.now();

/** Records until the function that it returns is called. */
export function record(stream: MediaStream, source: Source, page: number, put: (piece: Piece) => void): () => void {
  let [take, ticked] = [startTake(stream, source, page, put), Date.now()];
  const timer = setInterval(() => {
    const slept = Date.now() - ticked > ASLEEP_MS;
    ticked = Date.now();
    if (!slept && steadyNow() - take.began < TAKE_MS) return take.flush();
    // The next starts first, so that nothing falls between the two.
    const ending = take;
    take = startTake(stream, source, page, put);
    ending.stop(slept);
  }, PIECE_MS);
  return () => {
    clearInterval(timer);
    take.stop(false);
  };
}

function startTake(stream: MediaStream, source: Source, page: number, put: (piece: Piece) => void) {
  const [recorder, take] = [new MediaRecorder(stream, OPTIONS[source]), newId()];
  let [piece, cuts, until, held] = [0, 0, 0, new Blob()];
  const add = (content: Blob, last: boolean) =>
    put({ page, source, take, piece: piece++, content, began, until_s: until / 1000, last });
  const cut = (last: boolean) => {
    if (!piece && held.size < SMALLEST_START) return;
    // Even with nothing in it, as of a screen that stands still, since it tells how far the take goes.
    for (let at = 0; at < held.size || !at; at += LARGEST_RECORDED_PIECE) {
      const [content, isEnd] = [held.slice(at, at + LARGEST_RECORDED_PIECE), at + LARGEST_RECORDED_PIECE >= held.size];
      add(content, last && isEnd);
    }
    held = new Blob();
    if (!last && cuts++ % DATED_EVERY === 0) add(held, false);
  };
  recorder.ondataavailable = ({ data }) => {
    held = new Blob([held, data]);
    if (recorder.state === "recording") cut(false);
  };
  recorder.onstop = () => cut(true);
  // With no slice at all, Chromium writes the first piece's length as the whole take's, and a player stops there.
  recorder.start(2 * TAKE_MS);
  const began = steadyNow();
  return {
    began,
    flush(): void {
      if (recorder.state !== "recording") return;
      until = steadyNow() - began;
      recorder.requestData();
    },
    stop(slept: boolean): void {
      if (!slept) until = Math.min(steadyNow() - began, until + ASLEEP_MS);
      if (recorder.state !== "inactive") recorder.stop();
    },
  };
}
