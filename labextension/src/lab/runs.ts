// Watches the runs of a notebook's cells.

import type { Cell, CodeCell, MarkdownCell } from "@jupyterlab/cells";
import { type INotebookCellExecutor, NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import type { NotebookBridge } from "../assistant/notebook/notebookBridge";
import type { CellIndex } from "./cells";
import { outputOf } from "./outputs";

/** Why a run did not finish. */
type Failure = { error: string; cancelled?: true };

/** The manual promises this wording in the log. */
const cancelled = (why: string): Failure => ({ error: `Cancelled: ${why}`, cancelled: true });
const CUT_SHORT = cancelled("the run was cut short");

/** Tells the notebook bridge of each run in a notebook, and of its end, which JupyterLab does not announce for all. */
export class Runs {
  /** Each run is its own object, so that the late end of one is not taken for the end of the next. */
  private readonly pending = new Map<string, { followed: boolean }>();

  constructor(
    private readonly panel: NotebookPanel,
    private readonly index: CellIndex,
    private readonly notebookBridge: NotebookBridge,
    private readonly executor: INotebookCellExecutor,
  ) {
    NotebookActions.executionScheduled.connect((_, { cell }) => {
      const id = index.idOf(cell.model);
      if (id !== null) this.follow(id, cell, this.begin(id));
    }, this);
    NotebookActions.executed.connect((_, { cell }) => {
      const id = index.idOf(cell.model);
      if (id !== null && !this.pending.get(id)?.followed) this.end(id);
    }, this);
  }

  /** Not through `NotebookActions`, which leaves edit mode: the next keys of someone typing would be commands. */
  run(id: string): void {
    const [cell, { sessionContext, content }] = [this.index.widget(id), this.panel];
    const run = this.begin(id);
    if (cell?.model.type === "markdown" && !cell.editor?.hasFocus()) (cell as MarkdownCell).rendered = true;
    if (!cell || !content.model) this.end(id, cancelled("the cell is gone"));
    else if (cell.model.type !== "code") this.end(id);
    else if (!sessionContext.session?.kernel || sessionContext.isTerminating)
      this.end(id, cancelled("the notebook has no kernel"));
    else if (sessionContext.pendingInput) this.end(id, cancelled("another cell is waiting for input"));
    else {
      const over = () => this.pending.get(id) === run && !run.followed && this.end(id);
      const options = { cell, notebook: content.model, notebookConfig: content.notebookConfig, sessionContext };
      const onCellExecutionScheduled = () => this.follow(id, cell, run);
      this.executor.runCell({ ...options, onCellExecutionScheduled, onCellExecuted() {} }).then(over, over);
    }
  }

  underWay(id: string): boolean {
    return this.pending.has(id);
  }

  abandon(): void {
    for (const id of [...this.pending.keys()]) this.end(id, cancelled("the notebook was closed"));
  }

  private begin(id: string): { followed: boolean } {
    this.end(id, CUT_SHORT);
    const run = { followed: false };
    this.pending.set(id, run);
    this.notebookBridge.running(id);
    return run;
  }

  /** The request goes to the kernel just after it is announced. An empty cell makes none. */
  private follow(id: string, cell: Cell, run: { followed: boolean }): void {
    const { outputArea } = cell as CodeCell;
    const before = outputArea.future;
    const end = (failure?: Failure) => this.pending.get(id) === run && this.end(id, failure);
    queueMicrotask(() => {
      const { future } = outputArea;
      if (!future || future === before) return;
      run.followed = true;
      future.done.then(
        ({ content }) => {
          if (content.status === "ok") end();
          else if (content.status === "error") end({ error: `${content.ename}: ${content.evalue}` });
          else end(cancelled("an earlier cell failed"));
        },
        () => end(CUT_SHORT),
      );
    });
  }

  private end(id: string, failure?: Failure): void {
    if (!this.pending.delete(id)) return;
    const shown = outputOf(this.index.model(id));
    this.notebookBridge.ran(id, shown.output, failure?.error ?? shown.error, failure?.cancelled);
  }
}
