// The connection to the server.

import { batch, signal } from "@preact/signals";
import { isWordKey, type Words } from "../language/words";
import { encode, type NewRequest, Outbox, type Request } from "./outbox";
import { Patches } from "./patches";
import type { Ack, ClientMessage, Hello, Language, Refused, ServerMessage } from "./protocol";

/** Whether a socket is online, and if not, why. */
export interface Connection {
  state: "connecting" | "online" | "offline" | "denied";
  /** What the server said, if it turned us away. */
  reason: string | null;
}

/** Where a panel connects, and as whom. */
export interface Address {
  url: string;
  hello: Omit<Hello, "type">;
  /** Keeps what this seat stores in the browser apart from any other's. */
  key: string;
  /** What a recruiter has added to an open link. */
  query?: string;
  /** A student's, which the server has fixed. */
  name?: string;
  /** To use until the server has answered. */
  language?: Language | null;
}

interface Client {
  /** A participant's words. Other panels are in English. */
  t?: Words;
  /** What to add to the next `Hello`, so that the server sends only what was missed. */
  resume(): Omit<Hello, "type">;
  receive(frame: ServerMessage): void;
  answered(request: Request, answer: Ack | Refused): void;
}

const QUIET_MS = 4000;
const PATIENCE_MS = 6000;
const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 3000;

/** Returns the WebSocket address for a page's address. */
export const socketUrl = (path: string): string => new URL(path, location.href).href.replace(/^http/, "ws");

/** A WebSocket that comes back by itself, and sends each request again until it is answered. */
export class Socket {
  readonly connection = signal<Connection>({ state: "connecting", reason: null });
  private wire: WebSocket | null = null;
  /** The one thing that is waited for: a reply, the time to ping, or the time to try again. */
  private timer: ReturnType<typeof setTimeout> | undefined;
  private failures = 0;
  private silences = 0;
  private holds = 0;
  private readonly held = new Set<string>();

  constructor(
    private readonly address: Address,
    private readonly client: Client,
    readonly outbox = new Outbox(address.key),
  ) {
    addEventListener("online", this.hurry);
    document.addEventListener("visibilitychange", this.hurry);
    this.connect();
  }

  /** Throws if it cannot be sent at all. Otherwise `answered` is called for it, once, with the id that this returns. */
  request(body: NewRequest): string {
    const { state, reason } = this.connection.value;
    if (state === "denied") throw new Error(reason ?? "");
    const request = this.outbox.add(body, this.client.t);
    if (this.holds && !body.id) this.held.add(request.id);
    else this.tell(request);
    return request.id;
  }

  /** Keeps new requests in the outbox until then, in order, so that those with their own ids go ahead of them. */
  holdUntil(ready: Promise<unknown>): void {
    const release = () => {
      if (--this.holds) return;
      for (const request of this.outbox.moveLast(this.held)) this.tell(request);
      this.held.clear();
    };
    this.holds += 1;
    ready.then(release, release);
  }

  /** Sends now or never. */
  tell(message: ClientMessage): void {
    if (this.connection.value.state === "online") this.wire?.send(encode(message));
  }

  close(): void {
    removeEventListener("online", this.hurry);
    document.removeEventListener("visibilitychange", this.hurry);
    this.hangUp();
  }

  private readonly hurry = (): void => {
    if (!this.wire) this.connect();
  };

  private connect(): void {
    const wire = new WebSocket(this.address.url);
    const patches = new Patches();
    this.wire = wire;
    wire.onopen = () =>
      wire.send(
        encode({
          type: "hello",
          patches: true,
          clock: new Date().toISOString(),
          ...this.address.hello,
          ...this.client.resume(),
        }),
      );
    wire.onmessage = (event) => batch(() => this.receive(patches.whole(JSON.parse(event.data))));
    wire.onclose = () => this.retry(null);
    this.expectFrame();
  }

  private receive(frame: ServerMessage): void {
    if (frame.type === "denied") {
      const message = (frame.key && isWordKey(frame.key) && this.client.t?.(frame.key)) || frame.message;
      if (frame.retry) this.retry(message);
      else this.giveUp(message);
      return;
    }
    this.after(QUIET_MS, () => {
      this.tell({ type: "ping" });
      this.expectFrame();
    });
    if (this.connection.value.state !== "online") {
      this.failures = this.silences = 0;
      this.connection.value = { state: "online", reason: null };
      for (const request of this.outbox.requests.value) if (!this.held.has(request.id)) this.tell(request);
    }
    if (frame.type === "ack" || frame.type === "refused") this.settle(frame);
    else this.client.receive(frame);
  }

  private settle(answer: Ack | Refused): void {
    const request = answer.id === null ? undefined : this.outbox.take(answer.id);
    if (request) this.client.answered(request, answer);
    else this.client.receive(answer);
  }

  /** A link that went dead without closing shows only as silence. A long history on a slow link earns more time. */
  private expectFrame(): void {
    this.after(PATIENCE_MS * Math.min(1 + this.silences, 5), () => {
      this.silences += 1;
      this.retry(null);
    });
  }

  private retry(reason: string | null): void {
    this.hangUp();
    this.connection.value = { state: "offline", reason };
    // The jitter keeps a roomful of pages from coming back in step.
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LAST_RETRY_MS) * (0.75 + Math.random() / 4);
    this.after(wait, () => this.connect());
  }

  private giveUp(message: string): void {
    this.close();
    this.connection.value = { state: "denied", reason: message };
    for (const { id } of this.outbox.requests.value) this.settle({ type: "refused", id, message });
  }

  private hangUp(): void {
    clearTimeout(this.timer);
    if (!this.wire) return;
    this.wire.onopen = this.wire.onmessage = this.wire.onclose = null;
    this.wire.close();
    this.wire = null;
  }

  private after(ms: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, ms);
  }
}
