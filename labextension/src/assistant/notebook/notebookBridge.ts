// Connects the chat to the notebook beside it.

import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { newId } from "../../common/outbox";
import type { Cell, Chat, ContextPart, Lead, Profile, Run } from "../../common/protocol";
import type { Socket } from "../../common/socket";
import type { Words } from "../../language/words";
import { Completions } from "../completions/completions";
import type { Author, NotebookAccess } from "./access";
import { CodeBlocks } from "./codeBlocks";
import { Edits } from "./edits";
import { type NotebookHost, plainOutput } from "./host";
import { shortenContext } from "./pieces";
import type { Report } from "./report";
import { ReportedCells } from "./reportedCells";
import { Tracker } from "./tracker";

/** How much of the notebook the participant sends with a message. */
export type ShareScope = "nothing" | "cell" | "notebook";

const CLAIM_AGAIN_MS = 1000;

const written = (cells: readonly Cell[]) => JSON.stringify(cells.map(({ source }) => source).filter(Boolean));

/** Reports the notebook to the server, and carries out in it what the assistant sends. */
export class NotebookBridge implements NotebookAccess {
  readonly host = signal<NotebookHost | null>(null);
  /** Whether this is the one panel that reports the notebook. It stays so while offline, and its reports wait. */
  readonly leading = signal(false);
  /** Whether focus, idling and the clipboard are watched. A panel in a cell may be no more than a researcher's preview. */
  readonly observing = computed(() => this.leading.value || !this.inCell.value);
  /** Known before the host is, since a widget is drawn before it is put in its notebook. */
  readonly inCell = signal(false);
  /** Goes up with every change in the notebook, for whatever is drawn from it. */
  readonly version = signal(0);
  readonly edits = new Edits(this);
  readonly codeBlocks = new CodeBlocks(this);
  readonly completions: Completions;
  private readonly tracker: Tracker;
  private readonly reported = new ReportedCells();
  private author: Author = "typing";
  private claimedAt = 0;
  /** Something was typed here while another panel led. */
  private missed = false;
  private adopting = false;
  /** Goes up with each change that was made here, and not taken over from elsewhere. */
  readonly typing = signal(0);

  constructor(
    private readonly socket: () => Socket,
    readonly profile: ReadonlySignal<Profile | null>,
    /** The step that reports belong to. */
    page: () => number | null,
    readonly t: Words,
  ) {
    this.tracker = new Tracker(socket, () => profile.peek(), page);
    this.completions = new Completions(socket, this.report);
  }

  readonly report = (item: Report): void => this.tracker.report(item);
  readonly flush = (): void => this.tracker.flush();

  attach(host: NotebookHost | null): void {
    this.completions.close();
    this.codeBlocks.forget();
    this.flush();
    this.leading.value = false;
    this.host.value = host;
    this.reported.reset(host?.cells() ?? []);
    this.missed = false;
    this.version.value++;
    this.claim();
  }

  // What a host tells.

  /** `by` is for a host that knows better than `acting` does. */
  edited(cell: string, by = this.author): void {
    const source = this.changed()?.source(cell) ?? null;
    if (source === null) return;
    if (!this.reported.knows(cell)) this.restructured();
    const change = this.reported.edit(cell, source);
    if (change) this.report({ type: "edit", cell, by, ...change });
  }

  /** Cells were added, removed or moved, or one changed its type. */
  restructured(): void {
    // Running the last cell adds an empty one, which must not make an old copy the latest work.
    const worked = written(this.host.peek()?.cells() ?? []) !== written(this.reported.all());
    const cells = this.changed(worked)?.cells();
    const change = cells && this.reported.restructure(cells);
    if (change) this.report({ type: "cells", by: this.author, ...change });
    for (const { id, source } of cells ?? []) {
      const edit = this.reported.edit(id, source);
      if (edit) this.report({ type: "edit", cell: id, by: this.author, ...edit });
    }
  }

  /** An undo or redo of the editor's own has changed, added or removed these cells. */
  undid(cells: readonly string[]): void {
    const flipped = this.edits.flipped(cells);
    this.acting(flipped.length ? "undo" : "typing", () => {
      for (const cell of cells) this.edited(cell);
      this.restructured();
    });
    for (const { edit, status } of flipped) this.edits.settle(edit, status);
  }

  /** Its name has changed, or outputs have with no run. */
  refreshed(): void {
    if (this.touched()) this.snapshot();
  }

  selected(): void {
    const host = this.touched();
    if (host) this.report({ type: "select", cell: host.active() });
  }

  running(cell: string): void {
    const host = this.touched();
    if (host) this.report({ type: "run", cell, by: this.author, source: host.source(cell) ?? "" });
  }

  /** `error` is the exception's name and message, or why the run was `cancelled`. */
  ran(cell: string, text: string, error: string | null, cancelled = false): void {
    const output = plainOutput(text);
    this.version.value++;
    if (!this.leading.peek()) return;
    this.report(
      error === null
        ? { type: "finish", cell, output }
        : { type: "fail", cell, output, error: plainOutput(error), cancelled },
    );
  }

  // What a panel asks.

  /** What would go with a message, held to the most that the study allows. */
  shared(wanted: ShareScope): ContextPart | null {
    const [host, most] = [this.host.peek(), this.profile.peek()?.context ?? "chat"];
    if (!host || most === "chat" || wanted === "nothing") return null;
    const active = host.active();
    const cells = host.cells().filter(({ id }) => id === active || (wanted === "notebook" && most === "notebook"));
    return cells.length ? shortenContext({ type: "context", cells, active, selection: host.selection() }) : null;
  }

  /** Just before a message is sent, so that the log has the notebook as it stood. */
  beforeSending(): void {
    if (this.touched()) this.snapshot();
    this.flush();
  }

  /** Makes a change that was typed in another tab or on another device, and so is no edit of this one's. */
  adopt(change: () => void): void {
    this.adopting = true;
    try {
      change();
    } finally {
      this.adopting = false;
    }
    this.version.value++;
    if (this.leading.peek()) this.snapshot();
    else this.reported.reset(this.host.peek()?.cells() ?? []);
  }

  insert(source: string, by: Author, after: string | null = null): string | null {
    const id = newId();
    const done = this.acting(by, (host) => host.insert({ id, type: "code", source }, after));
    if (done) this.host.peek()?.reveal(id);
    return done ? id : null;
  }

  acting<T>(by: Author, action: (host: NotebookHost) => T): T | undefined {
    const [host, before] = [this.host.peek(), this.author];
    this.author = by;
    try {
      return host ? action(host) : undefined;
    } finally {
      this.author = before;
    }
  }

  // What the server says.

  receive(frame: Chat | Lead | Run): void {
    if (frame.type === "lead") {
      this.leading.value = frame.on && this.host.peek() !== null;
      if (this.leading.peek()) this.catchUp();
    } else if (frame.type === "run") {
      if (this.host.peek()?.source(frame.cell) === frame.source)
        this.acting("assistant", (host) => host.run(frame.cell));
      else this.ran(frame.cell, "", "It was not run, since the cell has changed.", true);
    } else {
      const reports = this.socket()
        .outbox.requests.peek()
        .flatMap((each) => (each.type === "track" ? each.items : []));
      const unsent = (edit: string) => reports.some((each) => each.type === "settle" && each.edit === edit);
      this.edits.receive(frame.messages, frame.fresh, unsent);
      this.completions.receive(frame.completion);
    }
    if (this.leading.peek()) this.edits.applyDue();
  }

  /** After connecting, and when the settings change. A panel in a cell leaves its notebook alone unless it is shared. */
  claim(): void {
    const host = this.host.peek();
    this.claimedAt = Date.now();
    if (host || this.leading.peek())
      this.socket().tell({ type: "claim", host: host && this.wanted() ? host.kind : null });
  }

  private wanted(): boolean {
    const [host, profile] = [this.host.peek(), this.profile.peek()];
    return Boolean(profile && host && (profile.context !== "chat" || (host.kind !== "cell" && profile.record.length)));
  }

  /** The edit with which a panel takes the lead is an edit like any other. */
  private catchUp(): void {
    const host = this.host.peek();
    if (host && this.missed) {
      this.report({ type: "snapshot", notebook: host.name(), cells: this.reported.all(), active: host.active() });
      this.restructured();
    }
    this.missed = false;
    this.snapshot();
  }

  private changed(worked = true): NotebookHost | null {
    if (this.adopting) return null;
    if (worked) this.typing.value++;
    this.missed ||= !this.leading.peek() && this.wanted();
    return this.touched();
  }

  /** The host, if this panel leads. If another does, the one in use takes over. */
  private touched(): NotebookHost | null {
    this.version.value++;
    if (!this.leading.peek() && Date.now() - this.claimedAt > CLAIM_AGAIN_MS) this.claim();
    return this.leading.peek() ? this.host.peek() : null;
  }

  private snapshot(): void {
    const host = this.host.peek();
    if (!host) return;
    const cells = host.cells();
    this.reported.reset(cells);
    this.report({ type: "snapshot", notebook: host.name(), cells, active: host.active() });
  }
}
