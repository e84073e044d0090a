// Applies, rejects and undoes the assistant's edits of cells.

import { computed, signal } from "@preact/signals";
import type { EditPart, EditSettled, Message } from "../../common/protocol";
import { only } from "../../common/text";
import type { NotebookAccess } from "./access";

export type EditStatus = EditSettled["status"];

/** The edits that the assistant has sent, and what becomes of each. None ever overwrites a change of the participant's. */
export class Edits {
  private readonly all = signal<ReadonlyMap<string, { edit: EditPart; status: EditStatus | null }>>(new Map());
  /** For each edit, those that came before it in the same reply. */
  private readonly earlier = new Map<string, readonly EditPart[]>();
  /** Those to show in the notebook: not settled yet, or in conflict. */
  readonly open = computed(() =>
    [...this.all.value.values()].filter(({ status }) => status === null || status === "conflict"),
  );

  constructor(private readonly notebook: NotebookAccess) {}

  status(edit: EditPart): EditStatus | null {
    return this.all.value.get(edit.id)?.status ?? null;
  }

  /** Whether its cell is no longer what it is an edit of. */
  conflicts(edit: EditPart): boolean {
    const source = this.notebook.host.peek()?.source(edit.cell);
    return source !== undefined && source !== edit.old && source !== edit.new;
  }

  /** What has become of an edit that was made. A reload loses one that was not saved. */
  presence(edit: EditPart): "there" | "gone" | "changed" | null {
    const host = this.notebook.host.peek();
    if (!host) return null;
    const source = host.source(edit.id) ?? host.source(edit.cell);
    // The page's editor cannot tell added lines that were changed from ones that were removed.
    const gone = source === edit.old && !(host.kind === "page" && source === null);
    return source === edit.new ? "there" : gone ? "gone" : "changed";
  }

  /** The cell that a new one follows: its place, or the last that the same reply has put there already. */
  follows(edit: EditPart): string | null {
    const under = new Set([edit.after]);
    for (const each of this.earlier.get(edit.id) ?? [])
      if (each.old === null && under.has(each.after)) under.add(each.cell);
    under.delete(edit.after);
    const cells = under.size ? this.notebook.host.peek()?.cells() : undefined;
    return cells?.findLast(({ id }) => under.has(id))?.id ?? this.place(edit);
  }

  /** It may have been proposed after another new cell that is not in the notebook. */
  private place(edit: EditPart): string | null {
    const [host, all] = [this.notebook.host.peek(), [...this.all.peek().values()]];
    let after = edit.after;
    for (let left = all.length; after !== null && host?.source(after) === null; left--)
      after = (left > 0 && all.find((each) => each.edit.cell === after)?.edit.after) || null;
    return after;
  }

  accept(edit: EditPart): void {
    this.apply(edit, "accepted");
  }

  reject(edit: EditPart): void {
    this.settle(edit, "rejected");
  }

  /** The way out of a conflict that loses nothing: the assistant's version as a new cell. */
  keepBoth(edit: EditPart): void {
    const cell = { id: edit.id, type: edit.cell_type, source: edit.new };
    if (!this.notebook.acting("assistant", (host) => host.insert(cell, edit.cell))) return;
    this.notebook.host.peek()?.reveal(edit.id);
    this.settle(edit, "accepted");
  }

  /** A cell that has changed since is left alone. */
  undo(edit: EditPart): void {
    const undone = this.notebook.acting("undo", (host) => {
      const added = host.source(edit.id) !== null;
      if (host.source(added ? edit.id : edit.cell) !== edit.new) return false;
      if (added) host.remove(edit.id);
      else host.replace(edit.cell, edit.old ?? "");
      return true;
    });
    if (undone) this.settle(edit, "undone");
  }

  /** The edits that an undo or redo in these cells has taken out or put back, each with its new status. */
  flipped(cells: readonly string[]): { edit: EditPart; status: EditStatus }[] {
    const host = this.notebook.host.peek();
    if (!host) return [];
    return [...this.all.peek().values()].flatMap(({ edit, status }): { edit: EditPart; status: EditStatus }[] => {
      // After "Keep both" the edit is a cell of its own, and the first cell is all the participant's.
      const apart = cells.includes(edit.id) || host.source(edit.id) !== null;
      const [cell, without] = apart ? [edit.id, null] : [edit.cell, edit.old];
      if (!cells.includes(cell)) return [];
      const taken = status === "accepted" || status === "applied";
      if (taken && host.source(cell) === without) return [{ edit, status: "undone" }];
      const back = status === "undone" && host.source(cell) === edit.new;
      return back ? [{ edit, status: edit.at_once ? "applied" : "accepted" }] : [];
    });
  }

  receive(messages: readonly Message[], fresh: boolean, unsent: (edit: string) => boolean): void {
    const [before, after] = [this.all.peek(), new Map(fresh ? [] : this.all.peek())];
    let changed = fresh;
    for (const message of messages) {
      const edits = only("edit", message.parts);
      for (const [at, edit] of edits.entries()) {
        this.earlier.set(edit.id, edits.slice(0, at));
        const known = before.get(edit.id);
        const status = known && unsent(edit.id) ? known.status : (message.edits[edit.id] ?? null);
        changed ||= known?.status !== status;
        // An editor counts "\r\n" as one character and its notebook as two, which would garble all later typing.
        // It is changed in the message itself, from which the chat draws its card.
        edit.new = edit.new.replace(/\r\n?/g, "\n");
        after.set(edit.id, { edit: known?.edit ?? edit, status });
      }
    }
    if (changed) this.all.value = after;
  }

  /** For the one panel that leads, so that two tabs do not both insert a cell. */
  applyDue(): void {
    for (const { edit, status } of this.all.peek().values())
      if (edit.at_once && status === null) this.apply(edit, "applied");
  }

  private apply(edit: EditPart, status: EditStatus): void {
    const outcome = this.notebook.acting("assistant", (host) => {
      const source = host.source(edit.cell);
      if (source === edit.new) return "there already";
      if (source !== edit.old) return "conflict";
      const cell = { id: edit.cell, type: edit.cell_type, source: edit.new };
      const after = this.follows(edit);
      if (edit.old !== null) host.replace(edit.cell, edit.new);
      // It may have been written for another notebook, so the participant decides.
      else if (status === "applied" && edit.after !== null && after === null) return "conflict";
      else if (!host.insert(cell, after)) return "conflict";
      if (status === "accepted") host.reveal(edit.cell);
      return "done";
    });
    if (outcome === undefined) return;
    this.settle(edit, outcome === "conflict" ? "conflict" : status);
    if (outcome !== "conflict" && edit.run) this.notebook.acting("assistant", (host) => host.run(edit.cell));
  }

  settle(edit: EditPart, status: EditStatus): void {
    this.all.value = new Map(this.all.peek()).set(edit.id, { edit, status });
    this.notebook.report({ type: "settle", edit: edit.id, status });
  }
}
