// Finds the notebook that holds a widget.

import type { INotebookTracker } from "@jupyterlab/notebook";
import type { NotebookBridge } from "../assistant/notebook/notebookBridge";
import { LabHost, type Services } from "./host";

/** Attaches to a widget's notebook bridge the notebook that holds it. A widget is drawn before it is put in its cell. */
export function attachToNotebook(
  notebooks: INotebookTracker,
  services: Services,
  element: HTMLElement,
  notebookBridge: NotebookBridge,
) {
  let host: LabHost | null = null;
  const release = () => {
    observer.disconnect();
    host?.detach();
    host = null;
  };
  const observer = new ResizeObserver(() => {
    const panel = notebooks.find(({ node }) => node.contains(element));
    if (!panel) return;
    observer.disconnect();
    host = new LabHost("cell", panel, notebookBridge, services);
    panel.disposed.connect(release);
  });
  observer.observe(element);
  return release;
}
