// The participant's project: its files, their verdicts on changes, and its buttons.

import { signal } from "@preact/signals";
import type { Chat, ProjectPage, SettleChange } from "../../common/protocol";
import { only } from "../../common/text";
import type { Words } from "../../language/words";
import { AppErrors } from "../../preview/appErrors";
import type { Ran } from "../../project/Output";
import { type Ask, ProjectFiles } from "../../project/projectFiles";
import { Tabs } from "../../project/tabs";
import { WorkingCopy } from "./workingCopy";

export type ProjectButton = ProjectPage["buttons"][number];
/** A Jupyter that hangs must not keep them from the chat. */
const PATIENCE_MS = 10_000;

/** Keeps a participant's project, whichever host shows it. */
export class ProjectStore {
  readonly files: ProjectFiles;
  readonly copy: WorkingCopy;
  readonly tabs = signal<Tabs | null>(null);
  /** The status of each settled file, by the id of the reply that changed it. */
  readonly statuses = signal<ReadonlyMap<number, Chat["messages"][number]["files"]>>(new Map());
  /** The ids of the replies whose change has a file that they have yet to accept or decline. */
  readonly undecided = signal<ReadonlySet<number>>(new Set());
  /** The preview's errors, which go with a message if the participant wants. */
  readonly appErrors = new AppErrors();
  readonly ended = signal(false);
  /** After a withdrawal, the folders to delete. Null until the server has first answered. */
  readonly erasedFolders = signal<readonly string[] | null>(null);
  readonly running = signal<ProjectButton | null>(null);
  readonly ran = signal<Ran | null>(null);
  /** The host's way to open a file, if it has one. */
  readonly opener = signal<((path: string) => void) | null>(null);
  /** A host that keeps the files elsewhere too. It resolves once their edits there have been sent. */
  collect: (() => Promise<void>) | null = null;

  constructor(
    readonly ask: Ask,
    private readonly key: string,
    readonly offline: () => boolean,
    readonly t: Words,
  ) {
    this.files = new ProjectFiles(ask);
    this.copy = new WorkingCopy(this.files, ask, t);
  }

  receive({ project, messages, fresh, ended, erased_folders }: Chat): void {
    if (project?.number !== this.files.page.peek()?.number) {
      this.copy.leave();
      this.tabs.peek()?.forget();
      [this.tabs.value, this.ran.value] = [project && new Tabs(`${this.key}:${project.number}`), null];
    } else if (ended) this.copy.save();
    this.ended.value = ended;
    if (erased_folders.length !== this.erasedFolders.peek()?.length) this.erasedFolders.value = erased_folders;
    this.files.follow(project);
    const changes = messages.filter(({ parts }) => parts.some(({ type }) => type === "change"));
    if (!fresh && !changes.length) return;
    this.statuses.value = new Map([
      ...(fresh ? [] : this.statuses.peek()),
      ...changes.map(({ id, files }) => [id, files] as const),
    ]);
    const undecided = new Set(fresh ? [] : this.undecided.peek());
    for (const { id, parts, files } of changes) {
      const paths = only("change", parts).flatMap((change) => change.files.map(({ path }) => path));
      if (paths.some((path) => (files?.[path] ?? "conflict") === "conflict")) undecided.add(id);
      else undecided.delete(id);
    }
    this.undecided.value = undecided;
  }

  /** Resolves once all that they have typed is ahead of the next request. */
  async save(): Promise<void> {
    if (this.collect) await Promise.race([this.collect(), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    this.copy.save();
  }

  /** Rejects with the reason if it cannot be done. */
  async settle(verdict: Omit<SettleChange, "id" | "type">): Promise<void> {
    await this.save();
    await this.ask({ type: "settle change", ...verdict });
  }

  async run(button: ProjectButton): Promise<void> {
    if (this.running.peek()) return;
    const project = this.files.page.peek()?.number;
    this.running.value = button;
    try {
      await this.save();
      const { text, exit_code } = await this.ask({ type: "run project", button });
      if (project === this.files.page.peek()?.number)
        this.ran.value = { title: this.t(button), output: text ?? "", exitCode: exit_code ?? 0 };
    } catch (error) {
      this.copy.report((error as Error).message);
    }
    this.running.value = null;
  }
}
