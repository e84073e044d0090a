// A bundle of its own, fetched when a project's file is first opened.

import { indentUnit } from "@codemirror/language";
import { diff, unifiedMergeView } from "@codemirror/merge";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { basics } from "../editor/basics";
import type { Words } from "../language/words";
import { languageOf } from "./languages";

export interface OpenFile {
  text(): string;
  /** Shows a version that somebody else wrote. It is no edit, and Undo passes over it. */
  set(text: string): void;
  lock(locked: boolean): void;
  focus(): void;
  remove(): void;
}

export interface FileOptions {
  path: string;
  text: string;
  t: Words;
  changed?(): void;
  run?(): void;
  /** Their own side of a conflict. Each place where the text differs from it gets a choice. */
  mine?: string;
}

/** A file that ends every line as Windows does is edited as any other, and written back as it was. */
const isWindows = (text: string) => text.includes("\r\n") && !/(^|[^\r])\n/.test(text);
const inEditor = (text: string) => (isWindows(text) ? text.replaceAll("\r\n", "\n") : text);

function indentOf(path: string, text: string): string {
  return /^(\t| {2}| {4})(?=[^\s*])/m.exec(text)?.[1] ?? (path.endsWith(".py") ? "    " : "  ");
}

function choice(t: Words, type: "accept" | "reject", action: (event: MouseEvent) => void): HTMLElement {
  const textContent = type === "accept" ? t("use_suggestion") : t("keep_mine");
  return Object.assign(document.createElement("button"), { className: "cx-button", textContent, onclick: action });
}

export function openFile(parent: HTMLElement, { path, text, t, changed, run, mine }: FileOptions): OpenFile {
  let windows = isWindows(text);
  const lock = new Compartment();
  const pressed = (action?: () => void) => () => {
    action?.();
    return true;
  };
  const view = new EditorView({
    parent,
    doc: inEditor(text),
    extensions: [
      // It saves by itself, so the browser's own Save must not open.
      keymap.of([{ key: "Mod-Enter", run: pressed(run) }, { key: "Mod-s", run: pressed() }, ...searchKeymap]),
      [basics(path, t), languageOf(path) ?? [], indentUnit.of(indentOf(path, text)), lock.of([])],
      [
        EditorState.lineSeparator.of("\n"),
        EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r\n/g, "\n")),
      ],
      mine === undefined
        ? []
        : [unifiedMergeView({ original: inEditor(mine), mergeControls: choice.bind(null, t), collapseUnchanged: {} })],
      EditorView.updateListener.of(({ transactions }) => {
        if (transactions.some((each) => each.docChanged && !each.annotation(Transaction.remote))) changed?.();
      }),
    ],
  });
  return {
    text: () => (windows ? view.state.sliceDoc().replaceAll("\n", "\r\n") : view.state.sliceDoc()),
    set(written) {
      windows = isWindows(written);
      const after = inEditor(written);
      // Place by place, so that a cursor between two changes stays where it was.
      const changes = diff(view.state.sliceDoc(), after, { scanLimit: 2000 }).map(({ fromA, toA, fromB, toB }) => {
        return { from: fromA, to: toA, insert: after.slice(fromB, toB) };
      });
      view.dispatch({ changes, annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)] });
    },
    lock: (locked) => view.dispatch({ effects: lock.reconfigure(EditorState.readOnly.of(locked)) }),
    focus: () => view.focus(),
    remove: () => view.destroy(),
  };
}
