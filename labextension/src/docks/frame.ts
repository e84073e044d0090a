// Puts a panel inside JupyterLab's page.

import { type Address, socketUrl } from "../common/socket";
import { surviveTranslation } from "../common/translation";
import type { Seat } from "./contract";

/** Returns where and as whom a panel inside Jupyter connects. */
export function addressOf(base: string, panel: "assistant" | "operator" | "link" | "board", seat: Seat): Address {
  const url = socketUrl(`${base}socket`);
  // Unsent text is kept under the key after leaving, so it has only enough of a link to tell it from another.
  if ("link" in seat) {
    const { link, query } = seat;
    return { url, hello: { link }, key: JSON.stringify([panel, link.replace(/-\w+$/, "").slice(-8)]), query };
  }
  const role = panel === "assistant" ? "participant" : "owner";
  return { url, hello: { ...seat, role }, key: JSON.stringify([panel, seat.study, seat.session]) };
}

/** Adds an element whose keys and clipboard JupyterLab never acts on: there, "d d" deletes the cell. */
export function shieldedFrame(parent: Element, className: string): HTMLElement {
  const frame = Object.assign(document.createElement("div"), { className });
  // Focusable, so that a click on any part of it takes the keyboard away from the notebook.
  frame.tabIndex = -1;
  frame.dataset.lmSuppressShortcuts = "true";
  frame.dataset.jpSuppressContextMenu = "true";
  for (const type of ["keydown", "copy", "cut", "paste"]) {
    frame.addEventListener(type, (event) => event.stopPropagation());
  }
  surviveTranslation(frame);
  parent.append(frame);
  return frame;
}
