// Implements `NotebookHost` for JupyterLab.

import type { ICellModel, ICodeCellModel } from "@jupyterlab/cells";
import type { INotebookCellExecutor, INotebookModel, NotebookPanel } from "@jupyterlab/notebook";
import { Signal } from "@lumino/signaling";
import type { NotebookHost, RichOutput } from "../assistant/notebook/host";
import type { NotebookBridge } from "../assistant/notebook/notebookBridge";
import { difference } from "../assistant/notebook/reportedCells";
import type { Cell } from "../common/protocol";
import { CellIndex } from "./cells";
import { type InlineProvider, NotebookCompletions } from "./completions";
import { Diffs } from "./diffs";
import { outputOf, richOutputsOf } from "./outputs";
import { Runs } from "./runs";

export interface Services {
  executor: INotebookCellExecutor;
  inline: InlineProvider | null;
  /** Brings a tab to the front. */
  show(id: string): void;
}

const DRAWN_MS = 150;
const CLEARED_MS = 100;

/** The part of Yjs's undo manager that is used here. JupyterLab's interfaces leave it out. */
interface History {
  undoing: boolean;
  redoing: boolean;
  stopCapturing(): void;
}
const historyOf = (shared: object) => (shared as { undoManager?: History | null }).undoManager;
const rewinding = (shared: object) => Boolean(historyOf(shared)?.undoing || historyOf(shared)?.redoing);

const bridges = new WeakMap<object, NotebookBridge>();

/** Makes a change to a document from its file, so that a notebook's record does not take it for typing. */
export function fromFile(context: object, change: () => void): void {
  const bridge = bridges.get(context);
  if (bridge?.host.peek()) bridge.acting("file", change);
  else change();
}

/** A notebook of JupyterLab's that has finished loading, attached to a notebook bridge until `detach`. */
export class LabHost implements NotebookHost {
  private readonly model: INotebookModel;
  private readonly index: CellIndex;
  private readonly runs: Runs;
  private readonly diffs: Diffs;
  private readonly ghost: NotebookCompletions | null;
  private readonly watched = new WeakSet<ICellModel>();
  /** The cells that have been active, the latest last. */
  private readonly visited = new Set<string>();
  private reportedActive: string | null;
  private readonly emptied = new Set<string>();
  private acting = false;
  private attached = true;

  constructor(
    readonly kind: "panel" | "cell",
    readonly panel: NotebookPanel,
    readonly notebookBridge: NotebookBridge,
    private readonly services: Services,
  ) {
    const { executor, inline } = services;
    this.model = panel.context.model;
    this.index = new CellIndex(panel);
    this.reindex();
    this.reportedActive = this.active();
    this.runs = new Runs(panel, this.index, notebookBridge, executor);
    this.ghost = inline && new NotebookCompletions(inline, panel, this.index, notebookBridge);
    notebookBridge.attach(this);
    bridges.set(panel.context, notebookBridge);
    this.diffs = new Diffs(this.index, notebookBridge);

    const keepIds = () => notebookBridge.leading.peek() && queueMicrotask(() => this.index.keepIds());
    this.model.sharedModel.changed.connect((shared, { cellsChange }) => {
      if (!cellsChange) return;
      const changed = this.reindex();
      keepIds();
      if (rewinding(shared)) notebookBridge.undid(changed);
      else notebookBridge.restructured();
      this.diffs.redraw();
      this.noticeActive();
    }, this);
    // It changes several times in the course of one move, before the index has caught up.
    panel.content.activeCellChanged.connect(() => queueMicrotask(() => this.noticeActive()), this);
    panel.context.pathChanged.connect(() => {
      keepIds();
      notebookBridge.refreshed();
    }, this);
  }

  detach(): void {
    this.attached = false;
    bridges.delete(this.panel.context);
    this.runs.abandon();
    this.ghost?.dispose();
    this.diffs.dispose();
    for (const receiver of [this, this.runs]) Signal.disconnectReceiver(receiver);
    this.notebookBridge.attach(null);
  }

  name(): string {
    return this.panel.context.localPath;
  }

  cells(): Cell[] {
    return this.index.all().map(([id, cell]) => {
      return { id, type: cell.type as Cell["type"], source: cell.sharedModel.getSource(), ...outputOf(cell) };
    });
  }

  outputs(cell: string): RichOutput[] {
    return richOutputsOf(this.index.model(cell));
  }

  source(cell: string): string | null {
    return this.index.model(cell)?.sharedModel.getSource() ?? null;
  }

  /** A click in a panel makes its cell JupyterLab's active one, but the work is in the cell from before. */
  active(): string | null {
    const current = this.index.idOf(this.panel.content.activeCell?.model);
    if (current !== null) {
      this.visited.delete(current);
      this.visited.add(current);
    }
    return [...this.visited].findLast((id) => this.index.widget(id)?.node.querySelector(".oz-frame") === null) ?? null;
  }

  visible(): boolean {
    return this.panel.isVisible;
  }

  selection(): string {
    const editor = this.index.widget(this.active() ?? "")?.editor;
    if (!editor) return "";
    const { start, end } = editor.getSelection();
    return editor.model.sharedModel.getSource().substring(editor.getOffsetAt(start), editor.getOffsetAt(end));
  }

  contains(node: Node): boolean {
    return (
      this.panel.node.contains(node) && !(node instanceof Element ? node : node.parentElement)?.closest(".oz-frame")
    );
  }

  /** Only the part that differs, so that the cursor of someone in that cell stays where it was. */
  replace(cell: string, source: string): void {
    const shared = this.index.model(cell)?.sharedModel;
    if (!shared) return;
    const before = shared.getSource();
    const { start, end, text } = difference(before, source);
    const units = (points: number) => [...before].slice(0, points).join("").length;
    this.act(shared, () => shared.updateSource(units(start), units(end), text));
  }

  insert({ id, type, source }: Pick<Cell, "id" | "type" | "source">, after: string | null): boolean {
    if (this.index.model(id)) return false;
    const shared = this.model.sharedModel;
    const found = [after, this.active()].map((each) => this.index.position(each)).find((each) => each >= 0);
    const at = (found ?? this.panel.content.activeCellIndex) + 1;
    const metadata = type === "code" ? { trusted: true } : {};
    this.act(shared, () => shared.insertCell(at, { id, cell_type: type, source, metadata }));
    return true;
  }

  remove(cell: string): void {
    const [shared, at] = [this.model.sharedModel, this.index.position(cell)];
    if (at >= 0) this.act(shared, () => shared.deleteCell(at));
  }

  run(cell: string): void {
    this.runs.run(cell);
  }

  reveal(cell: string): void {
    const [notebook, at] = [this.panel.content, this.index.position(cell)];
    if (!this.visible()) this.services.show(this.panel.id);
    if (at < 0 || (notebook.mode === "edit" && notebook.activeCell?.editor?.hasFocus())) return;
    notebook.activeCellIndex = at;
    notebook.deselectAll();
    const widget = notebook.activeCell;
    // One that was out of view has its true height, and its diff, only once it is drawn.
    const again = () => setTimeout(() => widget?.inputArea?.node.scrollIntoView({ block: "nearest" }), DRAWN_MS);
    Promise.all([notebook.scrollToItem(at), widget?.ready]).then(again, again);
  }

  /** As one step of the undo history, apart from any typing just before or after it. */
  private act(shared: object, change: () => void): void {
    historyOf(shared)?.stopCapturing();
    this.acting = true;
    try {
      change();
    } finally {
      this.acting = false;
      historyOf(shared)?.stopCapturing();
    }
  }

  private reindex(): string[] {
    const changed = this.index.rebuild();
    for (const [id, cell] of this.index.all()) {
      if (this.watched.has(cell)) continue;
      this.watched.add(cell);
      cell.sharedModel.changed.connect((shared, { sourceChange }) => {
        if (!sourceChange) return;
        const rewound = rewinding(shared);
        if (this.acting || rewound) this.ghost?.close();
        if (rewound) this.notebookBridge.undid([id]);
        else if (this.acting || !this.ghost?.typed(id)) this.notebookBridge.edited(id);
      }, this);
      cell.selections.changed.connect(() => this.notebookBridge.version.value++, this);
      if (cell.type === "code")
        (cell as ICodeCellModel).outputs.changed.connect((outputs, { oldValues }) => {
          if (oldValues.length && !outputs.length && !this.runs.underWay(id)) this.noticeCleared(id);
        }, this);
    }
    return changed;
  }

  /** One report for "Clear Outputs of All Cells", and none for an animation that clears and draws again. */
  private noticeCleared(id: string): void {
    const look = () => {
      const empty = (each: string) => (this.index.model(each) as ICodeCellModel | undefined)?.outputs?.length === 0;
      if (this.attached && [...this.emptied].some(empty)) this.notebookBridge.refreshed();
      this.emptied.clear();
    };
    if (!this.emptied.size) setTimeout(look, CLEARED_MS);
    this.emptied.add(id);
  }

  private noticeActive(): void {
    if (!this.attached || this.active() === this.reportedActive) return;
    this.reportedActive = this.active();
    this.ghost?.close();
    this.notebookBridge.selected();
  }
}
