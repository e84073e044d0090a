// Watches the participant's focus, idling and clipboard.

import type { PageBridge } from "../embedding/pageBridge";
import type { Report } from "./report";

type FocusArea = "notebook" | "chat" | "elsewhere";

const IDLE_MS = 30_000;
/** The page around a frame says a moment later that it has the focus. */
const HANDOVER_MS = 150;
const LONGEST_CLIP = 20_000;

/** Reports focus, idling and the clipboard until `signal` aborts. It ignores a copy or paste elsewhere on the page. */
export function watchPresence(
  placeOf: (node: Node) => FocusArea,
  report: (item: Report) => void,
  signal: AbortSignal,
  around?: Pick<PageBridge, "focused" | "uses">,
): void {
  const options = { capture: true, passive: true, signal };
  const at = (target: EventTarget | null) => (target instanceof Node ? placeOf(target) : "elsewhere");

  let focus: FocusArea | "away" | null = null;
  const look = () => {
    const outside = around?.focused.peek() && !document.hidden ? "elsewhere" : "away";
    const place = document.hasFocus() && !document.hidden ? at(document.activeElement) : outside;
    if (place !== focus) report({ type: "focus", place });
    focus = place;
  };
  const lookSoon = () => void setTimeout(look, around ? HANDOVER_MS : 0);
  for (const type of ["focus", "blur", "visibilitychange"]) addEventListener(type, lookSoon, options);

  let [idle, alarm] = [false, undefined as ReturnType<typeof setTimeout> | undefined];
  const become = (now: boolean) => {
    if (now !== idle) report({ type: "idle", idle: now });
    idle = now;
  };
  const stir = () => {
    become(false);
    clearTimeout(alarm);
    alarm = setTimeout(() => become(true), IDLE_MS);
  };
  for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, stir, options);
  signal.addEventListener("abort", () => clearTimeout(alarm));
  stir();
  for (const stop of around ? [around.focused.subscribe(lookSoon), around.uses.subscribe(stir)] : [])
    signal.addEventListener("abort", stop);

  const clip = (event: ClipboardEvent) => {
    const place = at(event.target);
    const text = event.type === "paste" ? event.clipboardData?.getData("text/plain") : selected(event.target);
    if (place === "elsewhere" || !text) return;
    report({ type: event.type === "paste" ? "paste" : "copy", place, text: text.slice(0, LONGEST_CLIP) });
  };
  for (const type of ["copy", "cut", "paste"] as const) addEventListener(type, clip, options);
}

function selected(target: EventTarget | null): string {
  if (target instanceof HTMLTextAreaElement) return target.value.slice(target.selectionStart, target.selectionEnd);
  return getSelection()?.toString() ?? "";
}
