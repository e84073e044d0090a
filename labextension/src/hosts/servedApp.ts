// Entry point of the script that runs first in each page of an app. The browser's sandbox and the page's policy are
// what confine the app. This only makes up for what they take away.

import { afterApp, onLink, redirectLoads } from "../preview/inside/addresses";
import { reportErrors } from "../preview/inside/errors";
import { remember } from "../preview/inside/memory";
import { leaveFocusOutside, onReload, tell } from "../preview/inside/panel";
import { removeWebRtc } from "../preview/inside/webRtc";

const root = new URL(/^.*?\/preview\/[0-9a-f]{32}\//.exec(location.href)?.[0] ?? location.href);

/** Returns an address that the app means for its own site, as one under its root. */
function locate(written: string): string {
  let url: URL;
  try {
    url = new URL(written, document.baseURI);
  } catch {
    return written;
  }
  if (!/^(http|ws)s?:$/.test(url.protocol) || !(url.host === root.host || url.hostname === "localhost")) return written;
  const inside = url.host === root.host && url.pathname.startsWith(root.pathname);
  const scheme = url.protocol.startsWith("ws") ? root.protocol.replace("http", "ws") : root.protocol;
  if (inside && url.protocol === scheme) return written;
  return `${scheme}//${root.host}${inside ? url.pathname : root.pathname + url.pathname.slice(1)}${url.search}${url.hash}`;
}

function followPages(): void {
  const arrived = () => tell({ kind: "page", path: location.href.slice(root.href.length) });
  arrived();
  for (const type of ["hashchange", "popstate"]) addEventListener(type, arrived);
  for (const name of ["pushState", "replaceState"] as const) {
    const usual = history[name].bind(history);
    history[name] = (state, unused, url) => {
      usual(state, unused, url && locate(String(url)));
      arrived();
    };
  }
  onLink((link, event) => {
    const url = new URL(locate(link.href));
    if (url.href.startsWith(root.href) && !link.hasAttribute("download")) {
      if (url.href === link.href && !/^_(blank|top|parent)$/.test(link.target)) return;
      location.assign(url);
    } else {
      tell({ kind: "outside" });
    }
    event.preventDefault();
  });
  afterApp("submit", ({ target }) => {
    const form = target as HTMLFormElement;
    const action = form.getAttribute("action");
    if (action) form.setAttribute("action", locate(action));
    if (form.getAttribute("target")?.startsWith("_")) form.removeAttribute("target");
  });
}

document.currentScript?.remove();
if (window.parent === window) {
  // Over plain HTTP the server cannot tell a tab from a frame, and in a tab the app could go to another site.
  stop();
  document.documentElement.textContent = "This preview opens only beside its chat.";
} else {
  const shorten = (text: string) => text.replaceAll(`${root}:`, "index.html:").replaceAll(root.href, "");
  reportErrors(shorten, (url) => locate(url) !== url, root.href);
  const keepScroll = remember();
  let leaving = false;
  onReload(() => {
    // One that is on its way out may have asked for its files already, so the panel must make a new frame.
    if (leaving) return;
    leaving = true;
    tell({ kind: "reloading" });
    keepScroll();
    // A reload would send a form again, but it is the only way to load an address that has a hash.
    if (location.href.includes("#")) location.reload();
    else location.replace(location.href);
  });
  leaveFocusOutside();
  redirectLoads(locate);
  followPages();
  removeWebRtc();
}
