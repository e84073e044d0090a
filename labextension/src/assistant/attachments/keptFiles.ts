// Keeps the bytes of unsent files through a reload. Session storage, which has the rest, is too small for them.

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

/** A database outlives its tab, so the next visit deletes what a closed one has left. */
const LONGEST_KEPT_MS = 3 * 3600_000;
const held = new Map<string, Blob>();
let database: Promise<IDBDatabase> | undefined;

/** Where storage is full or switched off, a file is kept only in memory. */
export function keep(content: Blob, name: string): Chosen {
  const id = newId();
  held.set(id, content);
  // A copy, since the database would otherwise refer to a file that may be moved.
  content
    .arrayBuffer()
    .then((bytes) => inStore((store) => held.has(id) && store.put({ bytes, type: content.type, at: Date.now() }, id)))
    .catch(() => {});
  return { id, name, size: content.size };
}

export async function recall(id: string): Promise<Blob | null> {
  const saved = held.has(id) ? null : await inStore((store) => store.get(id)).catch(() => null);
  return held.get(id) ?? (saved ? new Blob([saved.bytes], { type: saved.type }) : null);
}

export function drop({ id }: Chosen): void {
  held.delete(id);
  inStore((store) => store.delete(id)).catch(() => {});
}

/** Deletes the files that a closed tab has left. It makes no database where there is none. */
export async function dropStale(): Promise<void> {
  if (!(await indexedDB.databases()).some(({ name }) => name === "unsent files")) return;
  await inStore((store) => {
    const walk = store.openCursor();
    walk.addEventListener("success", () => {
      if (walk.result && Date.now() - walk.result.value.at > LONGEST_KEPT_MS) walk.result.delete();
      walk.result?.continue();
    });
    return walk;
  });
}

async function inStore<T>(act: (store: IDBObjectStore) => IDBRequest<T> | false): Promise<T | null> {
  database ??= new Promise((resolve) => {
    const opening = indexedDB.open("unsent files");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    resolve(resultOf(opening));
  });
  const request = act((await database).transaction("files", "readwrite").objectStore("files"));
  return request ? resultOf(request) : null;
}

const resultOf = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
