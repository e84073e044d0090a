import type { SessionView } from "../common/protocol";
import type { Desk } from "./desk";
import { Waiting } from "./Waiting";

const NEEDS = {
  reply: ["Needs a reply", "cx-warn"],
  review: ["Needs review", "cx-warn"],
  rescue: ["Needs rescue", "cx-bad"],
  permission: ["Needs approval", "cx-bad"],
  setup: ["Waiting for setup", "cx-bad"],
  completion: ["Wants a completion", "cx-warn"],
} as const;

/** A session's state in two or three words, and its tone. */
export function standing(session: SessionView): readonly [words: string, tone: string] {
  if (session.status !== "open") return [session.status === "withdrawn" ? "Withdrawn" : "Ended", "cx-calm"];
  if (session.need) return NEEDS[session.need];
  if (session.waiting_since) return ["Agent drafting", "op-backstage"];
  return session.agent.status === "failed" ? ["Agent failed", "cx-bad"] : ["Not waiting", "cx-calm"];
}

export function Sessions({ desk, onPick }: { desk: Desk; onPick(): void }) {
  const { view } = desk;
  if (view.sessions.value.size < 2) return null;
  return (
    <ul class="op-sessions" aria-label="Sessions">
      {view.byUrgency.value.map((session) => {
        const [words, tone] = standing(session);
        const pick = () => {
          desk.watch(session.id);
          onPick();
        };
        return (
          <li key={session.id}>
            <button type="button" class={tone} aria-current={session.id === view.watching.value} onClick={pick}>
              <b>{session.id}</b>
              {session.waiting_since && <Waiting since={session.waiting_since} view={view} />}
              <small>
                {words}
                {session.open_turns > 1 && ` (${session.open_turns})`}
              </small>
            </button>
          </li>
        );
      })}
    </ul>
  );
}
