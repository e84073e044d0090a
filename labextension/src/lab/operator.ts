// The JupyterLab plugin that opens the operator's tab.

import { ILabShell, ILayoutRestorer, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette, WidgetTracker } from "@jupyterlab/apputils";
import { ILauncher } from "@jupyterlab/launcher";
import { NotebookActions } from "@jupyterlab/notebook";
import type { Message } from "@lumino/messaging";
import { Widget } from "@lumino/widgets";
import { Stored } from "../common/storage";
import { labGlobals, listStudies, type Seat } from "../docks/contract";
import { BASE, loadInto } from "./bundle";
import { operatorIcon } from "./icons";

const COMMAND = "oz-jupyter:operator";
/** `/lab?operator` opens the tab where it is not offered. */
const ASKED_BY_ADDRESS = new URLSearchParams(location.search).has("operator");

/** Per window, so that a participant who shares the researcher's workspace is not given the tab as well. */
const stored = new Stored<{ seat: Seat | null }>(`tab:${BASE}`);

class OperatorTab extends Widget {
  constructor() {
    super();
    this.id = "oz-operator-tab";
    Object.assign(this.title, { label: "Operator", icon: operatorIcon, closable: true });
    this.node.style.cssText = "min-width: 320px; background: var(--jp-layout-color0)";
    const seat = stored.read()?.seat ?? null;
    stored.write({ seat });
    void loadInto(this.node).then(({ mountTab }) => {
      if (this.isDisposed) return;
      const onTitle = (title: string) => {
        this.title.label = title;
      };
      this.disposed.connect(mountTab(this.node, BASE, { seat, onSeat: (seat) => stored.write({ seat }), onTitle }));
    });
  }

  protected onActivateRequest(): void {
    this.node.querySelector<HTMLElement>(".oz-frame")?.focus();
  }

  protected onCloseRequest(message: Message): void {
    super.onCloseRequest(message);
    stored.write(null);
    this.dispose();
  }
}

export const operator: JupyterFrontEndPlugin<void> = {
  id: "oz-jupyter:operator",
  description: "Opens the operator panel as a tab.",
  autoStart: true,
  optional: [ILabShell, ILayoutRestorer, ILauncher, ICommandPalette],
  activate(
    app,
    lab: ILabShell | null,
    restorer: ILayoutRestorer | null,
    launcher: ILauncher | null,
    palette: ICommandPalette | null,
  ) {
    const tracker = new WidgetTracker<OperatorTab>({ namespace: "oz-jupyter" });
    app.commands.addCommand(COMMAND, {
      label: ({ isLauncher }) => (isLauncher ? "Operator" : "Open Operator Panel"),
      caption: "Answer and watch a study's sessions",
      icon: ({ isLauncher }) => (isLauncher ? operatorIcon : undefined),
      describedBy: { args: { type: "object", properties: { restoring: { type: "boolean" } } } },
      execute({ restoring }) {
        if (restoring && !stored.read()) return;
        const tab = tracker.find(() => true) ?? new OperatorTab();
        if (!tracker.has(tab)) {
          void tracker.add(tab);
          // Notebook's main area has room for one document only.
          app.shell.add(tab, lab ? "main" : "left");
        }
        if (!restoring) app.shell.activateById(tab.id);
        return tab;
      },
    });
    void restorer?.restore(tracker, { command: COMMAND, name: () => "operator", args: () => ({ restoring: true }) });

    let offers: ({ dispose(): void } | undefined)[] | null = null;
    const joined = () => Boolean(labGlobals.ozJupyterLab?.side.state.seat);
    async function reconsider(): Promise<void> {
      const wanted = !joined() && (await listStudies(BASE)).studies.length > 0 && !joined();
      if (wanted) {
        offers ??= [
          launcher?.add({ command: COMMAND, args: { isLauncher: true }, category: "Other", rank: 11 }),
          palette?.addItem({ command: COMMAND, category: "Study" }),
        ];
        return;
      }
      for (const offer of offers ?? []) offer?.dispose();
      offers = null;
    }

    void app.restored.then(() => {
      if (ASKED_BY_ADDRESS) {
        const address = new URL(location.href);
        address.searchParams.delete("operator");
        history.replaceState(history.state, "", address);
      }
      if (ASKED_BY_ADDRESS || (stored.read() && !tracker.size)) void app.commands.execute(COMMAND);
      void reconsider();
      labGlobals.ozJupyterLab?.side.watch(reconsider);
      // A study is started by running a cell, here or in another window.
      NotebookActions.selectionExecuted.connect(() => offers ?? reconsider());
      app.shell.currentChanged?.connect(reconsider);
      addEventListener("focus", reconsider);
    });
  },
};
