// A tab beside the participant's work, for their project's app.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { Message } from "@lumino/messaging";
import { Widget } from "@lumino/widgets";
import type { PreviewTab } from "../docks/contract";
import { assistantIcon } from "./icons";

class Tab extends Widget {
  protected onCloseRequest(message: Message): void {
    super.onCloseRequest(message);
    this.dispose();
  }
}

export function previewTab(app: JupyterFrontEnd): PreviewTab {
  let tab: Tab | null = null;
  return {
    show(label, mount) {
      if (!tab || tab.isDisposed) {
        tab = new Tab();
        tab.id = "project-preview";
        Object.assign(tab.title, { label, icon: assistantIcon, closable: true });
        tab.node.style.cssText = "min-width: 240px; background: var(--jp-layout-color0)";
        // Notebook's main area has room for one document only.
        app.shell.add(tab, app.name === "Jupyter Notebook" ? "left" : "main", { mode: "split-right", activate: false });
        tab.disposed.connect(mount(tab.node));
      }
      if (!tab.isVisible) app.shell.activateById(tab.id);
    },
    close: () => tab?.dispose(),
  };
}
