// Reads how far a turn has come through its stages.

import type { AttemptView, FlowView, TurnView } from "../../common/protocol";

/** Returns a turn's stages, or null if it has none left. */
export const unfinishedStages = ({ flow }: TurnView): FlowView | null =>
  flow && flow.stage < flow.stages.length ? flow : null;

/** Returns what Enter in the empty box does with a draft: nothing while a stage is at work, or if the draft leaks. */
export function defaultAction(turn: TurnView, draft: AttemptView): "approve" | "continue" | null {
  const flow = unfinishedStages(turn);
  if (flow && !flow.held) return null;
  const more = flow && (flow.stage < flow.stages.length - 1 || flow.held === "by hand" || flow.held === "operator");
  return more ? "continue" : draft.leak ? null : "approve";
}

/** The stage that the operator's version of a draft goes into, if there is a review or check still to see it. */
export function editStage(turn: TurnView): number | null {
  const flow = unfinishedStages(turn);
  return flow && flow.stages.length > 1 ? flow.stage : null;
}

export interface StageState {
  words: string;
  tone: string;
}

const HOLDS = {
  hold: "held for you",
  pick: "pick one",
  "by hand": "your turn",
  "out of rounds": "out of rounds",
  operator: "held",
};

export function stageState({ attempts, current }: TurnView, flow: FlowView, at: number): StageState {
  const role = flow.stages[at]?.role;
  const made = attempts.filter((each) => each.stage === at && each.role === role && !each.operator);
  const last = made.findLast(({ status }) => status !== "cancelled");
  const state = (words: string, tone: string) => ({ words, tone });
  if (at === flow.stage) {
    if (flow.held) return state(HOLDS[flow.held], "cx-warn");
    if (made.some(({ number, status }) => number === current && status === "failed")) return state("failed", "cx-bad");
    return state(made.some(({ status }) => status === "drafting") ? "working" : "queued", "op-backstage");
  }
  if (at > flow.stage) return flow.stages[at]?.rounds ? state("sent it back", "cx-calm") : state("to come", "cx-calm");
  if (role === "generate" || flow.stages[at]?.who === "human") return state("done", "op-good");
  // A verdict on an earlier draft says nothing of this one.
  const drafted = attempts.findLast((each) => each.role === "generate")?.number ?? 0;
  if (!last || last.number < drafted || last.passed === null) return state("skipped", "cx-calm");
  return last.passed ? state("passed", "op-good") : state("not passed", "cx-bad");
}
