// Which of a project's files are open.

import { signal } from "@preact/signals";
import { Stored } from "../common/storage";

const MOST_OPEN = 12;

/** The open files and the one in front, kept through a reload. */
export class Tabs {
  readonly open = signal<readonly string[] | null>(null);
  readonly active = signal<string | null>(null);
  private readonly stored: Stored<[readonly string[], string | null]>;

  constructor(key: string) {
    this.stored = new Stored(`tabs:${key}`);
    [this.open.value, this.active.value] = this.stored.read() ?? [null, null];
  }

  show(path: string): void {
    const open = this.open.peek() ?? [];
    this.set(open.includes(path) ? open : [...open, path].slice(-MOST_OPEN), path);
  }

  close(path: string): void {
    const open = this.open.peek() ?? [];
    const rest = open.filter((each) => each !== path);
    const beside = rest[Math.min(open.indexOf(path), rest.length - 1)] ?? null;
    this.set(rest, this.active.peek() === path ? beside : this.active.peek());
  }

  /** Names of files are the participant's own words, so the browser drops them with the project. */
  forget(): void {
    this.stored.write(null);
  }

  private set(open: readonly string[], active: string | null): void {
    [this.open.value, this.active.value] = [open, active];
    this.stored.write([open, active]);
  }
}
