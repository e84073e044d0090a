// The way from an app's frame to the panel around it.

import type { FromApp } from "../contract";

// Taken now, since an app may have a variable of this name.
const around = window.parent;

export function tell(message: FromApp): void {
  around.postMessage(message, "*");
}
