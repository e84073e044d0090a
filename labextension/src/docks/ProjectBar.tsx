// The project in the side panel: its folder, Run and Test with their output, and the files that are left out.

import type { Progress } from "../assistant/procedure/progress";
import type { ProjectStore } from "../assistant/project/projectStore";
import { RunButtons } from "../assistant/project/RunButtons";
import { Banner, Panel } from "../common/Panel";
import { useWords } from "../language/context";
import { Output } from "../project/Output";
import type { ProjectFolders } from "./folderContract";
import type { ProjectFolder } from "./projectFolder";
import "./projectBar.css";

const MOST_NAMED = 5;

export interface ProjectBarProps {
  project: ProjectStore;
  progress: Progress;
  folder: ProjectFolder;
  folders: ProjectFolders;
}

export function ProjectBar({ project, progress, folder, folders }: ProjectBarProps) {
  const t = useWords();
  const sync = folder.sync.value;
  if (!sync || progress.page.value?.paused) return null;
  const [ran, problem, leftOut] = [project.ran.value, project.copy.problem.value, sync.problems.value];
  const close = () => {
    project.ran.value = null;
  };
  return (
    <>
      {!sync.place.only && (
        <Panel kind="oz-bar">
          <div>
            {sync.filled.value ? (
              <span>
                {t.around("your_files", {
                  folder: (
                    <button type="button" class="oz-quiet" translate={false} onClick={() => folders.show(sync.place)}>
                      {sync.place.name}
                    </button>
                  ),
                })}
              </span>
            ) : (
              <span role="status">{t("getting_files")}</span>
            )}
            <RunButtons project={project} />
          </div>
        </Panel>
      )}
      {(ran || problem || leftOut.length > 0) && (
        <Panel kind="oz-project-news">
          {problem && <Banner tone="bad">{problem}</Banner>}
          {leftOut.length > 0 && (
            <Banner tone="warn">
              {t("files_out_of_step")} {leftOut.slice(0, MOST_NAMED).join(" ")}
              {leftOut.length > MOST_NAMED && ` ${t("more_problems")}`}
            </Banner>
          )}
          {ran && <Output ran={ran} onClose={close} />}
        </Panel>
      )}
    </>
  );
}
