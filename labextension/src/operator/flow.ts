import type { AttemptView, FlowView, TurnView } from "../common/protocol";

/** The flow of a turn that has not come through all its stages yet. */
export const underWay = ({ flow }: TurnView): FlowView | null =>
  flow && flow.stage < flow.stages.length ? flow : null;

/** What Enter in the empty box does with a draft. Nothing, while a stage is at work on it or it leaks. */
export function proceeding(turn: TurnView, draft: AttemptView): "approve" | "continue" | null {
  const flow = underWay(turn);
  if (flow && !flow.held) return null;
  const more = flow && (flow.stage < flow.stages.length - 1 || flow.held === "by hand" || flow.held === "operator");
  return more ? "continue" : draft.leak ? null : "approve";
}

/** The stage that the operator's version of a draft goes into, if there is a review or check still to see it. */
export function editStage(turn: TurnView): number | null {
  const flow = underWay(turn);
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
