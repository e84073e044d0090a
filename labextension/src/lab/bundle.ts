// Loads the panels from the server.

import { PageConfig } from "@jupyterlab/coreutils";

type Bundle = typeof import("../hosts/widget");

const RETRY_MS = 2000;

export const BASE = `${PageConfig.getBaseUrl()}oz/`;
export const BUNDLE = `${BASE}static/app.js`;

/** The panels come from the server, and only once one is opened. Until then, `element` says what is happening. */
export async function loadInto(element: HTMLElement): Promise<Bundle> {
  const note = Object.assign(document.createElement("p"), { textContent: "Loading…", role: "status" });
  note.style.cssText = "margin: 2em; text-align: center; color: var(--jp-ui-font-color1)";
  element.append(note);
  for (let tries = 0; ; tries++) {
    // A browser remembers a failed import, so each try needs its own address.
    const url = tries ? `${BUNDLE}?${Date.now()}` : BUNDLE;
    const bundle: Bundle | null = await import(/* webpackIgnore: true */ url).catch(() => null);
    if (bundle) {
      note.remove();
      return bundle;
    }
    note.textContent = "This could not be loaded. Check that Jupyter is running, or restart it. Trying again…";
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
