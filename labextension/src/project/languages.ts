// The languages that the project's editor highlights.

import { cssLanguage } from "@codemirror/lang-css";
import { htmlLanguage } from "@codemirror/lang-html";
import { javascriptLanguage, jsxLanguage, tsxLanguage, typescriptLanguage } from "@codemirror/lang-javascript";
import { jsonLanguage } from "@codemirror/lang-json";
import { pythonLanguage } from "@codemirror/lang-python";
import { type Language, StreamLanguage } from "@codemirror/language";
import { c, cpp, csharp, java, kotlin } from "@codemirror/legacy-modes/mode/clike";
import { go } from "@codemirror/legacy-modes/mode/go";
import { r } from "@codemirror/legacy-modes/mode/r";
import { ruby } from "@codemirror/legacy-modes/mode/ruby";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { standardSQL } from "@codemirror/legacy-modes/mode/sql";
import { swift } from "@codemirror/legacy-modes/mode/swift";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";

const { define } = StreamLanguage;
const BY_ENDING: Record<string, Language> = {
  "py pyi": pythonLanguage,
  "js mjs cjs": javascriptLanguage,
  jsx: jsxLanguage,
  "ts mts": typescriptLanguage,
  tsx: tsxLanguage,
  "html htm svg xml vue svelte": htmlLanguage,
  "css scss": cssLanguage,
  "json ipynb": jsonLanguage,
  "c h": define(c),
  "cc cpp hpp": define(cpp),
  cs: define(csharp),
  java: define(java),
  kt: define(kotlin),
  go: define(go),
  r: define(r),
  rb: define(ruby),
  rs: define(rust),
  "sh bash": define(shell),
  sql: define(standardSQL),
  swift: define(swift),
  toml: define(toml),
  "yaml yml": define(yaml),
};

/** Returns the language of a file, by the ending of its name. */
export function languageOf(path: string): Language | undefined {
  const ending = path.toLowerCase().split(".").at(-1) ?? "";
  return Object.entries(BY_ENDING).find(([endings]) => endings.split(" ").includes(ending))?.[1];
}
