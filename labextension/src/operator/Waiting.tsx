import { useEffect, useState } from "preact/hooks";
import type { View } from "./view";

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = (n: number) => String(Math.floor(n) % 60).padStart(2, "0");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}:${two(seconds)}`;
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

/** How long since a time, or with `down` until it, by the server's clock: the operator's own may be minutes out. */
export function Waiting({ since, view, down }: { since: string; view: View; down?: boolean }) {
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
