// Restores text that was refused or undone.

import type { Request } from "../../common/outbox";
import type { TurnView } from "../../common/protocol";
import { rejoin, textOf } from "../../common/text";
import type { BackstageState } from "../server/backstageState";
import { type Commands, sessionOf } from "../server/commands";
import type { BoxContent } from "./boxContent";
import { type Aim, type Extra, editOf } from "./unsent";

interface SentText {
  text: string;
  extras: Extra[];
  aim: Aim | null;
  /** The draft that the text was an edit of, and the stage that it was for. */
  attempt?: number | null;
  stage?: number | null;
}

/** Puts words that did not reach the participant back in the box of the session that they were for. */
export class RestoreUnsent {
  private readonly undoing = new Map<string, SentText>();

  constructor(
    private readonly view: BackstageState,
    private readonly commands: Commands,
    private readonly box: BoxContent,
  ) {}

  undo({ number, outgoing, shown, separator, prompt, cue }: TurnView): void {
    const id = outgoing && this.commands.send({ type: "undo", turn: number });
    if (!id) return;
    const [whole, seen] = [textOf(outgoing.parts), shown.map((part) => JSON.stringify(part))];
    const before = textOf(shown) + (whole.startsWith(textOf(shown) + separator) ? separator : "");
    this.undoing.set(id, {
      text: outgoing.attempt === null ? whole.slice(before.length) : whole,
      extras: outgoing.parts.filter((part) => part.type !== "text" && !seen.includes(JSON.stringify(part))) as Extra[],
      aim: prompt || cue ? { turn: number, merge: outgoing.merge } : null,
      attempt: outgoing.attempt,
    });
  }

  accepted(request: Request): void {
    const sent = this.undoing.get(request.id);
    this.undoing.delete(request.id);
    if (sent) this.putBack(sessionOf(request), sent);
  }

  refused(request: Request, reason: string): void {
    const [session, sent] = [sessionOf(request), sentTextOf(request)];
    this.undoing.delete(request.id);
    // The turn has gone, and the panel says so in better words.
    if (request.type === "halt") return;
    const kept = sent && this.putBack(session, sent);
    if (request.type === "remark" && session !== null) {
      const remark = rejoin(request.text, this.box.unsent.value?.get(session).remark ?? "");
      this.box.change({ remark }, session);
    }
    if (request.type === "tell" && session !== null) {
      const toParticipant = rejoin(request.text, this.box.unsent.value?.get(session).toParticipant ?? "");
      this.box.change({ toParticipant }, session);
    }
    this.commands.report(
      kept ? `${reason} Your text is kept.` : reason,
      session,
      "turn" in request ? request.turn : null,
    );
  }

  private putBack(session: string | null, { text, extras, aim, attempt, stage }: SentText): boolean {
    const [view, { unsent }] = [this.view, this.box];
    const typed = session === null ? null : unsent.value?.get(session);
    if (session === null || !typed || !(text || extras.length)) return false;
    if (view.sessions.value.get(session)?.status === "withdrawn") return false;
    const open = view.openTurns.value.find(({ number, waiting }) => waiting && number === aim?.turn);
    const turn = session === view.watching.value ? open : undefined;
    if (turn && attempt && turn.candidates.includes(attempt) && !typed.edit) {
      this.box.change({ edit: editOf(turn, attempt, text, extras, stage ?? null) }, session);
    } else {
      const back = { text: rejoin(text, typed.text), extras: [...extras, ...typed.extras] };
      this.box.change({ ...back, aim, searching: false, picked: typed.picked ?? [] }, session);
    }
    return true;
  }
}

function sentTextOf(request: Request): SentText | null {
  const aim = "turn" in request && request.turn ? { turn: request.turn, merge: false } : null;
  switch (request.type) {
    case "reply":
      return {
        text: request.text,
        extras: request.extras ?? [],
        aim: aim && { ...aim, merge: Boolean(request.merge) },
      };
    case "approve":
      return { text: request.text ?? "", extras: request.extras ?? [], aim, attempt: request.attempt };
    case "expand":
      return { text: request.text, extras: [], aim };
    case "steer": {
      const { action, text, attempt, stage } = request;
      return action === "edit" ? { text: text ?? "", extras: [], aim, attempt, stage } : null;
    }
    default:
      return null;
  }
}
