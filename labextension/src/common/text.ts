// Reads the parts of a message, and joins and counts words.

import type { Message } from "./protocol";

/** One part of a message, such as its text or an edit. */
export type Part = Message["parts"][number];
type PartList = readonly Part[];

/** Returns a message's text. */
export const textOf = (parts: PartList): string =>
  parts.map((part) => (part.type === "text" ? part.text : "")).join("");

/** Returns a message's data. */
export const dataOf = (parts: PartList): unknown => parts.find((part) => part.type === "data")?.data ?? null;

/** Returns a message's parts of one type. */
export function only<T extends Part["type"]>(type: T, parts: PartList): Extract<Part, { type: T }>[] {
  return parts.filter((part): part is Extract<Part, { type: T }> => part.type === type);
}

/** Puts text that came back unsent ahead of whatever was typed since. */
export const rejoin = (returned: string, typed: string): string => [returned, typed].filter(Boolean).join("\n\n");

/** Writes a number with its noun, such as "2 turns". */
export const count = (n: number, noun: string): string => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
