// The participant's project with the edits that the server has yet to take.

import { computed, signal } from "@preact/signals";
import type { Words } from "../../language/words";
import {
  asRequest,
  type Editable,
  type FileEdit,
  type PendingEdit,
  pendingEdit,
  versionsOf,
} from "../../project/editable";
import { type Ask, changed, type ProjectFiles } from "../../project/projectFiles";

type Edits = ReadonlyMap<string, PendingEdit>;

const PAUSE_MS = 500;
const AT_LEAST_EVERY_MS = 5000;

/** Saves what the participant types. Each edit names the version that it began from, so the server can merge. */
export class WorkingCopy implements Editable {
  readonly problem = signal<string | null>(null);
  private readonly unsaved = signal<Edits>(new Map());
  private readonly onTheirWay = signal<readonly Edits[]>([]);
  /** Those of `unsaved` that were refused, and wait for more typing. */
  private readonly refused = new Set<string>();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private typedAt = 0;
  private unsavedSince: number | null = null;

  readonly listing = computed(() => {
    const [listing, edits] = [
      this.files.listing.value,
      [...this.onTheirWay.value, this.unsaved.value].flatMap(versionsOf),
    ];
    return listing && edits.length ? changed(listing, edits) : listing;
  });
  /** Whether the server has all of it. */
  readonly saved = computed(() => !this.unsaved.value.size && !this.onTheirWay.value.length);

  constructor(
    readonly files: ProjectFiles,
    private readonly ask: Ask,
    private readonly t: Words,
  ) {}

  type(path: string, edit: FileEdit): string | null {
    const pending = pendingEdit(this.files, edit, this.unsaved.peek().get(path));
    this.unsaved.value = new Map(this.unsaved.peek()).set(path, pending);
    this.refused.delete(path);
    this.typedAt = Date.now();
    this.unsavedSince ??= this.typedAt;
    clearTimeout(this.timer);
    this.timer = setTimeout(this.save, Math.min(PAUSE_MS, this.unsavedSince + AT_LEAST_EVERY_MS - this.typedAt));
    return pending.version;
  }

  edit(edits: ReadonlyMap<string, FileEdit>): void {
    this.save();
    this.typedAt = Date.now();
    const unsaved = this.unsaved.peek();
    this.unsaved.value = new Map([...unsaved].filter(([path]) => !edits.has(path)));
    void this.send(new Map([...edits].map(([path, edit]) => [path, pendingEdit(this.files, edit, unsaved.get(path))])));
  }

  report(problem: string): void {
    this.problem.value = problem;
  }

  /** Sends what has been typed. It goes ahead of any request that is made after this returns. */
  readonly save = (): void => {
    clearTimeout(this.timer);
    this.unsavedSince = null;
    const due = [...this.unsaved.peek()].filter(([path]) => !this.refused.has(path));
    if (!due.length) return;
    // Each by itself, so that a file which is refused holds up no other.
    for (const [path, edit] of due) void this.send(new Map([[path, edit]]), path);
    this.unsaved.value = new Map([...this.unsaved.peek()].filter(([path]) => this.refused.has(path)));
  };

  /** Saves what is left, as its project closes. */
  leave(): void {
    this.save();
    this.refused.clear();
    [this.unsaved.value, this.onTheirWay.value, this.problem.value] = [new Map(), [], null];
  }

  private async send(edits: Edits, typedIn?: string): Promise<void> {
    const project = this.files.page.peek()?.number;
    if (!project) return;
    this.onTheirWay.value = [...this.onTheirWay.peek(), edits];
    try {
      await this.ask({
        type: "edit files",
        project,
        typed_at: new Date(this.typedAt).toISOString(),
        ...asRequest(edits),
      });
      if (!this.refused.size) this.problem.value = null;
      // Or the editor would go back to the old version until the list has the new one.
      await this.files.caughtUp();
    } catch (error) {
      if (project !== this.files.page.peek()?.number) return;
      this.problem.value = this.t("not_saved_because", { reason: (error as Error).message });
      const edit = typedIn && edits.get(typedIn);
      if (edit) this.keep(typedIn, edit);
    }
    this.onTheirWay.value = this.onTheirWay.peek().filter((each) => each !== edits);
  }

  /** Leaves refused typing in the editor. What they have typed since goes on from the same base. */
  private keep(path: string, edit: PendingEdit): void {
    const later = this.unsaved.peek().get(path);
    this.unsaved.value = new Map(this.unsaved.peek()).set(path, { ...(later ?? edit), base: edit.base });
    if (!later) this.refused.add(path);
  }
}
