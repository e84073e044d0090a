// What the JupyterLab plugins and the server's bundle know of each other. They share no module, so no signal either.

import type { NotebookBridge } from "../assistant/notebook/notebookBridge";
import type { TaskFile, TaskPage } from "../common/protocol";
import type { ProjectFolders } from "./folderContract";

/** A pasted link, or a study of this server's. */
export type Seat = { link: string; query?: string } | { study: string; session: string | null };

export interface StudyListing {
  study: string;
  name: string;
  sessions: string[];
}

/** Which session the side panel has joined, and with which notebook. */
export interface SideState {
  seat: Seat | null;
  /** The path of the session's notebook. */
  notebook: string | null;
  open: boolean;
  /** The notebook in front, if that is another. */
  other: string | null;
}

/** Manages a task's files in the participant's Jupyter. */
export interface TaskFiles {
  /** Says which task is under way, if any. The one before is saved and closed, and its kernel shut down. */
  moveTo(task: TaskPage | null): void;
  /** Deletes the folders of somebody who has withdrawn. */
  erase(folders: string[]): Promise<void>;
  /** Copies the files that are not there yet, and opens the notebook. */
  open(task: TaskPage, read: (file: TaskFile) => Promise<Blob>): Promise<void>;
  /** Resolves once `open` has copied a task's files to that folder. */
  copied(folder: string): Promise<void>;
  /** The path of the one to hand in: the task's own, or a copy or new name of it that they have chosen to share. */
  notebook(task: TaskPage): string;
  /** Its code cells as they stand, whether or not it is open. */
  code(task: TaskPage): Promise<string[] | null>;
}

/** The tab in which the side panel shows a project's app. */
export interface PreviewTab {
  /** Opens it, or brings it to the front. `mount` fills it, and returns the function that empties it. */
  show(label: string, mount: (element: HTMLElement) => () => void): void;
  close(): void;
}

/** What the side panel's content can ask of JupyterLab. */
export interface SidePanel {
  readonly state: SideState;
  readonly taskFiles: TaskFiles;
  readonly previewTab: PreviewTab;
  readonly folders: ProjectFolders;
  /** Returns the function that removes the listener. */
  watch(listener: (state: SideState) => void): () => void;
  /** With null, leaves. */
  join(seat: Seat | null): void;
  show(): void;
  openNotebook(): void;
  useOther(): void;
  setNotebookBridge(notebookBridge: NotebookBridge | null): void;
  retitle(name: string): void;
}

export interface Lab {
  side: SidePanel;
  /** Attaches the notebook that holds `element`, once one does. Returns the function that undoes it. */
  attachToNotebook(element: HTMLElement, notebookBridge: NotebookBridge): () => void;
}

/** Holds JupyterLab's plugins, for a widget to find. There are none under Voilà. */
export const labGlobals = globalThis as { ozJupyterLab?: Lab };

/** Fetches this server's studies, or none if it refuses. `hub` is whether a JupyterHub gives its users their seats. */
export async function listStudies(base: string): Promise<{ studies: StudyListing[]; hub?: boolean }> {
  // Under JupyterHub, a cookie alone is not enough even to read.
  const headers = { "X-XSRFToken": document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "" };
  try {
    return { studies: [], ...(await (await fetch(`${base}sessions`, { cache: "no-store", headers })).json()) };
  } catch {
    return { studies: [] };
  }
}
