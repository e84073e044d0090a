// The turn that the reply box answers.

import { computed, signal } from "@preact/signals";
import type { Request } from "../../common/outbox";
import type { TurnView } from "../../common/protocol";
import { type BackstageState, currentOf } from "../server/backstageState";
import type { Commands } from "../server/commands";
import type { Team } from "../team/team";
import type { BoxContent } from "./boxContent";
import type { Aim } from "./unsent";

/** Works out which turn the reply box answers, and which of that turn's drafts is on show. */
export class ReplyTarget {
  /** The candidate that the operator picked, in the watched session. */
  readonly chosen = signal<{ turn: number; attempt: number } | null>(null);

  /** The open turns that no pending command will close, so that a quick second reply goes to the next turn. */
  readonly waiting = computed(() => {
    return this.view.openTurns.value.filter(
      (turn) => turn.waiting && !this.commands.pending.value.some((each) => closes(each, turn.number)),
    );
  });
  /** What Enter will answer. Null means an unprompted reply. */
  readonly aim = computed<Aim | null>(() => {
    const { edit, aim } = this.box.typed.value ?? {};
    if (edit) return { turn: edit.turn, merge: false };
    // Text stays with the turn that it was written for, even if that is over, and never slides to another unseen.
    if (aim && (this.box.dirty.value || this.waiting.value.some(({ number }) => number === aim.turn))) return aim;
    const oldest = this.waiting.value[0];
    return oldest ? { turn: oldest.number, merge: false } : null;
  });
  /** The turn that is aimed at, while it is open. */
  readonly turn = computed(() => this.waiting.value.find(({ number }) => number === this.aim.value?.turn) ?? null);
  /** Every open turn that a reply would answer now. */
  readonly covered = computed(() => {
    const aim = this.aim.value;
    return this.waiting.value.filter(({ number }) => (aim?.merge ? number <= aim.turn : number === aim?.turn));
  });
  /** Whether the turn closed while the operator typed. */
  readonly closed = computed(() => this.view.loaded.value && this.aim.value !== null && !this.turn.value);
  /** Whether the operator may act on the turn, and nobody else has claimed it. */
  readonly mayAnswer = computed(() => {
    return this.commands.mayAct.value && !(this.turn.value && this.team.otherHolder(this.turn.value));
  });
  /** The turn's attempt that is on show. */
  readonly attempt = computed(() => {
    const turn = this.turn.value;
    if (!turn || this.aim.value?.merge) return null;
    const chosen = this.box.typed.value?.edit ?? this.chosen.value;
    const picked =
      chosen?.turn === turn.number && turn.candidates.length > 1 && turn.candidates.includes(chosen.attempt);
    return currentOf(picked ? { ...turn, current: chosen.attempt } : turn);
  });
  /** That attempt, if it is a draft which could be sent. */
  readonly ready = computed(() => (this.attempt.value?.status === "ready" ? this.attempt.value : null));

  constructor(
    private readonly view: BackstageState,
    private readonly commands: Commands,
    private readonly box: BoxContent,
    private readonly team: Team,
  ) {}

  aimAt(aim: Aim | null): void {
    this.box.change({ aim });
  }

  /** Ties text to its turn, if the text was begun before this panel knew of the turn. */
  holdAim(): void {
    const typed = this.box.typed.value;
    if (this.box.dirty.value && !typed?.aim && !typed?.edit && this.aim.value) {
      this.aimAt(this.aim.value);
      this.stepIn();
    }
  }

  /** Stops the veto clock of each covered turn, so that no draft goes out while the operator works on it. */
  stepIn(): void {
    for (const turn of this.covered.value) {
      if (turn.level !== "veto" || turn.halted || this.team.otherHolder(turn)) continue;
      if (!this.commands.pending.value.some((each) => each.type === "halt" && each.turn === turn.number))
        this.commands.send({ type: "halt", turn: turn.number });
    }
  }

  choose(turn: TurnView, attempt: number): void {
    this.chosen.value = { turn: turn.number, attempt };
    if (this.commands.mayAct.value) this.stepIn();
  }

  /** Shows the next or the previous candidate, and returns whether there was one. */
  chooseBeside(by: number): boolean {
    const turn = this.turn.value;
    const attempt = turn?.candidates[turn.candidates.indexOf(this.attempt.value?.number ?? 0) + by];
    if (turn && attempt) this.choose(turn, attempt);
    return Boolean(attempt);
  }
}

function closes(request: Request, turn: number): boolean {
  if (request.type === "reply" && request.merge) return turn <= (request.turn ?? 0);
  return (request.type === "reply" || request.type === "approve" || request.type === "stop") && request.turn === turn;
}
