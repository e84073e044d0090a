import { signal } from "@preact/signals";
import type { Request } from "../common/outbox";
import type { Refused, TurnView } from "../common/protocol";
import { rejoin, textOf } from "../common/text";
import type { Desk } from "./desk";
import { type Aim, type Extra, editOf } from "./unsent";

interface Words {
  text: string;
  extras: Extra[];
  aim: Aim | null;
  /** The draft that they were an edit of, and the stage that they were for. */
  attempt?: number | null;
  stage?: number | null;
}

export const sessionOf = (request: Request): string | null => ("session" in request ? (request.session ?? null) : null);

/** Puts words that did not reach the participant back in the box of the session that they were for. */
export class Recall {
  /** What the leak check last refused. */
  private readonly flagged = signal<string | null>(null);
  private readonly undoing = new Map<string, Words>();

  constructor(private readonly desk: Desk) {}

  /** Whether the operator has been told that just this leaks. */
  warned(text: string, extras: Extra[]): boolean {
    return this.flagged.value === JSON.stringify([this.desk.view.watching.value, text, extras]);
  }

  undo({ number, outgoing, shown, separator, prompt, cue }: TurnView): void {
    const id = outgoing && this.desk.command({ type: "undo", turn: number });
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
    const words = this.undoing.get(request.id);
    this.undoing.delete(request.id);
    if (words) this.putBack(sessionOf(request), words);
    if ("checked" in request && !request.checked) this.flagged.value = null;
  }

  refused(request: Request, { message: reason, cause }: Refused): void {
    const [session, words] = [sessionOf(request), wordsOf(request)];
    this.undoing.delete(request.id);
    // The turn has gone, and the panel says so in better words.
    if (request.type === "halt") return;
    if (words && cause === "leak") this.flagged.value = JSON.stringify([session, words.text, words.extras]);
    const kept = words && this.putBack(session, words);
    if (request.type === "remark" && session !== null) {
      const remark = rejoin(request.text, this.desk.unsent.value?.get(session).remark ?? "");
      this.desk.change({ remark }, session);
    }
    if (request.type === "tell" && session !== null) {
      const aside = rejoin(request.text, this.desk.unsent.value?.get(session).aside ?? "");
      this.desk.change({ aside }, session);
    }
    this.desk.report(kept ? `${reason} Your text is kept.` : reason, session, "turn" in request ? request.turn : null);
  }

  private putBack(session: string | null, { text, extras, aim, attempt, stage }: Words): boolean {
    const { view, unsent } = this.desk;
    const typed = session === null ? null : unsent.value?.get(session);
    if (session === null || !typed || !(text || extras.length)) return false;
    if (view.sessions.value.get(session)?.status === "withdrawn") return false;
    const open = view.openTurns.value.find(({ number, waiting }) => waiting && number === aim?.turn);
    const turn = session === view.watching.value ? open : undefined;
    if (turn && attempt && turn.candidates.includes(attempt) && !typed.edit) {
      this.desk.change({ edit: editOf(turn, attempt, text, extras, stage ?? null) }, session);
    } else {
      const back = { text: rejoin(text, typed.text), extras: [...extras, ...typed.extras] };
      this.desk.change({ ...back, aim, searching: false, picked: typed.picked ?? [] }, session);
    }
    return true;
  }
}

function wordsOf(request: Request): Words | null {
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
