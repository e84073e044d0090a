// Merges a file's changes into its open editor or notebook, which keeps its cursor, outputs and unsaved typing.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { INotebookModel, NotebookPanel } from "@jupyterlab/notebook";
import { diffLines } from "diff";
import type { Cell } from "../docks/folderContract";
import { askFolder } from "./folderServer";
import { fromFile } from "./host";

export type Context = NotebookPanel["context"];
type Contents = JupyterFrontEnd["serviceManager"]["contents"];
type Shared = INotebookModel["sharedModel"];
type Text = Pick<Shared["cells"][number], "getSource" | "updateSource">;
interface SavedCell {
  id?: string;
  cell_type: string;
  source: string | string[];
}

const same = (a: Cell[], b: Cell[]) =>
  a.length === b.length && a.every(([, kind, source], at) => kind === b[at]?.[1] && source === b[at]?.[2]);

/** Follows a document from when it is opened, since a merge needs the text that its typing began from. */
export class OpenDocument {
  private base: Cell[] | null = null;
  private baseHash: string | undefined;

  constructor(
    readonly context: Context,
    private readonly contents: Contents,
  ) {
    let saving: Cell[] | null = null;
    context.saveState.connect((_, state) => {
      if (state === "started") saving = this.cells();
      if (state === "completed") this.beginFrom(saving);
    });
    void context.ready.then(() => {
      this.beginFrom(this.cells());
      // As after "Reload from Disk". A save, and a merge, then put their own base in its place.
      context.fileChanged.connect((_, { hash }) => hash && hash !== this.baseHash && this.beginFrom(this.cells()));
    });
  }

  get isNotebook(): boolean {
    return "cells" in this.context.model.sharedModel;
  }

  /** Does nothing if the file is as the document last saw it, or is gone or unreadable. */
  async refresh(): Promise<void> {
    const { context, contents } = this;
    if (!this.base || context.model.collaborative) return;
    const glance = await contents.get(context.path, { content: false, hash: true }).catch(() => null);
    if (!glance || glance.hash === context.contentsModel?.hash) return;
    const kind = this.isNotebook ? ({ type: "notebook" } as const) : ({ type: "file", format: "text" } as const);
    const file = await contents.get(context.path, { ...kind, content: true, hash: true }).catch(() => null);
    if (!file) return;
    const theirs: Cell[] = this.isNotebook
      ? file.content.cells.map((cell: SavedCell) => [cell.id ?? null, cell.cell_type, [cell.source].flat().join("")])
      : [["text", "text", file.content.replace(/\r\n?/g, "\n")]];
    while (!context.isDisposed) {
      const mine = this.cells();
      const merged = await askFolder(context.path.split("/")[0] ?? "", "merge", { base: this.base, mine, theirs });
      if (context.isDisposed || !same(mine, this.cells())) continue;
      const dirty = context.model.dirty;
      fromFile(context, () => this.put(merged));
      // JupyterLab's only public way to note the file's new hash is a reload, which would drop their typing.
      (context as unknown as { _updateContentsModel(model: object): void })._updateContentsModel(file);
      this.beginFrom(theirs);
      context.model.dirty = dirty;
      return;
    }
  }

  private beginFrom(cells: Cell[] | null): void {
    [this.base, this.baseHash] = [cells, this.context.contentsModel?.hash];
  }

  private cells(): Cell[] {
    const shared = this.context.model.sharedModel;
    if (!this.isNotebook) return [["text", "text", this.context.model.toString()]];
    return shared.cells.map((cell) => [cell.getId(), cell.cell_type, cell.getSource()]);
  }

  private put(merged: [number | null, Cell][]): void {
    const shared = this.context.model.sharedModel;
    if (!this.isNotebook) {
      rewrite(shared as unknown as Text, merged[0]?.[1][2] ?? "");
      return;
    }
    const ids = merged.map(([from, [, kind]]) => {
      const cell = from === null ? undefined : shared.cells[from];
      return cell?.cell_type === kind ? cell.getId() : null;
    });
    const placeOf = (id: string | null | undefined) => shared.cells.findIndex((cell) => cell.getId() === id);
    const dropped = shared.cells.map((cell) => cell.getId()).filter((id) => !ids.includes(id));
    merged.forEach(([, [id, cell_type, source]], at) => {
      const from = placeOf(ids[at]);
      if (from < 0) shared.insertCell(at, { ...(id && placeOf(id) < 0 ? { id } : {}), cell_type, source });
      else if (from !== at) shared.moveCell(from, at);
      rewrite(shared.cells[at] as Text, source);
    });
    for (const id of dropped) shared.deleteCell(placeOf(id));
  }
}

/** Changes only the lines that differ. */
function rewrite(text: Text, wanted: string): void {
  const present = text.getSource();
  const parts = diffLines(present, wanted, { timeout: 500 });
  if (!parts) text.updateSource(0, present.length, wanted);
  let at = 0;
  for (const { added, removed, value } of parts ?? []) {
    if (removed) text.updateSource(at, at + value.length, "");
    else if (added) text.updateSource(at, at, value);
    if (!removed) at += value.length;
  }
}
