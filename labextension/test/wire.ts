import { afterEach, beforeEach, vi } from "vitest";
import type { Chat, ClientMessage, Message, ServerMessage } from "../src/common/protocol";

export const ADDRESS = { url: "ws://unused/socket", hello: { seat: "token" }, key: "token" };

/** A WebSocket whose far end is the test. */
export class Wire {
  static all: Wire[] = [];
  static get last(): Wire {
    return Wire.all.at(-1) as Wire;
  }

  sent: ClientMessage[] = [];
  closed = false;
  onopen: (() => void) | null = null;
  onclose: (() => void) | null = null;
  onmessage: ((event: { data: string }) => void) | null = null;

  constructor() {
    Wire.all.push(this);
  }

  send(data: string): void {
    this.sent.push(JSON.parse(data));
  }

  close(): void {
    this.closed = true;
  }

  get requests() {
    return this.sent.filter((message) => "id" in message);
  }

  accept(first: ServerMessage): this {
    this.onopen?.();
    return this.say(first);
  }

  say(frame: ServerMessage): this {
    this.onmessage?.({ data: JSON.stringify(frame) });
    return this;
  }

  ack(): void {
    this.say({ type: "ack", id: this.requests.at(-1)?.id ?? "", turn: null, url: null, qr: null });
  }

  refuse(message: string): void {
    this.say({ type: "refused", id: this.requests.at(-1)?.id ?? "", message });
  }

  /** Drops the link, and returns the one that the client opens next. */
  cut(): Wire {
    this.onclose?.();
    vi.advanceTimersToNextTimer();
    return Wire.last;
  }
}

export const parts = (text: string) => [{ type: "text" as const, text }];

export const chat = (frame: Partial<Chat> = {}): Chat => {
  return {
    type: "chat",
    position: 0,
    fresh: false,
    name: "Ada",
    working: false,
    ended: false,
    messages: [],
    steps: [],
    completion: null,
    erased: false,
    erased_folders: [],
    project: null,
    profile: null,
    surround: null,
    ...frame,
  };
};

export const message = (id: number, text: string, rest: Partial<Message> = {}): Message => {
  return {
    id,
    author: "you",
    parts: parts(text),
    done: true,
    ref: null,
    rating: null,
    plan: [],
    cards: [],
    edits: {},
    files: {},
    ...rest,
  };
};

/** A Map, since jsdom's own storage starts timers that the tests would have to step over. */
function fakeStorage() {
  const held = new Map<string, string>();
  return {
    held,
    getItem: (key: string) => held.get(key) ?? null,
    setItem: (key: string, value: string) => held.set(key, value),
    removeItem: (key: string) => held.delete(key),
  };
}

let storage = fakeStorage();
export const everythingStored = (): string => [...storage.held.values()].join();

beforeEach(() => {
  Wire.all = [];
  storage = fakeStorage();
  vi.stubGlobal("sessionStorage", storage);
  vi.stubGlobal("WebSocket", Wire);
  vi.useFakeTimers();
});

afterEach(() => {
  vi.clearAllTimers();
});
