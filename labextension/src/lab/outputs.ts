// Reads a cell's outputs as text.

import type { ICellModel, ICodeCellModel } from "@jupyterlab/cells";
import { plainOutput } from "../assistant/notebook/host";
import type { Cell } from "../common/protocol";

const WIDGET = "application/vnd.jupyter.widget-view+json";
/** How `Panel.__repr__` begins, in the Python client. */
const OWN_WIDGET = /^<\w+ panel: /;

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
