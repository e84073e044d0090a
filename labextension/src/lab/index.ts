import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import { Notification } from "@jupyterlab/apputils";
import { PageConfig } from "@jupyterlab/coreutils";

/** JupyterLab finds a new labextension on a reload, but the server loads its extensions only when it starts. */
const restartNotice: JupyterFrontEndPlugin<void> = {
  id: "oz-jupyter:restart-notice",
  description: "Says to restart Jupyter when it was started before oz-jupyter was installed.",
  autoStart: true,
  activate(app) {
    app.restored.then(async () => {
      const bundle = `${PageConfig.getBaseUrl()}oz/static/app.js`;
      const response = await fetch(bundle, { method: "HEAD", cache: "no-store" }).catch(() => null);
      if (response?.status === 404) {
        Notification.warning("Restart Jupyter to use oz-jupyter: this server was started before the install.", {
          autoClose: false,
        });
      }
    });
  },
};

export default [restartNotice];
