// Shows proposed edits in JupyterLab's cells.

import { Compartment } from "@codemirror/state";
import type { Cell, MarkdownCell } from "@jupyterlab/cells";
import type { CodeMirrorEditor } from "@jupyterlab/codemirror";
import { inPlace } from "../assistant/notebook/inPlace";
import type { NotebookBridge } from "../assistant/notebook/notebookBridge";
import { type Proposals, watchProposals } from "../assistant/notebook/proposals";
import type { CellIndex } from "./cells";

/** Puts the in-place diff into those cells that have a proposal, and only for as long as they have. */
export class Diffs {
  private readonly slot = new Compartment();
  /** With whether it was rendered Markdown, which has no editor on show. */
  private readonly drawn = new Map<Cell, { rendered: boolean }>();
  private proposals: Proposals = new Map();
  private readonly stops: (() => void)[];

  constructor(
    private readonly index: CellIndex,
    private readonly notebookBridge: NotebookBridge,
  ) {
    this.stops = [
      watchProposals(notebookBridge, (proposals) => {
        this.proposals = proposals;
        this.redraw();
      }),
      notebookBridge.leading.subscribe(() => this.redraw()),
    ];
  }

  /** Moving a cell or changing its type gives it a new editor. */
  redraw(): void {
    queueMicrotask(() => {
      // Two panels of one session would each draw the same diff.
      const ids = this.notebookBridge.leading.peek() ? [...this.proposals.keys()] : [];
      const wanted = new Map(ids.map((id) => [this.index.widget(id), id]));
      for (const cell of this.drawn.keys()) if (!wanted.has(cell)) this.erase(cell);
      for (const [cell, id] of wanted) if (cell && !this.drawn.has(cell)) this.draw(cell, id);
    });
  }

  dispose(): void {
    for (const stop of this.stops) stop();
    this.proposals = new Map();
    this.redraw();
  }

  private async draw(cell: Cell, id: string): Promise<void> {
    const was = { rendered: false };
    this.drawn.set(cell, was);
    // A cell that has never been in view has no editor yet.
    await cell.ready;
    const editor = cell.editor as CodeMirrorEditor | null;
    if (this.drawn.get(cell) !== was || cell.isDisposed || !editor) return;
    const diff = inPlace(this.notebookBridge, () => id);
    if (this.slot.get(editor.state)) editor.editor.dispatch({ effects: this.slot.reconfigure(diff) });
    else editor.injectExtension(this.slot.of(diff));
    was.rendered = cell.model.type === "markdown" && (cell as MarkdownCell).rendered;
    if (was.rendered) (cell as MarkdownCell).rendered = false;
  }

  private erase(cell: Cell): void {
    const was = this.drawn.get(cell);
    this.drawn.delete(cell);
    if (cell.isDisposed) return;
    (cell.editor as CodeMirrorEditor | null)?.editor.dispatch({ effects: this.slot.reconfigure([]) });
    if (was?.rendered && !cell.editor?.hasFocus()) (cell as MarkdownCell).rendered = true;
  }
}
