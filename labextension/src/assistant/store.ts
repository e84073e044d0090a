import { signal } from "@preact/signals";
import { Stored } from "../common/storage";
import { rejoin } from "../common/text";
import { Timeline } from "../common/timeline";
import type { ChatApi, ChatMessage, ChatState } from "./api";

const OPENING: ChatState = {
  connection: { state: "connecting", reason: null },
  name: null,
  profile: null,
  working: false,
  steps: [],
  ended: false,
  sending: [],
};

/** What the stock panel shows, kept from the events of the chat. */
export class ChatStore {
  readonly timeline = new Timeline<ChatMessage>();
  readonly state = signal(OPENING);
  readonly text = signal("");
  readonly problem = signal<string | null>(null);
  readonly following = signal(true);
  private readonly stored: Stored<string>;

  constructor(
    readonly chat: ChatApi,
    key: string,
  ) {
    this.stored = new Stored(`text:${key}`);
    this.text.value = this.stored.read() ?? "";
    chat.on("messages", ({ messages, fresh }) => {
      const placed = messages.map((message) => [message.id, message] as const);
      this.timeline.update(placed, fresh);
      if (fresh) this.following.value = true;
    });
    chat.on("state", (state) => {
      this.state.value = state;
      if (state.ended) this.stored.write(null);
    });
    chat.on("refused", ({ text, reason }) => {
      this.type(rejoin(text, this.text.value));
      this.problem.value = reason;
    });
  }

  type(text: string): void {
    this.text.value = text;
    this.problem.value = null;
    this.stored.write(text && !this.state.value.ended ? text : null);
  }

  send(): void {
    if (!this.text.value.trim()) return;
    try {
      this.chat.send(this.text.value);
    } catch (error) {
      this.problem.value = (error as Error).message;
      return;
    }
    this.type("");
    this.following.value = true;
  }
}
