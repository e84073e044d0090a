// Replays a drill's turn.

import { useEffect, useRef, useState } from "preact/hooks";
import type { ReplayMoment } from "../common/protocol";
import type { ClassConnection } from "./classConnection";

/** The notebook's replay, drawn by the server, which escapes everybody's words. */
export function Replay({ classroom, session, turn }: { classroom: ClassConnection; session: string; turn: number }) {
  const [shown, setShown] = useState<ReplayMoment | null>(null);
  const [wanted, setWanted] = useState<number | null>(null);
  const asking = useRef(false);
  // One at a time, so that dragging the slider queues nothing.
  useEffect(() => {
    if (asking.current || (shown && (wanted === null || wanted === shown.index))) return;
    asking.current = true;
    void classroom
      .ask({ type: "rewind", session, ...(wanted === null ? { turn } : { moment: wanted }) })
      .then((answer) => {
        asking.current = false;
        if (answer?.moment) setShown(answer.moment);
      });
  }, [wanted, shown]);
  if (!shown) return <p class="cx-small">Loading…</p>;
  return (
    <div class="tr-replay">
      <input
        type="range"
        aria-label="Moment"
        max={shown.count - 1}
        value={wanted ?? shown.index}
        onInput={(event) => setWanted(event.currentTarget.valueAsNumber)}
      />
      <div dangerouslySetInnerHTML={{ __html: shown.html }} />
    </div>
  );
}
