/// <reference types="vite/client" />

import ts from "typescript";
import { expect, test } from "vitest";
import { panel } from "../../oz_jupyter/features/language/catalogues/en.json";
import { IN_ENGLISH, isWordKey, wordsFor } from "../src/language/words";

const SOURCES = import.meta.glob<string>(
  [
    "../src/{assistant,attachments,common,docks,editor,markdown,preview,project}/**/*.{ts,tsx}",
    "../src/hosts/{chat,page,embedded}.tsx",
    // Generated; for a researcher or their program; CodeMirror's keys; and the app's own console.
    "!**/{protocol,module,moduleApi,phrases,languages}.ts",
    "!**/{Tab,Join}.tsx",
    "!**/preview/inside/*",
  ],
  { query: "?raw", import: "default", eager: true },
);
/** These are shown before a study is joined, or only backstage. */
const UNTRANSLATED = new Set([
  ...["Your coding assistant", "Ask questions and get help without leaving your notebook.", "Join with my account"],
  ...["Your link", "Join", "Join without a link", "Join as"],
  "Once you join, the assistant can read, change and run your notebook.",
  ...["Code cannot be run here.", "It was not run, since the cell has changed.", "A call of it was refused:"],
]);
const NAMES = /^(main\.py|Ctrl\+Enter|Escape|Enter|Tab|Cmd|Ctrl|Mod|Home|End)$/;
const READ_ALOUD = /^(aria-(label|description|valuetext)|title|placeholder|alt|label)$/;

function nodesIn(path: string): ts.Node[] {
  const nodes: ts.Node[] = [];
  const visit = (node: ts.Node) => {
    nodes.push(node);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(path, SOURCES[path] ?? "", ts.ScriptTarget.Latest, true));
  return nodes;
}

function isProse(node: ts.Node): node is ts.LiteralLikeNode {
  if (ts.isJsxText(node)) return /\p{L}/u.test(node.text);
  if (!ts.isStringLiteralLike(node) && !ts.isTemplateLiteralToken(node)) return false;
  if (ts.isCallExpression(node.parent) && /\.types\.includes$/.test(node.parent.expression.getText())) return false;
  if (ts.isJsxAttribute(node.parent) && READ_ALOUD.test(node.parent.name.getText())) return /\p{L}/u.test(node.text);
  return /^\s*[A-Z][a-z]+($|[ ….,:?!])|\b(the|your?|of|to) [a-z]/.test(node.text);
}

test("a participant's components have no words of their own", () => {
  const found = Object.keys(SOURCES).flatMap((path) =>
    nodesIn(path)
      .filter(isProse)
      .map(({ text }) => text.trim())
      .filter((text) => !UNTRANSLATED.has(text) && !NAMES.test(text))
      .map((text) => `${path}: ${text}`),
  );
  expect(Object.keys(SOURCES).length).toBeGreaterThan(80);
  expect(found).toEqual([]);
});

test("each use of a key gives a value for each of its placeholders", () => {
  const calls = Object.keys(SOURCES).flatMap((path) => nodesIn(path).filter(ts.isCallExpression));
  const uses = calls.filter(({ expression }) => /(^|\.)t(\.around)?$/.test(expression.getText()));
  expect(uses.length).toBeGreaterThan(200);
  for (const [key, values] of uses.map((call) => call.arguments)) {
    if (!key || !ts.isStringLiteral(key) || !isWordKey(key.text)) continue;
    const wanted = new Set(JSON.stringify(panel[key.text]).match(/(?<=\{)\w+(?=\})/g));
    const given = values && ts.isObjectLiteralExpression(values) ? values.properties : [];
    expect([key.text, new Set(given.map(({ name }) => name?.getText()))]).toEqual([key.text, wanted]);
  }
});

test("plurals, numbers and lists follow the language, and a missing word is English", () => {
  const words = { file_count: { one: "{count} plik", few: "{count} pliki", other: "{count} plików" } };
  const t = wordsFor(() => ({ tag: "pl", right_to_left: false, words }));
  expect([1, 3, 5].map((count) => t("file_count", { count }))).toEqual(["1 plik", "3 pliki", "5 plików"]);
  expect([t.list(["a", "b"]), t("send")]).toEqual(["a i b", "Send"]);
  expect(IN_ENGLISH("file_count", { count: 1200 })).toBe("1,200 files");
});

test("a value stays as it is, and is set apart in text that runs from the right", () => {
  expect(IN_ENGLISH("open_file", { file: "{file} $&" })).toBe("Open {file} $&");
  const t = wordsFor(() => ({ tag: "ar", right_to_left: true, words: { open_file: "فتح {file}" } }));
  expect(t("open_file", { file: ".env" })).toBe("فتح \u2068.env\u2069");
});
