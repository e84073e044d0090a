// What the page's editor and the project's have in common.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";
import type { Words } from "../language/words";
import { phrases } from "./phrases";

const COLOURS = tagHighlighter([
  { tag: [tags.keyword, tags.tagName], class: "cx-keyword" },
  { tag: [tags.string, tags.attributeValue], class: "cx-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.color], class: "cx-number" },
  {
    tag: [tags.function(tags.definition(tags.variableName)), tags.attributeName, tags.className],
    class: "cx-title",
  },
  { tag: tags.comment, class: "cx-comment" },
]);

/** Returns the keys, the colours and the name of an editor. */
export function basics(label: string, t: Words): Extension {
  return [
    keymap.of([indentWithTab, ...defaultKeymap, ...historyKeymap]),
    [lineNumbers(), history(), bracketMatching(), indentOnInput(), syntaxHighlighting(COLOURS)],
    phrases(t),
    EditorView.darkTheme.of(matchMedia("(prefers-color-scheme: dark)").matches),
    EditorView.contentAttributes.of({
      "aria-label": label,
      tabindex: "0",
      "aria-description": t("leave_editor"),
    }),
  ];
}
