import { mountAssistant } from "../assistant/Assistant";
import type { GetLink } from "../common/protocol";
import { socketUrl } from "../common/socket";
import { mountLink } from "../link/Link";
import { mountOperator } from "../operator/Operator";
import "./widget.css";

interface Traits {
  panel: "assistant" | "operator" | "link";
  study: string;
  session: string | null;
  role: GetLink["role"];
}

export interface WidgetContext {
  model: { get<K extends keyof Traits>(name: K): Traits[K] };
  el: HTMLElement;
}

// Awaited here so that no panel is ever drawn without its styles.
await new Promise((resolve, reject) => {
  const href = new URL("app.css", import.meta.url).href;
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
  link.onload = resolve;
  link.onerror = reject;
  document.head.append(link);
});

/** Shows the panel that the widget names, on a socket of its own, and returns the function that removes it. */
export function mount({ model, el }: WidgetContext, base: string): () => void {
  const [panel, study, session] = [model.get("panel"), model.get("study"), model.get("session")];
  const role = panel === "assistant" ? "participant" : "owner";
  const address = {
    url: socketUrl(`${base}socket`),
    hello: { study, session, role } as const,
    key: JSON.stringify([panel, study, session]),
  };
  const frame = shieldedFrame();
  frame.className = `oz-frame oz-${panel}`;
  el.classList.add("oz-widget");
  el.append(frame);
  const remove =
    panel === "link"
      ? mountLink(frame, address, model.get("role"))
      : panel === "assistant"
        ? mountAssistant(frame, address).remove
        : mountOperator(frame, address);
  return () => {
    remove();
    frame.remove();
  };
}

/** An element whose keys and clipboard JupyterLab never acts on: there, "d d" deletes the cell. */
function shieldedFrame(): HTMLElement {
  const frame = document.createElement("div");
  // Focusable, so that a click on any part of it takes the keyboard away from the notebook.
  frame.tabIndex = -1;
  frame.dataset.lmSuppressShortcuts = "true";
  frame.dataset.jpSuppressContextMenu = "true";
  for (const type of ["keydown", "copy", "cut", "paste"]) {
    frame.addEventListener(type, (event) => event.stopPropagation());
  }
  return frame;
}
