// Holds a message until its files are uploaded, and any later message behind it.

import { signal } from "@preact/signals";
import { redrawn, type Transfers } from "../../attachments/transfer";
import { newId } from "../../common/outbox";
import type { AttachmentPart, Send } from "../../common/protocol";
import { Stored } from "../../common/storage";
import type { Words } from "../../language/words";
import { type Chosen, drop, dropStale, recall } from "./keptFiles";

export type Unsent = Omit<Send, "id" | "attachments">;

interface Waiting {
  id: string;
  message: Unsent;
  files: Chosen[];
}

interface Outlet {
  send(message: Omit<Send, "id">): void;
  /** The message goes back to its writer, with those of its files that may still be sent. A cancelled one has no reason. */
  refuse(message: Unsent, reason: string, files: Chosen[]): void;
}

/** A file is uploaded only once its message is sent, so the study never has one that was taken off again. */
export class MessageQueue {
  readonly waiting = signal<readonly Waiting[]>([]);
  /** How much of the first message's files the server has, from 0 to 1. */
  readonly progress = signal(0);
  private readonly stored: Stored<readonly Waiting[]>;
  private running: AbortController | null = null;

  constructor(
    key: string,
    private readonly transfers: Transfers,
    private readonly t: Words,
    private readonly outlet: Outlet,
  ) {
    this.stored = new Stored(`uploading:${key}`);
    this.waiting.value = this.stored.read() ?? [];
    dropStale().catch(() => {});
    queueMicrotask(() => this.next());
  }

  add(message: Unsent, files: Chosen[]): void {
    if (!files.length && !this.waiting.peek().length) {
      this.outlet.send(message);
      return;
    }
    this.keep([...this.waiting.peek(), { id: newId(), message, files }]);
    void this.next();
  }

  /** Gives every waiting message back. */
  cancel(): void {
    const waiting = this.waiting.peek();
    this.close();
    this.keep([]);
    for (const { message, files } of waiting.toReversed()) this.giveBack(message, files, "");
  }

  close(): void {
    this.running?.abort();
    this.running = null;
  }

  private async next(): Promise<void> {
    const [first] = this.waiting.peek();
    if (!first || this.running) return;
    this.running = new AbortController();
    const [{ signal }, { message, files }, attachments] = [this.running, first, [] as AttachmentPart[]];
    const total = files.reduce((sum, { size }) => sum + size, 0);
    let [done, failure] = [0, null as string | null];
    for (const file of files) {
      const report = (share: number) => {
        this.progress.value = (done + share * file.size) / total;
      };
      try {
        report(0);
        attachments.push({ ...(await this.upload(file, report, signal)), cell: file.cell ?? null });
      } catch (error) {
        // A plot that cannot be sent is no reason to hold the participant's words back.
        if (!file.cell) failure = (error as Error).message;
      }
      if (signal.aborted) return;
      if (failure) break;
      done += file.size;
    }
    this.running = null;
    this.keep(this.waiting.peek().slice(1));
    try {
      if (failure) throw new Error(failure);
      this.outlet.send({ ...message, attachments });
      files.forEach(drop);
    } catch (error) {
      this.giveBack(message, files, (error as Error).message);
    }
    void this.next();
  }

  private async upload(file: Chosen, report: (share: number) => void, signal: AbortSignal): Promise<AttachmentPart> {
    if (file.stored) return file.stored;
    let content = await recall(file.id);
    if (content?.type === "image/svg+xml" && file.cell) content = await redrawn(content, "image/png", 2);
    if (!content) throw new Error(this.t("attachment_lost", { file: file.name }));
    return this.transfers.upload({ id: file.upload ?? file.id, name: file.name, content }, report, signal);
  }

  private giveBack(message: Unsent, files: Chosen[], reason: string): void {
    files.filter(({ cell }) => cell).forEach(drop);
    this.outlet.refuse(
      message,
      reason,
      files.filter(({ cell }) => !cell),
    );
  }

  private keep(waiting: readonly Waiting[]): void {
    this.waiting.value = waiting;
    this.stored.write(waiting.length ? waiting : null);
  }
}
