import { signal } from "@preact/signals";
import type { Reply } from "../common/protocol";
import { Stored } from "../common/storage";

/** What a reply can have besides text. */
export type Extra = NonNullable<Reply["extras"]>[number];

/** The turn that a reply is for. With `merge` it also covers every earlier open one. */
export interface Aim {
  turn: number;
  merge: boolean;
}

export interface Edit {
  turn: number;
  attempt: number;
  /** The start of the draft that the participant already has. It is not in the box, since it cannot change. */
  shown: string;
  text: string;
  extras: Extra[];
}

/** What an operator has typed for one session. An edit takes the box over, and `text` comes back after it. */
export interface Typed {
  text: string;
  extras: Extra[];
  aim: Aim | null;
  edit: Edit | null;
}

const NOTHING: Typed = { text: "", extras: [], aim: null, edit: null };

/** Typed text by session, kept through a reload. */
export class Unsent {
  private readonly held = new Map<string, Typed>();
  private readonly changes = signal(0);

  constructor(private readonly study: string) {}

  get(session: string): Typed {
    this.changes.value;
    if (!this.held.has(session)) this.held.set(session, this.stored(session).read() ?? NOTHING);
    return this.held.get(session) ?? NOTHING;
  }

  change(session: string, change: Partial<Typed>): void {
    const typed = { ...this.get(session), ...change };
    this.held.set(session, typed);
    this.stored(session).write(typed.text || typed.extras.length || typed.edit ? typed : null);
    this.changes.value += 1;
  }

  drop(session: string): void {
    this.change(session, NOTHING);
  }

  private stored(session: string): Stored<Typed> {
    return new Stored(`unsent:${JSON.stringify([this.study, session])}`);
  }
}
