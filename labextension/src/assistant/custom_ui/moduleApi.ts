// The public API of a study's own interface: see docs/own-interface.md.

import type { AttachmentPart } from "../../common/protocol";
import { only } from "../../common/text";
import type { ChatApi, ChatEvents, ChatMessage, ChatState } from "../api";
import { chooseAll } from "../attachments/chosenFiles";

type ModuleListener = (value: never) => unknown;
type Subscribers = Record<string, (tell: (value: unknown) => void) => () => void>;

export interface ConversationEvents {
  messages: ChatEvents["messages"];
  state: Pick<ChatState, "name" | "working" | "steps" | "ended" | "connection">;
}

/** The part of a chat that a module and a web page both get. */
export interface Conversation extends Pick<ChatApi, "stop" | "answer" | "log"> {
  send(text: string, data: unknown, files: Blob[]): void;
  read(file: AttachmentPart): Promise<Blob>;
  on(event: "messages", listener: (value: ConversationEvents["messages"]) => void): () => void;
  on(event: "state", listener: (value: ConversationEvents["state"]) => void): () => void;
}

/** Returns a message in the form that a researcher's module gets. */
export function moduleMessage(message: Omit<ChatMessage, "rating">, read: Conversation["read"]) {
  const { id, author, text, data, done, parts, plan, cards } = message;
  const attachments = only("attachment", parts)
    .filter(({ cell }) => !cell)
    .map((file) => ({ name: file.name, type: file.media_type, size: file.size, blob: () => read(file) }));
  const choices = only("choices", parts).flatMap(({ options }) => options);
  const images = only("image", parts).map(({ src, alt }) => ({ src, alt }));
  return {
    id,
    author,
    text,
    data: structuredClone(data),
    done,
    choices,
    images,
    attachments,
    ...structuredClone({ plan, cards }),
  };
}

/** Returns the calls that a module and a web page share, for an object called `name` that also has the `added` events. */
export function conversationApi(
  chat: Conversation,
  name: string,
  signal: AbortSignal,
  fail: (error: unknown) => void,
  added: Subscribers = {},
) {
  const read = (file: AttachmentPart) => chat.read(file);
  const onMessages = (listener: (message: ChatMessage, replayed: boolean) => void) =>
    chat.on("messages", ({ messages, fresh }) => {
      for (const message of messages) listener(message, fresh);
    });
  const subscribers: Subscribers = {
    message: (tell) => onMessages((message, replayed) => tell({ ...moduleMessage(message, read), replayed })),
    reply(tell) {
      const told = new Set<number>();
      return onMessages((message, replayed) => {
        if (message.author === "you" || !message.done || told.has(message.id)) return;
        told.add(message.id);
        tell({ ...moduleMessage(message, read), replayed });
      });
    },
    state: (tell) =>
      chat.on("state", ({ name, working, steps, ended, connection }) => {
        tell({ name, working, steps, ended, online: connection.state === "online" });
      }),
    ...added,
  };
  return {
    send(text = "", data: unknown = null, attachments: Blob | Iterable<Blob> | null = null) {
      const files = attachments instanceof Blob ? [attachments] : Array.from(attachments ?? []);
      if (
        (attachments && !(Symbol.iterator in Object(attachments)) && !files.length) ||
        files.some((file) => !(file instanceof Blob))
      )
        throw new TypeError(`The attachments of ${name}.send are a list of File or Blob objects.`);
      chat.send(String(text ?? ""), data, files);
    },
    stop: () => chat.stop(),
    answer: (request: string, allow: boolean) => chat.answer(String(request), allow === true),
    log(kind: string, data: unknown = {}) {
      const length = [...String(kind ?? "")].length;
      if (!length || length > 100) throw new Error(`${name}.log needs a kind of 1 to 100 characters.`);
      const table = typeof data === "object" && data !== null && !Array.isArray(data);
      chat.log(String(kind), table ? (data as Record<string, unknown>) : { value: data });
    },
    on(event: string, listener: ModuleListener): () => void {
      const subscribe = Object.hasOwn(subscribers, event) ? subscribers[event] : undefined;
      if (!subscribe)
        throw new Error(`There is no event "${event}". Choose from: ${Object.keys(subscribers).join(", ")}.`);
      let [stopped, unsubscribe] = [false, () => {}];
      const stop = () => {
        stopped = true;
        unsubscribe();
      };
      const tell = (value: unknown) => {
        try {
          if (!stopped) Promise.resolve(listener(value as never)).catch(fail);
        } catch (error) {
          fail(error);
        }
      };
      // The history is replayed once `render` has returned, so that the order of its lines does not matter.
      queueMicrotask(() => {
        if (!stopped && !signal.aborted) unsubscribe = subscribe(tell);
      });
      signal.addEventListener("abort", stop);
      return stop;
    },
  };
}

/** Returns the object that a researcher's module is given. It works until `signal` aborts. */
export function moduleApi(chat: ChatApi, signal: AbortSignal, fail: (error: unknown) => void) {
  const { notebook } = chat;
  const conversation: Conversation = {
    ...chat,
    send: (text, data, files) =>
      chat.send(text, data, undefined, false, chooseAll(notebook.profile.peek(), files, chat.t)),
    read: (file) => chat.transfers.read(file),
  };
  return {
    ...conversationApi(conversation, "oz", signal, fail),
    notebook: {
      cells: () => notebook.host.peek()?.cells() ?? [],
      active: () => notebook.host.peek()?.active() ?? null,
      insert: (source: string, after: string | null = null) => notebook.insert(String(source), "interface", after),
      replace: (cell: string, source: string) =>
        void notebook.acting("interface", (host) => host.replace(cell, String(source))),
      run: (cell: string) => void notebook.acting("interface", (host) => host.run(cell)),
    },
  };
}
