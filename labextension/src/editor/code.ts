// A bundle of its own, fetched only by a page that has an editor.
import { isolateHistory } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { indentUnit } from "@codemirror/language";
import type { ChangeSpec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { inPlace } from "../assistant/notebook/inPlace";
import type { NotebookBridge } from "../assistant/notebook/notebookBridge";
import { basics } from "./basics";
import { ghostText } from "./completions";

export interface Code {
  text(): string;
  selection(): string;
  set(text: string): void;
  remove(): void;
}

interface CodeOptions {
  notebook: NotebookBridge;
  cell: string;
  text: string;
  /** `rewound` is for an undo or redo. */
  changed(rewound: boolean): void;
  run(): void;
}

/** Returns the change that replaces only what differs, so that the cursor stays where it was. */
function difference(before: string, after: string): ChangeSpec {
  let [from, tail] = [0, 0];
  while (from < before.length && before[from] === after[from]) from++;
  while (tail < Math.min(before.length, after.length) - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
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
      keymap.of(["Mod-Enter", "Shift-Enter"].map((key) => ({ key, run: runKey }))),
      [basics(notebook.t("code"), notebook.t), pythonLanguage, indentUnit.of("    ")],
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
      const changes = difference(view.state.doc.toString(), insert);
      view.dispatch({ changes, annotations: isolateHistory.of("full") });
    },
    remove: () => view.destroy(),
  };
}
