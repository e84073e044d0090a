import { expect, test } from "vitest";
import { blank, fieldTypeOf, resolve, type Schema } from "../src/operator/controls/schema";
import { revealHidden } from "../src/operator/permissions/PermissionCard";
import { asMarkdown } from "../src/operator/tools/results";

test("nothing in a command can hide from the operator", () => {
  expect(revealHidden("ls \u202eevil\x1b[2K\r")).toBe("ls <U+202E>evil<U+1B>[2K<U+D>");
  expect(revealHidden(`ls${"\n".repeat(30)}rm x`)).toBe("ls <30 blank characters> rm x");
  expect(revealHidden("for f in *; do\n\techo é 日本\ndone")).toBe("for f in *; do\n\techo é 日本\ndone");
});

test("rows become a table whose cells stay text", () => {
  const rows = JSON.stringify([
    { name: "a|b\nc", unit_price: 2 },
    { name: "[x](y)", note: null },
  ]);
  expect(asMarkdown(rows)).toBe(
    "| name | unit_price | note |\n|---|---|---|\n| a\\|b c | 2 |  |\n| \\[x\\](y) |  |  |",
  );
  for (const other of ["Sold out", "[]", "[1, 2]", "{}", "null"]) expect(asMarkdown(other)).toBe(other);
});

test("a form starts from the defaults, also for a schema that refers to itself", () => {
  const root = {
    properties: {
      count: { type: "integer", default: 1 },
      limit: { anyOf: [{ type: "number" }, { type: "null" }], default: null },
      next: { $ref: "#" },
      cards: { type: "array", minItems: 2, items: { properties: { on: { type: "boolean" } }, required: ["on"] } },
    },
    required: ["cards"],
  } satisfies Schema;
  expect(JSON.parse(JSON.stringify(blank(root, root)))).toEqual({ count: 1, cards: [{ on: false }, { on: false }] });
  expect(fieldTypeOf(resolve(root.properties.limit, root))).toBe("number");
  expect(fieldTypeOf(resolve(root.properties.next, root))).toBe("object");
});
