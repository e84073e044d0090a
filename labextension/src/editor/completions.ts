// Shows inline completions in the page's editor.

import { type Extension, Prec, StateEffect, StateField, type Transaction } from "@codemirror/state";
import { Decoration, EditorView, keymap, ViewPlugin, WidgetType } from "@codemirror/view";
import type { NotebookBridge } from "../assistant/notebook/notebookBridge";

const PAUSE_MS = 400;
const offer = StateEffect.define<string | null>();

class GhostWidget extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement("span"), { className: "cx-ghost", textContent: this.text });
  }
}

/** What is left of a completion whose start has just been typed. Null after any other change. */
function typedThrough(text: string | null, change: Transaction): string | null {
  const { startState, newDoc, newSelection } = change;
  const [from, to] = [startState.selection.main.head, newSelection.main.head];
  const onlyThere = change.isUserEvent("input") && to > from && newDoc.length - startState.doc.length === to - from;
  return onlyThere && text?.startsWith(newDoc.sliceString(from, to)) ? text.slice(to - from) : null;
}

const offered = StateField.define<string | null>({
  create: () => null,
  update(text, change) {
    const effect = change.effects.find((each) => each.is(offer));
    return effect ? effect.value : change.docChanged ? typedThrough(text, change) : change.selection ? null : text;
  },
  provide: (field) =>
    EditorView.decorations.compute([field], (state) => {
      const text = state.field(field);
      return Decoration.set(
        text ? Decoration.widget({ widget: new GhostWidget(text), side: 1 }).range(state.selection.main.head) : [],
      );
    }),
});

/** Inline completions: asked for after a pause in typing, taken with Tab or a tap or typed through, and dismissed by anything else. */
export function ghostText(notebook: NotebookBridge, cell: string): Extension {
  const { completions } = notebook;
  const accept = (view: EditorView) => {
    const text = view.state.field(offered);
    if (!text) return false;
    completions.close("accepted");
    notebook.acting("completion", () => view.dispatch(view.state.replaceSelection(text)));
    return true;
  };
  let timer: ReturnType<typeof setTimeout> | undefined;
  const dismiss = (view: EditorView) => {
    const showing = Boolean(view.state.field(offered));
    clearTimeout(timer);
    completions.close();
    if (showing) view.dispatch({ effects: offer.of(null) });
    return showing;
  };
  async function ask(view: EditorView): Promise<void> {
    const { doc, selection } = view.state;
    if (!view.hasFocus || view.composing || !selection.main.empty || !doc.length) return;
    const [prefix, suffix] = [doc.sliceString(0, selection.main.head), doc.sliceString(selection.main.head)];
    const text = await completions.ask({ cell, prefix, suffix, language: "python" });
    if (!text || view.state.doc !== doc) return;
    view.dispatch({ effects: offer.of(text) });
    completions.shown();
  }
  return [
    offered,
    Prec.high(
      keymap.of([
        { key: "Tab", run: accept },
        { key: "Escape", run: dismiss },
      ]),
    ),
    EditorView.domEventHandlers({
      blur: (_, view) => void dismiss(view),
      mousedown: ({ target }, view) => target instanceof Element && target.matches(".cx-ghost") && accept(view),
    }),
    ViewPlugin.define((view) => ({
      update({ docChanged, selectionSet, transactions, state }) {
        const left = state.field(offered);
        if ((!docChanged && !selectionSet) || left) return;
        clearTimeout(timer);
        completions.close(left === "" ? "typed" : undefined);
        const typed = transactions.some((each) => each.isUserEvent("input") || each.isUserEvent("delete"));
        if (typed && notebook.profile.peek()?.completions) timer = setTimeout(() => ask(view), PAUSE_MS);
      },
      destroy: () => clearTimeout(timer),
    })),
  ];
}
