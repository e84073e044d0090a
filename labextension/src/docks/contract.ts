// What the JupyterLab plugins and the server's bundle know of each other. They share no module, so no signal either.
import type { Companion } from "../notebook/companion";

/** A pasted link, or a study of this server's. */
export type Seat = { link: string } | { study: string; session: string | null };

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

export interface SidePanel {
  readonly state: SideState;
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

/** Empty if the server will not say. */
export async function listStudies(base: string): Promise<StudyListing[]> {
  try {
    return (await (await fetch(`${base}sessions`, { cache: "no-store" })).json()).studies ?? [];
  } catch {
    return [];
  }
}
