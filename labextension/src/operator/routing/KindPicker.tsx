// Lets the operator correct the kind of request that routing gave a turn.

import type { TurnView } from "../../common/protocol";
import { Action } from "../controls/Action";
import type { OperatorStore } from "../operatorStore";

interface Props {
  store: OperatorStore;
  turn: TurnView;
}

/** Draws a button for each kind of request. */
export function KindPicker({ store, turn, kinds }: Props & { kinds: string[] }) {
  return (
    <fieldset class="op-picker" aria-label={`Kind of #${turn.number}`} disabled={!store.target.mayAnswer.value}>
      {/* Buttons, since the arrow keys would take a menu through kinds that send the draft at once. */}
      <span aria-hidden="true">Kind</span>
      {[...new Set([...kinds, turn.kind])].map((kind) => (
        <Action
          key={kind}
          look="bare"
          pressed={kind === turn.kind}
          onPress={() => kind !== turn.kind && store.commands.send({ type: "tag", turn: turn.number, kind })}
        >
          {kind}
        </Action>
      ))}
    </fieldset>
  );
}
