// The CodeMirror widgets and theme for proposed edits.

import { highlightingFor, language } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { EditorView, WidgetType } from "@codemirror/view";
import { highlightCode } from "@lezer/highlight";
import { compare } from "../../common/compare";
import type { EditPart } from "../../common/protocol";
import type { WordKey, Words } from "../../language/words";
import type { Edits } from "./edits";

/** Tab indents in an editor, so it cannot be the way to the buttons. */
export const KEYS = { yes: "Mod-Alt-y", no: "Mod-Alt-n" };

export type ProposalStyle = "in text" | "apart" | "new" | "conflict";
const TITLES: Record<ProposalStyle, WordKey> = {
  "in text": "suggested_change",
  apart: "another_change",
  new: "suggested_cell",
  conflict: "cell_conflict_title",
};

const make = <K extends keyof HTMLElementTagNameMap>(tag: K, className: string, textContent = "") =>
  Object.assign(document.createElement(tag), { className, textContent });

/** Each line of `text` as an addition, in the editor's own colours. */
function additions(state: EditorState, text: string, coloured = true): HTMLElement[] {
  const tree = coloured ? state.facet(language)?.parser.parse(text) : null;
  if (!tree) return text.split("\n").map((line) => make("ins", "cx-inplace-added", line));
  const lines = [make("ins", "cx-inplace-added")];
  highlightCode(
    text,
    tree,
    { style: (tags) => highlightingFor(state, tags) },
    (piece, classes) => lines.at(-1)?.append(make("span", classes, piece)),
    () => lines.push(make("ins", "cx-inplace-added")),
  );
  return lines;
}

/** The lines of `text` from `start` up to `end`. */
export class AddedLines extends WidgetType {
  constructor(
    private readonly text: string,
    private readonly start: number,
    private readonly end: number,
  ) {
    super();
  }

  eq(other: AddedLines): boolean {
    return other.text === this.text && other.start === this.start && other.end === this.end;
  }

  toDOM({ state }: EditorView): HTMLElement {
    const block = make("div", "");
    block.append(...additions(state, this.text).slice(this.start, this.end));
    return block;
  }
}

/** A proposal's buttons, with its text unless that is drawn among the cell's own lines. */
export class ProposalWidget extends WidgetType {
  constructor(
    private readonly edits: Edits,
    private readonly edit: EditPart,
    private readonly proposalStyle: ProposalStyle,
    private readonly t: Words,
  ) {
    super();
  }

  eq(other: ProposalWidget): boolean {
    return other.edit.id === this.edit.id && other.proposalStyle === this.proposalStyle;
  }

  toDOM(view: EditorView): HTMLElement {
    const { edits, edit, proposalStyle, t } = this;
    const card = make("div", proposalStyle === "conflict" ? "cx-inplace cx-inplace-conflict" : "cx-inplace");
    card.setAttribute("role", "group");
    card.setAttribute("aria-label", t(TITLES[proposalStyle]));
    card.lang = t.attributes().lang;
    card.dataset.lmSuppressShortcuts = "true";
    // A notebook that saw the focus arrive would pass it on to the editor.
    for (const type of ["keydown", "focusin"]) card.addEventListener(type, (event) => event.stopPropagation());

    const bar = make("div", "cx-inplace-bar");
    bar.append(
      proposalStyle === "conflict"
        ? button(view, t("keep_both"), KEYS.yes, () => edits.keepBoth(edit))
        : button(view, edit.run ? t("accept_and_run") : t("accept"), KEYS.yes, () => edits.accept(edit)),
      button(view, t("reject"), KEYS.no, () => edits.reject(edit)),
      make("span", "", t(TITLES[proposalStyle])),
    );
    card.append(bar);
    if (proposalStyle === "in text") return card;
    const added = additions(view.state, edit.new, edit.cell_type === "code");
    let written = 0;
    for (const { change, text } of compare(edit.old ?? "", edit.new)) {
      if (change === "removed") card.append(make("del", "cx-inplace-removed", text));
      else if (change === "same") card.append(make("div", "cx-inplace-same", text));
      else card.append(added[written] ?? "");
      if (change !== "removed") written++;
    }
    return card;
  }
}

function button(view: EditorView, label: string, key: string, action: () => void): HTMLElement {
  const element = make("button", key === KEYS.yes ? "cx-inplace-yes" : "", label);
  const keys = key.replace("Mod", /Mac/.test(navigator.platform) ? "Cmd" : "Ctrl").replaceAll("-", "+");
  Object.assign(element, { type: "button", title: `${label} (${keys.replace(/.$/, (last) => last.toUpperCase())})` });
  // A notebook scrolls to a cell that takes the focus, which would move the button from under the pointer.
  element.addEventListener("mousedown", (event) => event.preventDefault());
  element.addEventListener("click", (event) => {
    // The second click of a double one would land on the next proposal's button.
    if (event.detail > 1) return;
    view.focus();
    action();
  });
  return element;
}

const INK = "var(--jp-ui-font-color1, var(--cx-text, CanvasText))";
const PAPER = "var(--jp-layout-color0, var(--cx-paper, Canvas))";
const tint = (colour: string, percent: number) => `color-mix(in srgb, ${colour} ${percent}%, transparent)`;

// Tints of whatever lies beneath, since JupyterLab's dark theme does not tell the editor that it is dark.
export const theme = EditorView.baseTheme({
  ".cx-inplace-added, .cx-inplace > del, .cx-inplace-same": {
    display: "block",
    minHeight: "1lh",
    padding: "0 2px 0 6px",
    textDecoration: "none",
  },
  ".cx-inplace-added": { background: tint("#22c55e", 13), boxShadow: "inset 2px 0 #16a34a" },
  ".cx-inplace-removed, .cx-inplace > del": {
    background: tint("#ef4444", 11),
    boxShadow: "inset 2px 0 #dc2626",
    textDecoration: `line-through ${tint("#dc2626", 70)}`,
  },
  ".cx-inplace": { paddingTop: "6px", cursor: "default" },
  ".cx-inplace-bar": {
    display: "flex",
    flexWrap: "wrap",
    alignItems: "center",
    gap: "6px",
    padding: "6px",
    borderTop: `1px solid ${tint(INK, 15)}`,
    color: INK,
    font: "12px/1.4 var(--jp-ui-font-family, var(--cx-font, system-ui))",
    whiteSpace: "normal",
    userSelect: "none",
  },
  ".cx-inplace-conflict .cx-inplace-bar": { background: tint("#f59e0b", 16) },
  ".cx-inplace-bar span": { marginInlineStart: "4px" },
  ".cx-inplace-bar button": {
    minHeight: "24px",
    padding: "0 10px",
    border: `1px solid ${tint(INK, 25)}`,
    borderRadius: "6px",
    background: PAPER,
    color: INK,
    font: "inherit",
    fontWeight: "600",
    cursor: "pointer",
    "&:hover": { filter: "brightness(0.94)" },
    "&:focus-visible": { outline: `2px solid ${INK}`, outlineOffset: "1px" },
  },
  ".cx-inplace-bar button.cx-inplace-yes": { borderColor: "#15803d", background: "#15803d", color: "#fff" },
});
