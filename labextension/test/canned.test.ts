import { expect, test } from "vitest";
import { Ranking } from "../src/operator/canned/ranking";
import { bracesOf, nextSlot, unfilled } from "../src/operator/canned/slots";
import { shortcutOf } from "../src/operator/keyboard/shortcuts";

const REPLIES = {
  greet: "Hello! What are you working on?",
  plot: "Call plot() on the column.",
  sort: "Sort the column with sort_values.",
  dates: "Parse the dates with to_datetime.",
  日付: "先に日付を変換してください。",
};
const ranking = new Ranking(Object.entries(REPLIES).map(([name, text]) => ({ name, text, task: null, slots: [] })));
const ranked = (message: string, query = "", uses: Record<string, number> = {}) =>
  ranking.rank(message, query, ({ name }) => uses[name] ?? 0).map(({ name }) => name);

test("replies that share telling words with the message come first, and then the most used", () => {
  expect(ranked("what is the")).toEqual(Object.keys(REPLIES));
  expect(ranked("Sorting a column?").slice(0, 2)).toEqual(["sort", "plot"]);
  expect(ranked("How do I parse a date?", "", { plot: 1000, sort: 1 }).slice(0, 3)).toEqual(["dates", "plot", "sort"]);
  expect(ranked("pandasで日付が読めません")[0]).toBe("日付");
});

test("a search forgives a slip, takes words in any order, and outranks the message", () => {
  expect(ranked("plot", "sortt")[0]).toBe("sort");
  expect(ranked("", "values column")).toEqual(["sort"]);
  expect(ranked("sort it", "column")).toEqual(["sort", "plot"]);
  expect(ranked("", "xyzzy")).toEqual([]);
});

const picked = (text: string, ...slots: [number, number][]) =>
  bracesOf({ name: "", task: null, text, slots: slots.map(([start, end]) => ({ start, end })) });

test("the same braces in code are no slot, before or after the slot is filled", () => {
  const braces = picked("👋 {a}: `f'{a}'` and `{{b}}`", [2, 5], [21, 26]);
  const starts = (text: string) => unfilled(text, braces).map(({ start }) => start);
  expect(starts("👋 {a}: `f'{a}'` and `{{b}}`")).toEqual([3, 22]);
  expect(starts("👋 {typed}: `f'{a}'` and `{{b}}`")).toEqual([26]);
  expect(starts("👋 Ann: `f'{a}'` and `b`")).toEqual([]);
});

test("a slot can be filled with its own name in code", () => {
  const braces = picked("Write {name}, not {name}.", [6, 12], [18, 24]);
  const starts = (text: string) => unfilled(text, braces).map(({ start }) => start);
  expect(starts("Write `{name}`, not {name}.")).toEqual([20]);
  expect(starts("Write {name}, not `f'Hi {name}'`.")).toEqual([6]);
  expect(starts("Write `{name}`, not \n```\n{name}\n```\n.")).toEqual([]);
});

test("Tab goes round the slots, and leaves the box from the only one", () => {
  const braces = picked("{a} {b}", [0, 3], [4, 7]);
  const slots = unfilled("{a} {b}", braces);
  expect([nextSlot(slots, 0, 3)?.name, nextSlot(slots, 4, 7)?.name]).toEqual(["{b}", "{a}"]);
  expect(nextSlot(unfilled("{a} x", braces), 0, 3)).toBeUndefined();
});

test("a shortcut works in any layout, and never on a key that types or composes", () => {
  const read = (init: KeyboardEventInit) => shortcutOf(new KeyboardEvent("keydown", { code: "KeyZ", ...init }));
  expect([read({ key: "z", altKey: true }), read({ key: "я", altKey: true })]).toEqual(["undo", "undo"]);
  expect(read({ key: "z" })).toBeNull();
  expect(read({ key: "ż", altKey: true, ctrlKey: true })).toBeNull();
  expect(read({ key: "F8", isComposing: true })).toBeNull();
});
