// Tells the operator whether the participant's microphone and screen are working.

import { useEffect, useState } from "preact/hooks";
import type { DeviceView } from "../../common/protocol";
import type { InSession } from "../operatorStore";

const LATE_MS = 15_000;
const STATES: Record<NonNullable<DeviceView["state"]>, string> = {
  on: "on",
  paused: "paused",
  refused: "refused by their browser",
  missing: "not found",
  insecure: "blocked, since the link is not https",
  stopped: "stopped",
  skipped: "they went on without it",
  full: "its recording has reached the limit",
};

export function DeviceLine({ store, session }: InSession) {
  const [, setTick] = useState(0);
  const shown = session.devices.length > 0;
  useEffect(() => {
    const timer = shown ? setInterval(() => setTick(Date.now()), LATE_MS / 3) : undefined;
    return () => clearInterval(timer);
  }, [shown]);
  if (!shown) return null;
  return (
    <section class="op-course" aria-label="Devices">
      {session.devices.map(({ source, state, records, until }) => {
        const late = until !== null && Date.now() + store.view.clockOffset.value - Date.parse(until) > LATE_MS;
        const recording = state === "on" && records && (late ? "its recording is not arriving" : "recording");
        const fine = state === null || state === "paused" || (state === "on" && !(records && late));
        return (
          <span key={source} class={fine ? undefined : "op-pill cx-warn"}>
            {source === "audio" ? "Microphone" : "Screen"}: {recording || (state ? STATES[state] : "not started yet")}
          </span>
        );
      })}
    </section>
  );
}
