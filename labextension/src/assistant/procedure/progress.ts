// The participant's progress through the study's steps.

import { computed, signal } from "@preact/signals";
import { bytesOf } from "../../common/files";
import { fitsFrame, type NewRequest, type Request } from "../../common/outbox";
import type { Ack, AsideMessage, Chat, Page, Proceed, Refused, TaskFile, TaskPage } from "../../common/protocol";
import type { Socket } from "../../common/socket";
import { Stored } from "../../common/storage";
import { rejoin } from "../../common/text";
import type { TaskFiles } from "../../docks/contract";
import type { NotebookBridge } from "../notebook/notebookBridge";
import type { ProjectStore } from "../project/projectStore";

const LONG_AGO = "2000-01-01T00:00:00Z";

interface Work {
  cells: string[];
  typed_at: string | null;
}

/** Keeps which step the participant is at, and sends what they do there. */
export class Progress {
  readonly page = signal<Page | null>(null);
  readonly asides = signal<AsideMessage[]>([]);
  readonly mayTell = signal(false);
  readonly problem = signal<string | null>(null);
  /** What they have typed to the researcher. */
  readonly unsaid = signal("");
  /** JupyterLab, where it is beside the panel. */
  readonly taskFiles = signal<TaskFiles | null>(null);
  readonly chatting = computed(() => !this.page.value || Boolean(this.page.value.task?.started));
  /** Whether a button has been pressed and the server has yet to answer. */
  readonly busy = computed(() =>
    this.socket().outbox.requests.value.some(({ type }) => type === "proceed" || type === "quit"),
  );
  private receivedAt = 0;
  /** The code as it stood when the time ran out, since a browser that is cut off can go on being typed in. */
  private atDeadline: Promise<Work | null> | null = null;
  /** When the code was last changed in this browser, in whichever tab. */
  private readonly typed: Stored<{ page: number; at: string }>;
  private alarm: ReturnType<typeof setTimeout> | undefined;
  private readonly filled: Stored<{ page: number; answers: FormAnswers }>;
  /** The server forgets it on an erasure, but somebody who finished is still owed their credit. */
  private readonly recruiterId: Stored<string>;

  constructor(
    private readonly socket: () => Socket,
    private readonly ask: (request: NewRequest) => Promise<Ack>,
    readonly notebook: NotebookBridge,
    readonly project: ProjectStore,
    readonly key: string,
  ) {
    this.filled = new Stored(`answers:${key}`);
    this.recruiterId = new Stored(`recruiter:${key}`);
    this.typed = new Stored(`typed:${key.startsWith("[") ? key : key.slice(0, 8)}`, true);
    notebook.typing.subscribe((count) => {
      const page = this.page.peek();
      if (count && page?.task?.notebook) this.typed.write({ page: page.id, at: new Date().toISOString() });
    });
    const unsaid = new Stored<string>(`unsaid:${key}`);
    this.unsaid.value = unsaid.read() ?? "";
    this.unsaid.subscribe((text) => unsaid.write(text || null));
  }

  receive({ surround, fresh }: Pick<Chat, "surround" | "fresh">): void {
    if (!surround && !fresh) return;
    const [before, page] = [this.page.peek(), surround?.page ?? null];
    if (before && before.id !== page?.id) {
      this.problem.value = null;
      this.notebook.flush();
      if (!page?.erased) void this.handIn(before);
    }
    if (this.filled.read()?.page !== page?.id) this.filled.write(null);
    if (this.typed.read()?.page !== page?.id) this.typed.write(null);
    if (page?.erased) this.unsaid.value = "";
    if (page?.recruiter_id) this.recruiterId.write(page.recruiter_id);
    this.receivedAt = Date.now();
    this.page.value = page;
    this.asides.value = surround?.asides ?? [];
    this.mayTell.value = surround?.may_tell ?? false;
    this.watchClock(page);
  }

  answered(request: Request, answer: Ack | Refused): void {
    if (answer.type === "ack" || !["proceed", "quit", "tell"].includes(request.type)) return;
    this.problem.value = answer.message;
    if (request.type === "tell" && this.mayTell.peek()) this.unsaid.value = rejoin(request.text, this.unsaid.peek());
  }

  /** The server keeps the clock. This only counts on from its last word. */
  remaining(): number | null {
    const page = this.page.peek();
    if (!page?.task || page.task.remaining_s === null) return null;
    const running = page.task.started && !page.paused;
    return Math.max(0, page.task.remaining_s - (running ? (Date.now() - this.receivedAt) / 1000 : 0));
  }

  /** Where the last page leads. Null if that takes an id which neither the server nor this tab has any more. */
  redirect(url: string): string | null {
    const [slot, id] = ["{recruiter_id}", this.recruiterId.read()];
    return id ? url.replaceAll(slot, encodeURIComponent(id)) : url.includes(slot) ? null : url;
  }

  answers(page: Page): FormAnswers {
    const kept = this.filled.read();
    return kept?.page === page.id ? kept.answers : {};
  }

  keep(page: Page, answers: FormAnswers): void {
    this.filled.write({ page: page.id, answers });
  }

  proceed(page: Page, action: Proceed["action"] = "next", answers: FormAnswers = {}): void {
    if (!this.busy.peek()) this.request({ type: "proceed", page: page.id, action, answers });
  }

  async submit(page: Page): Promise<void> {
    const work = await (this.atDeadline ?? this.work(page));
    await this.project.save();
    this.notebook.beforeSending();
    if (!this.busy.peek()) this.request({ type: "proceed", page: page.id, action: "next", ...work });
  }

  quit(erase: boolean): void {
    this.request({ type: "quit", erase });
  }

  tell(): void {
    const text = this.unsaid.peek();
    if (text.trim() && this.request({ type: "tell", text })) this.unsaid.value = "";
  }

  async read(page: Page, { name, size }: TaskFile): Promise<Blob> {
    const pieces: Uint8Array<ArrayBuffer>[] = [];
    for (let offset = 0; offset < size; ) {
      const piece = bytesOf((await this.ask({ type: "fetch", page: page.id, name, offset })).text ?? "");
      if (!piece.length) throw new Error(this.notebook.t("file_incomplete", { file: name }));
      pieces.push(piece);
      offset += piece.length;
    }
    return new Blob(pieces);
  }

  /** The task's code cells, if it has been worked on elsewhere since it last was here. */
  async recover(): Promise<string[] | null> {
    const page = this.page.peek();
    if (!page?.task?.notebook || this.socket().connection.peek().state !== "online") return null;
    const typed_at = this.typedAt(page);
    const answer = await this.ask({ type: "recover", typed_at }).catch(() => null);
    if (!answer?.cells || page.id !== this.page.peek()?.id || typed_at !== this.typedAt(page)) return null;
    // A copy that was only taken over must give way to whatever is typed elsewhere later.
    if (!typed_at) this.typed.write({ page: page.id, at: LONG_AGO });
    return answer.cells;
  }

  /** The file that Submit hands in, if it is here. */
  handedIn(task: TaskPage): string | null {
    const host = this.notebook.host.value;
    if (!task.notebook) return this.project.files.page.value?.folder ? this.notebook.t("the_project") : null;
    return this.taskFiles.value?.notebook(task).split("/").at(-1) ?? (host?.kind === "page" ? host.name() : null);
  }

  private watchClock(page: Page | null): void {
    clearTimeout(this.alarm);
    this.atDeadline = null;
    const remaining = this.remaining();
    if (!page?.task?.started || page.paused || remaining === null) return;
    this.alarm = setTimeout(() => {
      this.atDeadline = this.work(page);
      void this.project.save();
    }, remaining * 1000);
  }

  /** Null where this panel does not have the task's code, or it is too large. The server then goes by what it has seen. */
  private async work(page: Page): Promise<Work | null> {
    const [{ task }, typed_at] = [page, this.typedAt(page)];
    if (!task?.started || !task.notebook) return null;
    const [taskFiles, host] = [this.taskFiles.peek(), this.notebook.host.peek()];
    const onPage = host?.kind === "page" ? host.cells().map(({ source }) => source) : null;
    const cells = taskFiles ? await taskFiles.code(task) : onPage;
    return cells && fitsFrame({ type: "hand in", id: " ".repeat(200), page: 0, cells }) ? { cells, typed_at } : null;
  }

  private typedAt({ id }: Page): string | null {
    const typed = this.typed.read();
    return typed?.page === id ? typed.at : null;
  }

  /** Every open window does. The server keeps the work that was typed last. */
  private async handIn(page: Page): Promise<void> {
    const work = await (this.atDeadline ?? this.work(page));
    if (work && !this.page.peek()?.erased) this.request({ type: "hand in", page: page.id, ...work });
  }

  private request(request: NewRequest): boolean {
    try {
      this.socket().request(request);
      this.problem.value = null;
      return true;
    } catch (error) {
      this.problem.value = (error as Error).message;
      return false;
    }
  }
}

/** The answer to one item of a form. */
export type ItemAnswer = number | string | string[];
export type FormAnswers = Record<string, ItemAnswer>;
