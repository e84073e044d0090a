// Joins the web page around an embedded panel to the server.

import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { newId } from "../../common/outbox";
import type { FinishPageCall, PageCall, Profile, RegisteredTool } from "../../common/protocol";
import type { Socket } from "../../common/socket";

/** The tools that a page has once it has heard of a step. */
export type ToolOffer = { step: string | null; tools: RegisteredTool[]; removed: string[] };

const GATHER_MS = 200;

/** Reports the page's tools and state, and passes on its calls. In a panel that is not embedded it does nothing. */
export class PageBridge {
  /** Of the page. */
  readonly origin = signal<string | null>(null);
  /** What the page is told of this step, if it may use the assistant in it. */
  readonly allowed = computed(() => {
    const embed = this.profile.value?.embed;
    return embed?.origins.includes(this.origin.value ?? "") ? embed : null;
  });
  readonly recorded = computed(() => Boolean(this.allowed.value && this.profile.value?.record.includes("page")));
  /** Whether the docked panel is unfolded. Null where it has no button for that. */
  readonly unfolded = signal<boolean | null>(null);
  readonly unread = signal(false);
  /** Nothing of ours is on the screen, not even the notice of what is recorded. */
  readonly unseen = signal(false);
  readonly focused = signal(false);
  /** Goes up when the participant presses a key or clicks in the page. */
  readonly uses = signal(0);
  onCall: (call: PageCall) => void = () => {};
  private readonly view = newId();
  /** The server sends a call again after a lost connection. */
  private readonly calls = new Set<string>();
  private offered: ToolOffer | null = null;
  private latest: unknown = null;
  private gathering: ReturnType<typeof setTimeout> | undefined;
  private arrived = false;

  constructor(
    private readonly socket: () => Socket,
    private readonly profile: ReadonlySignal<Profile | null>,
    private readonly page: () => number | null,
  ) {}

  /** What goes with a message. What `context` hides never leaves the browser. */
  get state(): unknown {
    return this.allowed.peek()?.shares_state ? this.latest : null;
  }

  setState(state: unknown): void {
    this.latest = state;
    this.gathering ??= setTimeout(() => this.tellState(), GATHER_MS);
  }

  offer(offer: ToolOffer): void {
    this.offered = offer;
    this.announce();
  }

  /** Tells the server all about the page, which it forgets with each connection. */
  announce(): void {
    const [allowed, offered] = [this.allowed.peek(), this.offered];
    if (!allowed?.offers_tools || offered?.step !== allowed.step) return;
    const { tools, removed } = offered;
    this.socket().tell({ type: "offer page", view: this.view, page: this.page(), tools, removed });
    this.tellState();
    if (!this.arrived || this.focused.peek() || document.hasFocus()) this.lead();
  }

  /** Makes this the tab in which tools run. */
  lead(): void {
    if (document.hidden || !this.allowed.peek()?.offers_tools) return;
    this.arrived = true;
    this.socket().tell({ type: "use page" });
  }

  receive(call: PageCall): void {
    if (this.calls.has(call.call)) return;
    this.calls.add(call.call);
    this.onCall(call);
  }

  finish({ call, outcome, output }: Pick<FinishPageCall, "call" | "outcome" | "output">): void {
    // The state first, so that whoever gets the result also has what it changed.
    this.tellState();
    this.socket().request({ type: "finish call", call, outcome, output });
  }

  private tellState(): void {
    clearTimeout(this.gathering);
    this.gathering = undefined;
    if (this.allowed.peek()?.shares_state) this.socket().tell({ type: "page state", state: this.latest });
  }
}
