// The type of what the browser reports.

import type { Track } from "../../common/protocol";

export type TrackedItem = Track["items"][number];

type Unstamped<T> = T extends unknown ? Omit<T, "client_time" | "view"> : never;

/** One thing that the browser observed, before it is given its time. */
export type Report = Unstamped<TrackedItem>;
