import type { EditPart } from "../common/protocol";
import type { Companion } from "./companion";

/** The open edits, under the id of the cell that each is drawn in. */
export type Proposals = ReadonlyMap<string, readonly EditPart[]>;
type Listener = (proposals: Proposals) => void;

/** One for each companion, so that a keystroke is looked at once and not once for every cell. */
const watches = new WeakMap<Companion, { listeners: Set<Listener>; proposals: Proposals }>();

/** Calls `listener` now and after each change, never in the middle of one. Returns the function that stops it. */
export function watchProposals(companion: Companion, listener: Listener): () => void {
  const { listeners, proposals } = watches.get(companion) ?? begin(companion);
  listeners.add(listener);
  listener(proposals);
  return () => listeners.delete(listener);
}

function begin(companion: Companion) {
  const watch = { listeners: new Set<Listener>(), proposals: placed(companion) };
  const outline = (proposals: Proposals) =>
    JSON.stringify([...proposals].map(([cell, edits]) => [cell, edits.map(({ id }) => id)]));
  const look = () => {
    const proposals = placed(companion);
    if (outline(proposals) === outline(watch.proposals)) return;
    watch.proposals = proposals;
    for (const listener of watch.listeners) listener(proposals);
  };
  for (const source of [companion.edits.open, companion.version]) source.subscribe(() => queueMicrotask(look));
  watches.set(companion, watch);
  return watch;
}

function placed(companion: Companion): Proposals {
  const [host, proposals] = [companion.host.peek(), new Map<string, EditPart[]>()];
  for (const { edit, status } of companion.edits.open.peek()) {
    if (!host || (edit.at_once && status === null)) continue;
    const after = host.kind === "page" ? null : companion.edits.follows(edit);
    const cell = edit.old === null ? (after ?? host.active()) : edit.cell;
    if (cell !== null) proposals.set(cell, [...(proposals.get(cell) ?? []), edit]);
  }
  return proposals;
}
