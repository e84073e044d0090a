// Shows a time that counts up or down.

import { useEffect, useState } from "preact/hooks";
import type { BackstageState } from "../server/backstageState";

/** Formats milliseconds as a clock does, such as "1:05". */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = (n: number) => String(Math.floor(n) % 60).padStart(2, "0");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}:${two(seconds)}`;
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

/**
 * Counts the time since a moment, or with `down` until it.
 * It uses the server's clock, since the operator's may be wrong.
 */
export function Clock({ since, view, down }: { since: string; view: BackstageState; down?: boolean }) {
  const [, tick] = useState(0);
  const waited = Date.now() + view.clockOffset.value - Date.parse(since);
  useEffect(() => {
    const timer = setTimeout(() => tick((n) => n + 1), 1000 - (((waited % 1000) + 1000) % 1000));
    return () => clearTimeout(timer);
  });
  return (
    <span class="op-clock" role="timer">
      {duration(down ? 999 - waited : waited)}
    </span>
  );
}
