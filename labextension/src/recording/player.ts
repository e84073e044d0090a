// Draws a recorded page. A recording is a stranger's HTML, so nothing in it may run, or fetch anything.

import { Replayer } from "@rrweb/replay";

type RecordedEvent = Exclude<Parameters<Replayer["addEvent"]>[0], string>;

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'";
/** rrweb's own frame is made inside this page, so it has the same sandbox and policy. */
const STAGE = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}"><style>
  body { margin: 0; overflow: hidden }
  iframe { border: 0; background: #fff }
  .replayer-mouse {
    position: absolute; width: 18px; height: 18px; margin: -11px; border: 2px solid #fff; border-radius: 50%;
    background: #e11d48b0; box-shadow: 0 0 3px #000;
  }
  .replayer-mouse:not([style]) { display: none }
</style><body>`;
const [SNAPSHOT, CHANGE, META] = [2, 3, 4];
/** Changes to the document and its styles, the pointer, scrolling, size and fields. Not media, canvases or fonts. */
const DRAWN_CHANGES = new Set([0, 1, 2, 3, 4, 5, 6, 8, 12, 13, 15]);
/** A policy does not stop all that these can do, such as opening a connection ahead of time. */
const DISARMED = /^(link|meta|base|script|object|embed)$/i;

export interface Player {
  /** Adds the next piece of the take, and shows the page as it was at the end of that. */
  add(piece: string): void;
  remove(): void;
}

/** Shows one take in `holder`, at the holder's width. */
export async function openPlayer(holder: HTMLElement): Promise<Player> {
  const stage = Object.assign(document.createElement("iframe"), { title: "The participant’s page", inert: true });
  stage.sandbox.add("allow-same-origin");
  stage.srcdoc = STAGE;
  stage.style.cssText = "position: absolute; border: 0; transform-origin: 0 0; visibility: hidden";
  await new Promise((resolve) => holder.appendChild(stage).addEventListener("load", resolve, { once: true }));

  const root = stage.contentDocument?.body;
  const options = { liveMode: true, mouseTail: false, triggerFocus: false, useVirtualDom: false, showWarning: false };
  const replayer = new Replayer([], { root, ...options });
  // Whatever is older than this is drawn at once.
  replayer.startLive(Number.MAX_SAFE_INTEGER);
  let size = { width: 0, height: 0 };
  const fit = () => {
    const { width, height } = size;
    if (!(width > 0 && height > 0)) return;
    // The strip that the docked panel had is empty in a recording.
    const strip = replayer.iframe.contentDocument?.documentElement?.style.getPropertyValue("--assistant-right");
    const scale = Math.min(holder.clientWidth / Math.max(width - (Number.parseFloat(strip ?? "") || 0), 1), 1);
    Object.assign(stage.style, { width: `${width}px`, height: `${height}px`, scale: `${scale}`, visibility: "" });
    holder.style.height = `${height * scale}px`;
  };
  replayer.on("resize", (given) => {
    size = given as typeof size;
    fit();
  });
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  observer.observe(holder);

  let rest = "";
  return {
    add(piece) {
      const lines = (rest + piece).split("\n");
      rest = lines.pop() ?? "";
      for (const event of lines.map(readEvent)) if (event) replayer.addEvent(event);
      // rrweb draws in a microtask, and leaves the pointer where it was until it hears this.
      queueMicrotask(() => {
        (replayer as unknown as { emitter: { emit(name: string): void } }).emitter.emit("flush");
        fit();
      });
    },
    remove() {
      observer.disconnect();
      replayer.destroy();
      stage.remove();
    },
  };
}

/** Returns the event on a line, if it is one that is safe to draw. */
function readEvent(line: string): RecordedEvent | null {
  try {
    const event = JSON.parse(line, (key, value) => {
      if (key === "tagName" && typeof value !== "string") return "template";
      const inlined = /^link$/i.test(value?.tagName) && value.attributes?._cssText;
      if (inlined) return { ...value, tagName: "style" };
      return DISARMED.test(value?.tagName) ? { ...value, tagName: "template", childNodes: [] } : value;
    });
    const drawn = event.type === CHANGE ? DRAWN_CHANGES.has(event.data.source) : [SNAPSHOT, META].includes(event.type);
    return drawn ? event : null;
  } catch {
    return null;
  }
}
