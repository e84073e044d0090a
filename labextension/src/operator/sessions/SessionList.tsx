// The list of the study's sessions.

import { Action } from "../controls/Action";
import { Clock } from "../controls/Clock";
import type { InSession, OperatorStore } from "../operatorStore";
import { sessionStatus } from "./sessionStatus";

/** Lists the sessions, the most urgent first. */
export function SessionList({ store, onPick }: { store: OperatorStore; onPick(): void }) {
  const { view, team } = store;
  if (view.sessions.value.size < 2) return null;
  const next = view.byUrgency.value.find(
    (each) => each.need && each.id !== view.watching.value && !team.otherHolder(each),
  );
  return (
    <div class="op-queue">
      <ul class="op-sessions" aria-label="Sessions">
        {view.byUrgency.value.map((session) => {
          const [words, tone] = sessionStatus(session);
          const pick = () => {
            store.watch(session.id);
            onPick();
          };
          const marks = [
            session.status === "open" && session.paused && "paused",
            session.holder && (team.otherHolder(session) ?? "yours"),
            team.unread(session) > 0 && `${team.unread(session)} unread`,
          ].filter(Boolean);
          return (
            <li key={session.id}>
              <button type="button" class={tone} aria-current={session.id === view.watching.value} onClick={pick}>
                <b>
                  <Connected store={store} session={session} />
                  {session.id}
                </b>
                {session.waiting_since && <Clock since={session.waiting_since} view={view} />}
                <small>
                  {words}
                  {session.open_turns > 1 && ` (${session.open_turns})`}
                </small>
                {marks.length > 0 && <small class="op-marks">{marks.join(" · ")}</small>}
              </button>
            </li>
          );
        })}
      </ul>
      {next && (
        <Action look="quiet" keys={["session"]} title={`Go to ${next.id}`} onPress={() => store.watch(next.id)}>
          Next
        </Action>
      )}
    </div>
  );
}

/** Shows whether the participant has their panel open. */
export function Connected({ store, session }: InSession) {
  const connected = store.team.connected(session);
  if (connected === null || session.status !== "open") return null;
  const words = connected ? "Connected" : "Not connected";
  return <span class={connected ? "op-dot op-good" : "op-dot op-away"} role="img" aria-label={words} title={words} />;
}
