// The pane for notes and the operators' chat.

import { useContext, useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { SessionView, Toolkit } from "../../common/protocol";
import { TextBox } from "../../common/TextBox";
import { FocusBox } from "../controls/Action";
import type { OperatorStore } from "../operatorStore";

const TAGS = ["note", "slip", "breakdown", "insight"];
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

/** Timed notes and the operators' chat. Its box can only log, and never replies. */
export function NotesPane({
  store,
  session,
  kit,
}: {
  store: OperatorStore;
  session: SessionView;
  kit: Toolkit | null;
}) {
  const focusBox = useContext(FocusBox);
  const [field, list] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLOListElement>(null)];
  const { team } = store;
  const [tag, text, remarks] = [team.tag.value, store.box.typed.value?.remark ?? "", kit?.remarks ?? []];
  useLayoutEffect(() => field.current?.focus(), [store.panes.focusRequests.value]);
  useLayoutEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), [remarks.at(-1)?.time]);
  useEffect(() => team.markRead(session), [session.id, session.chatter]);

  const log = () => {
    const [, own, rest] = (tag !== null && text.match(/^#(\p{L}[^\s]{0,39})(?:\s+(.*))?$/su)) || [];
    const remark = own ? { tag: own, text: rest ?? "" } : { tag, text };
    // A tag alone marks the moment, but a bare "note" would mark nothing.
    if (!remark.text.trim() && (remark.tag ?? "note") === "note") return;
    if (!store.commands.send({ type: "remark", ...remark })) return;
    store.box.change({ remark: "" });
    if (tag !== null) team.tag.value = "note";
  };
  const onKey = ({ key }: KeyboardEvent) => {
    if (key !== "Escape") return false;
    store.panes.open.value = null;
    focusBox();
    return true;
  };
  const choose = (chosen: string | null) => () => {
    team.tag.value = chosen;
    field.current?.focus();
  };
  const tags = new Set([...TAGS, ...remarks.flatMap((each) => each.tag ?? [])]);
  const writable = store.view.role.value !== "observer" && session.status !== "withdrawn";
  return (
    <section class="op-aside op-notes" aria-label="Notes and chat">
      <div class="op-aside-bar">
        <span>
          <b>Notes and chat.</b> {session.id} never sees these.
        </span>
        {team.others.value.length > 0 && <span>Here: {team.others.value.join(", ")}</span>}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <ol ref={list} tabIndex={0} aria-label="So far" aria-live="polite">
        {remarks.map((remark, at) => (
          <li key={`${remark.time} ${at}`}>
            <time dateTime={remark.time}>{clock.format(new Date(remark.time))}</time> <b>{remark.operator}</b>{" "}
            {remark.tag && <i>{remark.tag}</i>} <span dir="auto">{remark.text}</span>
          </li>
        ))}
      </ol>
      {writable && (
        <>
          <fieldset class="op-picker" aria-label="Log as">
            {[null, ...tags].map((each) => (
              <button key={each} type="button" aria-pressed={each === tag} onClick={choose(each)}>
                {each ?? "chat"}
              </button>
            ))}
          </fieldset>
          <div class="cx-composer">
            <TextBox
              name={tag === null ? "Chat" : "Note"}
              placeholder={
                tag === null
                  ? "To the other operators"
                  : tag === "note"
                    ? "A note, or #tag and a note"
                    : `Enter logs “${tag}” now`
              }
              text={text}
              field={field}
              onText={(remark) => store.box.change({ remark })}
              onSend={log}
              onKey={onKey}
            />
            <button type="button" class="cx-button" onClick={log}>
              {tag === null ? "Post" : "Log"}
            </button>
          </div>
        </>
      )}
    </section>
  );
}
