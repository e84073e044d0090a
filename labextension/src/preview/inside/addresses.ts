// Leads the addresses that an app's code makes to where its files really are.

/** Returns the address to use in place of one that the app wrote. */
export type Locate = (url: string) => string;

const LOADERS = "img, script, link, source, audio, video, track, input, image, use";
const PROPERTIES = [
  [HTMLImageElement, "src"],
  [HTMLScriptElement, "src"],
  [HTMLMediaElement, "src"],
  [HTMLSourceElement, "src"],
  [HTMLLinkElement, "href"],
] as const;
/** A proxy in front may add a login under the usual name, so the server passes on only this one. */
const AUTHORIZATION = "X-App-Authorization";

/** Returns styles with each of their addresses located. */
export const locateStyles = (css: string, locate: Locate): string =>
  css.replace(/(url\(\s*["']?|@import\s*["'])([^"')]+)/gi, (_, before, url) => before + locate(url));

/** Locates the addresses in one element. */
export function locateElement(element: Element, locate: Locate): void {
  for (const name of element.matches(LOADERS) ? ["src", "href", "poster", "style"] : ["style"]) {
    const old = element.getAttribute(name);
    const located = old && (name === "style" ? locateStyles(old, locate) : locate(old));
    if (located && located !== old) element.setAttribute(name, located);
  }
  const css = element.localName === "style" && element.textContent;
  if (css && locateStyles(css, locate) !== css) element.textContent = locateStyles(css, locate);
}

/** Has everything that loads a file go through `locate`. */
export function redirectLoads(locate: Locate): void {
  const { fetch } = window;
  window.fetch = async (input, options) => {
    const asked = new Request(input instanceof Request ? input : locate(String(input)), options);
    const { method, headers, signal, redirect } = asked;
    const own = new Headers([...headers].map(([name, value]) => [renamed(name), value] as [string, string]));
    const body = /^(GET|HEAD)$/.test(method) ? null : await asked.blob();
    return fetch(locate(asked.url), { method, headers: own, signal, redirect, body, credentials: "omit" });
  };
  const request = XMLHttpRequest.prototype;
  const { open, setRequestHeader } = request;
  request.open = function (this: XMLHttpRequest, method: string, url: string | URL, ...rest: unknown[]) {
    Reflect.apply(open, this, [method, locate(String(url)), ...rest]);
  };
  request.setRequestHeader = function (name, value) {
    setRequestHeader.call(this, renamed(name), value);
  };
  Object.defineProperty(request, "withCredentials", { get: () => false, set() {} });

  construct("WebSocket", (url, protocols) => [locate(String(url)), protocols]);
  construct("EventSource", (url) => [locate(String(url))]);
  construct("Audio", (url) => (url ? [locate(String(url))] : []));
  // A worker must have its page's origin, which only one that is made from text can.
  construct("Worker", (url, options) => {
    if (/^(blob|data):/.test(String(url))) return [url, options];
    const source = JSON.stringify(new URL(locate(String(url)), document.baseURI));
    const code = (options as WorkerOptions)?.type === "module" ? `import ${source}` : `importScripts(${source})`;
    return [`data:text/javascript,${encodeURIComponent(code)}`, options];
  });

  for (const [{ prototype }, name] of PROPERTIES) {
    const usual = Object.getOwnPropertyDescriptor(prototype, name);
    Object.defineProperty(prototype, name, {
      ...usual,
      set(url) {
        // Or the browser hides a script's errors from the page, and an image's pixels.
        if ("crossOrigin" in this) this.crossOrigin = "anonymous";
        usual?.set?.call(this, locate(String(url)));
      },
    });
  }
  new MutationObserver((records) => {
    for (const { target, addedNodes } of records) {
      if (target instanceof Element) locateElement(target, locate);
      for (const node of addedNodes) {
        if (!(node instanceof Element)) continue;
        for (const element of [node, ...node.querySelectorAll(`${LOADERS}, style, [style]`)])
          locateElement(element, locate);
      }
    }
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["src", "href", "poster", "style"] });
}

const renamed = (header: string): string => (/^authorization$/i.test(header) ? AUTHORIZATION : header);

function construct(name: "WebSocket" | "EventSource" | "Audio" | "Worker", fit: (...given: unknown[]) => unknown[]) {
  const fitted = new Proxy(window[name], {
    construct: (target, given, subclass) => Reflect.construct(target, fit(...given), subclass),
  });
  Object.assign(window, { [name]: fitted });
}

/** Calls `follow` for each click on a link that the app has not handled itself. */
export function onLink(follow: (link: HTMLAnchorElement, event: MouseEvent) => void): void {
  afterApp("click", (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (link?.hasAttribute("href") && link.protocol !== "javascript:") follow(link, event);
  });
}

/** Listens for an event after all of the app's own listeners, unless one of them has prevented it. */
export function afterApp<K extends "click" | "submit">(type: K, listener: (event: WindowEventMap[K]) => void): void {
  const last = (event: WindowEventMap[K]) => event.defaultPrevented || listener(event);
  const queue = () => {
    removeEventListener(type, last);
    addEventListener(type, last);
  };
  addEventListener(type, queue, true);
}
