// The notice after a code block was put in the notebook.

import { Banner } from "../../common/Panel";
import { useWords } from "../../language/context";
import type { NotebookBridge } from "./notebookBridge";

/** Says what Insert or Replace has just done, with its Undo, or why it did nothing. */
export function LastChange({ notebook }: { notebook: NotebookBridge }) {
  const t = useWords();
  const { codeBlocks } = notebook;
  const [last, refusal] = [codeBlocks.changes.value.at(-1), codeBlocks.refusal.value];
  const replaced = notebook.host.value?.kind === "page" ? "replaced_code" : "replaced_cell";
  return (
    <>
      {refusal && <Banner tone="warn">{refusal}</Banner>}
      {last && (
        <div class="cx-last-change" role="status">
          {last.before === null ? t("inserted") : t(replaced)}
          <button type="button" class="cx-button" onClick={({ detail }) => detail < 2 && codeBlocks.undo()}>
            {t("undo")}
          </button>
        </div>
      )}
    </>
  );
}
