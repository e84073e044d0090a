// Tells the participant what is shared and recorded of their notebook.

import { useId, useState } from "preact/hooks";
import type { ContextPart, Profile, ProjectPage } from "../../common/protocol";
import { count } from "../../common/text";
import type { ChatStore } from "../chatStore";
import type { PageBridge } from "../embedding/pageBridge";
import type { NotebookBridge, ShareScope } from "./notebookBridge";

const ALWAYS: Partial<Record<Profile["record"][number], string>> = {
  clipboard: "what you copy and paste here",
  focus: "where you are working",
  idle: "pauses",
  display: "when you see an answer",
};
const IN_NOTEBOOK: typeof ALWAYS = {
  edits: "what you type",
  runs: "what you run",
  errors: "errors",
  snapshots: "the whole of it",
};

const list = (words: string[]) => new Intl.ListFormat("en-GB").format(words);

interface NoticeProps {
  notebook: NotebookBridge;
  project: ProjectPage | null;
  page: PageBridge;
}

/** Says that recording is on, and of what. */
export function RecordingNotice({ notebook, project, page }: NoticeProps) {
  const [profile, host] = [notebook.profile.value, notebook.host.value];
  const words = (kinds: typeof ALWAYS) => profile?.record.flatMap((kind) => kinds[kind] ?? []) ?? [];
  const [always, inNotebook] = [words(ALWAYS), host ? words(IN_NOTEBOOK) : []];
  if (!notebook.observing.value || !(always.length || inNotebook.length || page.recorded.value)) return null;
  return (
    <details class="cx-recording">
      <summary>Recording</summary>
      <div>
        <p>This conversation is saved{always.length ? `, with ${list(always)}` : ""}.</p>
        {page.recorded.value && (
          <p>So is what this page shows, with your pointer and clicks. Text is hidden while it is in a field.</p>
        )}
        {project && (
          <p>
            So is each saved version of{" "}
            {project.folder ? "the project’s files" : "the task’s files, and of new Python files in its folder"}.
          </p>
        )}
        {inNotebook.length > 0 && (
          <p>
            From {host?.kind === "page" ? "your code" : <b>{host?.name()}</b>}: {list(inNotebook)}. Nothing is saved
            from any other file or window.
          </p>
        )}
      </div>
    </details>
  );
}

/** Says in words what the assistant can see of the notebook at any time. */
export function visibleToAssistant(notebook: NotebookBridge): string | null {
  const [context, host] = [notebook.profile.value?.context, notebook.host.value];
  if (!host || !context || context === "chat") return null;
  if (host.kind === "page") return "Can see your code";
  return context === "cell" ? "Can see the cell you are in" : "Can see this notebook";
}

function summary({ cells, active, selection }: ContextPart): string {
  const cell = cells.find(({ id }) => id === active);
  const also = [
    cells.length > 1 ? cell?.error && "an error" : cell?.error ? "its error" : cell?.output && "its output",
    selection && "your selection",
  ];
  return list([count(cells.length, "cell"), ...also.flatMap((each) => each || [])]);
}

/** Shows exactly which cells went, or will go, with a message. */
export function SharedCells({ shared, verb = "Shared" }: { shared: ContextPart; verb?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="cx-shared" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {verb} {summary(shared)}
      </summary>
      {open && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
        <div tabIndex={0} dir="ltr" translate={false}>
          {shared.selection && <pre>Selected: {shared.selection}</pre>}
          {shared.cells.map(({ id, source, output }) => (
            <pre key={id}>
              {source || " "}
              {output && <samp>{output}</samp>}
            </pre>
          ))}
        </div>
      )}
    </details>
  );
}

/** Lets the participant choose what goes with the next message. */
export function ShareChoice({ store }: { store: ChatStore }) {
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
      <label for={id}>Attach</label>
      <select
        id={id}
        value={share}
        onChange={(event) => {
          store.share.value = event.currentTarget.value as ShareScope;
        }}
      >
        {whole && <option value="notebook">the notebook</option>}
        <option value="cell">{page ? "my code" : "this cell"}</option>
        <option value="nothing">nothing</option>
      </select>
      {shared && <SharedCells shared={shared} verb="See" />}
    </div>
  );
}
