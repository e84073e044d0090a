// Keeps one view of a project's app open on the server.

import { signal } from "@preact/signals";
import { type NewRequest, newId } from "../common/outbox";
import type { Ack, AppStatus, ChangePart } from "../common/protocol";
import type { Words } from "../language/words";
import type { Ask } from "../project/projectFiles";
import { AppFrame, type AppSource } from "./appFrame";

const SAVE_MS = 500;
const RETRY_MS = 3000;
/** A server that prints as it starts must not use up the requests that a link may make. */
const OUTPUT_MS = 150;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Returns where this page finds previews, and whether it is Jupyter's. */
function previews(): { base: string; inJupyter: boolean } {
  const config = document.getElementById("jupyter-config-data")?.textContent;
  const base = new URL(config ? `${JSON.parse(config).baseUrl}preview/` : "../preview/", location.href);
  return { base: base.origin + base.pathname, inJupyter: Boolean(config) };
}

/** One view of an app: how it stands, its frame, and the saving of what a participant's app stores. */
export class LiveApp {
  readonly frame: AppFrame;
  readonly status = signal<AppStatus | null>(null);
  readonly problem = signal<string | null>(null);
  private readonly view = newId();
  private readonly where = previews();
  /** Counts the calls of `open`, so that an earlier one knows to stop. */
  private opened = 0;
  /** What the server has of the app's storage. Backstage there is none, and nothing is saved. */
  private saved: Map<string, string> | null = null;
  private saving: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly ask: Ask,
    private readonly session: string | undefined,
    private readonly project: number,
    t: Words,
  ) {
    this.frame = new AppFrame(t);
    this.frame.onMemory = () => {
      if (this.saving === undefined) this.saveOften();
    };
    addEventListener("pagehide", this.save);
  }

  /** Shows the app with a change in it, and follows it until the next call. */
  async open(change: ChangePart | null, restart = false): Promise<void> {
    const { view, project, session } = this;
    const call = ++this.opened;
    for (let seen: AppStatus | null = null, first = true; call === this.opened; first = false) {
      try {
        const answer: Ack = await this.ask(
          seen
            ? { type: "watch preview", session, view, seen }
            : {
                type: "open preview",
                session,
                view,
                project,
                change,
                base: this.where.base,
                restart: restart && first,
              },
        );
        if (call !== this.opened) return;
        if (answer.storage && !this.saved) {
          this.saved = new Map(Object.entries(answer.storage));
          this.frame.memory.local = answer.storage;
        }
        const was: AppStatus | null = seen;
        seen = answer.preview ?? null;
        this.problem.value = null;
        if (seen && JSON.stringify(seen) !== JSON.stringify(this.status.peek())) this.status.value = seen;
        if (was && seen && was.state === seen.state && was.output !== seen.output) await pause(OUTPUT_MS);
      } catch (error) {
        if (call !== this.opened) return;
        this.problem.value = (error as Error).message;
        this.status.value = seen = null;
        await pause(RETRY_MS);
      }
    }
  }

  /** Returns where the frame gets the app's pages. */
  source({ key, nested }: AppStatus): AppSource {
    const { base, inJupyter } = this.where;
    return { allowed: base, nested: nested || inJupyter, page: (path) => ({ src: `${base}${key}/${path}` }) };
  }

  close(): void {
    this.opened += 1;
    this.save();
    clearTimeout(this.saving);
    removeEventListener("pagehide", this.save);
    this.frame.hide();
    void this.tell({ type: "close preview", session: this.session, view: this.view });
  }

  /** At once, and then no more often than a game that stores every frame can afford. */
  private saveOften(): void {
    this.saving = this.save() ? setTimeout(() => this.saveOften(), SAVE_MS) : undefined;
  }

  private readonly save = (): boolean => {
    const [saved, now] = [this.saved, new Map(Object.entries(this.frame.memory.local))];
    if (!saved) return false;
    const keys = [...new Set([...saved.keys(), ...now.keys()])].filter((key) => saved.get(key) !== now.get(key));
    if (!keys.length) return false;
    this.saved = now;
    const stored = Object.fromEntries(keys.map((key) => [key, now.get(key) ?? null]));
    void this.tell({ type: "keep storage", project: this.project, stored }).then((done) => {
      if (!done) this.saved = saved;
    });
    return true;
  };

  private async tell(request: NewRequest): Promise<boolean> {
    try {
      return Boolean(await this.ask(request));
    } catch {
      return false;
    }
  }
}
