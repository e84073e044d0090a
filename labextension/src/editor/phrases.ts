// CodeMirror's own words, in the participant's language.

import { EditorState, type Extension } from "@codemirror/state";
import type { WordKey, Words } from "../language/words";

const KEYS: Record<string, WordKey> = {
  Find: "find",
  Replace: "replace",
  next: "find_next",
  previous: "find_previous",
  all: "find_all",
  "match case": "find_case",
  regexp: "find_pattern",
  "by word": "find_word",
  replace: "find_replace",
  "replace all": "find_replace_all",
  close: "find_close",
  "current match": "find_current",
  "on line": "find_on_line",
  "replaced match on line $": "find_replaced",
  "replaced $ matches": "find_replaced_all",
  "Go to line": "go_to_line",
  go: "go",
  "$ unchanged lines": "unchanged_lines",
  "Selection deleted": "selection_deleted",
};

export const phrases = (t: Words): Extension =>
  EditorState.phrases.of(Object.fromEntries(Object.entries(KEYS).map(([own, key]) => [own, t(key, { number: "$" })])));
