import { expect, test } from "vitest";
import { difference, ReportedCells } from "../src/assistant/notebook/reportedCells";
import type { Cell } from "../src/common/protocol";

/** Pairs that share a high or a low surrogate are the ones that a careless comparison would split. */
const PIECES = ["a", "aa", "\n", "😀", "😁", "\u{1f200}", "ש", "e\u0301"];

function dice(seed: number) {
  let state = seed;
  const below = (limit: number) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  return { below, text: () => Array.from({ length: below(5) }, () => PIECES[below(PIECES.length)]).join("") };
}

function applied(source: string, { start, end, text }: ReturnType<typeof difference>): string {
  return [...[...source].slice(0, start), text, ...[...source].slice(end)].join("");
}

test("a difference counts code points and never splits one", () => {
  const { text } = dice(1);
  for (let round = 0; round < 3000; round++) {
    const [before, after] = [text(), text()];
    const change = difference(before, after);
    expect(applied(before, change)).toBe(after);
    expect(change.text).not.toMatch(/\p{Surrogate}/u);
  }
});

test("what a shadow reports rebuilds the cells, however many changes pass between two looks", () => {
  const { below, text } = dice(2);
  const [shadow, cells] = [new ReportedCells(), [] as Cell[]];
  let rebuilt: Cell[] = [];
  for (let round = 0; round < 1000; round++) {
    const at = below(cells.length + 1);
    const [cell] = cells.splice(at, 1);
    const fresh: Cell = { id: `c${round}`, type: "code", source: text(), output: "", error: null };
    const retyped = cell && { ...cell, type: cell.type === "code" ? ("markdown" as const) : ("code" as const) };
    const next = cell ? [undefined, cell, retyped, { ...cell, source: text() }][below(4)] : fresh;
    if (next) cells.splice(below(2) ? at : below(cells.length + 1), 0, next);
    if (below(2)) continue;

    const change = shadow.restructure(cells);
    const known = new Map([...rebuilt, ...(change?.added ?? [])].map((each) => [each.id, each]));
    rebuilt = (change?.order?.map((id) => known.get(id) as Cell) ?? rebuilt).map((each, place) => {
      const edit = shadow.edit(each.id, cells[place]?.source ?? "");
      return edit ? { ...each, source: applied(each.source, edit) } : each;
    });
    expect(rebuilt).toEqual(cells);
  }
});
