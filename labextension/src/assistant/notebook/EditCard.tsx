// Shows an edit of a cell in the chat.

import { useContext, useRef } from "preact/hooks";
import { Diff } from "../../common/Diff";
import type { EditPart } from "../../common/protocol";
import { useWords } from "../../language/context";
import { ChatContext } from "../chatStore";
import type { NotebookBridge } from "./notebookBridge";

/** Draws an edit as a diff, with the buttons that accept, reject or undo it. */
export function EditCard({ edit, notebook }: { edit: EditPart; notebook: NotebookBridge }) {
  const t = useWords();
  const { edits } = notebook;
  const status = edits.status(edit);
  const store = useContext(ChatContext);
  const card = useRef<HTMLElement>(null);
  const open = status === null || status === "conflict";
  const inside = status === "applied" || status === "accepted";
  // Only a card that can still be taken up follows every key.
  (inside ? store.settledVersion : notebook.version).value;
  const presence = inside ? edits.presence(edit) : null;
  const conflict = !inside && edits.conflicts(edit);
  const button = (words: string, action: () => void, primary = false) => (
    <button
      key={words}
      type="button"
      class={primary ? "cx-button cx-primary" : "cx-button"}
      onClick={(event) => {
        // The second click of a double click would land on Undo.
        if (event.detail > 1) return;
        card.current?.focus();
        action();
      }}
    >
      {words}
    </button>
  );
  const host = notebook.host.value;
  return (
    <section class="cx-edit" aria-label={edit.old === null ? t("new_cell") : t("cell_change")} tabIndex={-1} ref={card}>
      <div class="cx-edit-bar">
        <b>{edit.old === null ? t("new_cell") : open ? t("suggested_change") : t("change")}</b>
        <span role="status">
          {open ? edit.run && t("runs_when_accepted") : presence === "gone" ? t("not_in_notebook") : t(status)}
        </span>
        {host?.source(edit.cell) != null && host.kind !== "page" && (
          <button type="button" class="cx-copy" onClick={() => host.reveal(edit.cell)}>
            {t("go_to_cell")}
          </button>
        )}
      </div>
      <Diff before={edit.old} after={edit.new} />
      {open && conflict && <p class="cx-warn">{t("cell_conflict")}</p>}
      {presence === "changed" && <p>{t("code_changed")}</p>}
      {open && !host && <p>{t("open_notebook_to_use")}</p>}
      {host && (
        <div class="cx-edit-actions">
          {open && !conflict && button(t("accept"), () => edits.accept(edit), true)}
          {open && conflict && button(t("keep_both"), () => edits.keepBoth(edit))}
          {open && button(t("reject"), () => edits.reject(edit))}
          {presence === "there" && button(t("undo"), () => edits.undo(edit))}
          {presence === "gone" && button(t("apply_again"), () => edits.accept(edit), true)}
          {presence === "changed" &&
            host.source(edit.id) === null &&
            button(t("add_again"), () => edits.keepBoth(edit))}
          {!open && !inside && !conflict && button(t("use_after_all"), () => edits.accept(edit))}
        </div>
      )}
    </section>
  );
}
