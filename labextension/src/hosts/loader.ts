// This is the widget's `_esm`, which is saved in notebooks. So it only fetches the real bundle from the server.
import type { WidgetContext } from "./widget";

const RETRY_MS = 2000;

function render({ model, el }: WidgetContext): (() => void) | undefined {
  const config = document.getElementById("jupyter-config-data")?.textContent;
  if (!config) {
    el.textContent = "This panel needs JupyterLab. Run print(session.link()) and open that link in a browser.";
    return;
  }
  const base = `${JSON.parse(config).baseUrl}oz/`;
  const url = new URL(`${base}static/app.js`, location.href).href;
  let removed = false;
  let remove: (() => void) | undefined;

  async function load(tries: number): Promise<void> {
    // A browser remembers a failed import, so each try needs its own address.
    const app: typeof import("./widget") | null = await import(tries ? `${url}?${Date.now()}` : url).catch(() => null);
    const response = app ? null : await fetch(url, { method: "HEAD", cache: "no-store" }).catch(() => null);
    if (removed) return;
    if (app) {
      el.textContent = "";
      remove = app.mount({ model, el }, base);
      return;
    }
    el.textContent =
      response?.status === 404
        ? "Jupyter was started before oz-jupyter was installed. Restart Jupyter itself (not only the kernel), then run this cell again."
        : "Cannot reach the Jupyter server. Check that it is running and that you are logged in. Trying again…";
    setTimeout(() => removed || load(tries + 1), RETRY_MS);
  }

  el.textContent = "Loading…";
  load(0);
  return () => {
    removed = true;
    remove?.();
  };
}

export default { render };
