// Shows inline completions in JupyterLab's notebooks.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { CodeMirrorEditor } from "@jupyterlab/codemirror";
import { type ICompletionProviderManager, InlineCompletionTriggerKind } from "@jupyterlab/completer";
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { NotebookBridge } from "../assistant/notebook/notebookBridge";
import type { CellIndex } from "./cells";

const PROVIDER = "notebook-assistant";
const ACCEPT = "inline-completer:accept";
/** Dismissed ghost text leaves invisible spacers of the same class behind. */
const GHOST = `.jp-GhostText[data-provided-by="${PROVIDER}"]:not(.jp-GhostText-lineSpacer, .jp-GhostText-letterSpacer)`;
const BACKSTAGE = ".oz-operator, .oz-tab";
const PAUSE_MS = 500;
/** JupyterLab takes a ghost away and puts it back as it is typed through. */
const SETTLE_MS = 100;
/** Long enough for a person. */
const TIMEOUT_MS = 600_000;

/** JupyterLab's inline completer, with the one provider through which every attached notebook answers it. */
export class InlineProvider {
  readonly ghosts = new Set<NotebookCompletions>();

  constructor(
    readonly app: JupyterFrontEnd,
    readonly manager: ICompletionProviderManager,
  ) {
    manager.registerInlineProvider({
      identifier: PROVIDER,
      name: "Assistant",
      schema: { default: { enabled: true, timeout: TIMEOUT_MS, debouncerDelay: 0, autoFillInMiddle: true } },
      fetch: async (_, { widget, triggerKind }) => {
        const ghost = [...this.ghosts].find((each) => each.panel === widget && each.enabled());
        const text = await (triggerKind === InlineCompletionTriggerKind.Invoke ? ghost?.ask() : ghost?.remaining());
        return { items: text ? [{ insertText: text }] : [] };
      },
    });
    app.commands.commandExecuted.connect((_, { id }) => {
      if (id === ACCEPT) for (const ghost of this.ghosts) ghost.accepted();
    });
  }
}

interface GhostRequest {
  cell: string;
  editor: CodeMirrorEditor;
  prefix: string;
  suffix: string;
  text: string | null;
  /** The focus is in an operator's panel in this same window: a researcher who tries it alone answers from there. */
  backstage: boolean;
  /** Asks JupyterLab's completer to show what came meanwhile. */
  resume?: () => string;
  over: AbortController;
}

/** One notebook's inline completion. JupyterLab says neither that one is shown nor that it is gone, so this looks. */
export class NotebookCompletions {
  private request: GhostRequest | null = null;
  private pause: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly inline: InlineProvider,
    readonly panel: NotebookPanel,
    private readonly index: CellIndex,
    private readonly notebookBridge: NotebookBridge,
  ) {
    inline.ghosts.add(this);
  }

  enabled(): boolean {
    return this.notebookBridge.leading.peek() && this.notebookBridge.profile.peek()?.completions === true;
  }

  /** Returns whether it takes on reporting that edit: who made it is known only after JupyterLab's command returns. */
  typed(cell: string): boolean {
    const { request } = this;
    const source = this.index.model(cell)?.sharedModel.getSource();
    const whole = request?.text && request.cell === cell && source === request.prefix + request.text + request.suffix;
    if (whole) queueMicrotask(() => this.request === request && this.close("typed"));
    else if (!this.remaining()) this.close();
    clearTimeout(this.pause);
    if (this.notebookBridge.profile.peek()?.completions) this.pause = setTimeout(() => this.paused(cell), PAUSE_MS);
    return Boolean(whole);
  }

  accepted(): void {
    const { request } = this;
    if (!request?.text || request.editor.doc.toString() !== request.prefix + request.text + request.suffix) return;
    this.notebookBridge.edited(request.cell, "completion");
    this.close("accepted");
  }

  /** What is left of the completion, if all that was typed since is the start of it. */
  remaining(): string | null {
    if (!this.request?.text) return null;
    const { editor, prefix, suffix, text } = this.request;
    const now = around(editor);
    const kept = now?.suffix === suffix && now.prefix.startsWith(prefix) && (prefix + text).startsWith(now.prefix);
    return kept ? text.slice(now.prefix.length - prefix.length) : null;
  }

  async ask(): Promise<string | null> {
    if (this.request?.resume) return this.request.resume();
    this.close();
    const active = this.panel.content.activeCell;
    const [cell, editor] = [this.index.idOf(active?.model), active?.editor as CodeMirrorEditor | null];
    const place = editor && active?.model.type === "code" && around(editor);
    if (cell === null || !editor || !place) return null;
    const request: GhostRequest = { cell, editor, ...place, text: null, backstage: false, over: new AbortController() };
    this.request = request;
    const look = this.watch(request);
    const language = this.panel.model?.defaultKernelLanguage || "python";
    const text = (await this.notebookBridge.completions.ask({ cell, language, ...place }))?.replace(/\r\n?/g, "\n");
    if (this.request !== request) return null;
    // JupyterLab 4.4 would show a late answer in whichever cell is active by then.
    if (!text || !this.stillThere(request)) {
      this.close();
      return null;
    }
    const show = () => {
      [request.text, request.resume] = [text, undefined];
      look();
      return text;
    };
    if (!request.backstage) return show();
    // The completer has forgotten a request whose editor lost the focus.
    request.resume = show;
    this.inline.app.shell.activateById(this.panel.id);
    this.panel.content.activeCellIndex = this.index.position(cell);
    editor.focus();
    setTimeout(() => this.request === request && this.inline.manager.inline?.invoke(this.panel.id), SETTLE_MS);
    return null;
  }

  close(taken?: "accepted" | "typed"): void {
    // Someone who has typed it all out is still to be offered the next.
    if (taken !== "typed") clearTimeout(this.pause);
    const { request } = this;
    if (!request) return;
    this.request = null;
    request.over.abort();
    // JupyterLab leaves this on a ghost that was typed over, and its own Tab binding would then swallow the key.
    request.editor.host.classList.remove("jp-mod-inline-completer-active");
    if (taken !== "accepted" && request.text) this.notebookBridge.edited(request.cell, "typing");
    this.notebookBridge.completions.close(taken);
  }

  dispose(): void {
    this.close();
    this.inline.ghosts.delete(this);
  }

  /** JupyterLab's own requests come with every key, yet never on a new line, so the asking is timed here. */
  private paused(cell: string): void {
    const active = this.panel.content.activeCell;
    const editor = active?.editor as CodeMirrorEditor | null;
    if (this.request || !this.enabled() || !editor || this.index.idOf(active?.model) !== cell) return;
    const place = editor.hasFocus() && !editor.editor.composing && around(editor);
    const atEndOfLine = place && /^[ \t)\]}"':,]*(\n|$)/.test(place.suffix);
    if (atEndOfLine && place.prefix.trim()) this.inline.manager.inline?.invoke(this.panel.id);
  }

  /** Another window may have the focus, and the editor still counts as the active element of this one. */
  private stillThere({ editor, prefix, suffix, backstage }: GhostRequest): boolean {
    const now =
      !editor.isDisposed && (backstage || editor.host.contains(document.activeElement)) ? around(editor) : null;
    return now?.prefix === prefix && now.suffix === suffix;
  }

  /** Returns the function that looks again. */
  private watch(request: GhostRequest): () => void {
    const { editor, over } = request;
    const showing = () => request.text !== null && editor.host.querySelector(GHOST) !== null;
    const look = () => {
      if (this.request === request && showing()) this.notebookBridge.completions.shown();
      setTimeout(() => {
        if (this.request !== request || (request.text === null ? this.stillThere(request) : showing())) return;
        // Someone who has typed over it is still to be offered the next.
        const { pause } = this;
        this.pause = undefined;
        this.close();
        this.pause = pause;
      }, SETTLE_MS);
    };
    const observer = new MutationObserver(look);
    observer.observe(editor.host, { childList: true, subtree: true });
    over.signal.addEventListener("abort", () => observer.disconnect());
    const options = { capture: true, signal: over.signal };
    const moved = ({ target }: Event) => {
      request.backstage = target instanceof Element && target.closest(BACKSTAGE) !== null;
    };
    for (const type of ["focusin", "pointerdown"]) document.addEventListener(type, moved, options);
    for (const type of ["selectionchange", "focusin", "focusout"]) document.addEventListener(type, look, options);

    // Before the editor's indenting and JupyterLab's own keys, which would win.
    const onKey = (event: KeyboardEvent) => {
      const plain = !(event.shiftKey || event.ctrlKey || event.altKey || event.metaKey || event.isComposing);
      if (!["Tab", "Escape"].includes(event.key) || !plain || !editor.hasFocus() || !showing()) return;
      if (editor.host.classList.contains("jp-mod-completer-active")) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.key === "Tab") return void this.inline.app.commands.execute(ACCEPT);
      // JupyterLab's only way to dismiss a ghost is to leave the editor, where the next "x" would cut the cell.
      editor.editor.contentDOM.dispatchEvent(new FocusEvent("blur"));
      this.close();
    };
    addEventListener("keydown", onKey, options);
    return look;
  }
}

/** The text on each side of the cursor. Null if there is a selection, or more than one cursor. */
function around({ state }: CodeMirrorEditor): { prefix: string; suffix: string } | null {
  const { main, ranges } = state.selection;
  if (!main.empty || ranges.length > 1) return null;
  return { prefix: state.sliceDoc(0, main.head), suffix: state.sliceDoc(main.head) };
}
