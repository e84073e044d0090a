// The operator's change to a session's project, which goes with their reply.

import { computed, signal } from "@preact/signals";
import type { ChangePart } from "../../common/protocol";
import { only } from "../../common/text";
import {
  asRequest,
  type Editable,
  type FileEdit,
  type PendingEdit,
  pendingEdit,
  versionsOf,
} from "../../project/editable";
import type { Ran } from "../../project/Output";
import { type Ask, changed, ProjectFiles } from "../../project/projectFiles";
import { Tabs } from "../../project/tabs";
import type { BoxContent } from "../reply/boxContent";
import type { ReplyEditor } from "../reply/replyEditor";
import type { ReplyTarget } from "../reply/replyTarget";
import type { Extra } from "../reply/unsent";
import type { Commands } from "../server/commands";

/** The parts of the operator's panel that a change works with. */
export interface Panel {
  commands: Commands;
  box: BoxContent;
  target: ReplyTarget;
  editor: ReplyEditor;
}

const PAUSE_MS = 400;

const changes = (part: Extra, path?: string) =>
  part.type === "card" && (part.kind === "edit" || part.kind === "delete") && part.subject === path;

/** One project of one session, as it would be with the reply box's change, or else with the draft's. */
export class ProjectChange implements Editable {
  readonly files: ProjectFiles;
  readonly tabs: Tabs;
  /** Whether the pane shows the running app, and not the files. */
  readonly app = signal(false);
  readonly trying = signal(false);
  readonly tried = signal<Ran | null>(null);
  private readonly unsaved = signal<ReadonlyMap<string, PendingEdit>>(new Map());
  private storing: Promise<boolean> = Promise.resolve(true);
  private timer: ReturnType<typeof setTimeout> | undefined;

  readonly change = computed<ChangePart | null>(() => {
    const { box, target } = this.panel;
    const [change] = only("change", box.dirty.value ? box.extras.value : (target.ready.value?.extras ?? []));
    return change?.project === this.number ? change : null;
  });
  readonly listing = computed(() => {
    const [listing, files] = [this.files.listing.value, this.change.value?.files ?? []];
    return (
      listing &&
      changed(listing, [...files.map((file) => [file.path, file.new] as const), ...versionsOf(this.unsaved.value)])
    );
  });

  constructor(
    readonly session: string,
    readonly number: number,
    readonly ask: Ask,
    private readonly panel: Panel,
  ) {
    this.files = new ProjectFiles(ask);
    this.tabs = new Tabs(JSON.stringify([session, number]));
  }

  /** Whether the reply box lacks something that has been typed in a file. */
  get behind(): boolean {
    return this.unsaved.peek().size > 0;
  }

  type(path: string, edit: FileEdit): string | null {
    this.take(new Map([[path, edit]]));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.store(), PAUSE_MS);
    return this.unsaved.peek().get(path)?.version ?? null;
  }

  edit(edits: ReadonlyMap<string, FileEdit>): void {
    this.take(edits);
    void this.store().then((stored) => stored || this.discard(edits.keys()));
  }

  report(problem: string): void {
    this.panel.commands.report(problem, this.session);
  }

  /** Takes one file out of the change, with the cards that say it was changed. */
  drop(path: string): void {
    this.panel.editor.takeOver();
    this.discard([path]);
    const change = this.inBox();
    const [first, ...rest] = change?.files.filter((file) => file.path !== path) ?? [];
    this.put(change && first ? { ...change, files: [first, ...rest] } : null, path);
  }

  /** Resolves to whether the reply box now has all that has been typed in the files. */
  store(): Promise<boolean> {
    clearTimeout(this.timer);
    this.storing = this.storing.then(() => this.storeNow());
    return this.storing;
  }

  /** Runs a command on a scratch copy with the change in it. The participant learns nothing of it. */
  async try(command: string): Promise<void> {
    if (this.trying.peek() || !command.trim()) return;
    this.trying.value = true;
    try {
      if (await this.store()) {
        const { text, exit_code } = await this.ask({ type: "try command", command, change: this.change.peek() });
        this.tried.value = { title: command, output: text ?? "", exitCode: exit_code ?? 0 };
      }
    } catch (error) {
      this.report((error as Error).message);
    }
    this.trying.value = false;
  }

  private take(edits: ReadonlyMap<string, FileEdit>): void {
    this.panel.editor.takeOver();
    const unsaved = new Map(this.unsaved.peek());
    for (const [path, edit] of edits) unsaved.set(path, pendingEdit(this.files, edit, unsaved.get(path)));
    this.unsaved.value = unsaved;
  }

  private discard(paths: Iterable<string>): void {
    const unsaved = new Map(this.unsaved.peek());
    for (const path of paths) unsaved.delete(path);
    this.unsaved.value = unsaved;
  }

  private async storeNow(): Promise<boolean> {
    while (this.behind) {
      const [edits, onto] = [this.unsaved.peek(), this.inBox()];
      try {
        const { change } = await this.ask({ type: "compose change", onto, ...asRequest(edits) });
        if (onto !== this.inBox()) continue; // A file was dropped meanwhile.
        this.put(change ?? null);
        this.discard([...edits.keys()].filter((path) => this.unsaved.peek().get(path) === edits.get(path)));
      } catch (error) {
        this.report((error as Error).message);
        return false;
      }
    }
    return true;
  }

  /** By the session's name, since the operator may have gone to another before the server answers. */
  private inBox(): ChangePart | null {
    const typed = this.panel.box.unsent.peek()?.get(this.session);
    return (
      only("change", typed?.edit?.extras ?? typed?.extras ?? []).find(({ project }) => project === this.number) ?? null
    );
  }

  private put(change: ChangePart | null, dropped?: string): void {
    const { box, target } = this.panel;
    const { edit, extras = [] } = box.unsent.peek()?.get(this.session) ?? {};
    const others = (edit?.extras ?? extras).filter((part) => part.type !== "change" && !changes(part, dropped));
    const parts = [...others, ...(change ? [change] : [])];
    // A stage takes only text from the operator, so an edit of the rest goes straight out.
    box.change(edit ? { edit: { ...edit, extras: parts, stage: null } } : { extras: parts }, this.session);
    target.holdAim();
  }
}
