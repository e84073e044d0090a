// Sends a recording's pieces one at a time, and keeps each in the browser until the server has it.

import { signal } from "@preact/signals";
import { createStore, del, delMany, getMany, keys, set, type UseStore } from "idb-keyval";
import { base64Of } from "../../common/files";
import type { NewRequest } from "../../common/outbox";
import type { Ack } from "../../common/protocol";
import { type Piece, steadyNow } from "./takes";

const TRIES = 5;
const RETRY_MS = 2000;

/** A reload, a cut or a restart of the server loses none of what is put here. */
export class PieceQueue {
  /** How many pieces wait. */
  readonly waiting = signal(0);
  private pieces: Piece[] = [];
  private readonly refused = new Set<string>();
  private sending = true;
  private closed = false;
  private erased = false;
  private readonly prefix: string;
  private store: UseStore | undefined;

  constructor(
    private readonly ask: (request: NewRequest) => Promise<Ack>,
    key: string,
  ) {
    // The storage outlasts the tab, so it must not hold a whole link.
    this.prefix = `${key.startsWith("[") ? key : key.slice(0, 8)} `;
    void this.resume();
  }

  put(piece: Piece): void {
    if (this.erased) return;
    this.pieces.push(piece);
    this.waiting.value = this.pieces.length;
    void this.stored((store) => set(this.keyOf(piece), piece, store));
    if (!this.sending) void this.send();
  }

  /** Drops all that waits and all that is still to come, at once, since the tab may be closed next. */
  async erase(): Promise<void> {
    this.erased = this.closed = true;
    this.pieces = [];
    this.waiting.value = 0;
    const own = await this.ownKeys();
    await this.stored((store) => delMany(own, store));
  }

  close(): void {
    this.closed = true;
  }

  private keyOf({ take, piece }: Piece): string {
    return `${this.prefix}${take} ${piece}`;
  }

  /** Where storage is full or switched off, the pieces wait in memory. */
  private async stored<T>(use: (store: UseStore) => Promise<T>): Promise<T | undefined> {
    try {
      this.store ??= createStore("recording", "pieces");
      return await use(this.store);
    } catch {
      return undefined;
    }
  }

  private async ownKeys(): Promise<string[]> {
    return ((await this.stored(keys<string>)) ?? []).filter((key) => key.startsWith(this.prefix));
  }

  private async resume(): Promise<void> {
    const own = await this.ownKeys();
    const left = ((await this.stored((store) => getMany<Piece | undefined>(own, store))) ?? []).flatMap(
      (one) => one ?? [],
    );
    if (this.erased) return;
    this.pieces = [...left.sort((a, b) => a.began - b.began || a.piece - b.piece), ...this.pieces];
    this.waiting.value = this.pieces.length;
    await this.send();
  }

  private async send(): Promise<void> {
    this.sending = true;
    for (let piece = this.pieces[0]; piece && !this.closed; piece = this.pieces[0]) {
      await this.deliver(piece);
      if (this.closed) break;
      this.pieces.shift();
      this.waiting.value = this.pieces.length;
      const key = this.keyOf(piece);
      void this.stored((store) => del(key, store));
    }
    this.sending = false;
  }

  private async deliver({ content, began, ...piece }: Piece): Promise<void> {
    for (let refusals = 0; !this.refused.has(piece.take) && !this.closed; ) {
      try {
        const request = { ...piece, id: `${piece.take}-${piece.piece}`, content: await base64Of(content) };
        const age_s = Math.max((steadyNow() - began) / 1000, piece.until_s);
        // With an error, the server's disk is full just now.
        if (!(await this.ask({ type: "record piece", ...request, age_s })).error) return;
      } catch {
        if (++refusals === TRIES) this.refused.add(piece.take);
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
