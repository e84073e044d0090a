// Draws one message of the participant's transcript.

import type { Signal } from "@preact/signals";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../common/Icon";
import { type CodeActions, Prose } from "../common/Prose";
import { Bubble } from "../common/Transcript";
import { only } from "../common/text";
import { useWords } from "../language/context";
import { SentErrors } from "../preview/ErrorList";
import { WorkRow } from "./activity/WorkRow";
import type { ChatMessage } from "./api";
import { SentFiles } from "./attachments/Attaching";
import { ChatContext } from "./chatStore";
import { EditCard } from "./notebook/EditCard";
import type { NotebookBridge } from "./notebook/notebookBridge";
import { SharedCells } from "./notebook/Sharing";
import { ChangeCard } from "./project/ChangeCard";
import { SpokenNote } from "./speech/SpokenNote";

export function MessageRow({ item }: { item: Signal<ChatMessage> }) {
  const [message, store] = [item.value, useContext(ChatContext)];
  if (message.author === "assistant") {
    return (
      <>
        <WorkRow message={message} />
        <AssistantMessage message={message} />
      </>
    );
  }
  const [shared] = only("context", message.parts);
  const files = only("attachment", message.parts);
  const own = files.filter(({ cell }) => !cell);
  return message.text || own.length || only("speech", message.parts).length ? (
    <div class="cx-row cx-asked">
      {message.text && <Bubble text={message.text} />}
      <SpokenNote message={message} />
      <SentFiles store={store} files={own} />
      {shared && (
        <SharedCells shared={shared}>
          <SentFiles store={store} files={files.filter(({ cell }) => cell)} />
        </SharedCells>
      )}
      <SentErrors parts={message.parts} />
    </div>
  ) : null;
}

function AssistantMessage({ message }: { message: ChatMessage }) {
  const store = useContext(ChatContext);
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
      <SentFiles store={store} files={only("attachment", parts)} />
      {only("edit", parts).map((edit) => (
        <EditCard key={edit.id} edit={edit} notebook={notebook} />
      ))}
      {only("change", parts).map((change) => (
        <ChangeCard key="change" project={store.chat.project} message={id} change={change} />
      ))}
      {only("choices", parts).map(({ options }) => (
        <Choices key="choices" options={options} id={id} />
      ))}
      {done && profile?.features.includes("ratings") && <Thumbs message={message} notebook={notebook} />}
    </div>
  );
}

function codeActions(notebook: NotebookBridge, editable: boolean): CodeActions {
  const copy = (text: string) => notebook.observing.peek() && notebook.report({ type: "copy", place: "chat", text });
  if (!editable) return { copy };
  const { codeBlocks } = notebook;
  return { copy, insert: (code) => codeBlocks.insert(code), replace: (code) => codeBlocks.replace(code) };
}

function Choices({ options, id }: { options: readonly string[]; id: number }) {
  const t = useWords();
  const store = useContext(ChatContext);
  const { sending, ended } = store.state.value;
  const past = store.lastSaid.value > id || sending.length > 0 || ended;
  return (
    <fieldset class="cx-choices" aria-label={t("choices")} disabled={past}>
      {options.map((option) => (
        <button key={option} type="button" dir="auto" onClick={() => store.choose(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}

function Thumbs({ message, notebook }: { message: ChatMessage; notebook: NotebookBridge }) {
  const t = useWords();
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
      {thumb("up", t("good_answer"))}
      {thumb("down", t("bad_answer"))}
    </div>
  );
}
