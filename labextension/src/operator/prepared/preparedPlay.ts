// Plays a prepared change: its plan, its cards and its requests one at a time, and then its reply.

import { computed, signal } from "@preact/signals";
import type { NewRequest } from "../../common/outbox";
import type { PreparedView, Toolkit } from "../../common/protocol";
import type { BoxContent } from "../reply/boxContent";
import type { ReplyTarget } from "../reply/replyTarget";
import type { BackstageState } from "../server/backstageState";
import type { Commands } from "../server/commands";

interface Step {
  words: string;
  requests: NewRequest[];
  /** What it must not go ahead on if the participant has not allowed it. */
  asked?: string;
}

interface Playing {
  turn: number;
  steps: readonly Step[];
}

/** Returns what an agent that did this would show in this session, with the plan's ticks spread among the cards. */
function stepsOf({ plan, actions }: PreparedView, kit: Toolkit, turn: number): Step[] {
  const planned = kit.shows_cards ? (plan?.steps.length ?? 0) : 0;
  const ticked = (done: number) => Math.floor((done * planned) / (actions.length || 1));
  const ticks = (count: number) => Array.from({ length: count }, (): NewRequest => ({ type: "tick step", turn }));
  const steps: Step[] =
    plan && planned ? [{ words: "Show the plan", requests: [{ type: "show plan", turn, plan }] }] : [];
  for (const [at, { card, ask }] of actions.entries()) {
    const { kind, subject, output, status } = card;
    const asks = ask && kit.asks_participant && (kind === "command" || kind === "read" || kind === "edit");
    if (asks) steps.push({ words: `Ask: ${subject}`, requests: [{ type: "ask permission", turn, kind, subject }] });
    if (!asks && !kit.shows_cards) continue;
    const requests: NewRequest[] = [{ type: "show card", turn, kind, subject, output, status }];
    requests.push(...ticks(ticked(at + 1) - ticked(at)));
    steps.push({ words: `Show ${kind}: ${subject}`, requests, asked: asks ? subject : undefined });
  }
  return actions.length || !planned ? steps : [...steps, { words: "Tick off the plan", requests: ticks(planned) }];
}

export class PreparedPlay {
  private readonly playing = signal<ReadonlyMap<string | null, Playing>>(new Map());

  /** What is still to be shown before the reply. */
  readonly steps = computed(() => {
    const playing = this.playing.value.get(this.view.watching.value);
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
  ) {}

  /** Puts its reply and its change in the box. */
  async choose(name: string): Promise<void> {
    const session = this.view.watching.peek();
    if (session === null) return;
    this.target.stepIn();
    try {
      await this.commands.ask({ type: "choose prepared", name }, session);
    } catch (error) {
      return this.commands.report((error as Error).message, session);
    }
    const [kit, turn] = [this.view.toolkit.peek(), this.target.turn.peek()];
    const prepared = kit?.prepared.find((each) => each.name === name);
    if (session !== this.view.watching.peek() || !kit || !prepared || kit.chosen?.name !== name) return;
    const { change, conflicts } = kit.chosen;
    const { text = "", extras = [] } = this.box.typed.peek() ?? {};
    const own = kit.prepared.some(({ reply }) => reply === text) ? "" : text;
    const parts = [...extras.filter(({ type }) => type !== "change"), ...(change ? [change] : [])];
    this.box.change({
      text: own || prepared.reply,
      extras: parts,
      edit: null,
      searching: false,
      aim: this.target.aim.peek(),
    });
    this.set({ turn: turn?.number ?? 0, steps: turn ? stepsOf(prepared, kit, turn.number) : [] });
    const lost = `${name} replaces lines of ${conflicts.join(", ")} that have changed since it was prepared. Read the diff first.`;
    this.commands.report(conflicts.length ? lost : null);
  }

  /** Shows the next step. An action that was not allowed ends the play, since the rest counts on it. */
  next(): void {
    const [[step, ...rest], answer, turn] = [this.steps.peek(), this.answer.peek(), this.target.turn.peek()];
    if (!step || !answer || !turn) return;
    if (answer === "allowed") for (const request of step.requests) this.commands.send(request);
    this.set({ turn: turn.number, steps: answer === "allowed" ? rest : [] });
  }

  private set(playing: Playing): void {
    this.playing.value = new Map(this.playing.peek()).set(this.view.watching.peek(), playing);
  }
}
