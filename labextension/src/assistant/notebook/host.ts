// The interface that JupyterLab's notebook and the page's editor both implement.

import type { Cell, Claim } from "../../common/protocol";
import { shortened } from "./pieces";

/** A plot or a table that a cell shows. */
export interface RichOutput {
  name: string;
  content: Blob;
  /** As the notebook has it. */
  written: string;
}

/** A notebook beside the panel: JupyterLab's, or the page's editor. It tells its `NotebookBridge` what happens in it. */
export interface NotebookHost {
  readonly kind: NonNullable<Claim["host"]>;
  name(): string;
  /** In order, with outputs as plain text. */
  cells(): Cell[];
  outputs?(cell: string): RichOutput[];
  /** Null if there is no such cell. */
  source(cell: string): string | null;
  /** The cell that the participant is working in. Never one that holds a panel. */
  active(): string | null;
  /** False while another tab covers it. */
  visible(): boolean;
  selection(): string;
  /** Whether a node is part of this notebook, and not of a panel inside it. */
  contains(node: Node): boolean;

  // Each of these tells the notebook bridge of its change before it returns.
  replace(cell: string, source: string): void;
  /** After the active cell if `after` is null or gone. Returns whether it could. */
  insert(cell: Pick<Cell, "id" | "type" | "source">, after: string | null): boolean;
  remove(cell: string): void;
  /** Calls `running` at once, and `ran` in the end whatever happens. */
  run(cell: string): void;
  /** Brings the notebook to the front, and the cell into view. */
  reveal(cell: string): void;
}

const LONGEST_OUTPUT = 4000;

/** Returns an output's text as it is shared: with no colour codes, and with only the two ends of a long text. */
export function plainOutput(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are escape sequences.
  const plain = text.replace(/\x1b\[[0-9;]*[A-Za-z]/g, "");
  return shortened(plain, LONGEST_OUTPUT);
}
