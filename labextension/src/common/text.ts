import type { Message } from "./protocol";

export type Part = Message["parts"][number];
type Parts = readonly Part[];

export const textOf = (parts: Parts): string => parts.map((part) => (part.type === "text" ? part.text : "")).join("");

export const dataOf = (parts: Parts): unknown => parts.find((part) => part.type === "data")?.data ?? null;

export function only<T extends Part["type"]>(type: T, parts: Parts): Extract<Part, { type: T }>[] {
  return parts.filter((part): part is Extract<Part, { type: T }> => part.type === type);
}

/** Text that came back unsent goes ahead of whatever was typed since. */
export const rejoin = (returned: string, typed: string): string => [returned, typed].filter(Boolean).join("\n\n");

export const count = (n: number, noun: string): string => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
