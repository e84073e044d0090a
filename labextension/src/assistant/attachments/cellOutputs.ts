// Picks the plots and tables that go with the cells of a message.

import { type ContextPart, MOST_OUTPUTS } from "../../common/protocol";
import type { NotebookHost, RichOutput } from "../notebook/host";
import { type Chosen, keep } from "./keptFiles";

type CellOutput = RichOutput & { cell: string };

/** Those of the active cell come first, and then those of the cells nearest to it. */
export function sharedOutputs(host: NotebookHost | null, shared: ContextPart | null): CellOutput[] {
  if (!host?.outputs || !shared) return [];
  const active = shared.cells.findIndex(({ id }) => id === shared.active);
  const distance = (at: number) => Math.abs(at - (active < 0 ? shared.cells.length : active));
  const chosen: CellOutput[] = [];
  for (const [, { id: cell }] of [...shared.cells.entries()].sort(([a], [b]) => distance(a) - distance(b))) {
    if (chosen.length === MOST_OUTPUTS) break;
    for (const output of host.outputs(cell).slice(0, MOST_OUTPUTS - chosen.length)) chosen.push({ ...output, cell });
  }
  return chosen;
}

/** Returns them as files that wait to be uploaded. */
export const outputsOf = (host: NotebookHost | null, shared: ContextPart | null): Chosen[] =>
  sharedOutputs(host, shared).map(({ name, content, written, cell }) => ({
    ...keep(content, name),
    upload: idOf(written),
    cell,
  }));

/** The same for the same output, so that the server is sent a plot once, however many messages have it. */
function idOf(written: string): string {
  let [first, second] = [0x811c9dc5, 0];
  for (let at = 0; at < written.length; at++) {
    first = Math.imul(first ^ written.charCodeAt(at), 0x01000193);
    second = (Math.imul(second, 65599) + written.charCodeAt(at)) | 0;
  }
  return `output ${written.length} ${first} ${second}`;
}
