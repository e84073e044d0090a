// Entry point of the JupyterLab extension.

import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette, Notification } from "@jupyterlab/apputils";
import { ICompletionProviderManager } from "@jupyterlab/completer";
import { ILauncher } from "@jupyterlab/launcher";
import { INotebookCellExecutor, INotebookTracker } from "@jupyterlab/notebook";
import { labGlobals } from "../docks/contract";
import { attachToNotebook } from "./attach";
import { BUNDLE } from "./bundle";
import { InlineProvider } from "./completions";
import { assistantIcon } from "./icons";
import { manual } from "./manual";
import { operator } from "./operator";
import { LabSidePanel } from "./side";

const COMMAND = "oz-jupyter:assistant";

const assistant: JupyterFrontEndPlugin<void> = {
  id: "oz-jupyter:assistant",
  description: "Shows the assistant in the side bar, and connects it to a notebook.",
  autoStart: true,
  // All optional, since Voilà loads this too and has none of them.
  optional: [INotebookTracker, INotebookCellExecutor, ICompletionProviderManager, ILauncher, ICommandPalette],
  activate(
    app,
    notebooks: INotebookTracker | null,
    executor: INotebookCellExecutor | null,
    completer: ICompletionProviderManager | null,
    launcher: ILauncher | null,
    palette: ICommandPalette | null,
  ) {
    if (!notebooks || !executor) return;
    const show = (id: string) => app.shell.activateById(id);
    const services = { executor, inline: completer && new InlineProvider(app, completer), show };
    const side = new LabSidePanel(app, notebooks, services);
    labGlobals.ozJupyterLab = {
      side,
      attachToNotebook: (element, notebookBridge) => attachToNotebook(notebooks, services, element, notebookBridge),
    };
    app.commands.addCommand(COMMAND, {
      label: ({ isLauncher }) => (isLauncher ? "Assistant" : "Open Assistant"),
      caption: "Get help with your notebook",
      icon: ({ isLauncher }) => (isLauncher ? assistantIcon : undefined),
      describedBy: { args: { type: "object", properties: {} } },
      execute: () => side.show(),
    });
    launcher?.add({ command: COMMAND, args: { isLauncher: true }, category: "Other", rank: 10 });
    palette?.addItem({ command: COMMAND, category: "Assistant" });
  },
};

/** JupyterLab finds a new labextension on a reload, but the server loads its extensions only when it starts. */
const restartNotice: JupyterFrontEndPlugin<void> = {
  id: "oz-jupyter:restart-notice",
  description: "Says to restart Jupyter when it was started before oz-jupyter was installed.",
  autoStart: true,
  activate(app) {
    app.restored.then(async () => {
      const response = await fetch(BUNDLE, { method: "HEAD", cache: "no-store" }).catch(() => null);
      if (response?.status === 404) {
        Notification.warning("Restart Jupyter to use oz-jupyter: this server was started before the install.", {
          autoClose: false,
        });
      }
    });
  },
};

export default [assistant, operator, manual, restartNotice];
