import { Icon } from "../common/Icon";
import type { SessionView } from "../common/protocol";
import { textOf } from "../common/text";
import { Action } from "./Action";
import type { Desk } from "./desk";
import { Waiting } from "./Waiting";

/** The replies that are settled, and wait for their time or are being paced out. */
export function Outgoing({ desk, session }: { desk: Desk; session: SessionView }) {
  const turns = desk.view.openTurns.value.filter(({ outgoing }) => outgoing);
  const latest = turns.findLast(({ outgoing }) => !outgoing?.begun);
  const busy = desk.pending.value.some(({ type }) => type === "undo");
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
                , in <Waiting since={turn.outgoing.starts_at} view={desk.view} down />
              </>
            )}
          </b>
          <span dir="auto">{textOf(turn.outgoing?.parts ?? []).slice(0, 300)}</span>
          {!turn.outgoing?.begun && desk.mayAct.value && (
            <Action keys={[turn === latest && "undo"]} disabled={busy} onPress={() => desk.recall.undo(turn)}>
              Undo
            </Action>
          )}
        </section>
      ))}
    </>
  );
}
