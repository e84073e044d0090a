// This is the widget's `_esm`, which is saved in notebooks. So it only fetches the real bundle from the server.
import type { WidgetContext } from "./widget";

const RETRY_MS = 2000;

/** The kernel's end of the widget. */
interface Comm {
  send(message: unknown): void;
  on(event: "msg:custom", listener: (message: { url?: string; problem?: string }) => void): void;
}

/** Where Oz's extension is absent, the stand-alone page stands in. Its link comes in a message, which is never saved. */
function showPage({ model, el }: WidgetContext): void {
  const note = Object.assign(document.createElement("small"), { textContent: "Loading…" });
  el.replaceChildren(note);
  const comm = model as unknown as Comm;
  comm.on("msg:custom", ({ url, problem }) => {
    note.textContent = problem ?? "If no panel shows here, run print(session.link()) and open that link in a browser.";
    if (!url || el.querySelector("iframe")) return;
    const frame = Object.assign(document.createElement("iframe"), {
      src: url,
      title: "Chat",
      allow: "clipboard-write",
    });
    frame.style.cssText = "display: block; width: 100%; height: 520px; border: 1px solid #8884; border-radius: 10px";
    el.style.flex = "1";
    el.prepend(frame);
  });
  comm.send("link");
}

function render({ model, el }: WidgetContext): (() => void) | undefined {
  const config = document.getElementById("jupyter-config-data")?.textContent;
  if (!config) return void showPage({ model, el });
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
    if (response?.status === 404 && !/^Jupyter/.test(JSON.parse(config ?? "{}").appName))
      return showPage({ model, el });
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
