// Keeps the keyboard's focus in the right field.

import { composing } from "../../common/TextBox";
import { shortcutOf } from "./shortcuts";

const TAKES_TEXT = "input:not([type=checkbox], [type=file]), textarea, [contenteditable]";

interface Places {
  focusBox(): void;
  /** Takes over a half-typed note whose field has gone, since the rest of it must never land in the reply. */
  rescue(text: string): void;
}

/** Brings the keyboard back to the reply box whenever it would go nowhere. Returns the function that stops that. */
export function keepFocus(panel: HTMLElement, { focusBox, rescue }: Places): () => void {
  const stopped = new AbortController();
  const options = { capture: true, signal: stopped.signal };
  let last: Element | null = panel.contains(document.activeElement) ? document.activeElement : null;
  // A click on a side pane's text gives the focus to the whole panel, and so does one on its buttons in Safari.
  let inPane = false;
  /** Whether the last key may itself have closed the field. */
  let closedByKey = false;
  const remember = ({ type, target }: Event) => {
    if (target instanceof Element && (type === "pointerdown" || !target.matches(".op-main")))
      inPane = Boolean(target.closest(".op-aside"));
    closedByKey = false;
    if (!(target instanceof Element && panel.contains(target))) last = null;
    else last = target.closest("button, input, select, textarea, summary, a, [tabindex]");
  };
  for (const type of ["focusin", "pointerdown"]) document.addEventListener(type, remember, options);
  panel.addEventListener("input", remember, options);

  // What has the focus can vanish or be disabled at any moment, as when a colleague answers the turn.
  const observer = new MutationObserver(() => {
    const lost = last && (!last.isConnected || last.matches(":disabled")) ? last : null;
    if (!lost || ![document.body, lost].includes(document.activeElement ?? lost)) return;
    [last, inPane] = [null, false];
    const interrupted = !lost.isConnected && !closedByKey && lost.matches(TAKES_TEXT) && !lost.closest(".op-reply");
    if (lost instanceof HTMLInputElement && (interrupted || lost.matches("[data-backstage]"))) rescue(lost.value);
    else if (interrupted) rescue("");
    else focusBox();
  });
  observer.observe(panel, { subtree: true, childList: true, attributeFilter: ["disabled"] });

  // A letter goes to whatever has the focus once this returns. In a side pane it may be meant for that pane.
  const onKey = (event: KeyboardEvent) => {
    const { key, target, altKey, ctrlKey, metaKey } = event;
    closedByKey = key === "Enter" || key === "Escape" || shortcutOf(event) !== null;
    if (key.length !== 1 || " ?".includes(key) || altKey || ctrlKey || metaKey || composing(event)) return;
    if (!(target instanceof Element) || target.matches(TAKES_TEXT) || inPane) return;
    if (panel.contains(target) || (target === document.body && panel.closest("body > main > .op"))) focusBox();
  };
  document.addEventListener("keydown", onKey, options);
  return () => {
    stopped.abort();
    observer.disconnect();
  };
}
