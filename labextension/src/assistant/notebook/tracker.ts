// Sends the browser's reports to the server.

import { newId } from "../../common/outbox";
import type { Profile } from "../../common/protocol";
import type { Socket } from "../../common/socket";
import { inPieces, PIECE } from "./pieces";
import type { Report, TrackedItem } from "./report";

const GATHER_MS = 250;
const MOST_AT_ONCE = 200;

/** The kind that each report is recorded as. One that is not here is part of the conversation. */
const KINDS: Partial<Record<TrackedItem["type"], Profile["record"][number]>> = {
  snapshot: "snapshots",
  edit: "edits",
  cells: "edits",
  select: "focus",
  run: "runs",
  finish: "runs",
  fail: "errors",
  copy: "clipboard",
  paste: "clipboard",
  focus: "focus",
  idle: "idle",
  display: "display",
  "record page": "page",
};
/** Those that keep the server's picture of the notebook current. */
const LIVE = new Set<TrackedItem["type"]>(["snapshot", "edit", "cells", "select", "run", "finish", "fail"]);

/** Stamps reports and sends them in batches, in order. What the study neither records nor shares never leaves. */
export class Tracker {
  private readonly view = newId().slice(0, 12);
  private items: TrackedItem[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly socket: () => Socket,
    private readonly profile: () => Profile | null,
    private readonly page: () => number | null,
  ) {}

  report(report: Report): void {
    const [profile, kind] = [this.profile(), KINDS[report.type]];
    const shared = profile?.context !== "chat" && LIVE.has(report.type);
    if (!profile || (kind && !shared && !profile.record.includes(kind))) return;
    const stamp = { client_time: new Date().toISOString(), view: this.view };
    for (const piece of inPieces(report)) {
      // Only typing comes fast enough to be worth gathering.
      const typing = piece.type === "edit" && (piece.text ?? "").length < PIECE / MOST_AT_ONCE / 2;
      this.items.push({ ...piece, ...stamp } as TrackedItem);
      if (!typing || this.items.length >= MOST_AT_ONCE) this.flush();
      else this.timer ??= setTimeout(this.flush, GATHER_MS);
    }
  }

  readonly flush = (): void => {
    clearTimeout(this.timer);
    const items = this.items;
    [this.items, this.timer] = [[], undefined];
    if (!items.length) return;
    try {
      this.socket().request({ type: "track", items, page: this.page() });
    } catch (error) {
      console.warn("A report was not sent:", error);
    }
  };
}
