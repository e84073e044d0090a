// Records the page that it runs in with rrweb, as takes that each begin with a copy of the whole page.

import { record } from "@rrweb/record";

export interface Piece {
  take: string;
  piece: number;
  rrweb: string;
}

const GATHER_MS = 250;
const LONGEST_PIECE = 150_000;
/** Characters of changes. Whoever starts to watch gets the whole take, so it must not grow for ever. */
const LONGEST_TAKE = 2_000_000;
const MASK = "••••••";
const [CHANGE, META] = [3, 4] as const;

/** Starts a take, and returns the function that stops recording. */
export function startRecording(send: (piece: Piece) => void): () => void {
  let [take, piece, unsent, size] = ["", 0, "", 0];
  let timer: ReturnType<typeof setTimeout> | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    while (unsent) {
      // Never between the two halves of a character.
      const end = LONGEST_PIECE + Number((unsent.charCodeAt(LONGEST_PIECE) & 0xfc00) === 0xdc00);
      send({ take, piece: piece++, rrweb: unsent.slice(0, end) });
      unsent = unsent.slice(end);
    }
  }

  const stop = record({
    emit(event) {
      // The rest of an address may hold a login's token. rrweb also writes it into each link such as "#top".
      const address = location.origin + location.pathname;
      const withQuery = JSON.stringify(address + location.search).slice(1, -1);
      if (event.type === META) {
        flush();
        [take, piece, size] = [(crypto.getRandomValues(new Uint32Array(1))[0] ?? 0).toString(16), 0, 0];
        event.data.href = address;
      }
      if (!take) return;
      const line = `${JSON.stringify(event).replaceAll(withQuery, () => address)}\n`;
      unsent += line;
      if (event.type === CHANGE) size += line.length;
      timer ??= setTimeout(() => (size > LONGEST_TAKE ? record.takeFullSnapshot() : flush()), GATHER_MS);
    },
    // By tag and not by type, since any field can be given a secret. The mask does not even tell its length.
    maskInputOptions: { input: true, textarea: true, password: true } as object,
    maskInputFn: (text) => text && MASK,
    maskTextSelector: "[contenteditable]:not([contenteditable=false]), textarea",
    maskTextFn: (text) => (text.trim() ? MASK : text),
    blockSelector: "[data-private], input[type=hidden]",
    slimDOMOptions: "all",
    recordAfter: "DOMContentLoaded",
    sampling: { mousemove: 100, scroll: 100 },
  });
  return () => {
    stop?.();
    flush();
  };
}
