// The project beside the chat on the participant's page.

import { useEffect, useState } from "preact/hooks";
import { Banner } from "../../common/Panel";
import { Preview } from "../../preview/Preview";
import { Output } from "../../project/Output";
import type { Tabs } from "../../project/tabs";
import { Workbench } from "../../project/Workbench";
import type { ProjectStore } from "./projectStore";
import { RunButtons } from "./RunButtons";
import "./projectSide.css";

type Part = "Code" | "Preview";

export function ProjectSide({ project, tabs }: { project: ProjectStore; tabs: Tabs }) {
  const [ended, page] = [project.ended.value, project.files.page.value];
  const preview = page?.preview && <Preview ask={project.ask} project={page} onErrors={project.appErrors.set} />;
  // A phone has room for one thing, and a larger screen for all that is not put away.
  const [front, setFront] = useState<Part | "Chat">("Chat");
  const [away, setAway] = useState<Part | null>(null);
  const parts: Part[] = preview ? ["Preview", "Code"] : ["Code"];
  const [ran, problem, [first]] = [
    project.ran.value,
    project.copy.problem.value,
    project.files.page.value?.buttons ?? [],
  ];
  useEffect(() => {
    project.opener.value = (path) => {
      tabs.show(path);
      setFront("Code");
      setAway((part) => (part === "Code" ? null : part));
    };
    const warn = (event: BeforeUnloadEvent) => {
      project.copy.save();
      if (!project.copy.saved.peek() && project.offline()) event.preventDefault();
    };
    addEventListener("beforeunload", warn);
    return () => {
      project.opener.value = null;
      removeEventListener("beforeunload", warn);
    };
  }, [tabs]);
  const classOf = (part: Part) =>
    ["cx-part", part === away && "cx-away", part === front && "cx-front"].filter(Boolean).join(" ");
  return (
    <>
      <nav class="cx cx-tabs">
        {(["Chat", ...parts] as const).map((name) => (
          <button key={name} type="button" aria-pressed={front === name} onClick={() => setFront(name)}>
            {name}
          </button>
        ))}
      </nav>
      <section class="cx cx-editor cx-project" aria-label="Project">
        <div class="cx-editor-bar">
          {parts.length > 1 ? (
            <fieldset class="cx-part-switch" aria-label="Show">
              {parts.map((part) => (
                <button
                  key={part}
                  type="button"
                  aria-pressed={part !== away}
                  onClick={() => setAway(part === away ? null : part)}
                >
                  {part}
                </button>
              ))}
            </fieldset>
          ) : (
            <b>Project</b>
          )}
          <span class="cx-aside">
            {ended ? "Read only" : project.copy.saved.value ? "Saved" : problem ? "Not saved" : "Saving…"}
          </span>
          {!ended && <RunButtons project={project} />}
        </div>
        <div class="cx-parts">
          {preview && <div class={classOf("Preview")}>{preview}</div>}
          <div class={classOf("Code")}>
            <Workbench editable={project.copy} tabs={tabs} locked={ended} run={first && (() => project.run(first))} />
          </div>
        </div>
        {problem && <Banner tone="bad">{problem}</Banner>}
        {ran && (
          <Output
            ran={ran}
            onClose={() => {
              project.ran.value = null;
            }}
          />
        )}
      </section>
    </>
  );
}
