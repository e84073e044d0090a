// The steps in which a prepared change is shown.

import type { NewRequest } from "../../common/outbox";
import type { PreparedView, Toolkit } from "../../common/protocol";

interface Step {
  words: string;
  requests: NewRequest[];
  /** What it must not go ahead on if the participant has not allowed it. */
  asked?: string;
}

export interface Playing {
  turn: number;
  steps: readonly Step[];
}

/** Returns what an agent that did this would show in this session, with the plan's ticks spread among the cards. */
export function stepsOf({ plan, actions }: PreparedView, kit: Toolkit, turn: number): Step[] {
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
