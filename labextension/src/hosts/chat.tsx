// Entry point of the participant's stand-alone page.

import { render } from "preact";
import { useState } from "preact/hooks";
import { mountAssistant } from "../assistant/Assistant";
import type { ChatApi } from "../assistant/api";
import { colours } from "../assistant/colours";
import type { Progress } from "../assistant/procedure/progress";
import { ProjectSide } from "../assistant/project/ProjectSide";
import { withSeat } from "../common/links";
import { Editor, forgetCode } from "../editor/Editor";
import { useWords, WordsContext } from "../language/context";
import { followLanguage } from "../language/page";
import { runPage } from "./page";

interface Props {
  chat: ChatApi;
  progress: Progress;
  seat: string;
}

/** What is beside the chat: the project, or else the editor, or nothing. */
function Side({ chat, progress, seat }: Props) {
  const { project } = chat;
  const [page, tabs] = [project.files.page.value, project.tabs.value];
  if (!page?.folder || !tabs) return <TaskEditor chat={chat} progress={progress} seat={seat} />;
  return (
    <div
      class={progress.page.value?.paused ? "cx-side cx-held" : "cx-side"}
      style={colours(chat.notebook.profile.value?.colour)}
    >
      <ProjectSide key={page.number} project={project} tabs={tabs} />
    </div>
  );
}

function TaskEditor({ chat, progress, seat }: Props) {
  const t = useWords();
  const profile = chat.notebook.profile.value;
  const [coding, setCoding] = useState(false);
  if (!profile?.editor) return null;
  const page = progress.page.value;
  // Each task has its own program. A session with no steps has a page only while it is paused.
  const task = page && page.id > 1 ? `${page.id}:` : "";
  return (
    <div class={page?.paused ? "cx-side cx-held" : "cx-side"} style={colours(profile.colour)}>
      <nav class="cx cx-tabs">
        {(["chat", "code"] as const).map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={coding === (name === "code")}
            onClick={() => setCoding(name === "code")}
          >
            {t(name)}
          </button>
        ))}
      </nav>
      <Editor
        key={task}
        chat={chat}
        editor={profile.editor}
        seat={seat}
        task={task}
        recover={async () => (await progress.recover())?.filter((cell) => cell.trim()).join("\n\n") ?? null}
        reveal={() => setCoding(true)}
      />
    </div>
  );
}

runPage((root, address, onTitle) => {
  const [side, panel] = [document.createElement("div"), document.createElement("div")];
  side.className = "cx-side";
  root.className = "cx-split";
  render(null, root);
  root.append(side, panel);
  // The address bar then has their own link, which a reload or a bookmark comes back to.
  const onSeat = (seat: string) => location.replace(location.pathname + withSeat(location.hash, seat));
  const { chat, progress, remove } = mountAssistant(panel, address, { onTitle, onSeat });
  chat.on("state", ({ ended }) => ended && forgetCode(address.key));
  render(
    <WordsContext.Provider value={chat.t}>
      <Side chat={chat} progress={progress} seat={address.key} />
    </WordsContext.Provider>,
    side,
  );
  const stopFollowing = followLanguage(chat.t);
  return () => {
    stopFollowing();
    render(null, side);
    remove();
    root.replaceChildren();
  };
});
