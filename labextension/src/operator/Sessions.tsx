import type { SessionView } from "../common/protocol";
import { Action } from "./Action";
import type { Desk } from "./desk";
import { standing } from "./standing";
import { Waiting } from "./Waiting";

export function Sessions({ desk, onPick }: { desk: Desk; onPick(): void }) {
  const { view, team } = desk;
  if (view.sessions.value.size < 2) return null;
  const next = view.byUrgency.value.find((each) => each.need && each.id !== view.watching.value && !team.rival(each));
  return (
    <div class="op-queue">
      <ul class="op-sessions" aria-label="Sessions">
        {view.byUrgency.value.map((session) => {
          const [words, tone] = standing(session);
          const pick = () => {
            desk.watch(session.id);
            onPick();
          };
          const marks = [
            session.status === "open" && session.paused && "paused",
            session.holder && (team.rival(session) ?? "yours"),
            team.unread(session) > 0 && `${team.unread(session)} unread`,
          ].filter(Boolean);
          return (
            <li key={session.id}>
              <button type="button" class={tone} aria-current={session.id === view.watching.value} onClick={pick}>
                <b>
                  <Connected desk={desk} session={session} />
                  {session.id}
                </b>
                {session.waiting_since && <Waiting since={session.waiting_since} view={view} />}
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
        <Action look="quiet" keys={["session"]} title={`Go to ${next.id}`} onPress={() => desk.watch(next.id)}>
          Next
        </Action>
      )}
    </div>
  );
}

/** Whether the participant has their panel open. */
export function Connected({ desk, session }: { desk: Desk; session: SessionView }) {
  const connected = desk.team.connected(session);
  if (connected === null || session.status !== "open") return null;
  const words = connected ? "Connected" : "Not connected";
  return <span class={connected ? "op-dot op-good" : "op-dot op-away"} role="img" aria-label={words} title={words} />;
}
