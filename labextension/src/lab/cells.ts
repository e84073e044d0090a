import type { Cell, ICellModel } from "@jupyterlab/cells";
import type { Notebook } from "@jupyterlab/notebook";

/** A notebook's cells by id. Pasting or a merged file can give two the same id, so the newcomer gets one of its own. */
export class CellIndex {
  private models = new Map<string, ICellModel>();
  private ids = new Map<ICellModel, string>();

  constructor(private readonly notebook: Notebook) {}

  /** Returns the ids that have come or gone. */
  rebuild(): string[] {
    const [cells, known, before] = [[...(this.notebook.model?.cells ?? [])], this.ids, this.models];
    const taken = new Set(cells.map((cell) => known.get(cell)));
    this.models = new Map();
    this.ids = new Map();
    for (const cell of cells) {
      let id = known.get(cell);
      if (id === undefined) for (id = cell.id; taken.has(id); ) id += "+";
      taken.add(id);
      this.models.set(id, cell);
      this.ids.set(cell, id);
    }
    return [...before.keys(), ...this.models.keys()].filter((id) => before.has(id) !== this.models.has(id));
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
