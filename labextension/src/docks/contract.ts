// What the JupyterLab plugins and the server's bundle know of each other. They share no module, so no signal either.
import type { TaskFile, TaskPage } from "../common/protocol";
import type { Companion } from "../notebook/companion";

/** A pasted link, or a study of this server's. */
export type Seat = { link: string; query?: string } | { study: string; session: string | null };

export interface StudyListing {
  study: string;
  name: string;
  sessions: string[];
}

export interface SideState {
  seat: Seat | null;
  /** The path of the session's notebook. */
  notebook: string | null;
  open: boolean;
  /** The notebook in front, if that is another. */
  other: string | null;
}

/** Where a task's files go. */
export interface Workbench {
  /** Says which task is under way, if any. The one before is saved and closed, and its kernel shut down. */
  moveTo(task: TaskPage | null): void;
  /** Deletes the folders of somebody who has withdrawn. */
  erase(folders: string[]): Promise<void>;
  /** Copies the files that are not there yet, and opens the notebook. */
  open(task: TaskPage, read: (file: TaskFile) => Promise<Blob>): Promise<void>;
  /** The path of the one to hand in: the task's own, or a copy or new name of it that they have chosen to share. */
  notebook(task: TaskPage): string;
  /** Its code cells as they stand, whether or not it is open. */
  code(task: TaskPage): Promise<string[] | null>;
}

export interface SidePanel {
  readonly state: SideState;
  readonly workbench: Workbench;
  /** Returns the function that removes the listener. */
  watch(listener: (state: SideState) => void): () => void;
  /** With null, leaves. */
  join(seat: Seat | null): void;
  show(): void;
  openNotebook(): void;
  useOther(): void;
  accompany(companion: Companion | null): void;
  retitle(name: string): void;
}

export interface Lab {
  side: SidePanel;
  /** Attaches the notebook that holds `element`, once one does. Returns the function that undoes it. */
  adopt(element: HTMLElement, companion: Companion): () => void;
}

/** Where a widget finds the plugins. It has none under Voilà. */
export const meeting = globalThis as { ozJupyterLab?: Lab };

/** Empty if the server will not say. `hub` is whether it belongs to a JupyterHub that gives its users their seats. */
export async function listStudies(base: string): Promise<{ studies: StudyListing[]; hub?: boolean }> {
  // Under JupyterHub, a cookie alone is not enough even to read.
  const headers = { "X-XSRFToken": document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "" };
  try {
    return { studies: [], ...(await (await fetch(`${base}sessions`, { cache: "no-store", headers })).json()) };
  } catch {
    return { studies: [] };
  }
}
