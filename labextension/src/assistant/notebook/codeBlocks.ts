// Puts a reply's code blocks in the notebook.

import { signal } from "@preact/signals";
import type { WordKey } from "../../language/words";
import type { NotebookAccess } from "./access";

interface CodeChange {
  cell: string;
  /** Null for a new cell. */
  before: string | null;
  after: string;
}

/** What the Insert and Replace buttons of a reply's code do, and the way back. */
export class CodeBlocks {
  readonly changes = signal<readonly CodeChange[]>([]);
  /** Why the last press did nothing. */
  readonly refusal = signal<string | null>(null);

  constructor(private readonly notebook: NotebookAccess) {}

  insert(code: string): void {
    const cell = this.notebook.insert(code, "code block");
    if (cell !== null) this.made({ cell, before: null, after: code });
  }

  /** Only a code cell that the participant can see. */
  replace(code: string): void {
    this.notebook.acting("code block", (host) => {
      const cell = host.cells().find(({ id }) => id === host.active());
      if (!cell) return this.refuse("replace_which");
      const hidden = !host.visible();
      host.reveal(cell.id);
      if (cell.type !== "code") return this.refuse("replace_not_code");
      if (hidden) return this.refuse("replace_check", { notebook: host.name() });
      if (cell.source === code) return;
      host.replace(cell.id, code);
      this.made({ cell: cell.id, before: cell.source, after: code });
    });
  }

  undo(): void {
    const last = this.changes.peek().at(-1);
    if (!last) return;
    this.changes.value = this.changes.peek().slice(0, -1);
    this.notebook.acting("undo", (host) => {
      if (host.source(last.cell) !== last.after) return this.refuse("cell_kept");
      this.refusal.value = null;
      if (last.before === null) host.remove(last.cell);
      else host.replace(last.cell, last.before);
    });
  }

  forget(): void {
    [this.changes.value, this.refusal.value] = [[], null];
  }

  private made(change: CodeChange): void {
    [this.changes.value, this.refusal.value] = [[...this.changes.peek(), change], null];
  }

  private refuse(reason: WordKey, values?: Record<string, string>): void {
    this.refusal.value = this.notebook.t(reason, values);
  }
}
