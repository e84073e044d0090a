// The conversation in the frame, as the page around it has it.

import type { ChatMessage } from "../assistant/api";
import type { Conversation, ConversationEvents } from "../assistant/custom_ui/moduleApi";
import type { AttachmentPart } from "../common/protocol";
import type { FromPage, PageStep, SharedState, ToPage } from "./contract";

interface Events extends ConversationEvents {
  step: PageStep;
  refused: { text: string; reason: string };
}

/** Keeps what the frame has told, so that a listener which comes late is told it too. */
export class RemoteChat implements Conversation {
  step: PageStep | null = null;
  private state: SharedState | null = null;
  private readonly history = new Map<number, ChatMessage>();
  private readonly listeners = new Set<{ event: keyof Events; listener(value: unknown): void }>();
  private readonly answers: ((problem: string | null) => void)[] = [];
  private readonly reads = new Map<string, (content: Blob | null) => void>();

  constructor(private readonly post: (message: FromPage) => void) {}

  send(text: string, data: unknown, files: Blob[]): void {
    this.post({ type: "send", text, data: JSON.stringify(data) ?? "null", files });
  }

  read(file: AttachmentPart): Promise<Blob> {
    return new Promise((resolve, reject) => {
      const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
      this.reads.set(id, (content) => (content ? resolve(content) : reject(new Error("It could not be loaded."))));
      this.post({ type: "read", id, file });
    });
  }

  stop(): void {
    this.post({ type: "stop" });
  }

  log(kind: string, data: Record<string, unknown>): void {
    this.post({ type: "log", kind, data: JSON.stringify(data) });
  }

  answer(request: string, allow: boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const id = this.answers.push((problem) => (problem ? reject(new Error(problem)) : resolve())) - 1;
      this.post({ type: "answer", id, request, allow });
    });
  }

  on<K extends keyof Events>(event: K, listener: (value: Events[K]) => void): () => void {
    const entry = { event, listener };
    this.listeners.add(entry);
    const messages = { messages: [...this.history.values()].sort((a, b) => a.id - b.id), fresh: true };
    const current: { [E in keyof Events]?: Events[E] | null } = { messages, state: this.state, step: this.step };
    const value = current[event];
    if (value) listener(value);
    return () => this.listeners.delete(entry);
  }

  receive(message: ToPage): void {
    switch (message.type) {
      case "messages":
        if (message.fresh) this.history.clear();
        for (const each of message.messages) this.history.set(each.id, each);
        this.emit("messages", message);
        break;
      case "state":
        this.state = message.state;
        this.emit("state", message.state);
        break;
      case "step":
        this.step = message.step;
        this.emit("step", message.step);
        break;
      case "refused":
        console.warn(`The assistant refused a call: ${message.reason}`);
        this.emit("refused", { text: message.text, reason: message.reason });
        break;
      case "file":
        this.reads.get(message.id)?.(message.content);
        this.reads.delete(message.id);
        break;
      case "answered":
        this.answers[message.id]?.(message.problem);
    }
  }

  private emit<K extends keyof Events>(event: K, value: Events[K]): void {
    for (const entry of [...this.listeners]) if (entry.event === event) entry.listener(value);
  }
}
