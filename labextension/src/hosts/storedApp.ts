// Entry point of the script that builds one page of an app in a replay, where no server has its files.

import { STORED_ROOT, type StoredPage } from "../preview/contract";
import { afterApp, locateElement, locateStyles, onLink, redirectLoads } from "../preview/inside/addresses";
import { reportErrors } from "../preview/inside/errors";
import { remember } from "../preview/inside/memory";
import { leaveFocusOutside, tell } from "../preview/inside/panel";
import { removeWebRtc } from "../preview/inside/webRtc";

const TYPES: Record<string, string> = {
  js: "text/javascript",
  mjs: "text/javascript",
  css: "text/css",
  html: "text/html",
  json: "application/json",
  svg: "image/svg+xml",
  wasm: "application/wasm",
};
const IMPORT = /(\b(?:from|import)\s*\(?\s*["'])(\.{0,2}\/[^"'\n]+)/g;
const NOT_FOUND = '<!doctype html><p>The project has no file for this address. <a href="/">Go to the first page</a>';

const data = document.querySelector("script[type='application/json']");
const { path, files }: StoredPage = JSON.parse(data?.textContent ?? "");
const made = new Map<string, string>();

/** Returns the file that an address names, if the project has it. */
function fileAt(url: string): string | undefined {
  if (!url.startsWith(STORED_ROOT)) return undefined;
  const name = new URL(url).pathname.slice(1).replace(/(%[0-9a-f]{2})+/gi, (bytes) => decodeURIComponent(bytes));
  const names = [name, `${name}.html`, `${name}index.html`, `${name}/index.html`];
  return names.find((each) => Object.hasOwn(files, each));
}

const addressOf = (name: string): string => STORED_ROOT + name.split("/").map(encodeURIComponent).join("/");

/** Returns an address that holds a file's own content, or the one that was written if there is no such file. */
function locate(written: string, base = document.baseURI): string {
  try {
    const name = written.startsWith("#") || !written ? undefined : fileAt(new URL(written, base).href);
    return name === undefined ? written : inlined(name);
  } catch {
    return written;
  }
}

function inlined(name: string): string {
  if (!made.has(name)) {
    made.set(name, "data:,"); // For style sheets that import each other.
    const [own, type] = [addressOf(name), TYPES[name.split(".").at(-1)?.toLowerCase() ?? ""]];
    let { text, base64 } = files[name] ?? {};
    if (text && type === "text/css") text = locateStyles(text, (url) => locate(url, own));
    // A module that is its own address has no folder, so it imports by the whole addresses in the import map.
    if (text && type === "text/javascript") {
      const code = text.replace(IMPORT, (_, before, url) => before + new URL(url, own).href);
      text = `${code.replaceAll("import.meta.url", JSON.stringify(own))}\n//# sourceURL=${own}`;
    }
    const encoded = encodeURIComponent(text ?? "").replace(/[()']/g, escape);
    made.set(
      name,
      base64
        ? `data:${type ?? "application/octet-stream"};base64,${base64}`
        : `data:${type ?? "text/plain"};charset=utf-8,${encoded}`,
    );
  }
  return made.get(name) as string;
}

function built(name: string | undefined): string {
  const source = name === undefined ? NOT_FOUND : (files[name]?.text ?? "");
  const page = new DOMParser().parseFromString(source, "text/html");
  for (const element of page.querySelectorAll("*")) locateElement(element, locate);
  const modules = Object.keys(files).filter((each) => /\.m?js$/i.test(each));
  const imports = Object.fromEntries(modules.map((each) => [addressOf(each), inlined(each)]));
  for (const own of page.querySelectorAll("script[type=importmap]")) {
    try {
      for (const [key, url] of Object.entries(JSON.parse(own.textContent).imports)) imports[key] = locate(`${url}`);
    } catch {}
    own.remove();
  }
  const map = JSON.stringify({ imports }).replaceAll("<", "\\u003c");
  return `<script type="importmap">${map}</${"script"}>${page.documentElement.outerHTML}`;
}

function go(url: string): void {
  tell(url.startsWith(STORED_ROOT) ? { kind: "go", path: url.slice(STORED_ROOT.length) } : { kind: "outside" });
}

const name = fileAt(STORED_ROOT + path);
for (const script of [data, document.currentScript]) script?.remove();
document.head.append(Object.assign(document.createElement("base"), { href: addressOf(name ?? "") }));
reportErrors(
  (text) =>
    text
      .replaceAll(STORED_ROOT, "")
      .replaceAll("about:srcdoc", name ?? "")
      .replace(/data:\S+/g, "…"),
  (url) => locate(url) !== url,
  STORED_ROOT,
);
remember();
removeWebRtc();
leaveFocusOutside();
redirectLoads(locate);
for (const method of ["pushState", "replaceState"] as const) {
  const usual = history[method].bind(history);
  history[method] = (state, unused) => usual(state, unused);
}
onLink((link, event) => {
  event.preventDefault();
  if (link.getAttribute("href")?.startsWith("#")) location.hash = link.hash;
  else go(link.href);
});
afterApp("submit", (event) => {
  const form = event.target as HTMLFormElement;
  if (form.getAttribute("method") === "dialog") return;
  event.preventDefault();
  go(new URL(form.getAttribute("action") ?? "", document.baseURI).href);
});
document.write(built(name));
