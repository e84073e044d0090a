// Adds the assistant's new cells to the end of the page's editor.

import { Stored } from "../common/storage";

type Pieces = Record<string, { gap: string; source: string }>;

/** The page has one cell, so a new one goes at its end. Each is remembered, also through a reload, to be undone. */
export class Appended {
  private readonly stored: Stored<Pieces>;
  private pieces: Pieces;

  constructor(key: string) {
    this.stored = new Stored(key, true);
    this.pieces = this.stored.read() ?? {};
  }

  add(text: string, id: string, source: string): string {
    const gap = !text || text.endsWith("\n\n") ? "" : text.endsWith("\n") ? "\n" : "\n\n";
    this.pieces = { ...this.pieces, ...this.stored.read(), [id]: { gap, source } };
    this.stored.write(this.pieces);
    return text + gap + source;
  }

  /** Null unless its lines are still there as they were put. */
  source(text: string, id: string): string | null {
    return this.find(text, id)?.source ?? null;
  }

  within(text: string): string[] {
    return Object.keys(this.pieces).filter((id) => this.find(text, id));
  }

  remove(text: string, id: string): string {
    const found = this.find(text, id);
    return found ? text.slice(0, found.from) + text.slice(found.to) : text;
  }

  private find(text: string, id: string): { source: string; from: number; to: number } | null {
    const piece = Object.hasOwn(this.pieces, id) ? this.pieces[id] : undefined;
    if (!piece) return null;
    const whole = piece.gap + piece.source;
    const from = `${text}\n`.lastIndexOf(whole.endsWith("\n") ? whole : `${whole}\n`);
    const to = from + whole.length;
    return from < 0 || to > text.length ? null : { source: piece.source, from, to };
  }
}
