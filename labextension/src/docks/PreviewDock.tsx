// Shows a project's app inside Jupyter: in a tab for the side panel, and under the chat in a cell.

import { render } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { ProjectStore } from "../assistant/project/projectStore";
import { Panel } from "../common/Panel";
import { useWords, WordsContext } from "../language/context";
import { Preview } from "../preview/Preview";
import type { PreviewTab } from "./contract";
import { shieldedFrame } from "./frame";

function ProjectPreview({ project }: { project: ProjectStore }) {
  const page = project.files.page.value;
  return page?.preview ? <Preview ask={project.ask} project={page} onErrors={project.appErrors.set} /> : null;
}

/** Shows the app in `parent` whenever the project has one, and returns the function that removes it. */
export function mountPreview(parent: Element, project: ProjectStore, className: string): () => void {
  const frame = shieldedFrame(parent, `oz-frame ${className}`);
  render(
    <WordsContext.Provider value={project.t}>
      <ProjectPreview project={project} />
    </WordsContext.Provider>,
    frame,
  );
  return () => {
    render(null, frame);
    frame.remove();
  };
}

/** Opens the tab for each project that has an app, and offers it again in case they have closed it. */
export function PreviewOffer({ project, tab }: { project: ProjectStore; tab: PreviewTab }) {
  const t = useWords();
  const page = project.files.page.value;
  const number = page?.preview ? page.number : null;
  const show = () => tab.show(t("preview"), (element) => mountPreview(element, project, "oz-app-tab"));
  useLayoutEffect(() => {
    if (number === null) return undefined;
    show();
    return () => tab.close();
  }, [number]);
  return number === null ? null : (
    <Panel kind="oz-bar">
      <div>
        <span>{t("preview_in_tab")}</span>
        <button type="button" class="oz-quiet" onClick={show}>
          {t("show_preview")}
        </button>
      </div>
    </Panel>
  );
}
