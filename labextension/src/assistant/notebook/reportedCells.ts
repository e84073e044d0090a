// Finds changes in the notebook, by comparing it with what was last reported.

import type { Cell, CellEdited, CellsChanged } from "../../common/protocol";

const isLow = (text: string, at: number) => (text.charCodeAt(at) & 0xfc00) === 0xdc00;
const points = (text: string) => [...text].length;

/** Returns the one replacement that turns `before` into `after`, in code points, as the server counts. */
export function difference(before: string, after: string): Pick<CellEdited, "start" | "end" | "text"> {
  const most = Math.min(before.length, after.length);
  let head = 0;
  while (head < most && before[head] === after[head]) head++;
  if (head > 0 && (isLow(before, head) || isLow(after, head))) head--;
  let tail = 0;
  while (tail < most - head && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  if (tail > 0 && isLow(before, before.length - tail)) tail--;
  const start = points(before.slice(0, head));
  const end = start + points(before.slice(head, before.length - tail));
  return { start, end, text: after.slice(head, after.length - tail) };
}

/** The notebook as it was last reported. Changes are found by comparing with it, so no host's quirk can lose one. */
export class ReportedCells {
  private cells = new Map<string, Pick<Cell, "type" | "source">>();

  reset(cells: readonly Cell[]): void {
    this.cells = new Map(cells.map(({ id, type, source }) => [id, { type, source }]));
  }

  all(): Cell[] {
    return [...this.cells].map(([id, cell]) => ({ id, ...cell, output: "", error: null }));
  }

  knows(cell: string): boolean {
    return this.cells.has(cell);
  }

  edit(cell: string, source: string): ReturnType<typeof difference> | null {
    const known = this.cells.get(cell);
    if (!known || known.source === source) return null;
    const change = difference(known.source, source);
    known.source = source;
    return change;
  }

  restructure(cells: readonly Cell[]): Pick<CellsChanged, "order" | "added"> | null {
    const added = cells.filter(({ id, type }) => this.cells.get(id)?.type !== type);
    const order = cells.map(({ id }) => id);
    if (!added.length && order.join("\n") === [...this.cells.keys()].join("\n")) return null;
    const before = this.cells;
    this.reset(cells);
    // A source that changed meanwhile is still owed as an edit.
    for (const [id, cell] of this.cells) {
      if (before.get(id)?.type === cell.type) cell.source = before.get(id)?.source ?? "";
    }
    return { order, added };
  }
}
