// Copies a task's files into the participant's Jupyter, and opens them.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { TaskFile, TaskPage } from "../common/protocol";
import { Stored } from "../common/storage";
import type { TaskFiles } from "../docks/contract";
import { BASE } from "./bundle";
import { askFolder } from "./folderServer";

interface SavedTask {
  cells: { cell_type: string; source: string | string[] }[];
  metadata?: { kernelspec?: { name?: string } };
}

const GO_TO = "filebrowser:go-to-path";
const pathOf = (task: TaskPage, name = task.notebook) => `${task.folder}/${name}`;

/** A task's files in the participant's own Jupyter: a new folder and a new kernel for each. */
export class Tasks implements TaskFiles {
  /** Kept, so that a task which ended while the window was away is still put away. */
  private readonly current = new Stored<string>(`task:${BASE}`);
  private jobs = Promise.resolve();
  private readonly copies = new Map<string, { done: Promise<void>; finish(): void }>();

  /** `shared` is the path of the session's notebook. */
  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly notebooks: INotebookTracker,
    private readonly shared: { get(): string | null; set(path: string | null): void },
  ) {}

  async open(task: TaskPage, read: (file: TaskFile) => Promise<Blob>): Promise<void> {
    const { contents, kernelspecs } = this.app.serviceManager;
    const own = this.notebook(task);
    const made = new Set<string>();
    for (const file of task.files) {
      const path = pathOf(task, file.name);
      // What is there already is the participant's work.
      if ((path === pathOf(task) && path !== own) || (await this.exists(path))) continue;
      for (const { index } of path.matchAll(/\//g)) {
        const folder = path.slice(0, index);
        if (!made.has(folder)) await contents.save(folder, { type: "directory" });
        made.add(folder);
      }
      await contents.save(path, { type: "file", format: "base64", content: await base64(await read(file)) });
    }
    this.copying(task.folder).finish();
    if (!task.notebook || this.current.read() !== task.folder) return;
    // Named here, or JupyterLab would ask which kernel to use in place of the researcher's.
    const wanted = (await this.saved(own)).metadata?.kernelspec?.name ?? "";
    await kernelspecs.ready;
    const name = kernelspecs.specs?.kernelspecs[wanted] ? wanted : kernelspecs.specs?.default;
    await this.app.commands.execute("docmanager:open", { path: own, factory: "Notebook", kernel: { name } });
    if (this.app.commands.hasCommand(GO_TO))
      void this.app.commands.execute(GO_TO, { path: task.folder, dontShowBrowser: true });
  }

  copied(folder: string): Promise<void> {
    return this.copying(folder).done;
  }

  async code(task: TaskPage): Promise<string[] | null> {
    const opened = (path: string) => this.notebooks.find(({ context }) => context.isReady && context.path === path);
    try {
      const path = this.notebook(task);
      const { cells } = (opened(path)?.context.model.toJSON() as SavedTask | undefined) ?? (await this.saved(path));
      return cells.filter((cell) => cell.cell_type === "code").map(({ source }) => [source].flat().join(""));
    } catch {
      return null;
    }
  }

  moveTo(task: TaskPage | null): void {
    const before = this.current.read();
    this.current.write(task?.folder ?? null);
    if (before && before !== task?.folder) {
      if (this.shared.get()?.startsWith(`${before}/`)) this.shared.set(null);
      this.inTurn(() => this.putAway(before, { save: true })).catch((error) =>
        console.warn("A task stays open:", error),
      );
    }
    // At once, or whichever notebook was in front would be reported as the task's.
    if (task?.notebook && !this.shared.get()?.startsWith(`${task.folder}/`)) this.shared.set(pathOf(task));
  }

  erase(folders: string[]): Promise<void> {
    this.current.write(null);
    if (folders.some((folder) => this.shared.get()?.startsWith(`${folder}/`))) this.shared.set(null);
    return this.inTurn(async () => {
      // A file browser that is in one of them would show an error.
      if (folders.length && this.app.commands.hasCommand(GO_TO))
        await this.app.commands.execute(GO_TO, { path: "/", dontShowBrowser: true });
      for (const folder of folders) {
        await this.putAway(folder, { save: false });
        const widgets = [...this.app.shell.widgets("main")] as Partial<Pick<NotebookPanel, "context" | "dispose">>[];
        for (const widget of widgets) if (widget.context?.path.startsWith(`${folder}/`)) widget.dispose?.();
        // Not through Jupyter's contents, which moves files to the trash and passes over hidden ones.
        await askFolder(folder, "erase", {});
      }
    });
  }

  notebook(task: TaskPage): string {
    const shared = this.shared.get();
    return shared?.startsWith(`${task.folder}/`) ? shared : pathOf(task);
  }

  /** One job at a time, or a late save would bring back what has just been deleted. */
  private inTurn(job: () => Promise<void>): Promise<void> {
    this.jobs = this.jobs.then(job, job);
    return this.jobs;
  }

  private copying(folder: string): { done: Promise<void>; finish(): void } {
    let finish = () => {};
    const done = new Promise<void>((resolve) => {
      finish = resolve;
    });
    const copy = this.copies.get(folder) ?? { done, finish };
    this.copies.set(folder, copy);
    return copy;
  }

  private async putAway(folder: string, { save }: { save: boolean }): Promise<void> {
    const { sessions } = this.app.serviceManager;
    for (const panel of this.notebooks.filter(({ context }) => context.path.startsWith(`${folder}/`))) {
      await panel.context.ready;
      if (save) await panel.context.save();
      await panel.sessionContext.shutdown();
      panel.dispose();
    }
    await sessions.refreshRunning();
    for (const { id, path } of [...sessions.running()]) if (path.startsWith(`${folder}/`)) await sessions.shutdown(id);
  }

  private async saved(path: string): Promise<SavedTask> {
    return (await this.app.serviceManager.contents.get(path, { type: "notebook", content: true })).content;
  }

  /** Any answer but "no such file" is an error, so that a hiccup never has a file written over. */
  private async exists(path: string): Promise<boolean> {
    try {
      await this.app.serviceManager.contents.get(path, { content: false });
      return true;
    } catch (error) {
      if ((error as { response?: Response }).response?.status === 404) return false;
      throw error;
    }
  }
}

function base64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
