// The pane in which the operator writes to the participant as the researcher.

import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { CourseKit, SessionView } from "../../common/protocol";
import { TextBox } from "../../common/TextBox";
import { FocusBox } from "../controls/Action";
import type { OperatorStore } from "../operatorStore";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

/** Shows the messages between the participant and the researcher, which are apart from the chat. */
export function ResearcherPane({
  store,
  session,
  kit,
}: {
  store: OperatorStore;
  session: SessionView;
  kit: CourseKit;
}) {
  const focusBox = useContext(FocusBox);
  const [field, list] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLOListElement>(null)];
  const text = store.box.typed.value?.toParticipant ?? "";
  useLayoutEffect(() => {
    if (store.panes.askedFor) field.current?.focus();
  }, [store.panes.focusRequests.value]);
  useLayoutEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), [kit.asides.length]);
  const tell = () =>
    text.trim() && store.commands.send({ type: "tell", text }) && store.box.change({ toParticipant: "" });
  const onKey = ({ key }: KeyboardEvent) => {
    if (key !== "Escape") return false;
    store.panes.open.value = null;
    focusBox();
    return true;
  };
  return (
    <section class="op-aside op-notes op-holding" aria-label="As the researcher">
      <div class="op-aside-bar">
        <span>{session.id} sees these as from the researcher, apart from the chat.</span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <ol ref={list} tabIndex={0} aria-label="So far" aria-live="polite">
        {kit.asides.map((message, at) => (
          <li key={`${message.time} ${at}`}>
            <time dateTime={message.time}>{clock.format(new Date(message.time))}</time>{" "}
            <b>{message.operator ?? session.id}</b> <span dir="auto">{message.text}</span>
          </li>
        ))}
      </ol>
      {store.view.role.value !== "observer" && session.status !== "withdrawn" && (
        <div class="cx-composer">
          <TextBox
            name="As the researcher"
            placeholder={`To ${session.id}, as yourself`}
            text={text}
            field={field}
            onText={(toParticipant) => store.box.change({ toParticipant })}
            onSend={tell}
            onKey={onKey}
          />
          <button type="button" class="cx-button" onClick={tell}>
            Tell
          </button>
        </div>
      )}
    </section>
  );
}
