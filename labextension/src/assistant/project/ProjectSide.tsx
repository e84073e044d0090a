// The project beside the chat on the participant's page.

import { useEffect, useState } from "preact/hooks";
import { Banner } from "../../common/Panel";
import { useWords } from "../../language/context";
import { Preview } from "../../preview/Preview";
import { Output } from "../../project/Output";
import type { Tabs } from "../../project/tabs";
import { Workbench } from "../../project/Workbench";
import type { ProjectStore } from "./projectStore";
import { RunButtons } from "./RunButtons";
import "./projectSide.css";

type Part = "code" | "preview";

export function ProjectSide({ project, tabs }: { project: ProjectStore; tabs: Tabs }) {
  const t = useWords();
  const [ended, page] = [project.ended.value, project.files.page.value];
  const preview = page?.preview && <Preview ask={project.ask} project={page} onErrors={project.appErrors.set} />;
  // A phone has room for one thing, and a larger screen for all that is not put away.
  const [front, setFront] = useState<Part | "chat">("chat");
  const [away, setAway] = useState<Part | null>(null);
  const parts: Part[] = preview ? ["preview", "code"] : ["code"];
  const [ran, problem, [first]] = [
    project.ran.value,
    project.copy.problem.value,
    project.files.page.value?.buttons ?? [],
  ];
  useEffect(() => {
    project.opener.value = (path) => {
      tabs.show(path);
      setFront("code");
      setAway((part) => (part === "code" ? null : part));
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
        {(["chat", ...parts] as const).map((name) => (
          <button key={name} type="button" aria-pressed={front === name} onClick={() => setFront(name)}>
            {t(name)}
          </button>
        ))}
      </nav>
      <section class="cx cx-editor cx-project" aria-label={t("project")}>
        <div class="cx-editor-bar">
          {parts.length > 1 ? (
            <fieldset class="cx-part-switch" aria-label={t("show")}>
              {parts.map((part) => (
                <button
                  key={part}
                  type="button"
                  aria-pressed={part !== away}
                  onClick={() => setAway(part === away ? null : part)}
                >
                  {t(part)}
                </button>
              ))}
            </fieldset>
          ) : (
            <b>{t("project")}</b>
          )}
          <span class="cx-aside">
            {ended ? t("read_only") : project.copy.saved.value ? t("saved") : problem ? t("not_saved") : t("saving")}
          </span>
          {!ended && <RunButtons project={project} />}
        </div>
        <div class="cx-parts">
          {preview && <div class={classOf("preview")}>{preview}</div>}
          <div class={classOf("code")}>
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
