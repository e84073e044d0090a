// A bundle of its own, fetched only by a page that has an editor.
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";
import { inPlace } from "../assistant/notebook/inPlace";
import type { NotebookBridge } from "../assistant/notebook/notebookBridge";
import { ghostText } from "./completions";

export interface Code {
  text(): string;
  selection(): string;
  set(text: string): void;
  remove(): void;
}

const COLOURS = tagHighlighter([
  { tag: tags.keyword, class: "cx-keyword" },
  { tag: tags.string, class: "cx-string" },
  { tag: [tags.number, tags.bool, tags.null], class: "cx-number" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "cx-title" },
  { tag: tags.comment, class: "cx-comment" },
]);

interface CodeOptions {
  notebook: NotebookBridge;
  cell: string;
  text: string;
  /** `rewound` is for an undo or redo. */
  changed(rewound: boolean): void;
  run(): void;
}

export function openCode(parent: HTMLElement, { notebook, cell, text, changed, run }: CodeOptions): Code {
  const runKey = () => {
    run();
    return true;
  };
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      keymap.of([...["Mod-Enter", "Shift-Enter"].map((key) => ({ key, run: runKey })), indentWithTab]),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      [lineNumbers(), history(), bracketMatching(), indentOnInput(), indentUnit.of("    ")],
      [pythonLanguage, syntaxHighlighting(COLOURS)],
      EditorView.darkTheme.of(matchMedia("(prefers-color-scheme: dark)").matches),
      EditorView.contentAttributes.of({
        "aria-label": "Code",
        tabindex: "0",
        "aria-description": "Press Escape, then Tab, to leave",
      }),
      EditorView.updateListener.of(({ docChanged, transactions }) => {
        if (docChanged) changed(transactions.some((each) => each.isUserEvent("undo") || each.isUserEvent("redo")));
      }),
      inPlace(notebook, () => cell),
      ghostText(notebook, cell),
    ],
  });
  return {
    text: () => view.state.doc.toString(),
    selection: () => view.state.sliceDoc(view.state.selection.main.from, view.state.selection.main.to),
    set(insert) {
      // Only what differs, so that the cursor stays where it was.
      const before = view.state.doc.toString();
      let [from, tail] = [0, 0];
      while (from < before.length && before[from] === insert[from]) from++;
      while (tail < Math.min(before.length, insert.length) - from && before.at(-1 - tail) === insert.at(-1 - tail))
        tail++;
      const changes = { from, to: before.length - tail, insert: insert.slice(from, insert.length - tail) };
      view.dispatch({ changes, annotations: isolateHistory.of("full") });
    },
    remove: () => view.destroy(),
  };
}
