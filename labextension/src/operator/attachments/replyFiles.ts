// The operator's files: those that they fetch, and those that they upload for a reply.

import { signal } from "@preact/signals";
import { refusalOf } from "../../attachments/picking";
import { Transfers } from "../../attachments/transfer";
import { newId } from "../../common/outbox";
import { IN_ENGLISH } from "../../language/words";
import type { BoxContent } from "../reply/boxContent";
import type { ReplyEditor } from "../reply/replyEditor";
import type { BackstageState } from "../server/backstageState";
import type { Commands } from "../server/commands";

interface Uploading {
  id: string;
  session: string;
  name: string;
  share: number;
  stop: AbortController;
}

export class ReplyFiles {
  private readonly all = signal<readonly Uploading[]>([]);
  private readonly transfers = new Map<string, Transfers>();

  constructor(
    private readonly view: BackstageState,
    private readonly commands: Commands,
    private readonly box: BoxContent,
    private readonly editor: ReplyEditor,
  ) {}

  /** The files for the watched session's reply that are still on their way to the server. */
  get uploading(): Uploading[] {
    return this.all.value.filter(({ session }) => session === this.view.watching.value);
  }

  of(session: string): Transfers {
    const transfers = this.transfers.get(session) ?? new Transfers((request) => this.commands.ask(request, session));
    this.transfers.set(session, transfers);
    return transfers;
  }

  /** After a withdrawal. */
  drop(session: string): void {
    this.transfers.delete(session);
  }

  /** Uploads files, and adds each to the reply. */
  attach(files: readonly File[]): void {
    const session = this.view.watching.value;
    if (session === null || !this.commands.mayAct.value) return;
    for (const file of files) {
      const count = this.box.extras.value.filter(({ type }) => type === "attachment").length + this.uploading.length;
      const refusal = refusalOf(file, count, IN_ENGLISH);
      if (refusal) this.commands.report(refusal);
      else void this.upload({ id: newId(), session, name: file.name, share: 0, stop: new AbortController() }, file);
    }
  }

  private async upload(entry: Uploading, content: File): Promise<void> {
    const { id, session, name, stop } = entry;
    const report = (share: number) => {
      this.all.value = this.all.value.map((each) => (each.id === id ? { ...each, share } : each));
    };
    const remove = () => {
      this.all.value = this.all.value.filter((each) => each.id !== id);
    };
    stop.signal.addEventListener("abort", remove);
    this.all.value = [...this.all.value, entry];
    this.editor.takeOver();
    try {
      const part = await this.of(session).upload({ id, name, content }, report, stop.signal);
      const typed = this.box.unsent.value?.get(session);
      if (session === this.view.watching.value) this.editor.attach(part);
      else if (typed?.edit) this.box.change({ edit: { ...typed.edit, extras: [...typed.edit.extras, part] } }, session);
      else this.box.change({ extras: [...(typed?.extras ?? []), part] }, session);
    } catch (error) {
      if (!stop.signal.aborted) this.commands.report((error as Error).message, session);
    }
    remove();
  }
}
