// The frame and buttons that the study's pages share.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Banner } from "../../common/Panel";
import { Prose } from "../../common/Prose";
import { useWords } from "../../language/context";

interface SheetProps {
  title: string;
  text?: string;
  notice?: string | null;
  children?: ComponentChildren;
}

/** One page of the study. Its heading takes the keyboard, so that a held key never presses the next page's button. */
export function Sheet({ title, text, notice, children }: SheetProps) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    const active = document.activeElement;
    if (active === document.body || active?.contains(heading.current)) heading.current?.focus({ preventScroll: true });
  }, []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <section class="cx-sheet" aria-label={title} tabIndex={0}>
      <div>
        {notice && <Banner tone="warn">{notice}</Banner>}
        <h2 ref={heading} tabIndex={-1} dir="auto">
          {title}
        </h2>
        {text && <Prose text={text} />}
        {children}
      </div>
    </section>
  );
}

interface ButtonProps {
  primary?: boolean;
  busy?: boolean;
  onPress(): void;
  children: ComponentChildren;
}

/** A button that ignores the second half of a double click, which would land on whatever took its place. */
export function Button({ primary, busy, onPress, children }: ButtonProps) {
  return (
    <button
      type="button"
      class={primary ? "cx-button cx-primary" : "cx-button"}
      aria-disabled={busy}
      onClick={({ detail }) => detail < 2 && !busy && onPress()}
    >
      {children}
    </button>
  );
}

interface ConfirmProps {
  question: string;
  choices: [label: string, action: () => void][];
  back?: string;
  onBack(): void;
}

/** Asks before something that cannot be undone. The keyboard starts on the way back. */
export function Confirm({ question, choices, back, onBack }: ConfirmProps) {
  const t = useWords();
  const box = useRef<HTMLDivElement>(null);
  const [opener] = useState(document.activeElement);
  useLayoutEffect(() => box.current?.querySelector<HTMLElement>("button:last-child")?.focus(), []);
  const close = () => {
    onBack();
    if (opener instanceof HTMLElement) opener.focus();
  };
  return (
    <div
      class="cx-confirm"
      role="alertdialog"
      aria-label={question}
      ref={box}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <p>{question}</p>
      <div class="cx-buttons">
        {choices.map(([label, action], at) => (
          <Button
            key={label}
            primary={at === 0}
            onPress={() => {
              onBack();
              action();
            }}
          >
            {label}
          </Button>
        ))}
        <Button onPress={close}>{back ?? t("go_back")}</Button>
      </div>
    </div>
  );
}
