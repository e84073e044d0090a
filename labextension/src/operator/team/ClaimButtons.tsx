// The buttons with which operators share out turns.

import type { TurnView } from "../../common/protocol";
import { Action } from "../controls/Action";
import type { OperatorStore } from "../operatorStore";

interface Props {
  store: OperatorStore;
  turn: TurnView;
}

/** Lets the operator claim a turn, release it or hand it over. */
export function ClaimButtons({ store, turn }: Props) {
  const { me, name, others } = store.team;
  const assign = (to: string | null) => () => store.commands.send({ type: "assign", turn: turn.number, to });
  if (!name.value && !turn.holder) {
    return (
      <Action look="quiet" keys={["claim"]} hint={false} opens onPress={() => store.panes.show("options")}>
        Give your name to claim turns
      </Action>
    );
  }
  return (
    <span class="op-inline">
      {turn.holder && <b>You have #{turn.number}</b>}
      <Action look="quiet" keys={["claim"]} onPress={assign(turn.holder ? null : me.value)}>
        {turn.holder ? "Release" : `Claim #${turn.number}`}
      </Action>
      {others.value.map((other) => (
        <Action key={other} look="quiet" onPress={assign(other)}>
          Hand to {other}
        </Action>
      ))}
    </span>
  );
}
