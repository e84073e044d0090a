// The operator's buttons, which have keyboard shortcuts.

import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { keysOf, SETTLE_MS, type Shortcut, signOf } from "../keyboard/shortcuts";
import { Key } from "./Key";

/** Moves the keyboard to the reply box. */
export const FocusBox = createContext<() => void>(() => {});

const LOOKS = { plain: "cx-button", primary: "cx-button cx-primary", quiet: "op-quiet", bare: undefined };

interface Props {
  look?: keyof typeof LOOKS;
  /** The first is shown on it, unless `hint` is false. */
  keys?: (Shortcut | false | null)[];
  hint?: boolean;
  title?: string;
  pressed?: boolean;
  disabled?: boolean;
  /** It opens something that takes the keyboard itself. */
  opens?: boolean;
  onPress(): void;
  children: ComponentChildren;
}

/** Returns the attributes that make these shortcuts press an element. */
export function keyed(...shortcuts: Shortcut[]) {
  return (
    shortcuts[0] && { "data-shortcuts": shortcuts.join(" "), "aria-keyshortcuts": shortcuts.map(keysOf).join(" ") }
  );
}

/** A button with shortcuts. It hands the keyboard back to the box, since it may vanish and take the focus with it. */
export function Action({ look = "plain", keys = [], hint = true, opens, onPress, children, ...rest }: Props) {
  const focusBox = useContext(FocusBox);
  const shortcuts = keys.filter((each): each is Shortcut => Boolean(each));
  const onClick = (event: MouseEvent) => {
    // The second click of a double click would land on whatever came next, unread.
    if (event.detail < 2 || rest.pressed !== undefined) onPress();
    // The rest of a note must never end up in the reply.
    if (!opens && !document.activeElement?.matches(".op-notes textarea, .op-actions input")) focusBox();
  };
  const sign = shortcuts[0] && signOf(shortcuts[0]);
  return (
    <button
      type="button"
      class={LOOKS[look]}
      title={[rest.title, !hint && sign && `(${sign})`].filter(Boolean).join(" ") || undefined}
      aria-pressed={rest.pressed}
      disabled={rest.disabled}
      {...keyed(...shortcuts)}
      onClick={onClick}
    >
      {children}
      {hint && sign && <Key>{sign}</Key>}
    </button>
  );
}

/** Whether `what` has been on show for long enough that a key can have been meant for it. */
export function useSettled(what: string): boolean {
  const [settled, setSettled] = useState<string | null>(null);
  useEffect(() => {
    setSettled(null);
    const timer = setTimeout(() => setSettled(what), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [what]);
  return settled === what;
}
