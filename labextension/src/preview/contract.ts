// What an app's frame and the panel around it tell each other.

import type { FileContent } from "../common/protocol";

/** The root of an app in a replay. No such site can exist. */
export const STORED_ROOT = "https://app.invalid/";

/** A page of an app in a replay, with all the project's files. */
export interface StoredPage {
  path: string;
  files: Record<string, FileContent>;
}

/** All that an app has stored. It travels in the frame's name, which a page can read at once and the next one keeps. */
export interface AppMemory {
  local: Record<string, string>;
  session: Record<string, string>;
  cookies: Record<string, string>;
  /** Where to scroll to, once. */
  scroll?: [number, number];
}

/** The app's own code can send these too, so the panel trusts none of them. */
export type FromApp =
  | { kind: "page"; path: string }
  | { kind: "go"; path: string }
  | { kind: "reloading" }
  | { kind: "outside" }
  | { kind: "error"; text: string }
  | { kind: "scroll"; to: [number, number] }
  | { kind: "memory"; name: string };

/** All that the panel ever says to an app. */
export const RELOAD = "preview: reload";

/** The server's limits. */
export const LARGEST_STORAGE = 1_000_000;
export const MOST_ERRORS = 20;
export const LONGEST_ERROR = 4000;

const texts = (table: unknown): Record<string, string> =>
  Object.fromEntries(Object.entries(table ?? {}).filter(([, value]) => typeof value === "string"));

/** Returns the memory in a frame's name, or an empty one. */
export function memoryIn(name: string): AppMemory {
  try {
    const { local, session, cookies, scroll } = JSON.parse(name);
    return { local: texts(local), session: texts(session), cookies: texts(cookies), scroll };
  } catch {
    return { local: {}, session: {}, cookies: {} };
  }
}
