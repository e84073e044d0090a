import { computed, signal } from "@preact/signals";
import type { Chat } from "../common/protocol";
import { type Address, type Connection, Socket } from "../common/socket";
import { dataOf, textOf } from "../common/text";

export interface ChatMessage {
  /** Unique, and the order to show them in. */
  id: number;
  author: "you" | "assistant";
  text: string;
  data: unknown;
  /** False while more of it may come. */
  done: boolean;
}

export interface ChatState {
  connection: Connection;
  /** Null until the server has first answered. */
  name: string | null;
  working: boolean;
  ended: boolean;
  /** Sent, but not yet in the transcript. */
  sending: { id: string; text: string }[];
}

export interface ChatEvents {
  /** New and changed messages. With `fresh` they replace all earlier ones. A new listener is given the history. */
  messages: { messages: ChatMessage[]; fresh: boolean };
  /** A new listener is given the current one. */
  state: ChatState;
  refused: { text: string; reason: string };
}

/** All that an interface can do in front of the curtain. The stock panel uses nothing else. */
export interface ChatApi {
  /** Arrives once, whatever happens to the connection, or comes back as `refused`. Throws if it cannot be sent. */
  send(text: string, data?: unknown): void;
  stop(): void;
  /** Returns the function that removes the listener. */
  on<K extends keyof ChatEvents>(event: K, listener: (value: ChatEvents[K]) => void): () => void;
}

type Listeners = { [K in keyof ChatEvents]: Set<(value: ChatEvents[K]) => void> };

export function openChat(address: Address): ChatApi & { close(): void } {
  const listeners: Listeners = { messages: new Set(), state: new Set(), refused: new Set() };
  const history = new Map<number, ChatMessage>();
  const latest = signal<Omit<Chat, "messages"> | null>(null);

  function emit<K extends keyof ChatEvents>(event: K, value: ChatEvents[K]): void {
    for (const listener of listeners[event]) listener(value);
  }

  function receive({ messages: changed, ...frame }: Chat): void {
    latest.value = frame;
    // A message in the transcript has arrived, even if its `Ack` was lost.
    for (const { ref } of changed) if (ref !== null) socket.outbox.take(ref);
    const messages = changed.map(({ id, author, parts, done }) => {
      return { id, author, done, text: textOf(parts), data: dataOf(parts) };
    });
    if (frame.fresh) history.clear();
    for (const message of messages) history.set(message.id, message);
    emit("messages", { messages, fresh: frame.fresh });
  }

  const socket = new Socket(address, {
    resume: () => ({ position: latest.value?.position ?? 0 }),
    receive(frame) {
      if (frame.type === "chat") receive(frame);
    },
    answered(request, answer) {
      if (request.type === "send" && answer.type === "refused") {
        emit("refused", { text: request.text, reason: answer.message });
      }
    },
  });

  const state = computed<ChatState>(() => ({
    connection: socket.connection.value,
    name: latest.value?.name ?? null,
    working: latest.value?.working ?? false,
    ended: latest.value?.ended ?? false,
    sending: socket.outbox.requests.value.filter((each) => each.type === "send").map(({ id, text }) => ({ id, text })),
  }));
  const unsubscribe = state.subscribe((value) => emit("state", value));

  const current: { [K in keyof ChatEvents]?: () => ChatEvents[K] } = {
    messages: () => ({ messages: [...history.values()].sort((a, b) => a.id - b.id), fresh: true }),
    state: () => state.peek(),
  };
  return {
    send: (text, data) => socket.request({ type: "send", text, data }),
    stop: () => socket.request({ type: "stop" }),
    on(event, listener) {
      listeners[event].add(listener);
      const value = current[event]?.();
      if (value) listener(value);
      return () => listeners[event].delete(listener);
    },
    close() {
      unsubscribe();
      socket.close();
    },
  };
}
