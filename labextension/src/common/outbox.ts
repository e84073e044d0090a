// Keeps requests until the server has answered them.

import { signal } from "@preact/signals";
import { IN_ENGLISH, type Words } from "../language/words";
import { type ClientMessage, MAX_FRAME, MAX_TEXT } from "./protocol";
import { Stored } from "./storage";

/** A message that the server answers with an ack or a refusal. */
export type Request = Extract<ClientMessage, { id: string }>;
type WithoutId<R> = R extends unknown ? Omit<R, "id"> : never;
/** A request before it is given its id. One that brings its own is kept by its sender, and is never held back. */
export type NewRequest = WithoutId<Request> & { id?: string };

const LARGEST_KEPT_REPORT = 200_000;

/** JSON with each lone surrogate replaced, since the server can neither parse nor store one. */
export function encode(message: ClientMessage): string {
  return JSON.stringify(message).replace(/\\(?:ud[89a-f]..|.)/g, (found) => (found.length > 2 ? "\ufffd" : found));
}

/** The requests that the server has not answered yet, in order. With a key, they outlive a reload. */
export class Outbox {
  readonly requests = signal<readonly Request[]>([]);
  private readonly stored: Stored<Request[]> | null;

  constructor(key?: string) {
    this.stored = key === undefined ? null : new Stored(`outbox:${key}`);
    this.requests.value = this.stored?.read() ?? [];
  }

  /** Throws, in words for the person who typed it, if the server could never take it. */
  add(body: NewRequest, t = IN_ENGLISH): Request {
    const request: Request = { ...body, id: body.id ?? newId() };
    checkSize(request, t);
    this.requests.value = [...this.requests.value, request];
    if (body.id) return request;
    // A large notebook would crowd the messages out of the storage, and is reported afresh after a reload.
    if (request.type === "track" && encode(request).length > LARGEST_KEPT_REPORT) return request;
    // Another panel in this tab may use the same key, so the stored list is changed rather than replaced.
    this.stored?.write([...(this.stored.read() ?? []), request]);
    return request;
  }

  /** Puts these behind all the others, and returns those that are still unanswered. */
  moveLast(ids: ReadonlySet<string>): Request[] {
    const moved = this.requests.value.filter(({ id }) => ids.has(id));
    this.requests.value = [...this.requests.value.filter(({ id }) => !ids.has(id)), ...moved];
    return moved;
  }

  take(id: string): Request | undefined {
    const request = this.requests.value.find((each) => each.id === id);
    if (!request) return undefined;
    this.requests.value = this.requests.value.filter((each) => each !== request);
    const rest = this.stored?.read()?.filter((each) => each.id !== id);
    this.stored?.write(rest?.length ? rest : null);
    return request;
  }
}

/** Returns a random id. `crypto.randomUUID` does not exist on a page served over plain http. */
export function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function checkSize(request: Request, t: Words): void {
  for (const value of Object.values(request)) {
    // The server counts code points.
    const length = typeof value === "string" && value.length > MAX_TEXT ? [...value].length : 0;
    if (length > MAX_TEXT) throw new Error(t("too_long", { length, limit: MAX_TEXT }));
  }
  if (!fitsFrame(request)) throw new Error(t("too_large"));
}

/** Returns whether a request is small enough to send. */
export const fitsFrame = (message: ClientMessage): boolean =>
  new TextEncoder().encode(encode(message)).length <= MAX_FRAME;
