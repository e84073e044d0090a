// JupyterLab's end of the side panel.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import type { NotebookBridge } from "../assistant/notebook/notebookBridge";
import { Stored } from "../common/storage";
import type { PreviewTab, Seat, SidePanel, SideState } from "../docks/contract";
import { BASE, loadInto } from "./bundle";
import { LabHost, type Services } from "./host";
import { assistantIcon } from "./icons";
import { previewTab } from "./previewTab";
import { LabProjectFolders } from "./projectFolders";
import { Tasks } from "./tasks";

const TITLE = "Assistant";

/** The side panel: which session this window has joined, and which notebook is that session's. */
export class LabSidePanel implements SidePanel {
  state: SideState;
  readonly taskFiles: Tasks;
  readonly previewTab: PreviewTab;
  readonly folders: LabProjectFolders;
  /** Not in JupyterLab's workspace, which is a file on the server and is shared between windows. */
  private readonly stored = new Stored<Pick<SideState, "seat" | "notebook">>(`side:${BASE}`);
  private readonly listeners = new Set<(state: SideState) => void>();
  private widget: Widget | null = null;
  private loaded: Promise<void> | null = null;
  private notebookBridge: NotebookBridge | null = null;
  private host: LabHost | null = null;

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly notebooks: INotebookTracker,
    private readonly services: Services,
  ) {
    this.state = { seat: null, notebook: null, open: false, other: null, ...this.stored.read() };
    this.taskFiles = new Tasks(app, notebooks, {
      get: () => this.state.notebook,
      set: (notebook) => this.update({ notebook }),
    });
    this.previewTab = previewTab(app);
    this.folders = new LabProjectFolders(app, (folder) => {
      if (this.state.notebook?.startsWith(`${folder}/`)) this.update({ notebook: null });
    });
    let restored = false;
    notebooks.widgetAdded.connect((_, panel) => {
      // One that a reload brings back was not opened after joining.
      if (restored && this.state.seat && this.state.notebook === null) this.update({ notebook: panel.context.path });
      void panel.context.ready.then(() => this.update());
      panel.context.pathChanged.connect((_, path) => this.update(panel === this.host?.panel ? { notebook: path } : {}));
      panel.disposed.connect(() => this.update());
    });
    app.shell.currentChanged?.connect(() => this.update());
    // A notebook that is closed can be renamed too, and so can a folder above it.
    app.serviceManager.contents.fileChanged.connect((_, { type, oldValue, newValue }) => {
      const [path, from, to] = [this.state.notebook, oldValue?.path, newValue?.path];
      if (type === "rename" && !this.host && from && to && `${path}/`.startsWith(`${from}/`))
        this.update({ notebook: to + path?.slice(from.length) });
    });
    void app.restored.then(() => {
      restored = true;
      if (this.state.seat) this.reveal();
    });
  }

  watch(listener: (state: SideState) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  join(seat: Seat | null): void {
    this.notebookBridge = null;
    this.retitle(TITLE);
    this.update({ seat, notebook: (seat && this.inFront()?.context.path) ?? null });
  }

  show(): void {
    const { node } = this.reveal();
    void this.loaded?.then(() =>
      requestAnimationFrame(() => node.querySelector<HTMLElement>("textarea, input")?.focus()),
    );
  }

  openNotebook(): void {
    void this.app.commands.execute("docmanager:open", { path: this.state.notebook });
  }

  useOther(): void {
    this.update({ notebook: this.state.other ?? this.state.notebook });
  }

  setNotebookBridge(notebookBridge: NotebookBridge | null): void {
    if (notebookBridge === this.notebookBridge) return;
    this.notebookBridge = notebookBridge;
    this.update();
  }

  retitle(name: string): void {
    if (this.widget) this.widget.title.caption = name;
  }

  /** It has no tab in the side bar until somebody asks for it. */
  private reveal(): Widget {
    if (!this.widget) {
      const widget = new Widget();
      widget.id = "notebook-assistant";
      Object.assign(widget.title, { icon: assistantIcon, caption: TITLE });
      widget.node.style.cssText = "min-width: 340px; background: var(--jp-layout-color0)";
      this.app.shell.add(widget, "right", { rank: 0 });
      this.widget = widget;
      this.loaded = loadInto(widget.node).then(({ mountSide }) => mountSide(widget.node, BASE, this));
    }
    this.app.shell.activateById(this.widget.id);
    return this.widget;
  }

  private inFront(): NotebookPanel | undefined {
    return this.notebooks.find((panel) => panel === this.app.shell.currentWidget);
  }

  private update(change: Partial<SideState> = {}): void {
    const { seat, notebook } = { ...this.state, ...change };
    const front = this.inFront();
    const fits = (panel?: NotebookPanel) =>
      panel?.context?.isReady && !panel.isDisposed && panel.context.path === notebook;
    // A notebook may have several views. The one in use has the active cell.
    const panel = [front, this.host?.panel].find(fits) ?? this.notebooks.find((each) => Boolean(fits(each)));
    if (this.host && (this.host.panel !== panel || this.host.notebookBridge !== this.notebookBridge)) {
      this.host.detach();
      this.host = null;
    }
    if (panel && this.notebookBridge) this.host ??= new LabHost("panel", panel, this.notebookBridge, this.services);

    const other = seat && front && !front.isDisposed && front.context.path !== notebook ? front.context.path : null;
    const state = { seat, notebook, open: panel !== undefined, other };
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    this.stored.write(seat && { seat, notebook });
    for (const listener of this.listeners) listener(state);
  }
}
