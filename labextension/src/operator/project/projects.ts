// Follows the project of the session that the operator watches.

import { signal } from "@preact/signals";
import type { SessionView } from "../../common/protocol";
import type { BackstageState } from "../server/backstageState";
import { type Panel, ProjectChange } from "./projectChange";

/** Keeps each session's project, so that its open files are still there when the operator comes back. */
export class Projects {
  readonly watched = signal<ProjectChange | null>(null);
  private readonly kept = new Map<string, ProjectChange>();

  constructor(
    private readonly view: BackstageState,
    private readonly panel: Panel,
  ) {}

  /** Call it when the watched session changes, or another is watched. */
  follow(session: SessionView | null | undefined): void {
    for (const [id, project] of this.kept) {
      if (this.view.sessions.peek().get(id)?.project?.number === project.number) continue;
      project.tabs.forget();
      this.kept.delete(id);
    }
    if (session?.project && !this.kept.has(session.id)) {
      const { id } = session;
      this.kept.set(
        id,
        new ProjectChange(id, session.project.number, (request) => this.panel.commands.ask(request, id), this.panel),
      );
    }
    this.watched.value = (session && this.kept.get(session.id)) ?? null;
    this.watched.peek()?.files.follow(session?.project ?? null);
  }
}
