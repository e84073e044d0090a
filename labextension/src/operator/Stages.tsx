import type { FlowView, Steer, TurnView } from "../common/protocol";
import { Action } from "./Action";
import { Attempts } from "./Attempts";
import type { Desk } from "./desk";
import { stageState, underWay } from "./flow";

/** The stages of the turn that the operator is on, as they are now. */
export function Stages({ desk }: { desk: Desk }) {
  const turn = desk.turn.value;
  const flow = turn?.flow;
  if (!turn || !flow || desk.aim.value?.merge) return null;
  const states = flow.stages.map((_, at) => stageState(turn, flow, at));
  const judge = turn.attempts.findLast(({ passed, role }) => role !== "generate" && passed !== null);
  const revising = flow.stage === 0 && flow.feedback;
  const verdict = judge?.role === "check" ? ["failed", "passed"] : ["asked for changes", "approved"];
  const stale = judge && turn.attempts.some(({ role, number }) => role === "generate" && number > judge.number);
  const notes = revising || judge?.note || (judge?.role === "check" && judge.draft);
  return (
    <section class="op-stages" aria-label="Stages">
      <div class="op-stages-row">
        <ol>
          {flow.stages.map(({ role, who, rounds }, at) => (
            <li key={at} class={states[at]?.tone} aria-current={at === flow.stage ? "step" : undefined}>
              <b>{role}</b> <span title={who}>{who}</span>{" "}
              <small>
                {states[at]?.words}
                {rounds > 0 && at > 0 && ` · round ${rounds + Number(at <= flow.stage)}`}
              </small>
            </li>
          ))}
        </ol>
        {desk.mayAnswer.value && <Steering desk={desk} turn={turn} flow={flow} />}
      </div>
      {(revising || judge) && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
        <div class={`op-verdict ${!revising && judge?.passed ? "op-good" : "cx-warn"}`} tabIndex={0}>
          <b>
            {revising
              ? "Being revised with these notes"
              : `${judge?.role === "check" ? "The check" : judge?.backend} ${verdict[Number(judge?.passed)]}${stale ? " (an earlier draft)" : ""}`}
          </b>{" "}
          {notes && (judge?.role === "check" ? <pre dir="ltr">{notes}</pre> : <span dir="auto">{notes}</span>)}
        </div>
      )}
      {turn.attempts.length > Math.max(turn.candidates.length, 2) && <Attempts turn={turn} />}
    </section>
  );
}

function Steering({ desk, turn, flow }: { desk: Desk; turn: TurnView; flow: FlowView }) {
  const [draft, running] = [desk.ready.value, underWay(turn)];
  const anyDraft = turn.candidates.length > 0;
  const busy = desk.pending.value.some(({ type }) => type === "steer");
  const steer = (action: Steer["action"]) => () => desk.steer(turn, action, draft);
  if (desk.typed.value?.edit) return null;
  return (
    <fieldset class="op-inline" disabled={busy}>
      {running && !flow.held && (
        <Action look="quiet" keys={["hold"]} title="Stop this stage, and wait for you" onPress={steer("hold")}>
          Hold
        </Action>
      )}
      {flow.held === "operator" && !draft && (
        <Action look="quiet" keys={["hold"]} onPress={steer("continue")}>
          Continue
        </Action>
      )}
      {running && anyDraft && (
        <Action look="quiet" keys={["skip"]} hint={false} title="Go on without this stage" onPress={steer("skip")}>
          Skip
        </Action>
      )}
      {flow.held !== "by hand" && (
        <Action look="quiet" keys={["rerun"]} hint={false} title="Do this stage again" onPress={steer("rerun")}>
          Re-run
        </Action>
      )}
    </fieldset>
  );
}
