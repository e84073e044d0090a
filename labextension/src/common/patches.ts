// Rebuilds frames that the server sent as differences.

import type { ServerMessage } from "./protocol";

/** A new value, more text, or changes to some of a list's or a table's members. */
type PatchNode = ["=", unknown] | ["+", string] | { [key: string]: PatchNode };

type Patch = { type: "patch"; of: string; change: PatchNode };

function changed(value: unknown, change: PatchNode): unknown {
  if (Array.isArray(change)) return change[0] === "=" ? change[1] : `${value}${change[1]}`;
  const member = (key: string | number, each: unknown) =>
    Object.hasOwn(change, key) ? changed(each, change[key] as PatchNode) : each;
  if (Array.isArray(value)) return value.map((each, at) => member(at, each));
  return Object.fromEntries(Object.entries(value as object).map(([key, each]) => [key, member(key, each)]));
}

/** Rebuilds the large frames that one connection is sent as changes to an earlier one. See `server/patches.py`. */
export class Patches {
  private readonly last = new Map<string, unknown>();

  whole(frame: ServerMessage | Patch): ServerMessage {
    if (frame.type !== "patch") {
      if ("fresh" in frame && frame.fresh) this.last.clear();
      return frame;
    }
    this.last.set(frame.of, changed(this.last.get(frame.of), frame.change));
    return this.last.get(frame.of) as ServerMessage;
  }
}
