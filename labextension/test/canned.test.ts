import { expect, test } from "vitest";
import { added, continued, spliced } from "../src/operator/joining";
import { shortcutOf } from "../src/operator/keys";
import { Ranking } from "../src/operator/ranking";
import { nextSlot, slotsOf, unfilled } from "../src/operator/slots";

const REPLIES = {
  greet: "Hello! What are you working on?",
  plot: "Call plot() on the column.",
  sort: "Sort the column with sort_values.",
  dates: "Parse the dates with to_datetime.",
  日付: "先に日付を変換してください。",
};
const ranking = new Ranking(Object.entries(REPLIES).map(([name, text]) => ({ name, text, task: null })));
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

test("a slot has single braces in prose and double ones in code", () => {
  const text = "Hi {naïve}, `{a}` or `{{b}}`:\n```python\nf'{c}' + {{d}}\n```\n{ e } {{f}} ```{g}";
  expect(slotsOf(text).map(({ start, end }) => text.slice(start, end))).toEqual(["{naïve}", "{{b}}", "{{d}}", "{{f}}"]);
  expect(unfilled("{typed} and {left}", ["{left}"])).toMatchObject([{ name: "{left}" }]);
});

test("Tab goes round the slots, and leaves the box from the only one", () => {
  const slots = slotsOf("{a} {b}");
  expect([nextSlot(slots, 0, 3)?.name, nextSlot(slots, 4, 7)?.name]).toEqual(["{b}", "{a}"]);
  expect(nextSlot(slotsOf("{a}"), 0, 3)).toBeUndefined();
});

test("a preview joins words to what is shown as the server does, and undo parts them again", () => {
  const shown = "Try:\n```python\nx = so";
  expect(continued(shown, "No.")).toBe(`${shown}\n\`\`\`\n\nNo.`);
  expect(added(shown, continued(shown, "No."))).toBe("No.");
  expect(spliced(shown, "```python\nx = sorted(y)")).toBe("Try:\n```python\nx = sorted(y)");
  expect([continued("", "Hi"), added("", "Hi")]).toEqual(["Hi", "Hi"]);
});

test("a shortcut works in any layout, and never on a key that types or composes", () => {
  const read = (init: KeyboardEventInit) => shortcutOf(new KeyboardEvent("keydown", { code: "KeyZ", ...init }));
  expect([read({ key: "z", altKey: true }), read({ key: "я", altKey: true })]).toEqual(["undo", "undo"]);
  expect(read({ key: "z" })).toBeNull();
  expect(read({ key: "ż", altKey: true, ctrlKey: true })).toBeNull();
  expect(read({ key: "F8", isComposing: true })).toBeNull();
});
