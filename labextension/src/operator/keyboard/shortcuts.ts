// The operator's keyboard shortcuts.

import { composing } from "../../common/TextBox";

const MAC = /Mac|iP/.test(navigator.platform);
/** On a Mac, Option types letters such as é and @. */
const CHORD = MAC ? "Control" : "Alt";
/** How long something has to be on show before a key may act on it. */
export const SETTLE_MS = 300;

/** A letter or digit is pressed with the chord key. Each presses the button that bears it, so it works when that does. */
const SHORTCUTS = {
  reject: "R",
  notes: "B",
  expand: "X",
  preview: "P",
  project: "L",
  product: "I",
  play: "G",
  undo: "Z",
  save: "S",
  fault: "F",
  stop: "Q",
  hold: "H",
  skip: "K",
  rerun: "A",
  session: "J",
  turn: "T",
  claim: "C",
  pause: "U",
  note: "N",
  chat: "M",
  activity: "W",
  tick: "O",
  ask: "Y",
  candidate1: "1",
  candidate2: "2",
  candidate3: "3",
  candidate4: "4",
  candidate5: "5",
  candidate6: "6",
  move: "F8",
  keys: "F1",
};
/** These are pressed in the reply box, which hands them on. */
const IN_THE_BOX = { proceed: "Enter", approve: `${MAC ? "Meta" : "Control"}+Enter`, edit: "ArrowUp", halt: "Escape" };

/** The name of a shortcut. */
export type Shortcut = keyof typeof SHORTCUTS | keyof typeof IN_THE_BOX;

/** Returns a shortcut's keys as `aria-keyshortcuts` writes them. */
export function keysOf(shortcut: Shortcut): string {
  const key = { ...SHORTCUTS, ...IN_THE_BOX }[shortcut];
  return key.length === 1 ? `${CHORD}+${key}` : key;
}

const SIGNS: Record<string, string> = { Enter: "↵", ArrowUp: "↑", Escape: "Esc", Control: "Ctrl", Meta: "⌘" };

/** Returns a shortcut's keys as a button shows them. */
export function signOf(shortcut: Shortcut): string {
  const keys = keysOf(shortcut).split("+");
  return keys.map((key) => SIGNS[key] ?? key).join(" ");
}

export function shortcutOf(event: KeyboardEvent): Shortcut | null {
  if (composing(event) || event.metaKey || event.getModifierState("AltGraph")) return null;
  const { altKey, ctrlKey, key, code, target } = event;
  const typing = target instanceof Element && target.matches("input, textarea, select");
  if (key === "?" && !typing) return "keys";
  const chord = MAC ? ctrlKey && !altKey : altKey && !ctrlKey;
  if (!chord && (altKey || ctrlKey || !/^F\d$/.test(key))) return null;
  // A layout without Latin letters is read by where its keys are.
  const name = /^[a-z]$|^F\d$/i.test(key) ? key.toUpperCase() : code.replace(/^(Key|Digit)/, "");
  return (Object.entries(SHORTCUTS).find(([, each]) => each === name)?.[0] as Shortcut | undefined) ?? null;
}

/** Presses the panel's button for a shortcut, if it has one just now. */
export function press(within: Element | null, shortcut: Shortcut): boolean {
  const panel = within?.closest(".op") ?? within;
  const button = panel?.querySelector<HTMLElement>(`[data-shortcuts~="${shortcut}"]:not(:disabled)`);
  button?.click();
  return Boolean(button);
}

const enters = [-Infinity, -Infinity];

/** Returns whether the Enter being handled came just after another, in any field. */
export const doubled = (): boolean => (enters[1] ?? 0) - (enters[0] ?? 0) < SETTLE_MS;

/** Gives the panel in `element` its keys, and returns the function that takes them away. */
export function listenForKeys(element: Element): () => void {
  const onKey = (event: KeyboardEvent) => {
    // An agent's terminal has keys of its own.
    if (event.target instanceof Element && event.target.closest(".xterm")) return;
    if (event.key === "Enter" && !composing(event)) enters.splice(0, 2, enters[1] ?? 0, performance.now());
    if (event.key === "Escape" && !composing(event)) press(element, "halt");
    const shortcut = shortcutOf(event);
    if (!shortcut) return;
    // Also when it has nothing to press: the browser would open a menu, and take the keyboard away.
    if ((!event.repeat && press(element, shortcut)) || !MAC) event.preventDefault();
  };
  // On a page of its own, the panel also has the keys that are pressed with nothing in focus.
  const source = element.parentElement === document.body ? document : element;
  source.addEventListener("keydown", onKey as EventListener, true);
  return () => source.removeEventListener("keydown", onKey as EventListener, true);
}
