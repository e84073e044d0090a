// Shows an edit of a cell in the chat.

import { useContext, useRef } from "preact/hooks";
import { Diff } from "../../common/Diff";
import type { EditPart } from "../../common/protocol";
import { ChatContext } from "../chatStore";
import type { NotebookBridge } from "./notebookBridge";

const OUTCOMES = { applied: "Applied", accepted: "Accepted", rejected: "Rejected", undone: "Undone" };

/** Draws an edit as a diff, with the buttons that accept, reject or undo it. */
export function EditCard({ edit, notebook }: { edit: EditPart; notebook: NotebookBridge }) {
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
    <section class="cx-edit" aria-label={edit.old === null ? "New cell" : "Change to a cell"} tabIndex={-1} ref={card}>
      <div class="cx-edit-bar">
        <b>{edit.old === null ? "New cell" : open ? "Suggested change" : "Change"}</b>
        <span role="status">
          {open ? edit.run && "Runs when accepted" : presence === "gone" ? "Not in the notebook now" : OUTCOMES[status]}
        </span>
        {host?.source(edit.cell) != null && host.kind !== "page" && (
          <button type="button" class="cx-copy" onClick={() => host.reveal(edit.cell)}>
            Go to cell
          </button>
        )}
      </div>
      <Diff before={edit.old} after={edit.new} />
      {open && conflict && <p class="cx-warn">The cell has changed since, so this was not put in its place.</p>}
      {presence === "changed" && <p>The code has changed since.</p>}
      {open && !host && <p>Open your notebook beside this chat to use it.</p>}
      {host && (
        <div class="cx-edit-actions">
          {open && !conflict && button("Accept", () => edits.accept(edit), true)}
          {open && conflict && button("Keep both", () => edits.keepBoth(edit))}
          {open && button("Reject", () => edits.reject(edit))}
          {presence === "there" && button("Undo", () => edits.undo(edit))}
          {presence === "gone" && button("Apply again", () => edits.accept(edit), true)}
          {presence === "changed" &&
            host.source(edit.id) === null &&
            button("Add it again", () => edits.keepBoth(edit))}
          {!open && !inside && !conflict && button("Use it after all", () => edits.accept(edit))}
        </div>
      )}
    </section>
  );
}
