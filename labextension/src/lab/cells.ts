// Finds a notebook's cells by id.

import type { Cell, ICellModel } from "@jupyterlab/cells";
import type { Notebook, NotebookPanel } from "@jupyterlab/notebook";

/** A notebook's cells by id. Pasting or a merged file can give two the same id, so the newcomer gets one of its own. */
export class CellIndex {
  private models = new Map<string, ICellModel>();
  private ids = new Map<ICellModel, string>();

  private readonly notebook: Notebook;
  /** Before nbformat 4.5 a file has no ids, and JupyterLab makes up new ones each time that it is opened. */
  private readonly savesIds: boolean;

  constructor(private readonly panel: NotebookPanel) {
    const { nbformat, nbformatMinor } = panel.context.model;
    this.notebook = panel.content;
    this.savesIds = nbformat > 4 || nbformatMinor >= 5;
  }

  /** Returns the ids that have come or gone. */
  rebuild(): string[] {
    const [cells, known, before] = [[...(this.notebook.model?.cells ?? [])], this.ids, this.models];
    const taken = new Set(cells.map((cell) => known.get(cell)));
    this.models = new Map();
    this.ids = new Map();
    for (const [at, cell] of cells.entries()) {
      let id = known.get(cell);
      if (id === undefined) for (id = this.firstId(cell, known.size ? null : at); taken.has(id); ) id += "+";
      taken.add(id);
      this.models.set(id, cell);
      this.ids.set(cell, id);
    }
    return [...before.keys(), ...this.models.keys()].filter((id) => before.has(id) !== this.models.has(id));
  }

  /** Once a position no longer tells which cell is which, a file with no ids gets them in the cells' metadata. */
  keepIds(): void {
    if (this.savesIds) return;
    for (const [id, cell] of this.models)
      if (!cell.isDisposed && cell.getMetadata("id") !== id) cell.setMetadata("id", id);
  }

  /** `at` is the position of a cell that was there from the start. */
  private firstId(cell: ICellModel, at: number | null): string {
    if (this.savesIds) return cell.id;
    const kept: unknown = cell.getMetadata("id");
    if (typeof kept === "string" && /^[\w+-]{1,80}$/.test(kept)) return kept;
    const file = [...this.panel.context.path].reduce((hash, each) => (hash * 31 + each.charCodeAt(0)) >>> 0, 0);
    return at === null ? cell.id : `${file.toString(36)}-${at}`;
  }

  all(): [string, ICellModel][] {
    return [...this.models];
  }

  model(id: string): ICellModel | undefined {
    return this.models.get(id);
  }

  idOf(model: ICellModel | undefined): string | null {
    return (model && this.ids.get(model)) ?? null;
  }

  /** -1 if there is no such cell. */
  position(id: string | null): number {
    const model = id === null ? undefined : this.models.get(id);
    return this.notebook.widgets.findIndex((cell) => cell.model === model);
  }

  widget(id: string): Cell | undefined {
    return this.notebook.widgets[this.position(id)];
  }
}
