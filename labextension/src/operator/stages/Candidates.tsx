// The buttons that choose among a stage's drafts.

import type { AttemptView, TurnView } from "../../common/protocol";
import { Action } from "../controls/Action";
import type { Shortcut } from "../keyboard/shortcuts";
import type { OperatorStore } from "../operatorStore";

interface Props {
  store: OperatorStore;
  turn: TurnView;
  attempt: AttemptView;
}

/** Draws a button for each candidate. */
export function Candidates({ store, turn, attempt }: Props) {
  return (
    <fieldset class="op-picker op-candidates" aria-label="Candidates">
      {turn.candidates.map((number, at) => (
        <Action
          key={number}
          look="bare"
          keys={[`candidate${at + 1}` as Shortcut]}
          hint={false}
          pressed={number === attempt.number}
          onPress={() => store.target.choose(turn, number)}
        >
          <b>{at + 1}</b> {turn.attempts.find((each) => each.number === number)?.backend}
        </Action>
      ))}
    </fieldset>
  );
}
