import type { INotebookTracker } from "@jupyterlab/notebook";
import type { Companion } from "../notebook/companion";
import { LabHost, type Services } from "./host";

/** Attaches to a widget's companion the notebook that holds it. A widget is drawn before it is put in its cell. */
export function adopt(notebooks: INotebookTracker, services: Services, element: HTMLElement, companion: Companion) {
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
    host = new LabHost("cell", panel, companion, services);
    panel.disposed.connect(release);
  });
  observer.observe(element);
  return release;
}
