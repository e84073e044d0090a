// What edits and code blocks need of the notebook.

import type { ReadonlySignal } from "@preact/signals";
import type { CellEdited } from "../../common/protocol";
import type { Words } from "../../language/words";
import type { NotebookHost } from "./host";
import type { Report } from "./report";

/** Who or what made a change in the notebook. */
export type Author = CellEdited["by"];

/** Changes the participant's notebook so that each change is logged with its author. */
export interface NotebookAccess {
  readonly host: ReadonlySignal<NotebookHost | null>;
  readonly t: Words;
  report(item: Report): void;
  /** Adds a code cell, and returns its id. */
  insert(source: string, by: Author, after?: string | null): string | null;
  /** Runs `action`, and logs its changes as made by `by`. Undefined if there is no notebook. */
  acting<T>(by: Author, action: (host: NotebookHost) => T): T | undefined;
}
