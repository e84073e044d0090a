// Restores a task's code on another device.

interface NotebookJson {
  cells: { cell_type: string }[];
  nbformat_minor: number;
}

/** A task's starting notebook, with the code from another device in place of its own. Its Markdown cells stay. */
export async function withCode(starter: Blob, code: readonly string[] | null): Promise<Blob> {
  if (!code) return starter;
  const notebook: NotebookJson = JSON.parse(await starter.text());
  const unrun = { cell_type: "code", outputs: [], execution_count: null };
  const left = [...code];
  const cells = notebook.cells.flatMap((cell) => {
    if (cell.cell_type !== "code") return [cell];
    return left.length ? [{ ...cell, ...unrun, source: left.shift() }] : [];
  });
  const id = (at: number) => (notebook.nbformat_minor >= 5 ? { id: `resumed-${at}` } : {});
  const added = left.map((source, at) => ({ ...unrun, ...id(at), metadata: {}, source }));
  return new Blob([JSON.stringify({ ...notebook, cells: [...cells, ...added] })]);
}
