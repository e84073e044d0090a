// Plays a prepared change: its plan, its cards and its requests one at a time, and then its reply.

import { computed } from "@preact/signals";
import { only } from "../../common/text";
import type { BoxContent } from "../reply/boxContent";
import type { ReplyTarget } from "../reply/replyTarget";
import type { BackstageState } from "../server/backstageState";
import type { Commands } from "../server/commands";
import { stepsOf } from "./steps";

export class PreparedPlay {
  /** What is still to be shown before the reply. */
  readonly steps = computed(() => {
    const playing = this.box.typed.value?.playing;
    return playing && playing.turn === this.target.turn.value?.number ? playing.steps : [];
  });
  /** The participant's answer, if the next step needs one. Undefined while there is none. */
  readonly answer = computed(() => {
    const asked = this.steps.value[0]?.asked;
    if (!asked) return "allowed";
    const card = this.target.turn.value?.cards.findLast(({ subject, permission }) => subject === asked && permission);
    return card?.permission === "asked" || this.commands.pending.value.length
      ? undefined
      : (card?.permission ?? undefined);
  });

  constructor(
    private readonly view: BackstageState,
    private readonly commands: Commands,
    private readonly box: BoxContent,
    private readonly target: ReplyTarget,
    /** Resolves once the box has all that has been typed in the project's files. */
    private readonly storeEdits: () => Promise<unknown>,
  ) {}

  /** Adds its reply and its change to what is in the box. */
  async choose(name: string): Promise<void> {
    const session = this.view.watching.peek();
    await this.storeEdits();
    if (session === null || session !== this.view.watching.peek()) return;
    const [inBox = null] = only("change", this.box.extras.peek());
    // An earlier choice for a turn that has since closed is no part of the answer to the next.
    const stale = this.target.closed.peek();
    const untouched = JSON.stringify(inBox?.files) === JSON.stringify(this.view.toolkit.peek()?.chosen?.change?.files);
    const onto = stale && untouched ? null : inBox;
    if (stale) this.box.change({ aim: null });
    this.target.stepIn();
    try {
      await this.commands.ask({ type: "choose prepared", name, onto }, session);
    } catch (error) {
      return this.commands.report((error as Error).message, session);
    }
    const [kit, turn] = [this.view.toolkit.peek(), this.target.turn.peek()];
    const prepared = kit?.prepared.find((each) => each.name === name);
    if (session !== this.view.watching.peek() || !kit || !prepared || kit.chosen?.name !== name) return;
    const { change, conflicts } = kit.chosen;
    const { text = "", extras = [] } = this.box.typed.peek() ?? {};
    const earlier = kit.prepared.some(({ reply }) => reply === text);
    const both = earlier && onto && !kit.canned_only && text !== prepared.reply;
    const words = both ? `${text}\n\n${prepared.reply}`.trim() : (!earlier && text) || prepared.reply;
    const parts = [...extras.filter(({ type }) => type !== "change"), ...(change ? [change] : [])];
    this.box.change({
      text: words,
      extras: parts,
      edit: null,
      searching: false,
      aim: this.target.aim.peek(),
      playing: turn && { turn: turn.number, steps: stepsOf(prepared, kit, turn.number) },
    });
    const lost = `${name} replaces lines of ${conflicts.join(", ")} that have changed since it was prepared. Read the diff first.`;
    this.commands.report(conflicts.length ? lost : null);
  }

  /** Shows the next step. An action that was not allowed ends the play, since the rest counts on it. */
  next(): void {
    const [[step, ...rest], answer, turn] = [this.steps.peek(), this.answer.peek(), this.target.turn.peek()];
    if (!step || !answer || !turn) return;
    if (answer === "allowed") for (const request of step.requests) this.commands.send(request);
    this.box.change({ playing: { turn: turn.number, steps: answer === "allowed" ? rest : [] } });
  }
}
