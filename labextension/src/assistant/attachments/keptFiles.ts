// Keeps the bytes of unsent files through a reload. Session storage, which has the rest, is too small for them.

import { createStore, del, delMany, entries, get, set } from "idb-keyval";
import { newId } from "../../common/outbox";
import type { AttachmentPart } from "../../common/protocol";

/** A file that the participant has chosen, or a cell's output. */
export interface Chosen {
  id: string;
  name: string;
  size: number;
  cell?: string;
  /** The id of its upload, if that is not its own. */
  upload?: string;
  /** Set once the server has it. */
  stored?: AttachmentPart;
}

interface Copy {
  bytes: ArrayBuffer;
  type: string;
  at: number;
}

/** A database outlives its tab, so the next visit deletes what a closed one has left. */
const LONGEST_KEPT_MS = 3 * 3600_000;
const DATABASE = "unsent files";
const store = createStore(DATABASE, "files");
const held = new Map<string, Promise<Copy | undefined>>();

/** Where storage is full or switched off, a file is kept only in memory. */
export function keep(content: Blob, name: string): Chosen {
  const id = newId();
  // A copy, since a browser cannot read a file that was saved again or moved after it was chosen.
  const copy = content.arrayBuffer().then(
    (bytes) => ({ bytes, type: content.type, at: Date.now() }),
    () => undefined,
  );
  held.set(id, copy);
  copy.then((made) => (made && held.has(id) ? set(id, made, store) : undefined)).catch(() => {});
  return { id, name, size: content.size };
}

/** Returns null if the file is lost, or could not be read, as a folder cannot. */
export async function recall(id: string): Promise<Blob | null> {
  try {
    const copy = await (held.get(id) ?? get<Copy>(id, store));
    return copy ? new Blob([copy.bytes], { type: copy.type }) : null;
  } catch {
    return null;
  }
}

export function drop({ id }: Chosen): void {
  held.delete(id);
  // Inside a promise, since a browser whose storage is switched off throws at once.
  Promise.resolve()
    .then(() => del(id, store))
    .catch(() => {});
}

/** Deletes the files that a closed tab has left. It makes no database where there is none. */
export async function dropStale(): Promise<void> {
  if (!(await indexedDB.databases()).some(({ name }) => name === DATABASE)) return;
  const stale = (await entries<string, Copy>(store)).filter(([, { at }]) => Date.now() - at > LONGEST_KEPT_MS);
  await delMany(
    stale.map(([id]) => id),
    store,
  );
}
