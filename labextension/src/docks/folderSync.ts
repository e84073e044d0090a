// Carries changes between a project and its folder in the participant's Jupyter.

import { signal } from "@preact/signals";
import type { ProjectStore } from "../assistant/project/projectStore";
import { changed, type Listing } from "../project/projectFiles";
import type { FolderPlace, Offer, ProjectFolders } from "./folderContract";

/** Looking, unlike watching, also works on the network disks that a JupyterHub often has. */
const LOOK_EVERY_MS = 1000;
const FILES_AT_ONCE = 250;

/** Keeps one folder in step. The Jupyter server holds all that must outlast this tab. */
export class FolderSync {
  /** Why files are left out. */
  readonly problems = signal<readonly string[]>([]);
  /** Whether the folder has had the project's files yet. */
  readonly filled = signal(false);
  private readonly sending = new Set<string>();
  private listing: Listing = new Map();
  private listed: number | null = null;
  private behind = true;
  private pulling: Promise<void> | null = null;
  private scanning: Promise<unknown> = Promise.resolve();
  private settling: Promise<unknown> = Promise.resolve();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private running = false;
  private tooLarge = "";

  constructor(
    readonly place: FolderPlace,
    private readonly project: ProjectStore,
    private readonly folders: ProjectFolders,
  ) {}

  start(): void {
    this.running = true;
    void this.look();
  }

  stop(): void {
    this.running = false;
    clearTimeout(this.timer);
  }

  /** Saves the open documents, and resolves once all edits are ahead of the next request. */
  async collect(): Promise<void> {
    const began = Date.now();
    await this.folders.save(this.place).catch(this.fail);
    await this.scan(began).catch(this.fail);
  }

  /** Sends the last edits of a project that has closed, and puts its documents away. */
  async finish(): Promise<void> {
    this.stop();
    await this.collect();
    await this.folders.close(this.place);
    // Those of a refused offer that were made in time.
    await this.settling;
    await this.scan(null);
  }

  /** Resolves once the folder has what the project has now. */
  pull(): Promise<void> {
    this.behind = true;
    this.pulling ??= this.catchUp()
      .catch(this.fail)
      .finally(() => {
        this.pulling = null;
      });
    return this.pulling;
  }

  private readonly fail = (error: Error): void => {
    [this.behind, this.problems.value] = [true, [error.message]];
  };

  private async look(): Promise<void> {
    try {
      await this.scan(null);
      if (this.behind) void this.pull();
      await this.folders.refresh(this.place);
    } catch (error) {
      this.fail(error as Error);
    }
    if (this.running) this.timer = setTimeout(() => this.look(), LOOK_EVERY_MS);
  }

  private scan(began: number | null): Promise<void> {
    const { name, project, only } = this.place;
    const done = this.scanning.then(async () => {
      const since_s = began && (Date.now() - began) / 1000;
      const found = await this.folders.ask(name, "scan", { project, only, since_s, have: [...this.sending] });
      for (const offer of found.offers) this.send(offer);
      if (found.problems.join() !== this.problems.peek().join()) this.problems.value = found.problems;
      if (found.too_large.join() !== this.tooLarge) this.tell(found.too_large, began ?? Date.now());
      if (found.files !== this.listing.size) this.behind = true;
    });
    this.scanning = done.catch(() => {});
    return done;
  }

  /** So that hidden tests which fail without those changes do not count against the participant. */
  private tell(too_large: string[], at: number): void {
    const typed_at = new Date(at).toISOString();
    this.tooLarge = too_large.join();
    this.project.ask({ type: "edit files", project: this.place.project, files: {}, too_large, typed_at }).catch(() => {
      this.tooLarge = "?";
    });
  }

  private send({ id, files, bases, age_s }: Offer): void {
    const { name, project } = this.place;
    const typed_at = new Date(Date.now() - age_s * 1000).toISOString();
    this.sending.add(id);
    const answer = this.project.ask({ type: "edit files", id, project, files, bases, typed_at }).then(
      async () => {
        const since = this.listed;
        const now = await this.project.ask({ type: "list files", project, since }).catch(() => null);
        return { revision: now?.project?.revision ?? 0 };
      },
      (error: Error) => ({ refusal: error.message }),
    );
    this.settling = this.settling.then(async () => {
      await this.folders.ask(name, "settle", { project, offer: id, ...(await answer) }).catch(this.fail);
      this.sending.delete(id);
      void this.pull();
    });
  }

  private async catchUp(): Promise<void> {
    const { name, project } = this.place;
    while (this.behind && this.running) {
      this.behind = false;
      const answer = await this.project.ask({ type: "list files", project, since: this.listed });
      const revision = answer.project?.revision ?? 0;
      [this.listing, this.listed] = [changed(this.listing, Object.entries(answer.files ?? {})), revision];
      const wanted = await this.folders.ask(name, "plan", {
        project,
        revision,
        files: Object.fromEntries(this.listing),
      });
      // A project with no files still gets its folder.
      for (let at = 0; at < (wanted.length || Number(!this.listing.size || !this.filled.peek())); at += FILES_AT_ONCE) {
        const reading = wanted
          .slice(at, at + FILES_AT_ONCE)
          .map(async ([path, version]) => [path, version && (await this.project.files.read(version))]);
        const files = Object.fromEntries(await Promise.all(reading));
        if (!this.running) return;
        await this.folders.write(this.place, { project, revision, files });
      }
      this.filled.value = true;
    }
  }
}
