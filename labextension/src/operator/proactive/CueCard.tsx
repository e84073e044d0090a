// The card for a turn in which the assistant may speak first.

import type { SessionView, TurnView } from "../../common/protocol";
import { MessageParts } from "../conversation/MessageParts";

/** Says why a `speak_first` rule opened a turn, and shows what the rule saw. */
export function CueCard({ session, turn }: { session: SessionView; turn: TurnView }) {
  return (
    <div class="op-card op-sending op-backstage">
      <b>
        #{turn.number} · {session.id} {turn.cue === "error" ? "ran into an error" : "has been idle"}, so the assistant
        may speak first
      </b>
      <MessageParts parts={turn.shared} />
    </div>
  );
}
