// Gives the side panel's project a folder, from the start of its block to the end.

import { effect, signal, untracked } from "@preact/signals";
import type { Mounted } from "../assistant/Assistant";
import { Stored } from "../common/storage";
import type { SidePanel } from "./contract";
import type { FolderPlace } from "./folderContract";
import { FolderSync } from "./folderSync";

/** Follows whichever project a session has. */
export class ProjectFolder {
  readonly sync = signal<FolderSync | null>(null);
  /** Kept, so that a block which ended while the window was away is still put away. */
  private readonly last: Stored<FolderPlace>;
  private readonly stopFollowing: () => void;

  constructor(
    private readonly mounted: Mounted,
    private readonly side: SidePanel,
  ) {
    const { chat, progress } = mounted;
    this.last = new Stored(`folder:${progress.key}`);
    this.stopFollowing = effect(() => {
      const [erased, place] = [chat.project.erasedFolders.value, this.place()];
      if (erased) untracked(() => (erased.length ? this.erase(erased) : this.moveTo(place)));
    });
  }

  stop(): void {
    this.stopFollowing();
    this.use(null);
  }

  private place(): FolderPlace | null {
    const { project } = this.mounted.chat;
    const [page, task] = [project.files.page.value, this.mounted.progress.page.value?.task];
    if (!page || project.ended.value) return null;
    if (page.folder) return { name: page.folder, project: page.number, only: null };
    if (!task?.started) return null;
    const listed = task.files.filter(({ name }) => !name.endsWith(".ipynb"));
    const only = Object.fromEntries(listed.map(({ name, digest }) => [name, digest]));
    return { name: task.folder, project: page.number, only };
  }

  private moveTo(place: FolderPlace | null): void {
    const [{ project }, { folders, taskFiles }] = [this.mounted.chat, this.side];
    const [before, last] = [this.sync.peek(), this.last.read()];
    if (before && JSON.stringify(before.place) === JSON.stringify(place)) {
      void before.pull();
      return;
    }
    const ended = before ?? (last && new FolderSync(last, project, folders));
    if (ended && ended.place.name !== place?.name)
      ended.finish().catch((error) => console.warn("A project stays open:", error));
    this.last.write(place);
    const sync = place && new FolderSync(place, project, folders);
    this.use(sync);
    if (!sync) return;
    if (place.only) {
      void taskFiles.copied(place.name).then(() => sync === this.sync.peek() && sync.start());
      return;
    }
    sync.start();
    void sync.pull().then(() => sync === this.sync.peek() && sync.filled.peek() && folders.show(place));
  }

  private use(sync: FolderSync | null): void {
    const { project } = this.mounted.chat;
    this.sync.peek()?.stop();
    this.sync.value = sync;
    [project.collect, project.opener.value] = [null, null];
    if (!sync) return;
    project.collect = () => {
      project.copy.problem.value = null;
      return sync.collect();
    };
    project.opener.value = async (path) => {
      if (!project.offline()) await sync.pull();
      this.side.folders.open(sync.place, path);
    };
  }

  private erase(folders: readonly string[]): void {
    this.use(null);
    this.last.write(null);
    this.side.taskFiles.erase([...folders]).catch((error) => {
      this.mounted.progress.problem.value = `${this.mounted.chat.t("files_not_erased")} ${error}`;
    });
  }
}
