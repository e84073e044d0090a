// Stores what the operator has typed and not sent.

import { signal } from "@preact/signals";
import type { Reply, TurnView } from "../../common/protocol";
import { Stored } from "../../common/storage";
import { textOf } from "../../common/text";
import type { Braces } from "../canned/slots";
import type { Playing } from "../prepared/steps";

/** What a reply can have besides text. */
export type Extra = NonNullable<Reply["extras"]>[number];

/** The turn that a reply is for. With `merge` it also covers every earlier open one. */
export interface Aim {
  turn: number;
  merge: boolean;
}

export interface DraftEdit {
  turn: number;
  attempt: number;
  /** The start of the draft that the participant already has. It is not in the box, since it cannot change. */
  shown: string;
  text: string;
  extras: Extra[];
  /** The stage that it goes back into. With none, it goes to the participant. */
  stage?: number | null;
}

export function editOf(
  turn: TurnView,
  attempt: number,
  whole: string,
  extras: Extra[],
  stage: number | null,
): DraftEdit {
  const shown = whole.startsWith(textOf(turn.shown)) ? textOf(turn.shown) : "";
  return { turn: turn.number, attempt, shown, text: whole.slice(shown.length), extras, stage };
}

/** What an operator has typed for one session. An edit takes the box over, and `text` comes back after it. */
export interface Typed {
  text: string;
  extras: Extra[];
  aim: Aim | null;
  edit: DraftEdit | null;
  /** `text` is a search for a canned reply. */
  searching?: boolean;
  /** Set if `text` began as a canned reply, with that reply's slots. */
  picked?: Braces[] | null;
  /** What the operator has said of a turn's planned fault. */
  fault?: { turn: number; on: boolean } | null;
  /** What is left to show of a prepared change. */
  playing?: Playing | null;
  /** What is in the notes box. */
  remark?: string;
  /** What is in the researcher's box. */
  toParticipant?: string;
}

export const EMPTY_BOX = { text: "", extras: [], aim: null, searching: false, picked: null, playing: null };
const NOTHING: Typed = { ...EMPTY_BOX, edit: null, fault: null, remark: "", toParticipant: "" };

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
    this.stored(session).write(
      typed.text ||
        typed.extras.length ||
        typed.edit ||
        typed.remark ||
        typed.toParticipant ||
        typed.fault ||
        typed.playing
        ? typed
        : null,
    );
    this.changes.value += 1;
  }

  drop(session: string): void {
    this.change(session, NOTHING);
  }

  private stored(session: string): Stored<Typed> {
    return new Stored(`unsent:${JSON.stringify([this.study, session])}`);
  }
}
