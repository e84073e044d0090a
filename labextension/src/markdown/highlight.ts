// Highlights code.

import hljs from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import cpp from "highlight.js/lib/languages/cpp";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import r from "highlight.js/lib/languages/r";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";

const LANGUAGES = {
  bash,
  c,
  cpp,
  css,
  diff,
  go,
  ini,
  java,
  javascript,
  json,
  python,
  r,
  rust,
  sql,
  typescript,
  xml,
  yaml,
};
for (const [name, language] of Object.entries(LANGUAGES)) hljs.registerLanguage(name, language);
hljs.registerAliases(["shell", "console"], { languageName: "bash" });

/** Highlighting a longer block would make typing lag. */
const LONGEST = 20_000;

const COLOURS = {
  keyword: ["keyword", "selector-tag", "name", "meta", "doctag"],
  string: ["string", "regexp", "addition"],
  number: ["number", "literal", "symbol", "variable", "deletion"],
  title: ["title", "section", "built_in", "type", "attr", "attribute", "selector-class", "selector-id"],
  comment: ["comment", "quote"],
  plain: ["subst"],
};
const colourOf = new Map(Object.entries(COLOURS).flatMap(([colour, kinds]) => kinds.map((kind) => [kind, colour])));

/** The code as HTML, or null if it is to be left plain. Only our own class names reach the page. */
export function highlight(code: string, language: string): string | null {
  if (code.length > LONGEST || !hljs.getLanguage(language)) return null;
  const html = hljs.highlight(code, { language, ignoreIllegals: true }).value;
  return html.replace(/<span class="(?:hljs-)?([\w-]+)[^"]*">/g, (_, kind: string) =>
    colourOf.has(kind) ? `<span class="cx-${colourOf.get(kind)}">` : "<span>",
  );
}
