// The ordered list behind a transcript.

import { type Signal, signal } from "@preact/signals";

export interface Entry<T> {
  place: number;
  item: Signal<T>;
}

/** Items in order of place. Each has its own signal, so a change to one redraws neither the rest nor the list. */
export class Timeline<T> {
  readonly entries = signal<readonly Entry<T>[]>([]);
  private readonly byPlace = new Map<number, Entry<T>>();

  /** With `fresh`, these replace all that it holds. */
  update(items: Iterable<readonly [place: number, item: T]>, fresh: boolean): void {
    if (fresh) this.byPlace.clear();
    const added: Entry<T>[] = [];
    for (const [place, item] of items) {
      const known = this.byPlace.get(place);
      if (known) {
        known.item.value = item;
      } else {
        const entry = { place, item: signal(item) };
        this.byPlace.set(place, entry);
        added.push(entry);
      }
    }
    if (fresh || added.length) {
      this.entries.value = [...(fresh ? [] : this.entries.peek()), ...added].sort((a, b) => a.place - b.place);
    }
  }
}
