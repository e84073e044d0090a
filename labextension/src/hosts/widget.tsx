// Entry point of the panels inside Jupyter.

import type { GetLink } from "../common/protocol";
import { addressOf, shieldedFrame } from "../docks/frame";
import { mountInCell } from "../docks/InCell";
import { mountLink } from "../link/Link";
import { mountOperator } from "../operator/Operator";
import { mountClass } from "../training/Class";
import "./widget.css";
import "../docks/docks.css";

export { mountSide } from "../docks/Side";
export { mountTab } from "../docks/Tab";

interface Traits {
  panel: "assistant" | "operator" | "link" | "board";
  study: string;
  session: string | null;
  role: GetLink["role"];
  app: string | null;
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
  el.classList.add("oz-widget");
  if (panel === "assistant") return mountInCell(el, base, { study, session });
  const address = addressOf(base, panel, { study, session: panel === "link" ? null : session });
  const frame = shieldedFrame(el, `oz-frame oz-${panel}`);
  const remove = {
    link: () => mountLink(frame, address, { role: model.get("role"), session, app: model.get("app") }),
    board: () => mountClass(frame, { ...address, hello: { ...address.hello, board: true } }),
    operator: () => mountOperator(frame, address),
  }[panel]();
  return () => {
    remove();
    frame.remove();
  };
}
