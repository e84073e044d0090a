// The sandboxed frame in which an app runs.

import { signal } from "@preact/signals";
import { IN_ENGLISH } from "../language/words";
import { type AppMemory, type FromApp, LONGEST_ERROR, MOST_ERRORS, memoryIn, RELOAD, STORED_ROOT } from "./contract";

const SANDBOX = "allow-scripts allow-forms allow-modals allow-pointer-lock";
const FILL = "display: block; width: 100%; height: 100%; border: 0";
/** A page with no address of its own inherits this base, and could otherwise read Jupyter's address. */
const OUTER = `<!doctype html><base href="${STORED_ROOT}">`;
const LONGEST_PATH = 2000;
/** An app that leaves again this soon would do so for ever. */
const LOOP_MS = 1000;
const ANSWER_MS = 300;

/** Where an app's pages come from. */
export interface AppSource {
  /** The only addresses that the frame may go to. */
  allowed: string;
  /** The document that the frame is in may frame other sites, so it needs one of its own. */
  nested: boolean;
  page(path: string): { src?: string; srcdoc?: string };
}

/**
 * Shows an app, and keeps its page, its storage and its errors. A sandbox does not stop a frame from going to another
 * site with data in the address. Only the policy of the document around it does.
 */
export class AppFrame {
  readonly path = signal("");
  readonly errors = signal<readonly string[]>([]);
  readonly notice = signal<string | null>(null);
  memory: AppMemory = memoryIn("");
  onMemory = () => {};
  private frame: HTMLIFrameElement | null = null;
  private outer: HTMLIFrameElement | null = null;
  private around: HTMLElement | null = null;
  private source: AppSource | null = null;
  private listening = new AbortController();
  private scroll: [number, number] | undefined;
  private stoppedAt = Number.NEGATIVE_INFINITY;
  /** The address of the app's first page, when the frame was made. */
  private root: string | undefined;
  private overdue: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly t = IN_ENGLISH) {}

  /** Loads the page that it was on afresh, in `holder`. */
  show(holder: HTMLElement, source: AppSource): void {
    const same = this.source?.nested === source.nested && this.source.allowed === source.allowed;
    if (!same) this.hide();
    this.source = source;
    if (same) this.reload();
    else if (source.nested) this.nest(holder, source);
    else this.settleIn(holder, source);
  }

  hide(): void {
    this.listening.abort();
    clearTimeout(this.overdue);
    this.frame?.remove();
    this.outer?.remove();
    this.frame = this.around = this.source = this.outer = null;
    this.errors.value = [];
  }

  go(path: string): void {
    this.path.value = path.slice(0, LONGEST_PATH);
    this.scroll = undefined;
    this.load();
  }

  /** Asks the page to reload itself, which is quicker than a new frame, and shows no blank in between. */
  private reload(): void {
    const unanswered = this.overdue !== undefined;
    if (!this.root || this.root !== this.source?.page("").src || unanswered) {
      this.load();
    } else {
      this.frame?.contentWindow?.postMessage(RELOAD, "*");
      this.overdue = setTimeout(() => this.load(), ANSWER_MS);
    }
  }

  load(): void {
    if (!this.around || !this.source) return;
    this.root = this.source.page("").src;
    const frame = this.around.ownerDocument.createElement("iframe");
    frame.setAttribute("sandbox", SANDBOX);
    frame.style.cssText = `${FILL}; background: white; color-scheme: light`;
    const name = JSON.stringify({ ...this.memory, scroll: this.scroll });
    Object.assign(
      frame,
      { title: this.t("preview"), name, referrerPolicy: "no-referrer" },
      this.source.page(this.path.peek()),
    );
    // A new frame, since one whose app is stuck in a loop would not go, and so that Back has no more steps.
    this.frame?.remove();
    this.around.append(frame);
    this.frame = frame;
    this.startAfresh();
  }

  private startAfresh(): void {
    clearTimeout(this.overdue);
    this.overdue = undefined;
    this.errors.value = [];
    this.notice.value = null;
  }

  private nest(holder: HTMLElement, source: AppSource): void {
    const outer = Object.assign(document.createElement("iframe"), { title: this.t("app"), srcdoc: OUTER });
    outer.style.cssText = FILL;
    // Again whenever Jupyter moves it, which empties it.
    outer.onload = () => {
      const body = outer.contentDocument?.body;
      if (!body || this.outer !== outer) return;
      body.style.cssText = "margin: 0; height: 100vh; overflow: hidden";
      this.settleIn(body, source);
    };
    this.outer = outer;
    holder.append(outer);
  }

  private settleIn(around: HTMLElement, { allowed }: AppSource): void {
    const page = around.ownerDocument;
    const content = `frame-src ${allowed}`;
    if (![...page.head.querySelectorAll("meta")].some((meta) => meta.content === content))
      page.head.append(Object.assign(page.createElement("meta"), { httpEquiv: "Content-Security-Policy", content }));
    this.listening.abort();
    this.listening = new AbortController();
    const { signal } = this.listening;
    page.defaultView?.addEventListener(
      "message",
      ({ source, data }) => source && source === this.frame?.contentWindow && this.receive(data ?? {}),
      { signal },
    );
    page.addEventListener(
      "securitypolicyviolation",
      ({ effectiveDirective, blockedURI }) => {
        const alone = page.querySelectorAll("iframe[sandbox]").length === 1;
        if (effectiveDirective === "frame-src" && (alone || page.activeElement === this.frame))
          this.stopped(blockedURI);
      },
      { signal },
    );
    this.around = around;
    this.load();
  }

  /** The app has set its `location` to an address that is not its own. On this host, it meant a path from its root. */
  private stopped(address: string): void {
    const looping = performance.now() - this.stoppedAt < LOOP_MS;
    const own = address.startsWith(`${location.origin}/`);
    if (own) {
      this.go(address.slice(location.origin.length + 1));
    } else {
      if (!looping) this.load();
      this.notice.value = this.t("preview_outside");
      this.stoppedAt = performance.now();
    }
  }

  private receive(message: FromApp): void {
    if (message.kind === "page") {
      const path = String(message.path).slice(0, LONGEST_PATH);
      if (path !== this.path.peek()) this.scroll = undefined;
      this.path.value = path;
    } else if (message.kind === "reloading") {
      this.startAfresh();
    } else if (message.kind === "go") {
      this.go(String(message.path));
    } else if (message.kind === "outside") {
      this.notice.value = this.t("preview_outside");
    } else if (message.kind === "scroll") {
      this.scroll = [Number(message.to?.[0]), Number(message.to?.[1])];
    } else if (message.kind === "memory") {
      this.memory = memoryIn(String(message.name));
      this.onMemory();
    } else if (message.kind === "error") {
      const [errors, text] = [this.errors.peek(), String(message.text).slice(0, LONGEST_ERROR)];
      if (errors.length < MOST_ERRORS && !errors.includes(text)) this.errors.value = [...errors, text];
    }
  }
}
