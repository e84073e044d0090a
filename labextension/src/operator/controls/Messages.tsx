// The list and the box of a pane whose words are kept apart from the chat.

import type { ComponentProps } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { TextBox } from "../../common/TextBox";
import type { Panes } from "../layout/panes";
import { FocusBox } from "./Action";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

interface Message {
  time: string;
  operator: string | null;
  tag?: string | null;
  text: string;
}

/** Timed messages, scrolled to the latest. Those of no operator are signed with `participant`. */
export function Messages({ messages, participant }: { messages: Message[]; participant?: string }) {
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), [messages.length, messages.at(-1)?.time]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <ol ref={list} tabIndex={0} aria-label="So far" aria-live="polite">
      {messages.map(({ time, operator, tag, text }, at) => (
        <li key={`${time} ${at}`}>
          <time dateTime={time}>{clock.format(new Date(time))}</time> <b>{operator ?? participant}</b>{" "}
          {tag && <i>{tag}</i>} <span dir="auto">{text}</span>
        </li>
      ))}
    </ol>
  );
}

/** The box for the next message, with its button. Escape closes the pane. */
export function Composer({ panes, verb, ...box }: ComponentProps<typeof TextBox> & { panes: Panes; verb: string }) {
  const focusBox = useContext(FocusBox);
  const onKey = ({ key }: KeyboardEvent) => {
    if (key !== "Escape") return false;
    panes.open.value = null;
    focusBox();
    return true;
  };
  return (
    <div class="cx-composer">
      <TextBox {...box} onKey={onKey} />
      <button type="button" class="cx-button" onClick={box.onSend}>
        {verb}
      </button>
    </div>
  );
}
