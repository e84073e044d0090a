// What the tree and the editor work on: the participant's project, or the operator's change to it.

import type { ReadonlySignal } from "@preact/signals";
import type { FileContent } from "../common/protocol";
import type { Listing, ProjectFiles } from "./projectFiles";

/** A file's new content, or null to delete it, and the version that its writer began from. */
export interface FileEdit {
  content: FileContent | null;
  base: string | null;
}

/** An edit that the server has yet to take. */
export interface PendingEdit extends FileEdit {
  version: string | null;
}

export interface Editable {
  readonly files: ProjectFiles;
  /** With the edits that are still on their way. */
  readonly listing: ReadonlySignal<Listing | null>;
  /** Takes in typing, which is saved after a pause. Returns the text's version. */
  type(path: string, edit: FileEdit): string | null;
  /** Makes these edits together, at once. */
  edit(edits: ReadonlyMap<string, FileEdit>): void;
  report(problem: string): void;
}

/** Returns an edit with its version. It keeps the base of one that it replaces, which the server never saw. */
export function pendingEdit(files: ProjectFiles, { content, base }: FileEdit, earlier?: PendingEdit): PendingEdit {
  return { content, base: earlier ? earlier.base : base, version: content && files.remember(content) };
}

/** Returns edits as a request carries them. */
export function asRequest(edits: ReadonlyMap<string, FileEdit>) {
  return {
    files: Object.fromEntries([...edits].map(([path, { content }]) => [path, content])),
    bases: Object.fromEntries([...edits].map(([path, { base }]) => [path, base])),
  };
}

/** Returns the version that each edit gives its file. */
export const versionsOf = (edits: ReadonlyMap<string, PendingEdit>) =>
  [...edits].map(([path, { version }]) => [path, version] as const);
