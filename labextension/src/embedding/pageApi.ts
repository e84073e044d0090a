// The public API of embed.js: see docs/embedding.md.

import { conversationApi } from "../assistant/custom_ui/moduleApi";
import { openChannel } from "./channel";
import type { FromPage, Lasting, ToPage } from "./contract";
import { Dock } from "./dock";
import { type Invitation, Invitations } from "./invitation";
import { recordOnRequest } from "./recording";
import { RemoteChat } from "./remoteChat";
import { type PageTool, PageTools } from "./tools";
import { UnsentToFrame } from "./unsent";

const LONGEST_STATE = 100_000;
const USE_MS = 1000;

/** Joins the page to the study whose script this is. With no link it stays out of the page, and its calls do nothing. */
class Embedding {
  readonly chat = new RemoteChat((message) => this.post(message));
  readonly tools = new PageTools(() => this.offerSoon());
  readonly invited: boolean;
  private send: (message: FromPage | Lasting) => void = () => {};
  private unsent: UnsentToFrame | undefined;
  private state = "null";
  private offering: ReturnType<typeof setTimeout> | undefined;

  constructor(script: URL, panel: boolean) {
    const invitations = new Invitations(script.href);
    const invitation = invitations.current();
    this.invited = invitation !== null;
    // Pasting a link into a tab that is at that page already changes only the fragment.
    addEventListener("hashchange", () => invitations.take() && location.reload());
    if (invitation) this.open(script, panel, invitations, invitation);
  }

  setState(state: unknown): void {
    if (!this.invited) return;
    const json = JSON.stringify(state) ?? "null";
    if (json.length > LONGEST_STATE) {
      const [given, limit] = [json.length, LONGEST_STATE].map((n) => n.toLocaleString("en"));
      this.setState(null); // An old state would pass for the present one.
      throw new RangeError(`The state has ${given} characters of JSON, and the limit is ${limit}.`);
    }
    if (json !== this.state) this.send({ type: "state", json });
    this.state = json;
  }

  private open(script: URL, panel: boolean, invitations: Invitations, invitation: Invitation): void {
    const dock = new Dock(invitation.seat);
    this.unsent = new UnsentToFrame(invitation.seat);
    // Pieces are too large to store as they come, but the last one of a page that is being left would be lost.
    const sendPiece = (piece: FromPage) => (document.hidden ? this.post(piece) : this.send(piece));
    const record = recordOnRequest(new URL("embed/recorder.js", script), sendPiece);
    const receive = async (message: ToPage) => {
      this.chat.receive(message);
      if (message.type === "confirmed") this.unsent?.confirm(message.id);
      if (message.type === "layout") dock.place(message.layout);
      if (message.type === "title") dock.entitle(message);
      if (message.type === "record") record(message.step);
      if (message.type === "step") this.offerSoon();
      if (message.type === "seat") {
        invitation = { seat: message.seat, query: "" };
        invitations.keep(invitation);
        this.unsent = new UnsentToFrame(message.seat);
      }
      if (message.type === "call")
        this.post({ type: "result", call: message.call, ...(await this.tools.run(message.name, message.input)) });
      if (message.type === "messages" && !panel) {
        // What the page draws is its own affair, so a reply counts as displayed with its next frame.
        for (const { id } of message.messages.filter(({ author, done }) => author !== "you" && done))
          requestAnimationFrame(() => this.send({ type: "displayed", message: id }));
      }
    };
    const opening = () => ({ ...invitation, panel, narrow: dock.narrow.matches });
    this.send = openChannel(dock, new URL("embed/", script), opening, receive);
    this.watchUse(dock);
  }

  /** Tells the frame that the participant is at work here, and never what they press. */
  private watchUse(dock: Dock): void {
    let last = 0;
    const used = () => {
      if (Date.now() - last < USE_MS) return;
      last = Date.now();
      this.send({ type: "used" });
    };
    for (const type of ["keydown", "pointerdown", "wheel"])
      addEventListener(type, used, { capture: true, passive: true });
    const look = () => {
      const focused = document.hasFocus() && document.activeElement !== dock.element;
      this.send({ type: "focus", focused });
    };
    for (const type of ["focus", "blur"]) addEventListener(type, () => setTimeout(look));
    this.chat.on("step", look);
  }

  private post(message: FromPage): void {
    this.unsent?.add(message, this.chat.step?.id ?? null);
    if (this.offering !== undefined) this.offer();
    else this.sendUnsent();
  }

  /** Only once the frame knows its step, and has the tools and the state that go with a message. */
  private sendUnsent(): void {
    if (this.chat.step) for (const message of this.unsent?.take() ?? []) this.send(message);
  }

  /** After the page's own code has run, so that all its changes make one offer. */
  private offerSoon(): void {
    this.offering ??= setTimeout(() => this.offer());
  }

  private offer(): void {
    clearTimeout(this.offering);
    this.offering = undefined;
    if (!this.chat.step) return;
    this.send({ type: "tools", ...this.tools.offer(this.chat.step.id) });
    this.send({ type: "state", json: this.state });
    this.sendUnsent();
  }
}

/** Returns the object that a page has as `window.assistant`. */
export function pageApi(script: URL, panel: boolean) {
  const embedding = new Embedding(script, panel);
  const { chat, tools } = embedding;
  return {
    ...conversationApi(chat, "assistant", new AbortController().signal, reportError, {
      step: (tell) => chat.on("step", (step) => tell({ ...step })),
      refused: (tell) => chat.on("refused", tell),
    }),
    invited: embedding.invited,
    registerTool: (tool: PageTool, options?: { signal?: AbortSignal }) => tools.register(tool, options),
    unregisterTool: (name: string) => tools.unregister(name),
    setState: (state: unknown) => embedding.setState(state),
  };
}
