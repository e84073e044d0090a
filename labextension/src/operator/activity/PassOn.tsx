// The button by which an agent's request goes on to the participant.

import type { RequestView } from "../../common/protocol";
import { Action, useSettled } from "../controls/Action";
import type { InSession } from "../operatorStore";

/** Stands in place of Allow, where that is the participant's to say. */
export function PassOn({ store, session, request }: InSession & { request: RequestView }) {
  const settled = useSettled(`${session.id} ${request.number}`);
  return (
    <>
      <Action keys={[settled && "ask"]} onPress={() => store.commands.send({ type: "refer", request: request.number })}>
        Ask {session.id}
      </Action>
      {session.acting_level === "veto" && !request.leak && !store.target.turn.value?.halted && (
        <Action
          look="quiet"
          keys={["halt"]}
          title="Otherwise it goes to them by itself"
          onPress={() => store.target.stepIn()}
        >
          Wait
        </Action>
      )}
    </>
  );
}
