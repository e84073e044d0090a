// The bar with the current turn's holder and kind.

import { Icon } from "../../common/Icon";
import type { Toolkit } from "../../common/protocol";
import { Action } from "../controls/Action";
import type { OperatorStore } from "../operatorStore";
import { KindPicker } from "../routing/KindPicker";
import { ClaimButtons } from "../team/ClaimButtons";

/** Shows who has claimed the turn, and its kind of request. It is empty in a simple session. */
export function TurnBar({ store, kit }: { store: OperatorStore; kit: Toolkit }) {
  const turn = store.target.turn.value;
  if (!turn) return null;
  const otherHolder = store.team.otherHolder(turn);
  const shared =
    store.commands.mayAct.value && !otherHolder && (turn.holder !== null || store.team.colleagues.value.length > 0);
  return (
    <>
      {otherHolder && (
        <div class="op-notice cx-warn" role="status">
          <Icon name="lock" />
          <span>
            <b>{otherHolder}</b> has #{turn.number}
            {!store.team.others.value.includes(otherHolder) && ", but is not connected"}
          </span>
          {store.commands.mayAct.value && (
            <Action
              keys={["claim"]}
              onPress={() => store.commands.send({ type: "assign", turn: turn.number, to: store.team.me.value })}
            >
              Take over
            </Action>
          )}
        </div>
      )}
      {(shared || kit.kinds.length > 0) && (
        <div class="op-inline op-turnbar">
          {kit.kinds.length > 0 && <KindPicker store={store} turn={turn} kinds={kit.kinds} />}
          {shared && <ClaimButtons store={store} turn={turn} />}
        </div>
      )}
    </>
  );
}
