// Shows the assistant in a notebook's cell.

import { computed, effect, signal } from "@preact/signals";
import { render } from "preact";
import { mountAssistant } from "../assistant/Assistant";
import type { ProjectStore } from "../assistant/project/projectStore";
import { Panel } from "../common/Panel";
import type { Language } from "../common/protocol";
import { WordsContext } from "../language/context";
import { wordsFor } from "../language/words";
import { labGlobals, type Seat, type SideState } from "./contract";
import { addressOf, shieldedFrame } from "./frame";
import { mountPreview } from "./PreviewDock";

/** The assistant in a cell. It steps aside while the side panel has the same session. */
export function mountInCell(element: HTMLElement, base: string, seat: Seat): () => void {
  const lab = labGlobals.ozJupyterLab;
  const frame = shieldedFrame(element, "oz-frame oz-assistant");
  const project = signal<ProjectStore | null>(null);
  // The chat's language is kept while the chat itself is in the side panel.
  const language = signal<Language | null>(null);
  const t = wordsFor(() => language.value);
  const moveWords = computed(() =>
    t(project.value?.files.page.value?.folder ? "to_side_panel_for_files" : "to_side_panel"),
  );
  const open = () => {
    const { chat, remove } = mountAssistant(frame, addressOf(base, "assistant", seat));
    chat.notebook.inCell.value = lab !== undefined;
    const release = lab?.attachToNotebook(frame, chat.notebook);
    const removePreview = mountPreview(element, chat.project, "oz-app-in-cell");
    project.value = chat.project;
    const stopFollowing = effect(() => {
      language.value = chat.t.language();
    });
    return () => {
      stopFollowing();
      project.value = null;
      removePreview();
      release?.();
      remove();
    };
  };
  const offer = shieldedFrame(element, "oz-frame oz-offer");
  let close: (() => void) | null = null;

  function draw(side?: SideState): void {
    const moved = JSON.stringify(side?.seat) === JSON.stringify(seat);
    if (moved) close?.();
    close = moved ? null : (close ?? open());
    frame.hidden = moved;
    offer.hidden = !lab;
    const move = () => {
      if (!moved) lab?.side.join(seat);
      lab?.side.show();
    };
    render(
      <WordsContext.Provider value={t}>
        <Panel kind="">
          <button type="button" class="oz-quiet" onClick={move}>
            {moved ? t("in_side_panel") : moveWords}
          </button>
        </Panel>
      </WordsContext.Provider>,
      offer,
    );
  }

  draw(lab?.side.state);
  const stop = lab?.side.watch(draw);
  return () => {
    stop?.();
    close?.();
    frame.remove();
    offer.remove();
  };
}
