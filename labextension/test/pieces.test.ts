import { expect, test } from "vitest";
import { inPieces, PIECE } from "../src/assistant/notebook/pieces";

const LONG = `a${"😀".repeat(PIECE)}`;

test("a long paste is reported in pieces that come to the same text", () => {
  let points = [..."<old>"];
  const pieces = inPieces({ type: "edit", cell: "a", by: "typing", start: 1, end: 4, text: LONG });
  for (const piece of pieces) {
    if (piece.type !== "edit") throw new Error(piece.type);
    expect(piece.text?.length).toBeLessThanOrEqual(PIECE);
    points = points.slice(0, piece.start).concat([...(piece.text ?? "")], points.slice(piece.end));
  }
  expect(points.join("") === `<${LONG}>` && points.length).toBe(PIECE + 3);
});

test("a long new cell is added empty, and then filled", () => {
  const added = [{ id: "a", type: "code" as const, source: LONG, output: "", error: null }];
  const [first, ...rest] = inPieces({ type: "cells", by: "typing", order: ["a"], added });
  expect(first).toMatchObject({ type: "cells", added: [{ id: "a", source: "" }] });
  expect(rest.map((each) => each.type === "edit" && each.text).join("") === LONG).toBe(true);
});
