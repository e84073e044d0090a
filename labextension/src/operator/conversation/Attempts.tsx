// Lists the past drafts and tool calls of a turn.

import type { AttemptView, TurnView } from "../../common/protocol";
import { count, textOf } from "../../common/text";
import { Fold } from "../controls/Fold";
import { ToolCalls } from "../tools/ToolCalls";

const NAMES = { generate: "Attempt", review: "Review", check: "Check" };

/** What happened backstage in a turn, unless it was only a draft that went out as it was. */
export function Attempts({ turn: { attempts, shown } }: { turn: TurnView }) {
  const calls = attempts.reduce((sum, { tools }) => sum + tools.length, 0);
  if (!calls && attempts.every(({ draft, reason }) => !reason && (draft === null || draft === textOf(shown))))
    return null;
  const summary = [count(attempts.length, "attempt"), calls > 0 && count(calls, "tool call")].filter(Boolean);
  return (
    <Fold summary={`Backstage: ${summary.join(", ")}`}>
      {attempts.map((attempt) => (
        <Past key={attempt.number} attempt={attempt} />
      ))}
    </Fold>
  );
}

function Past({ attempt }: { attempt: AttemptView }) {
  const { number, role, backend, operator, rehearsal, status, passed, draft, reason, note, leak, tools } = attempt;
  return (
    <div class={`op-card op-past ${status === "failed" ? "cx-bad" : "op-backstage"}`}>
      <b>
        {NAMES[role]} {number} by {operator ?? backend}
        {rehearsal && !operator && backend !== "rehearsal" && " on the rehearsal model"}
        {status !== "ready" && `, ${status}`}
        {passed !== null && (passed ? ", passed" : ", not passed")}
      </b>
      <ToolCalls tools={tools} />
      {(draft || reason) && <p dir="auto">{draft || reason}</p>}
      {note && !draft?.includes(note) && <p dir="auto">Note: {note}</p>}
      {leak && <p>Leak check: {leak}</p>}
    </div>
  );
}
