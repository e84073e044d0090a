// Shows a turn's stages.

import type { FlowView, Steer, TurnView } from "../../common/protocol";
import { Action } from "../controls/Action";
import { Attempts } from "../conversation/Attempts";
import type { OperatorStore } from "../operatorStore";
import { stageState, unfinishedStages } from "./stageStatus";

/** The stages of the turn that the operator is on, as they are now. */
export function Stages({ store }: { store: OperatorStore }) {
  const turn = store.target.turn.value;
  const flow = turn?.flow;
  if (!turn || !flow || store.target.aim.value?.merge) return null;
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
        {store.target.mayAnswer.value && <Steering store={store} turn={turn} flow={flow} />}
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

function Steering({ store, turn, flow }: { store: OperatorStore; turn: TurnView; flow: FlowView }) {
  const [draft, running] = [store.target.ready.value, unfinishedStages(turn)];
  const anyDraft = turn.candidates.length > 0;
  const busy = store.commands.pending.value.some(({ type }) => type === "steer");
  const steer = (action: Steer["action"]) => () => store.stages.steer(turn, action, draft);
  if (store.box.typed.value?.edit) return null;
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
