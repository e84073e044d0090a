// Compares two texts line by line.

import { diffLines } from "diff";

export interface DiffLine {
  change: "same" | "added" | "removed";
  text: string;
}

const linesOf = (text: string) => (text ? text.replace(/\n$/, "").split("\n") : []);

/** Returns the lines of both texts, each marked with how it changed. */
export function compare(before: string, after: string): DiffLine[] {
  const ended = (text: string) => text && `${text}\n`;
  const whole = [
    { value: before, removed: true },
    { value: after, added: true },
  ];
  const pieces: { value: string; added?: boolean; removed?: boolean }[] =
    diffLines(ended(before), ended(after), { maxEditLength: 2000 }) ?? whole;
  return pieces.flatMap(({ value, added, removed }) => {
    return linesOf(value).map((text): DiffLine => ({ change: added ? "added" : removed ? "removed" : "same", text }));
  });
}
