// Shows replies that pacing or the time to undo still holds back.

import { Icon } from "../../common/Icon";
import { textOf } from "../../common/text";
import { Action } from "../controls/Action";
import { Clock } from "../controls/Clock";
import type { InSession } from "../operatorStore";

/** The replies that are settled, and wait for their time or are being paced out. */
export function OutgoingReplies({ store, session }: InSession) {
  const turns = store.view.openTurns.value.filter(({ outgoing }) => outgoing);
  const latest = turns.findLast(({ outgoing }) => !outgoing?.begun);
  const busy = store.commands.pending.value.some(({ type }) => type === "undo");
  return (
    <>
      {turns.map((turn) => (
        <section
          key={turn.number}
          class="op-card op-notice op-outgoing cx-warn"
          aria-label={`#${turn.number} on its way to ${session.id}`}
        >
          <Icon name={turn.outgoing?.begun ? "talk" : "hidden"} />
          <b>
            #{turn.number} on its way
            {turn.outgoing && !turn.outgoing.begun && (
              <>
                , in <Clock since={turn.outgoing.starts_at} view={store.view} down />
              </>
            )}
          </b>
          <span dir="auto">{textOf(turn.outgoing?.parts ?? []).slice(0, 300)}</span>
          {!turn.outgoing?.begun && store.commands.mayAct.value && (
            <Action keys={[turn === latest && "undo"]} disabled={busy} onPress={() => store.restoreUnsent.undo(turn)}>
              Undo
            </Action>
          )}
        </section>
      ))}
    </>
  );
}
