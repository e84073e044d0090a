// Tells the panel what goes wrong in an app.

import { LONGEST_ERROR } from "../contract";
import { tell } from "./panel";

const MOST_TOLD = 200;
const STACK_LINES = 4;

function described(value: unknown): string {
  if (value instanceof Error) {
    const frames = (value.stack ?? "").split("\n").filter((line) => /:\d+:\d+\)?$/.test(line));
    return [String(value), ...frames.slice(0, STACK_LINES).map((line) => `  ${line.trim()}`)].join("\n");
  }
  try {
    return typeof value === "object" ? JSON.stringify(value) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/**
 * `shorten` puts a file's path in place of its address. `mended` says whether an address is one that is put right
 * after the browser has tried it. The app's own addresses start with `root`.
 */
export function reportErrors(shorten: (text: string) => string, mended: (url: string) => boolean, root: string): void {
  const told = new Set<string>();

  function report(whole: string): void {
    const text = shorten(whole).slice(0, LONGEST_ERROR);
    if (told.has(text) || told.size >= MOST_TOLD) return;
    told.add(text);
    tell({ kind: "error", text });
  }

  // Any other address is named by the breach of the policy.
  const failed = (url: string) =>
    (url.startsWith(root) || url.startsWith("data:")) && !mended(url) && report(`Failed to load ${url}`);
  addEventListener(
    "error",
    (event: Event) => {
      if (event instanceof ErrorEvent) {
        const text = event.error instanceof Error ? described(event.error) : event.message;
        const placed = !event.filename || text.includes(event.filename);
        report(placed ? text : `${text}\n  at ${event.filename}:${event.lineno}:${event.colno}`);
      } else {
        const { currentSrc, src, href } = event.target as Partial<HTMLImageElement & HTMLLinkElement>;
        const url = currentSrc || src || href;
        if (typeof url === "string" && url && url !== document.baseURI) failed(url);
      }
    },
    true,
  );
  addEventListener("unhandledrejection", ({ reason }) => report(`Unhandled rejection: ${described(reason)}`));
  addEventListener("securitypolicyviolation", ({ blockedURI }) => {
    if (blockedURI.startsWith(root)) failed(blockedURI);
    else if (/^(http|ws)/.test(blockedURI) && !mended(blockedURI)) report(`The preview has no network: ${blockedURI}`);
  });
  // Only this names a module that another imports, or an image in a style sheet.
  new PerformanceObserver((list) => {
    for (const { name, responseStatus, initiatorType } of list.getEntries() as PerformanceResourceTiming[]) {
      if (responseStatus < 400 || !responseStatus) continue;
      if (/fetch|xmlhttp/.test(initiatorType)) report(`The request for ${name} got status ${responseStatus}`);
      else failed(name);
    }
  }).observe({ type: "resource" });
  const log = console.error;
  console.error = (...values) => {
    report(values.map(described).join(" "));
    log(...values);
  };
}
