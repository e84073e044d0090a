// The text box in which messages are typed.

import type { Ref } from "preact";

interface Props {
  name: string;
  placeholder: string;
  text: string;
  closed?: boolean;
  field: Ref<HTMLTextAreaElement>;
  /** The ids of a list that the box searches, and of the row that Enter would take. */
  options?: { list: string; active: string };
  onText(text: string): void;
  onSend(): void;
  /** Sees each key first, and returns true if it dealt with it. */
  onKey?(event: KeyboardEvent): boolean;
}

/**
 * Returns whether a key belongs to an input method's composition.
 * Safari ends a composition before its Enter arrives, and marks that key only by this code.
 */
export const composing = (event: KeyboardEvent): boolean => event.isComposing || event.keyCode === 229;

/** A text box that grows with its text. Enter sends, and Shift+Enter breaks the line. */
export function TextBox({ name, placeholder, text, closed, field, options, onText, onSend, onKey }: Props) {
  const onKeyDown = (event: KeyboardEvent) => {
    if (composing(event)) return;
    if (onKey?.(event)) {
      event.preventDefault();
    } else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      if (!event.repeat) onSend();
    }
  };
  return (
    // The stylesheet sizes the box from an invisible copy of the text; this much of it is enough to fill the box.
    <div class="cx-textbox" data-text={text.slice(0, 4000)}>
      <textarea
        ref={field}
        aria-label={name}
        aria-controls={options?.list}
        aria-activedescendant={options?.active}
        placeholder={placeholder}
        value={text}
        disabled={closed}
        rows={1}
        dir="auto"
        enterkeyhint="send"
        onInput={(event) => onText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}
