// Cuts long reports and cells to fit in a frame.

import type { Cell, ContextPart } from "../../common/protocol";
import type { Report } from "./report";

/** In characters. Even if JSON escapes every one, that fits in a frame. */
export const PIECE = 500_000;
const ACTIVE_CELL = 100_000;
const PER_CELL = 200;

const sizeOf = ({ source, output, error }: Cell) => PER_CELL + source.length + output.length + (error?.length ?? 0);
const total = (cells: readonly Cell[]) => cells.reduce((sum, cell) => sum + sizeOf(cell), 0);

/** Keeps both ends of a long text. */
export function shortened(text: string, most: number): string {
  const half = Math.floor(most / 2);
  return text.length > most ? `${text.slice(0, half)}\n…\n${text.slice(text.length - half)}` : text;
}

/** Never between the two halves of a character. */
function cut(text: string): string[] {
  const pieces = [];
  for (let from = 0, to = 0; from < text.length; from = to) {
    to = from + PIECE / 2;
    if ((text.charCodeAt(to) & 0xfc00) === 0xdc00) to++;
    pieces.push(text.slice(from, to));
  }
  return pieces.length ? pieces : [""];
}

/** A report as one or more that each fit in a frame, and that together come to the same notebook. */
export function inPieces(report: Report): Report[] {
  if (report.type === "run") return [{ ...report, source: shortened(report.source ?? "", PIECE) }];
  if (report.type === "edit" && (report.text ?? "").length > PIECE) {
    let at = report.start;
    return cut(report.text ?? "").map((text, nth) => {
      const start = at;
      at += [...text].length;
      return { ...report, start, end: nth ? start : report.end, text };
    });
  }
  if (report.type === "cells" && total(report.added ?? []) > PIECE) {
    const [added, { by }] = [report.added ?? [], report];
    const empty = added.map((cell) => ({ ...cell, source: "", output: "", error: null }));
    const filled = added.map(
      ({ id, source }): Report => ({ type: "edit", cell: id, by, start: 0, end: 0, text: source }),
    );
    return [{ ...report, added: empty }, ...filled.flatMap(inPieces)];
  }
  if (report.type !== "snapshot" || total(report.cells ?? []) <= PIECE) return [report];
  const groups: Cell[][] = [];
  let room = 0;
  for (const whole of report.cells ?? []) {
    cut(whole.source).forEach((source, nth) => {
      const cell = { ...whole, source };
      if (nth || sizeOf(cell) > room) {
        groups.push([]);
        room = PIECE;
      }
      groups.at(-1)?.push(cell);
      room -= sizeOf(cell);
    });
  }
  return groups.map((cells, nth) => ({ ...report, cells, continues: nth > 0 }));
}

/** What goes with a message. No reader can use more than a piece, so the longest cells lose their middles. */
export function shortenContext(shared: ContextPart): ContextPart {
  let cells = shared.cells;
  for (let most = PIECE / 2; total(cells) > PIECE && most >= 1; most /= 2) {
    cells = shared.cells.map((cell) => {
      const own = cell.id === shared.active ? Math.max(most, ACTIVE_CELL) : most;
      return { ...cell, source: shortened(cell.source, own), output: shortened(cell.output, own) };
    });
  }
  return { ...shared, cells, selection: shortened(shared.selection, ACTIVE_CELL / 2) };
}
