// Tells the participant what is shared and recorded of their notebook.

import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import type { ContextPart, Profile, ProjectPage } from "../../common/protocol";
import { useWords } from "../../language/context";
import type { WordKey, Words } from "../../language/words";
import { UnsentPlots } from "../attachments/Attaching";
import type { ChatStore } from "../chatStore";
import type { PageBridge } from "../embedding/pageBridge";
import type { NotebookBridge, ShareScope } from "./notebookBridge";

const ALWAYS: Partial<Record<Profile["record"][number], WordKey>> = {
  clipboard: "record_clipboard",
  focus: "record_focus",
  idle: "record_idle",
  display: "record_display",
};
const IN_NOTEBOOK: typeof ALWAYS = {
  edits: "record_edits",
  runs: "record_runs",
  errors: "record_errors",
  snapshots: "record_snapshots",
};

interface NoticeProps {
  notebook: NotebookBridge;
  project: ProjectPage | null;
  page: PageBridge;
}

/** Says that recording is on, and of what. */
export function RecordingNotice({ notebook, project, page }: NoticeProps) {
  const t = useWords();
  const [profile, host] = [notebook.profile.value, notebook.host.value];
  const words = (kinds: typeof ALWAYS) =>
    profile?.record.flatMap((kind) => kinds[kind] ?? []).map((key) => t(key)) ?? [];
  const [always, inNotebook] = [words(ALWAYS), host ? words(IN_NOTEBOOK) : []];
  if (!notebook.observing.value || !(always.length || inNotebook.length || page.recorded.value)) return null;
  return (
    <details class="cx-recording">
      <summary>{t("recording")}</summary>
      <div>
        <p>{always.length ? t("saved_chat_with", { things: t.list(always) }) : t("saved_chat")}</p>
        {page.recorded.value && <p>{t("saved_page")}</p>}
        {project && <p>{t(project.folder ? "saved_project" : "saved_task_files")}</p>}
        {inNotebook.length > 0 && (
          <p>
            {host?.kind === "page"
              ? t("saved_from_code", { things: t.list(inNotebook) })
              : t.around("saved_from_notebook", { notebook: <b>{host?.name()}</b>, things: t.list(inNotebook) })}
          </p>
        )}
      </div>
    </details>
  );
}

/** Says in words what the assistant can see of the notebook at any time. */
export function visibleToAssistant(notebook: NotebookBridge): string | null {
  const { t } = notebook;
  const [context, host] = [notebook.profile.value?.context, notebook.host.value];
  if (!host || !context || context === "chat") return null;
  if (host.kind === "page") return t("sees_code");
  return context === "cell" ? t("sees_cell") : t("sees_notebook");
}

function summary({ cells, active, selection }: ContextPart, t: Words): string {
  const cell = cells.find(({ id }) => id === active);
  const also = [
    cells.length > 1
      ? cell?.error && t("shared_error")
      : cell?.error
        ? t("shared_cell_error")
        : cell?.output && t("shared_cell_output"),
    selection && t("shared_selection"),
  ];
  return t.list([t("shared_cells", { count: cells.length }), ...also.flatMap((each) => each || [])]);
}

interface SharedProps {
  shared: ContextPart;
  unsent?: boolean;
  /** Their plots and tables. */
  children?: ComponentChildren;
}

/** Shows exactly which cells went, or will go, with a message. */
export function SharedCells({ shared, unsent, children }: SharedProps) {
  const t = useWords();
  const [open, setOpen] = useState(false);
  return (
    <details class="cx-shared" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{t(unsent ? "to_be_shared" : "shared", { things: summary(shared, t) })}</summary>
      {open && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
        <div tabIndex={0} dir="ltr" translate={false}>
          {shared.selection && <pre>{t("selected", { text: shared.selection })}</pre>}
          {shared.cells.map(({ id, source, output }) => (
            <pre key={id}>
              {source || " "}
              {output && <samp>{output}</samp>}
            </pre>
          ))}
          {children}
        </div>
      )}
    </details>
  );
}

/** Lets the participant choose what goes with the next message. */
export function ShareChoice({ store }: { store: ChatStore }) {
  const t = useWords();
  const { notebook } = store.chat;
  const id = useId();
  if (!visibleToAssistant(notebook)) return null;
  store.settledVersion.value;
  const page = notebook.host.value?.kind === "page";
  const whole = notebook.profile.value?.context === "notebook" && !page;
  const share = store.share.value === "notebook" && !whole ? "cell" : store.share.value;
  const shared = notebook.shared(share);
  return (
    <div class="cx-attach">
      <label for={id}>{t("attach")}</label>
      <select
        id={id}
        value={share}
        onChange={(event) => {
          store.share.value = event.currentTarget.value as ShareScope;
        }}
      >
        {whole && <option value="notebook">{t("attach_notebook")}</option>}
        <option value="cell">{page ? t("attach_code") : t("attach_cell")}</option>
        <option value="nothing">{t("attach_nothing")}</option>
      </select>
      {shared && (
        <SharedCells shared={shared} unsent>
          <UnsentPlots store={store} shared={shared} />
        </SharedCells>
      )}
    </div>
  );
}
