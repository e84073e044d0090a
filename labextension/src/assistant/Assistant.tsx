// The participant's panel: its header, transcript and message box.

import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../common/Icon";
import { Banner, Blank, Dots, Panel } from "../common/Panel";
import type { Address } from "../common/socket";
import { TextBox } from "../common/TextBox";
import { Bubble, Transcript } from "../common/Transcript";
import { useWords, WordsContext } from "../language/context";
import { ErrorChoice } from "../preview/ErrorChoice";
import { Redirect } from "./activity/Redirect";
import { type ChatApi, openChat } from "./api";
import { AttachButton, ChosenList, SendingFiles } from "./attachments/Attaching";
import { ChatContext, ChatStore } from "./chatStore";
import { colours } from "./colours";
import { CustomInterface } from "./custom_ui/CustomInterface";
import { FoldButton } from "./embedding/FoldButton";
import { MessageRow } from "./Message";
import { LastChange } from "./notebook/LastChange";
import { watchPresence } from "./notebook/presence";
import { RecordingNotice, ShareChoice, visibleToAssistant } from "./notebook/Sharing";
import type { Enrolment } from "./procedure/enrolment";
import type { Progress } from "./procedure/progress";
import { Steps } from "./procedure/Steps";
import { openSpeech, type Speech } from "./speech/speech";
import { VoiceBar } from "./speech/VoiceBar";
import "./assistant.css";

export interface Mounted {
  /** A host with a notebook beside the panel attaches it to `chat.notebook`. */
  chat: ChatApi;
  store: ChatStore;
  progress: Progress;
  enrolment: Enrolment;
  speech: Speech;
  remove(): void;
}

interface Hooks {
  onTitle?(title: string): void;
  /** An open link has given its visitor a seat of their own. */
  onSeat?(seat: string): void;
}

/** Shows the participant's panel in `element`. */
export function mountAssistant(element: Element, address: Address, { onTitle, onSeat }: Hooks = {}): Mounted {
  const chat = openChat(address);
  const { progress, enrolment } = chat;
  enrolment.seat.subscribe((seat) => seat && onSeat?.(seat));
  const removed = new AbortController();
  const placeOf = (node: Node) => {
    if (chat.notebook.host.peek()?.contains(node)) return "notebook";
    return element.contains(node) ? "chat" : "elsewhere";
  };
  const observing = () => chat.notebook.observing.peek() && !chat.page.unseen.peek();
  const around = address.hello.embedder ? chat.page : undefined;
  watchPresence(placeOf, (item) => observing() && chat.notebook.report(item), removed.signal, around);
  chat.on("state", ({ name }) => name && onTitle?.(name));
  const store = new ChatStore(chat, address.key);
  const speech = openSpeech(chat, store, address.key);
  render(
    <WordsContext.Provider value={chat.t}>
      <Assistant store={store} progress={progress} enrolment={enrolment} speech={speech} />
    </WordsContext.Provider>,
    element,
  );
  return {
    chat,
    store,
    progress,
    enrolment,
    speech,
    remove() {
      removed.abort();
      speech.close();
      render(null, element);
      chat.close();
    },
  };
}

function Assistant({ store, progress, enrolment, speech }: Omit<Mounted, "chat" | "remove">) {
  const t = useWords();
  const { profile, connection } = store.state.value;
  const chatting = progress.chatting.value;
  // What was left in the box belongs to the task before.
  useLayoutEffect(() => (chatting ? undefined : () => store.clear()), [chatting]);
  const speakers = { "--cx-you": `"${CSS.escape(t("you"))}"`, "--cx-assistant": `"${CSS.escape(t("assistant"))}"` };
  return (
    <Panel kind="cx-assistant" style={{ ...colours(profile?.colour), ...speakers }}>
      <Steps progress={progress} enrolment={enrolment} connection={connection} speech={speech}>
        <ChatScreen store={store} />
        <VoiceBar speech={speech} />
      </Steps>
    </Panel>
  );
}

function ChatScreen({ store }: { store: ChatStore }) {
  const t = useWords();
  const { name, profile } = store.state.value;
  const { notebook, page } = store.chat;
  const seen = page.allowed.value?.shares_state ? t("sees_page") : visibleToAssistant(notebook);
  const module = profile?.module;
  const custom = typeof module === "string";
  return (
    <>
      {/* Whatever the interface, the participant can see what is shared and recorded. */}
      <div class={custom ? "cx-header cx-slim" : "cx-header"}>
        {!custom && <Avatar avatar={profile?.avatar} />}
        <div class="cx-title-block">
          {!custom && <h2 dir="auto">{name ?? t("chat")}</h2>}
          {seen && <small>{seen}</small>}
        </div>
        {!store.state.value.ended && (
          <RecordingNotice notebook={notebook} project={store.chat.project.files.page.value} page={page} />
        )}
        <FoldButton page={page} />
      </div>
      <ChatContext.Provider value={store}>
        {custom ? <CustomInterface store={store} source={module} /> : <StandardChat store={store} />}
      </ChatContext.Provider>
    </>
  );
}

function Avatar({ avatar }: { avatar?: string | null }) {
  return (
    <span class="cx-avatar" aria-hidden="true">
      {avatar?.startsWith("data:image/") ? <img src={avatar} alt="" /> : (avatar ?? <Icon name="spark" />)}
    </span>
  );
}

function StandardChat({ store }: { store: ChatStore }) {
  const t = useWords();
  const { connection, sending, working, steps, ended, profile } = store.state.value;
  // Without that feature, a step is only a word to say that the answer is on its way.
  const listed = profile?.features.includes("steps");
  const empty = !store.timeline.entries.value.length && !sending.length;
  return (
    <>
      <Transcript timeline={store.timeline} Row={MessageRow} following={store.following}>
        {empty && <EmptyChat store={store} />}
        {sending.map((message) => (
          <div key={message.id} class="cx-row cx-asked">
            {(message.text || message.spoken) && <Bubble text={message.text || t("voice_message")} />}
            <SendingFiles store={store} message={message} />
            <span class="cx-aside cx-late">{connection.state === "online" ? t("sending") : t("waiting_to_send")}</span>
          </div>
        ))}
        {working && !ended && connection.state === "online" && (
          <div class="cx-row cx-working">
            {steps.length > 0 && !listed && <p dir="auto">{steps.at(-1)?.text}</p>}
            {steps.length > 0 && listed && (
              <ol class="cx-steps" aria-label={t("steps")}>
                {steps.map(({ text, percent }, at) => (
                  <li key={text} dir="auto">
                    {at < steps.length - 1 && <Icon name="check" />}
                    {text}
                    {percent !== null && at === steps.length - 1 && (
                      <progress aria-label={text} max={100} value={percent} />
                    )}
                  </li>
                ))}
              </ol>
            )}
            <Dots />
            <span class="cx-unseen">{t("working")}</span>
          </div>
        )}
      </Transcript>
      <div class="cx-footer">
        {!empty && <ChatStatus store={store} />}
        {!ended && <LastChange notebook={store.chat.notebook} />}
        {!ended && <ShareChoice store={store} />}
        <Redirect store={store} />
        {!ended && <ErrorChoice errors={store.chat.project.appErrors} />}
        <Composer store={store} />
      </div>
    </>
  );
}

function EmptyChat({ store }: { store: ChatStore }) {
  const t = useWords();
  const { name, profile, connection, ended } = store.state.value;
  if (connection.state === "denied") {
    return (
      <Blank icon="lock" title={t("cannot_open")}>
        {connection.reason}
      </Blank>
    );
  }
  if (ended) return <Blank icon="talk" title={t("ended_title")} />;
  if (connection.state === "offline") {
    return (
      <Blank icon="alert" title={t("reconnecting")}>
        {connection.reason ?? t("no_connection")}
      </Blank>
    );
  }
  return name === null ? (
    <Blank icon="talk" title={t("connecting")} />
  ) : (
    <Blank icon="spark" title={profile?.greeting ?? t("greeting")} />
  );
}

function ChatStatus({ store }: { store: ChatStore }) {
  const t = useWords();
  const { connection, ended } = store.state.value;
  if (connection.state === "denied") return <Banner tone="bad">{connection.reason}</Banner>;
  if (ended) return <Banner tone="calm">{t("ended")}</Banner>;
  if (connection.state !== "offline") return null;
  return <Banner tone="warn">{t("reconnecting_chat")}</Banner>;
}

function Composer({ store }: { store: ChatStore }) {
  const t = useWords();
  const field = useRef<HTMLTextAreaElement>(null);
  const { connection, working, ended } = store.state.value;
  const closed = ended || connection.state === "denied";
  const andFocus = (action: () => void) => () => {
    action();
    field.current?.focus();
  };
  const focus = () => field.current?.focus();
  return (
    <>
      {store.problem.value && !closed && <Banner tone="bad">{store.problem.value}</Banner>}
      <ChosenList store={store} onRemoved={focus} />
      <div class="cx-composer">
        <AttachButton store={store} closed={closed} onPicked={focus} />
        <TextBox
          name={t("message")}
          placeholder={closed ? "" : t("ask_anything")}
          text={store.text.value}
          closed={closed}
          field={field}
          onText={(text) => store.type(text)}
          onSend={() => store.send()}
        />
        {working && !closed && (
          <button
            type="button"
            class="cx-round"
            aria-label={t("stop")}
            title={t("stop")}
            onClick={andFocus(store.chat.stop)}
          >
            <Icon name="stop" />
          </button>
        )}
        <button
          type="button"
          class="cx-round cx-send"
          aria-label={t("send")}
          title={t("send")}
          disabled={closed || !store.filled}
          onClick={andFocus(() => store.send())}
        >
          <Icon name="up" />
        </button>
      </div>
    </>
  );
}
