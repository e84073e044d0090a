// Runs a researcher's own interface: one ES module whose default export is {render({el, oz})}.

/** A researcher's module, once it has been imported. */
export interface Loaded {
  url: string;
  render(given: { el: HTMLElement; oz: object; signal: AbortSignal }): unknown;
}

const NAME = "your interface";

/** Returns an error of a researcher's module as text. */
export function describe(error: unknown, url = "\0"): string {
  const place = (error as Error | null)?.stack?.split(url)[1]?.match(/^:(\d+)/)?.[1];
  return `${String(error).replaceAll(url, NAME)}${place ? ` (line ${place})` : ""}`.slice(0, 2000);
}

/** Imports a researcher's module from its source. Rejects with what to tell the researcher. */
export async function loadModule(source: string, load = (url: string) => import(url)): Promise<Loaded> {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  try {
    const { default: given } = await load(url);
    const exported = typeof given === "function" ? await given() : given;
    if (typeof exported?.render !== "function") throw "It must end with: export default { render({ el, oz }) { … } }";
    return { url, render: (context) => exported.render(context) };
  } catch (error) {
    throw describe(error, url);
  } finally {
    URL.revokeObjectURL(url);
  }
}

/**
 * Runs a module until `signal` aborts, and resolves to whether `render` succeeded.
 * Each of its errors goes to `fail`.
 */
export async function runModule(
  module: Loaded,
  el: HTMLElement,
  oz: object,
  signal: AbortSignal,
  fail: (message: string) => void,
): Promise<boolean> {
  const caught = (event: ErrorEvent | PromiseRejectionEvent) => {
    const error = "reason" in event ? event.reason : event.error;
    if (!("filename" in event && event.filename === module.url) && !error?.stack?.includes(module.url)) return;
    event.preventDefault();
    fail(describe(error, module.url));
  };
  el.ownerDocument.defaultView?.addEventListener("error", caught, { signal });
  el.ownerDocument.defaultView?.addEventListener("unhandledrejection", caught, { signal });
  try {
    const cleanup = await module.render({ el, oz, signal });
    const clean = () => {
      try {
        if (typeof cleanup === "function") cleanup();
      } catch (error) {
        fail(describe(error, module.url));
      }
    };
    if (signal.aborted) clean();
    else signal.addEventListener("abort", clean);
    return true;
  } catch (error) {
    fail(describe(error, module.url));
    return false;
  }
}
