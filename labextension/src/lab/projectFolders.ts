// Saves, refreshes and closes the documents that are open in a project's folder.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { Widget } from "@lumino/widgets";
import type { FolderPlace, FolderRequests, ProjectFolders } from "../docks/folderContract";
import { BASE } from "./bundle";
import { askFolder } from "./folderServer";
import { type Context, OpenDocument } from "./openDocument";

const GO_TO = "filebrowser:go-to-path";
type Viewer = Widget & { context: Context };

export class LabProjectFolders implements ProjectFolders {
  readonly ask = askFolder;
  private readonly documents = new WeakMap<Context, OpenDocument>();
  /** For tabs that have not joined, such as those in which Notebook 7 opens each file. */
  private readonly tabs = new BroadcastChannel(`folder:${BASE}`);
  private place: FolderPlace | null = null;
  private jobs: Promise<unknown> = Promise.resolve();

  /** `onClosed` is told of a folder that has been put away. */
  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly onClosed: (folder: string) => void,
  ) {
    const createNew = (_: unknown, context: unknown) => this.follow(context as Context);
    for (const factory of ["Editor", "Notebook"]) app.docRegistry.addWidgetExtension(factory, { createNew });
    let elsewhere: FolderPlace | null = null;
    this.tabs.onmessage = ({ data }) => {
      elsewhere = data;
      if (elsewhere && !document.hidden) this.refreshHere(elsewhere).catch(() => {});
    };
    // They may be on their way to the tab with the chat.
    addEventListener("blur", () => elsewhere && this.save(elsewhere).catch(() => {}));
  }

  write(place: FolderPlace, request: FolderRequests["write"][0]): Promise<void> {
    return this.inTurn(async () => {
      const deleted = await askFolder(place.name, "write", request);
      for (const viewer of this.viewers(place)) {
        const { context } = viewer;
        const path = context.path.slice(place.name.length + 1);
        if (deleted.includes(path) && !context.model.dirty) viewer.dispose();
        else if (this.documents.has(context)) await this.documents.get(context)?.refresh();
        else if (request.files[path] && !context.model.dirty) await context.revert();
      }
      if (this.app.commands.hasCommand("filebrowser:refresh")) void this.app.commands.execute("filebrowser:refresh");
    });
  }

  refresh(place: FolderPlace): Promise<void> {
    this.tabs.postMessage(place);
    return this.refreshHere(place);
  }

  async save(place: FolderPlace): Promise<void> {
    this.place = place;
    for (const { context } of this.viewers(place))
      if (!context.isDisposed && context.model.dirty && context.contentsModel?.writable) await context.save();
  }

  async close(place: FolderPlace): Promise<void> {
    // A reload may still be bringing them back.
    const widgets = [...this.app.shell.widgets("main")] as Viewer[];
    await Promise.all(widgets.map(({ context }) => context && this.holds(place, context) && context.ready));
    await this.save(place);
    this.tabs.postMessage(null);
    for (const viewer of this.viewers(place)) viewer.dispose();
    if (place.only) return;
    this.onClosed(place.name);
    const { sessions } = this.app.serviceManager;
    await sessions.refreshRunning();
    for (const { id, path } of [...sessions.running()])
      if (path.startsWith(`${place.name}/`)) await sessions.shutdown(id);
  }

  show({ name }: FolderPlace): void {
    const { commands } = this.app;
    if (commands.hasCommand(GO_TO)) void commands.execute(GO_TO, { path: name, dontShowBrowser: true });
  }

  open({ name }: FolderPlace, path: string): void {
    void this.app.commands.execute("docmanager:open", { path: `${name}/${path}` });
  }

  private refreshHere(place: FolderPlace): Promise<void> {
    this.place = place;
    return this.inTurn(async () => {
      for (const { context } of this.viewers(place)) await this.documents.get(context)?.refresh();
    });
  }

  private follow(context: Context): void {
    if (this.documents.has(context)) return;
    const open = new OpenDocument(context, this.app.serviceManager.contents);
    this.documents.set(context, open);
    // Every save merges first, or JupyterLab would ask them which side to throw away.
    const save = context.save.bind(context);
    context.save = () =>
      this.place && this.holds(this.place, context)
        ? this.inTurn(async () => {
            await open.refresh().catch(() => {});
            if (!context.isDisposed) await save();
          })
        : save();
  }

  private holds({ name, only }: FolderPlace, context: Context): boolean {
    return context.path.startsWith(`${name}/`) && !(only && context.path.endsWith(".ipynb"));
  }

  private viewers(place: FolderPlace): Viewer[] {
    const widgets = [...this.app.shell.widgets("main")] as Viewer[];
    return widgets.filter(({ context }) => context?.isReady && this.holds(place, context));
  }

  /** One job at a time, or a save could land on a file that has just been written. */
  private inTurn(job: () => Promise<void>): Promise<void> {
    const done = this.jobs.then(job);
    this.jobs = done.catch(() => {});
    return done;
  }
}
