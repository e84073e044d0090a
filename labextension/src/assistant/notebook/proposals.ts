// Works out in which cell each open edit is drawn.

import type { EditPart } from "../../common/protocol";
import type { NotebookBridge } from "./notebookBridge";

/** The open edits, under the id of the cell that each is drawn in. */
export type Proposals = ReadonlyMap<string, readonly EditPart[]>;
type ProposalListener = (proposals: Proposals) => void;

/** One for each notebook bridge, so that a keystroke is looked at once and not once for every cell. */
const watches = new WeakMap<NotebookBridge, { listeners: Set<ProposalListener>; proposals: Proposals }>();

/** Calls `listener` now and after each change, never in the middle of one. Returns the function that stops it. */
export function watchProposals(notebookBridge: NotebookBridge, listener: ProposalListener): () => void {
  const { listeners, proposals } = watches.get(notebookBridge) ?? begin(notebookBridge);
  listeners.add(listener);
  listener(proposals);
  return () => listeners.delete(listener);
}

function begin(notebookBridge: NotebookBridge) {
  const watch = { listeners: new Set<ProposalListener>(), proposals: placed(notebookBridge) };
  const outline = (proposals: Proposals) =>
    JSON.stringify([...proposals].map(([cell, edits]) => [cell, edits.map(({ id }) => id)]));
  const look = () => {
    const proposals = placed(notebookBridge);
    if (outline(proposals) === outline(watch.proposals)) return;
    watch.proposals = proposals;
    for (const listener of watch.listeners) listener(proposals);
  };
  for (const source of [notebookBridge.edits.open, notebookBridge.version])
    source.subscribe(() => queueMicrotask(look));
  watches.set(notebookBridge, watch);
  return watch;
}

function placed(notebookBridge: NotebookBridge): Proposals {
  const [host, proposals] = [notebookBridge.host.peek(), new Map<string, EditPart[]>()];
  for (const { edit, status } of notebookBridge.edits.open.peek()) {
    if (!host || (edit.at_once && status === null)) continue;
    const after = host.kind === "page" ? null : notebookBridge.edits.follows(edit);
    const cell = edit.old === null ? (after ?? host.active()) : edit.cell;
    if (cell !== null) proposals.set(cell, [...(proposals.get(cell) ?? []), edit]);
  }
  return proposals;
}
