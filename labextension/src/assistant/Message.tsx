import type { Signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { Diff } from "../common/Diff";
import { Icon } from "../common/Icon";
import { type CodeActions, Prose } from "../common/Prose";
import type { EditPart } from "../common/protocol";
import { Bubble } from "../common/Transcript";
import { only } from "../common/text";
import type { Companion } from "../notebook/companion";
import type { ChatMessage } from "./api";
import { Shared } from "./Sharing";
import type { ChatStore } from "./store";

export const Store = createContext<ChatStore>(null as never);

export function Row({ item }: { item: Signal<ChatMessage> }) {
  const message = item.value;
  if (message.author === "assistant") return <Answer message={message} />;
  const [shared] = only("context", message.parts);
  return message.text ? (
    <div class="cx-row cx-asked">
      <Bubble text={message.text} />
      {shared && <Shared shared={shared} />}
    </div>
  ) : null;
}

function Answer({ message }: { message: ChatMessage }) {
  const store = useContext(Store);
  const { notebook } = store.chat;
  const { id, text, done, parts } = message;
  const profile = notebook.profile.value;
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => (row.current ? store.watchDisplay(row.current, id, done) : undefined), [done, Boolean(text)]);
  if (!text && parts.every(({ type }) => type === "data")) return null;
  return (
    // Busy, so that a screen reader waits for the whole reply and does not start again with each piece.
    <div class="cx-row cx-answered" aria-busy={!done} ref={row}>
      {text && (
        <Prose
          text={text}
          streaming={!done}
          actions={codeActions(notebook, Boolean(profile?.edits && notebook.host.value))}
        />
      )}
      {only("image", parts).map(({ src, alt }, at) => (
        <img key={at} class="cx-image" src={src} alt={alt} />
      ))}
      {only("edit", parts).map((edit) => (
        <EditCard key={edit.id} edit={edit} notebook={notebook} />
      ))}
      {only("choices", parts).map(({ options }) => (
        <Choices key="choices" options={options} id={id} />
      ))}
      {done && profile?.features.includes("ratings") && <Thumbs message={message} notebook={notebook} />}
    </div>
  );
}

function codeActions(notebook: Companion, editable: boolean): CodeActions {
  const copy = (text: string) => notebook.observing.peek() && notebook.report({ type: "copy", place: "chat", text });
  if (!editable) return { copy };
  const { codeBlocks } = notebook;
  return { copy, insert: (code) => codeBlocks.insert(code), replace: (code) => codeBlocks.replace(code) };
}

const OUTCOMES = { applied: "Applied", accepted: "Accepted", rejected: "Rejected", undone: "Undone" };

function EditCard({ edit, notebook }: { edit: EditPart; notebook: Companion }) {
  const { edits } = notebook;
  const status = edits.status(edit);
  const store = useContext(Store);
  const card = useRef<HTMLElement>(null);
  const open = status === null || status === "conflict";
  const inside = status === "applied" || status === "accepted";
  // Only a card that can still be taken up follows every key.
  (inside ? store.settledVersion : notebook.version).value;
  const fate = inside ? edits.fate(edit) : null;
  const conflict = !inside && edits.conflicts(edit);
  const button = (words: string, action: () => void, primary = false) => (
    <button
      key={words}
      type="button"
      class={primary ? "cx-button cx-primary" : "cx-button"}
      onClick={(event) => {
        // The second click of a double click would land on Undo.
        if (event.detail > 1) return;
        card.current?.focus();
        action();
      }}
    >
      {words}
    </button>
  );
  const host = notebook.host.value;
  return (
    <section class="cx-edit" aria-label={edit.old === null ? "New cell" : "Change to a cell"} tabIndex={-1} ref={card}>
      <div class="cx-edit-bar">
        <b>{edit.old === null ? "New cell" : open ? "Suggested change" : "Change"}</b>
        <span role="status">
          {open ? edit.run && "Runs when accepted" : fate === "gone" ? "Not in the notebook now" : OUTCOMES[status]}
        </span>
        {host?.source(edit.cell) != null && host.kind !== "page" && (
          <button type="button" class="cx-copy" onClick={() => host.reveal(edit.cell)}>
            Go to cell
          </button>
        )}
      </div>
      <Diff before={edit.old} after={edit.new} />
      {open && conflict && <p class="cx-warn">The cell has changed since, so this was not put in its place.</p>}
      {fate === "changed" && <p>The code has changed since.</p>}
      {open && !host && <p>Open your notebook beside this chat to use it.</p>}
      {host && (
        <div class="cx-edit-actions">
          {open && !conflict && button("Accept", () => edits.accept(edit), true)}
          {open && conflict && button("Keep both", () => edits.keepBoth(edit))}
          {open && button("Reject", () => edits.reject(edit))}
          {fate === "there" && button("Undo", () => edits.undo(edit))}
          {fate === "gone" && button("Apply again", () => edits.accept(edit), true)}
          {fate === "changed" && host.source(edit.id) === null && button("Add it again", () => edits.keepBoth(edit))}
          {!open && !inside && !conflict && button("Use it after all", () => edits.accept(edit))}
        </div>
      )}
    </section>
  );
}

function Choices({ options, id }: { options: readonly string[]; id: number }) {
  const store = useContext(Store);
  const { sending, ended } = store.state.value;
  const past = store.lastSaid.value > id || sending.length > 0 || ended;
  return (
    <fieldset class="cx-choices" aria-label="Choices" disabled={past}>
      {options.map((option) => (
        <button key={option} type="button" dir="auto" onClick={() => store.choose(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}

function Thumbs({ message, notebook }: { message: ChatMessage; notebook: Companion }) {
  const [rating, setRating] = useState(message.rating);
  useEffect(() => setRating(message.rating), [message.rating]);
  const thumb = (way: "up" | "down", words: string) => (
    <button
      type="button"
      class={`cx-thumb-${way}`}
      aria-label={words}
      title={words}
      aria-pressed={rating === way}
      onClick={() => {
        const next = rating === way ? null : way;
        setRating(next);
        notebook.report({ type: "rate", message: message.id, rating: next });
      }}
    >
      <Icon name="thumb" />
    </button>
  );
  return (
    <div class="cx-thumbs">
      {thumb("up", "Good answer")}
      {thumb("down", "Bad answer")}
    </div>
  );
}
