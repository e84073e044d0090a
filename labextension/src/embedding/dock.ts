// Holds the frame in the researcher's page: over it, beside it, or under it.

import { Stored } from "../common/storage";
import type { Layout } from "./contract";

/** The server wraps embed.js in these, since they are needed when no frame loads. */
declare const DOCK_WORDS: { tag: string; title: string; failed: string };

const WIDTH = "400px";
const STYLES = `
  dialog {
    all: initial; position: fixed; z-index: 2147483647; inset: 0; display: block; overflow: hidden;
    background: Canvas; color: CanvasText; color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif;
  }
  .dock { left: auto; width: ${WIDTH}; box-shadow: -1px 0 #8886; }
  .bar { top: auto; max-height: 60%; box-shadow: 0 -1px #8886; }
  .none { visibility: hidden; }
  iframe { display: block; width: 100%; height: 100%; border: 0; }
  p { position: absolute; inset: 0; display: grid; place-items: center; margin: 0; padding: 0 1em; background: inherit; }
  p:empty { display: none; }`;

/** The place of the frame. It is outside the body, which a page may replace, and out of reach of the page's styles. */
export class Dock {
  readonly element = document.createElement("div");
  readonly frame = Object.assign(document.createElement("iframe"), {
    allow: "clipboard-write; microphone; display-capture; autoplay",
  });
  readonly narrow = matchMedia("(max-width: 799px)");
  private readonly dialog = document.createElement("dialog");
  private readonly notice = document.createElement("p");
  /** The next page of the app starts as this one was, so that nothing jumps. */
  private readonly last: Stored<Layout>;
  private layout: Layout;

  constructor(seat: string) {
    this.last = new Stored(`assistant:layout:${seat.slice(0, 8)}`);
    this.layout = this.last.read() ?? "cover";
    const [shadow, sheet] = [this.element.attachShadow({ mode: "open" }), new CSSStyleSheet()];
    sheet.replaceSync(STYLES);
    shadow.adoptedStyleSheets = [sheet];
    this.element.dataset.private = "";
    this.element.style.setProperty("display", "contents", "important");
    this.notice.role = "status";
    this.notice.dir = "auto";
    this.entitle(DOCK_WORDS);
    this.dialog.append(this.frame, this.notice);
    shadow.append(this.dialog);
    document.documentElement.append(this.element);
    // A framework that draws the whole document drops what it does not know.
    new MutationObserver(() => {
      if (this.element.isConnected) return;
      document.documentElement.append(this.element);
      this.draw();
    }).observe(document.documentElement, { childList: true });
    // Escape must not lift a consent form.
    this.dialog.addEventListener("close", () => this.dialog.open || this.draw());
    this.narrow.addEventListener("change", () => this.draw());
    this.draw();
  }

  place(layout: Layout): void {
    this.layout = layout;
    this.last.write(layout);
    this.draw();
  }

  entitle({ title, tag }: { title: string; tag: string }): void {
    this.frame.title = this.dialog.ariaLabel = title;
    this.dialog.lang = tag;
  }

  /** Says that the frame did not load, or shows the frame again. */
  showFailure(failed: boolean): void {
    this.notice.textContent = failed ? DOCK_WORDS.failed : "";
  }

  private draw(): void {
    const { dialog, layout } = this;
    const covers = layout === "cover" || (layout === "dock" && this.narrow.matches);
    const bar = typeof layout === "number";
    dialog.className = covers ? "" : bar ? (layout ? "bar" : "none") : "dock";
    dialog.style.height = bar ? `${layout}px` : "";
    // As a modal dialog it is above all that the page has, and keeps the keyboard out of the page.
    if (dialog.open && dialog.matches(":modal") !== covers) dialog.close();
    if (covers && !dialog.open) dialog.showModal();
    else if (!dialog.open) dialog.setAttribute("open", "");
    const { style } = document.documentElement;
    const [right, bottom] = [layout === "dock" && !covers ? WIDTH : "0px", bar ? `${layout}px` : "0px"];
    style.setProperty("--assistant-right", right);
    style.setProperty("--assistant-bottom", bottom);
    style.marginRight = right === "0px" ? "" : right;
    style.paddingBottom = bottom === "0px" ? "" : bottom;
  }
}
