// Connects a participant's interface to the server.

import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { Transfers } from "../attachments/transfer";
import { type NewRequest, newId } from "../common/outbox";
import type { Ack, Chat, Language, Message, Profile, Send, SpokenClip, Step } from "../common/protocol";
import { type Address, type Connection, Socket } from "../common/socket";
import { dataOf, textOf } from "../common/text";
import { type Words, wordsFor } from "../language/words";
import { outputsOf } from "./attachments/cellOutputs";
import type { Chosen } from "./attachments/keptFiles";
import { MessageQueue, type Unsent } from "./attachments/messageQueue";
import { PageBridge } from "./embedding/pageBridge";
import { NotebookBridge, type ShareScope } from "./notebook/notebookBridge";
import { Enrolment } from "./procedure/enrolment";
import { Progress } from "./procedure/progress";
import { ProjectStore } from "./project/projectStore";
import type { UnsentClip } from "./speech/unsentClips";

/** A message as a participant's interface gets it. */
export interface ChatMessage extends Pick<Message, "id" | "author" | "parts" | "done" | "rating" | "plan" | "cards"> {
  text: string;
  data: unknown;
}

export interface ChatState {
  connection: Connection;
  /** These two are null until the server has first answered. */
  name: string | null;
  profile: Profile | null;
  working: boolean;
  steps: Step[];
  ended: boolean;
  /** Sent, but not yet in the transcript. */
  sending: { id: string; text: string; spoken: boolean; files: { name: string; size: number }[] }[];
}

export interface ChatEvents {
  /** New and changed messages, in the order of their ids. With `fresh` they replace all earlier ones. A new listener is given the history. */
  messages: { messages: ChatMessage[]; fresh: boolean };
  /** A new listener is given the current one. */
  state: ChatState;
  refused: { text: string; reason: string; files?: Chosen[]; clip?: UnsentClip };
}

/** All that a participant's interface can do. The standard panel uses nothing else. */
export interface ChatApi {
  /** Arrives once, whatever happens to the connection, or comes back as `refused`. Throws if it cannot be sent. */
  send(text: string, data?: unknown, share?: ShareScope, redirect?: boolean, files?: readonly Chosen[]): void;
  /** The same for a message that was spoken. */
  sendClip(clip: SpokenClip, share: ShareScope, files: readonly Chosen[]): void;
  stop(): void;
  /** Allows or denies the request on a card. Rejects, in words for the participant, if it cannot be answered now. */
  answer(request: string, allow: boolean): Promise<unknown>;
  log(kind: string, data: Record<string, unknown>): void;
  /** The page's Run button. Rejects, in words for the participant, if the code could not be run at all. */
  execute(source: string): Promise<{ output: string; error: string | null }>;
  /** Returns the function that removes the listener. */
  on<K extends keyof ChatEvents>(event: K, listener: (value: ChatEvents[K]) => void): () => void;
  /** The participant's words. */
  readonly t: Words;
  readonly notebook: NotebookBridge;
  readonly project: ProjectStore;
  readonly page: PageBridge;
  readonly transfers: Transfers;
  readonly queue: MessageQueue;
}

type Listeners = { [K in keyof ChatEvents]: Set<(value: ChatEvents[K]) => void> };

/** A chat, with what only the panel's own parts need. */
export interface OpenChat extends ChatApi {
  readonly progress: Progress;
  readonly enrolment: Enrolment;
  /** The participant has withdrawn. */
  readonly erased: ReadonlySignal<boolean>;
  ask(request: NewRequest): Promise<Ack>;
  close(): void;
}

export function openChat(address: Address): OpenChat {
  const listeners: Listeners = { messages: new Set(), state: new Set(), refused: new Set() };
  const history = new Map<number, ChatMessage>();
  const latest = signal<Omit<Chat, "messages"> | null>(null);
  const profile = signal<Profile | null>(null);
  const language = signal(address.language ?? null);
  const t = wordsFor(() => language.value);
  const awaited = new Map<string, { resolve(answer: Ack): void; reject(error: Error): void }>();
  const page = (): number | null => progress.page.peek()?.id || null;
  const notebook = new NotebookBridge(() => socket, profile, page, t);
  const project = new ProjectStore(ask, address.key, () => socket.connection.peek().state !== "online", t);
  const webPage = new PageBridge(() => socket, profile, page);
  const progress: Progress = new Progress(() => socket, ask, notebook, project, address.key);
  const enrolment = new Enrolment(() => socket, address);
  const transfers = new Transfers(ask);
  const queue = new MessageQueue(address.key, transfers, t, {
    send: (message) => void socket.request(message),
    refuse: giveBack,
  });
  let greeted = false;

  function ask(request: NewRequest): Promise<Ack> {
    return new Promise((resolve, reject) => awaited.set(socket.request(request), { resolve, reject }));
  }

  function send(
    said: Pick<Send, "text" | "data" | "redirect" | "speech">,
    share: ShareScope,
    files: readonly Chosen[],
  ): void {
    notebook.beforeSending();
    project.copy.save();
    if (project.collect) socket.holdUntil(project.save());
    const context = notebook.shared(share);
    const outputs = outputsOf(notebook.host.peek(), context);
    project.appErrors.sendWith((errors) =>
      queue.add({ type: "send", ...said, errors, context, state: webPage.state, page: page() }, [...files, ...outputs]),
    );
  }

  function giveBack({ text, speech, page: step }: Unsent, reason: string, files: Chosen[]): void {
    // The end of a task also cancels what is being uploaded.
    const theirs = !reason && step === page() && !latest.peek()?.ended;
    emit("refused", { text, reason, files, ...(speech && { clip: { speech, page: step ?? 0, theirs } }) });
  }

  function emit<K extends keyof ChatEvents>(event: K, value: ChatEvents[K]): void {
    for (const listener of listeners[event]) listener(value);
  }

  function speak(next: Language | null): void {
    if (JSON.stringify(next) !== JSON.stringify(language.peek())) language.value = next;
  }

  function receive(chat: Chat): void {
    if (chat.profile) speak(chat.profile.language ?? null);
    const { messages: changed, ...frame } = chat;
    project.receive(chat);
    progress.receive(frame);
    latest.value = frame;
    const altered = frame.profile !== null && JSON.stringify(frame.profile) !== JSON.stringify(profile.peek());
    if (altered) profile.value = frame.profile;
    if (altered || !greeted) notebook.claim();
    greeted = true;
    // A message in the transcript has arrived, even if its `Ack` was lost.
    for (const { ref } of changed) if (ref !== null) socket.outbox.take(ref);
    const messages = changed.map(({ id, author, parts, done, rating, plan, cards }) => {
      return { id, author, parts, done, rating, plan, cards, text: textOf(parts), data: dataOf(parts) };
    });
    if (frame.fresh) history.clear();
    if (frame.fresh && frame.ended) transfers.forget();
    for (const message of messages) history.set(message.id, message);
    notebook.receive(chat);
    emit("messages", { messages, fresh: frame.fresh });
  }

  const socket: Socket = new Socket(address, {
    t,
    resume() {
      greeted = false;
      return { position: latest.value?.position ?? 0 };
    },
    receive(frame) {
      if (frame.type === "chat") receive(frame);
      if (frame.type === "page call") webPage.receive(frame);
      if (frame.type === "welcome") speak(frame.language);
      if (frame.type === "welcome") enrolment.receive(frame);
      if (frame.type === "lead" || frame.type === "run") notebook.receive(frame);
    },
    answered(request, answer) {
      if (request.type === "send" && answer.type === "refused") {
        const own = request.attachments?.filter(({ cell }) => !cell) ?? [];
        const files = own.map((stored) => ({ id: newId(), name: stored.name, size: stored.size, stored }));
        giveBack(request, answer.message, files);
      }
      if (request.type === "note" && answer.type === "refused") emit("refused", { text: "", reason: answer.message });
      if (answer.type === "ack") awaited.get(request.id)?.resolve(answer);
      else awaited.get(request.id)?.reject(new Error(answer.message));
      awaited.delete(request.id);
      progress.answered(request, answer);
      enrolment.answered(request, answer);
    },
  });

  const sending = computed(() => {
    // As text, so that the many reports that pass through the outbox redraw nothing.
    const sends = socket.outbox.requests.value.filter((each) => each.type === "send");
    const all = [
      ...sends.map(({ id, text, speech, attachments = [] }) => ({
        id,
        text,
        spoken: Boolean(speech),
        files: attachments,
      })),
      ...queue.waiting.value.map(({ id, message, files }) => ({
        id,
        text: message.text,
        spoken: Boolean(message.speech),
        files,
      })),
    ];
    return JSON.stringify(all.map((each) => ({ ...each, files: each.files.filter(({ cell }) => !cell) })));
  });
  const state = computed<ChatState>(() => ({
    connection: socket.connection.value,
    name: latest.value?.name ?? null,
    profile: profile.value,
    working: latest.value?.working ?? false,
    steps: latest.value?.steps ?? [],
    ended: latest.value?.ended ?? false,
    sending: JSON.parse(sending.value),
  }));
  const unsubscribe = state.subscribe((value) => emit("state", value));
  const flush = () => {
    notebook.flush();
    project.copy.save();
  };
  addEventListener("pagehide", flush);

  const current: { [K in keyof ChatEvents]?: () => ChatEvents[K] } = {
    messages: () => ({ messages: [...history.values()].sort((a, b) => a.id - b.id), fresh: true }),
    state: () => state.peek(),
  };
  return {
    t,
    notebook,
    project,
    page: webPage,
    transfers,
    queue,
    progress,
    enrolment,
    erased: computed(() => latest.value?.erased ?? false),
    ask,
    send: (text, data, share = "notebook", redirect = false, files = []) =>
      send({ text, data, redirect }, share, files),
    sendClip: (speech, share, files) => send({ text: "", speech }, share, files),
    stop: () => void socket.request({ type: "stop" }),
    answer: (request, allow) => ask({ type: "answer request", request, allow }),
    log: (kind, data) => void socket.request({ type: "note", kind, data }),
    async execute(source) {
      const { text, error } = await ask({ type: "execute", source });
      return { output: text ?? "", error: error ?? null };
    },
    on(event, listener) {
      listeners[event].add(listener);
      const value = current[event]?.();
      if (value) listener(value);
      return () => listeners[event].delete(listener);
    },
    close() {
      notebook.completions.close();
      queue.close();
      flush();
      removeEventListener("pagehide", flush);
      unsubscribe();
      socket.close();
    },
  };
}
