// The JupyterLab plugin that opens the manual. schema/manual.json puts its command in the Help menu.

import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import { labGlobals, listStudies } from "../docks/contract";
import { BASE } from "./bundle";

const COMMAND = "oz-jupyter:manual";

export const manual: JupyterFrontEndPlugin<void> = {
  id: "oz-jupyter:manual",
  description: "Opens the manual from the Help menu.",
  autoStart: true,
  activate(app) {
    // The manual would tell a participant how the assistant works. On a Hub, any user may be one.
    let ownServer = false;
    const offered = () => ownServer && !labGlobals.ozJupyterLab?.side.state.seat;
    app.commands.addCommand(COMMAND, {
      label: "Oz Manual",
      describedBy: { args: { type: "object", properties: {} } },
      isVisible: offered,
      execute: () => void window.open(`${BASE}manual/index.html`, "_blank", "noopener"),
    });
    void app.restored.then(async () => {
      ownServer = (await listStudies(BASE)).hub === false;
      app.commands.notifyCommandChanged(COMMAND);
    });
  },
};
