// Draws proposed edits inside a cell's editor.

import { type EditorState, type Extension, Prec, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, ViewPlugin } from "@codemirror/view";
import { compare } from "../../common/compare";
import type { EditPart } from "../../common/protocol";
import { AddedLines, KEYS, type ProposalStyle, ProposalWidget, theme } from "./inPlaceWidgets";
import type { NotebookBridge } from "./notebookBridge";
import { watchProposals } from "./proposals";

const show = StateEffect.define<readonly EditPart[]>();
const removed = Decoration.line({ class: "cx-inplace-removed" });

/** Draws the open proposals for a cell in its editor, whose text stays as it is until one is accepted. */
export function inPlace(notebookBridge: NotebookBridge, cell: () => string): Extension {
  const field = StateField.define<{ edits: readonly EditPart[]; drawn: DecorationSet }>({
    create: () => ({ edits: [], drawn: Decoration.none }),
    update(value, { effects, docChanged, state }) {
      const edits: readonly EditPart[] = effects.findLast((effect) => effect.is(show))?.value ?? value.edits;
      if (edits === value.edits && !(docChanged && edits.length)) return value;
      return { edits, drawn: draw(notebookBridge, state, edits) };
    },
    provide: (self) => EditorView.decorations.from(self, ({ drawn }) => drawn),
  });

  const follow = ViewPlugin.define((view) => {
    let alive = true;
    const stop = watchProposals(notebookBridge, (proposals) => {
      // The first call comes while the editor is being made, when it takes no transaction.
      queueMicrotask(() => {
        const edits = proposals.get(cell()) ?? [];
        if (alive && (edits.length || view.state.field(field).edits.length)) view.dispatch({ effects: show.of(edits) });
      });
    });
    return {
      destroy() {
        alive = false;
        stop();
      },
    };
  });

  const onFirst = (action: (edit: EditPart, state: EditorState) => void) => (view: EditorView) => {
    const { edits } = view.state.field(field);
    const edit = inText(view.state, edits) ?? edits[0];
    if (edit) action(edit, view.state);
    return edit !== undefined;
  };
  const keys = keymap.of([
    {
      key: KEYS.yes,
      run: onFirst((edit, state) => notebookBridge.edits[conflicts(state, edit) ? "keepBoth" : "accept"](edit)),
    },
    { key: KEYS.no, run: onFirst((edit) => notebookBridge.edits.reject(edit)) },
  ]);
  return [field, follow, Prec.high(keys), theme];
}

const reads = (state: EditorState, text: string | null) => text !== null && state.toText(text).eq(state.doc);
const conflicts = (state: EditorState, edit: EditPart) =>
  edit.old !== null && !reads(state, edit.old) && !reads(state, edit.new);

/** Only one can be drawn among the cell's own lines. */
const inText = (state: EditorState, edits: readonly EditPart[]) => edits.findLast((edit) => reads(state, edit.old));

function draw(notebookBridge: NotebookBridge, state: EditorState, edits: readonly EditPart[]): DecorationSet {
  const first = inText(state, edits);
  const ranges = first ? difference(state, first) : [];
  const ordered = [...(first ? [first] : []), ...edits.filter((edit) => edit !== first)];
  for (const [at, edit] of ordered.entries()) {
    const apart: ProposalStyle = edit.old === null ? "new" : conflicts(state, edit) ? "conflict" : "apart";
    const widget = new ProposalWidget(notebookBridge.edits, edit, edit === first ? "in text" : apart, notebookBridge.t);
    ranges.push(Decoration.widget({ widget, block: true, side: 2 + at }).range(state.doc.length));
  }
  return Decoration.set(ranges, true);
}

function difference(state: EditorState, edit: EditPart): Range<Decoration>[] {
  const { doc } = state;
  const after = state.toText(edit.new).toString();
  const ranges: Range<Decoration>[] = [];
  let [passed, written, added] = [0, 0, 0];
  const close = () => {
    if (!added) return;
    const widget = new AddedLines(after, written - added, written);
    const [at, side] = passed ? [doc.line(passed).to, 1] : [0, -1];
    ranges.push(Decoration.widget({ widget, block: true, side }).range(at));
    added = 0;
  };
  for (const { change } of compare(doc.toString(), after)) {
    if (change === "added") added++;
    else {
      close();
      passed++;
    }
    if (change === "removed") ranges.push(removed.range(doc.line(passed).from));
    else written++;
  }
  close();
  return ranges;
}
