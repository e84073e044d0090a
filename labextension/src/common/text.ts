import type { DataPart, TextPart } from "./protocol";

type Parts = readonly (TextPart | DataPart)[];

export const textOf = (parts: Parts): string => parts.map((part) => (part.type === "text" ? part.text : "")).join("");

export const dataOf = (parts: Parts): unknown => parts.find((part) => part.type === "data")?.data ?? null;

/** Text that came back unsent goes ahead of whatever was typed since. */
export const rejoin = (returned: string, typed: string): string => [returned, typed].filter(Boolean).join("\n\n");

export const count = (n: number, noun: string): string => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
