// Reads a cell's outputs: as text, and its plots and tables as files.

import type { ICellModel, ICodeCellModel } from "@jupyterlab/cells";
import { plainOutput, type RichOutput } from "../assistant/notebook/host";
import { bytesOf } from "../common/files";
import type { Cell } from "../common/protocol";

const WIDGET = "application/vnd.jupyter.widget-view+json";
/** How `Panel.__repr__` begins, in the Python client. */
const OWN_WIDGET = /^<\w+ panel: /;
const PLOTS = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"];

const joined = (text: unknown) => (Array.isArray(text) ? text.join("") : String(text ?? ""));

/** What a cell shows below itself, as plain text. */
export function outputOf(cell: ICellModel | undefined): Pick<Cell, "output" | "error"> {
  const outputs = cell?.type === "code" ? (cell as ICodeCellModel).outputs : null;
  let [text, error] = ["", null as string | null];
  for (let at = 0; outputs && at < outputs.length; at++) {
    const output = outputs.get(at);
    let piece: string;
    if (output.type === "error") {
      const { ename, evalue, traceback } = output.toJSON();
      error = `${ename}: ${evalue}`;
      piece = (traceback as string[]).join("\n") || error;
    } else if (output.type === "stream") {
      piece = joined(output.toJSON().text);
    } else {
      const { data } = output;
      const [kind] = Object.keys(data);
      piece = joined(data["text/markdown"] ?? data["text/plain"] ?? (kind && `[${kind}]`));
      if (WIDGET in data && OWN_WIDGET.test(piece)) continue;
    }
    text += text && !text.endsWith("\n") ? `\n${piece}` : piece;
  }
  return { output: plainOutput(text), error: error && plainOutput(error) };
}

/** A cell's plots, and its tables as values with tabs between them. */
export function richOutputsOf(cell: ICellModel | undefined): RichOutput[] {
  const outputs = cell?.type === "code" ? (cell as ICodeCellModel).outputs : null;
  return Array.from({ length: outputs?.length ?? 0 }, (_, at) => outputs?.get(at).data ?? {}).flatMap((data) => {
    const type = PLOTS.find((each) => each in data);
    try {
      const written = type ? joined(data[type]) : tableIn(joined(data["text/html"]));
      const bytes = type && !type.includes("svg") ? bytesOf(written) : written;
      const content = new Blob([bytes], { type: type ?? "text/tab-separated-values" });
      return written ? { name: type ? "plot" : "table.tsv", content, written } : [];
    } catch {
      return []; // A kernel can send anything under any type.
    }
  });
}

/** The parsed document runs no script, and fetches nothing. */
function tableIn(html: string): string {
  const table = html.includes("<table") && new DOMParser().parseFromString(html, "text/html").querySelector("table");
  const rows = table ? [...table.rows] : [];
  const grid = rows.map((): string[] => []);
  for (const [at, { cells }] of rows.entries()) {
    let column = 0;
    for (const { textContent, rowSpan, colSpan } of cells) {
      while (grid[at]?.[column] !== undefined) column++;
      const value = (textContent ?? "").replace(/\s+/g, " ").trim();
      for (const row of grid.slice(at, at + rowSpan))
        for (let step = 0; step < colSpan; step++) row[column + step] = value;
    }
  }
  return grid.map((row) => row.join("\t")).join("\n");
}
