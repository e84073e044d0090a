// The pane for notes and the operators' chat.

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Toolkit } from "../../common/protocol";
import { Composer, Messages } from "../controls/Messages";
import type { InSession } from "../operatorStore";

const TAGS = ["note", "slip", "breakdown", "insight"];

/** Timed notes and the operators' chat. Its box can only log, and never replies. */
export function NotesPane({ store, session, kit }: InSession & { kit: Toolkit | null }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const { team } = store;
  const [tag, text, remarks] = [team.tag.value, store.box.typed.value?.remark ?? "", kit?.remarks ?? []];
  useLayoutEffect(() => field.current?.focus(), [store.panes.focusRequests.value]);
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
      <Messages messages={remarks} />
      {writable && (
        <>
          <fieldset class="op-picker" aria-label="Log as">
            {[null, ...tags].map((each) => (
              <button key={each} type="button" aria-pressed={each === tag} onClick={choose(each)}>
                {each ?? "chat"}
              </button>
            ))}
          </fieldset>
          <Composer
            panes={store.panes}
            verb={tag === null ? "Post" : "Log"}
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
          />
        </>
      )}
    </section>
  );
}
