// The state of the participant's panel.

import { signal } from "@preact/signals";
import { createContext } from "preact";
import type { SpokenClip } from "../common/protocol";
import { Stored } from "../common/storage";
import { rejoin } from "../common/text";
import { Timeline } from "../common/timeline";
import type { ChatApi, ChatMessage, ChatState } from "./api";
import { ChosenFiles } from "./attachments/chosenFiles";
import type { ShareScope } from "./notebook/notebookBridge";

const SETTLE_MS = 200;
const OPENING: ChatState = {
  connection: { state: "connecting", reason: null },
  name: null,
  profile: null,
  working: false,
  steps: [],
  ended: false,
  sending: [],
};

/** Keeps what the standard panel shows, from the chat's events. */
export class ChatStore {
  readonly timeline = new Timeline<ChatMessage>();
  readonly state = signal(OPENING);
  readonly text = signal("");
  readonly problem = signal<string | null>(null);
  readonly following = signal(true);
  readonly share = signal<ShareScope>("notebook");
  /** The id of the participant's latest message. */
  readonly lastSaid = signal(0);
  /** Follows the notebook's changes at a pace that costs typing nothing. */
  readonly settledVersion = signal(0);
  readonly chosen: ChosenFiles;
  private readonly displayed: Stored<Record<number, boolean>>;
  private readonly stored: Stored<string>;

  constructor(
    readonly chat: ChatApi,
    key: string,
  ) {
    this.stored = new Stored(`text:${key}`);
    this.text.value = this.stored.read() ?? "";
    this.chosen = new ChosenFiles(key);
    this.displayed = new Stored(`displayed:${key}`);
    const share = new Stored<ShareScope>(`share:${key}`);
    this.share.value = share.read() ?? "notebook";
    this.share.subscribe((chosen) => share.write(chosen === "notebook" ? null : chosen));
    let settling: ReturnType<typeof setTimeout> | undefined;
    chat.notebook.version.subscribe((version) => {
      clearTimeout(settling);
      if (!version) return;
      settling = setTimeout(() => {
        this.settledVersion.value = version;
      }, SETTLE_MS);
    });
    chat.on("messages", ({ messages, fresh }) => {
      const placed = messages.map((message) => [message.id, message] as const);
      this.timeline.update(placed, fresh);
      const said = messages.findLast(({ author }) => author === "you")?.id ?? 0;
      this.lastSaid.value = Math.max(fresh ? 0 : this.lastSaid.peek(), said);
      if (fresh) this.following.value = true;
    });
    chat.on("state", (state) => {
      this.state.value = state;
      if (state.ended) this.stored.write(null);
      if (state.ended) this.chosen.remove(...this.chosen.files.peek());
    });
    chat.on("refused", ({ text, reason, files = [] }) => {
      this.chosen.files.value = [...files, ...this.chosen.files.peek()];
      if (this.state.peek().ended) this.chosen.remove(...files);
      this.type(rejoin(text, this.text.value));
      this.problem.value = reason;
    });
  }

  type(text: string): void {
    this.text.value = text;
    this.problem.value = null;
    this.stored.write(text && !this.state.value.ended ? text : null);
  }

  attach(files: readonly File[]): void {
    this.problem.value = this.chosen.add(this.state.value.profile, files, this.chat.t);
  }

  /** Whether there is anything to send. */
  get filled(): boolean {
    return Boolean(this.text.value.trim() || this.chosen.files.value.length);
  }

  /** Empties the message box, and gives up any message whose files are still being uploaded. */
  clear(): void {
    this.chat.queue.cancel();
    this.type("");
    this.chosen.remove(...this.chosen.files.peek());
  }

  choose(choice: string): void {
    this.chat.send(choice, { choice }, this.share.value);
    this.following.value = true;
  }

  /** Reports when a reply is first on the screen, and again when it is whole. Returns the way to stop watching. */
  watchDisplay(row: Element, message: number, whole: boolean): (() => void) | undefined {
    const known = this.displayed.read()?.[message];
    if (known || known === whole) return undefined;
    // No frame is drawn in a tab that is hidden, so this waits for the participant to come back.
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      stop();
      this.markDisplayed(message, whole);
    });
    const stop = () => observer.disconnect();
    observer.observe(row);
    return stop;
  }

  markDisplayed(message: number, whole: boolean): void {
    const known = this.displayed.read();
    if (known?.[message]) return;
    this.displayed.write({ ...known, [message]: whole });
    this.chat.notebook.report({ type: "display", message, whole });
  }

  /** Sends a spoken message with the chosen files. What is typed stays in the box. Returns whether it went. */
  sendClip(clip: SpokenClip): boolean {
    try {
      this.chat.sendClip(clip, this.share.value, this.chosen.files.value);
    } catch (error) {
      this.problem.value = (error as Error).message;
      return false;
    }
    this.chosen.files.value = [];
    this.problem.value = null;
    this.following.value = true;
    return true;
  }

  /** With `redirect`, the message also stops the work under way. */
  send(redirect = false): void {
    if (!this.filled) return;
    try {
      this.chat.send(this.text.value, null, this.share.value, redirect, this.chosen.files.value);
    } catch (error) {
      this.problem.value = (error as Error).message;
      return;
    }
    this.type("");
    this.chosen.files.value = [];
    this.chat.notebook.codeBlocks.forget();
    this.following.value = true;
  }
}

/** Gives the rows of the transcript their store. */
export const ChatContext = createContext<ChatStore>(null as never);
