// What the side panel can ask of JupyterLab about a project's folder. `server/folder/messages.py` has the other end.

import type { FileContent } from "../common/protocol";

export interface Offer {
  id: string;
  files: Record<string, FileContent | null>;
  bases: Record<string, string | null>;
  age_s: number;
}

/** A cell's id, kind and source. */
export type Cell = [id: string | null, kind: string, source: string];

/** Each request to the Jupyter server, and its answer. */
export interface FolderRequests {
  scan: [
    { project: number; have: string[]; only: FolderPlace["only"]; since_s: number | null },
    { offers: Offer[]; problems: string[]; too_large: string[]; files: number | null },
  ];
  settle: [{ project: number; offer: string; revision?: number; refusal?: string }, null];
  plan: [{ project: number; revision: number; files: Record<string, string> }, [string, string | null][]];
  write: [{ project: number; revision: number; files: Record<string, FileContent | null> }, string[]];
  merge: [{ base: Cell[]; mine: Cell[]; theirs: Cell[] }, [number | null, Cell][]];
  erase: [object, null];
}

/** Where a project is in the participant's Jupyter. */
export interface FolderPlace {
  name: string;
  project: number;
  /** In a task's own folder, the files that are handed in, with their digests. Its notebooks are left to the task. */
  only: Record<string, string> | null;
}

export interface ProjectFolders {
  /** Rejects with the reason. */
  ask<K extends keyof FolderRequests>(
    folder: string,
    type: K,
    request: FolderRequests[K][0],
  ): Promise<FolderRequests[K][1]>;
  /** Writes files, and brings their open documents up to date. */
  write(place: FolderPlace, request: FolderRequests["write"][0]): Promise<void>;
  /** Merges into each open document what has changed in its file. */
  refresh(place: FolderPlace): Promise<void>;
  save(place: FolderPlace): Promise<void>;
  /** Saves and closes its documents, and shuts down their kernels. */
  close(place: FolderPlace): Promise<void>;
  /** Shows it in the file browser. */
  show(place: FolderPlace): void;
  open(place: FolderPlace, path: string): void;
}
