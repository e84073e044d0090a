// What the operator's panel asks of the server.

import { computed, signal } from "@preact/signals";
import type { NewRequest, Request } from "../../common/outbox";
import type { Ack, Refused } from "../../common/protocol";
import type { Socket } from "../../common/socket";
import type { BackstageState } from "./backstageState";

interface Problem {
  text: string;
  /** The problem is out of date once this turn's summary differs. */
  about?: { turn: number; summary: string };
}

/** Returns the session that a request is for. */
export const sessionOf = (request: Request): string | null => ("session" in request ? (request.session ?? null) : null);

/** Sends the operator's commands, and keeps the last problem of each session. */
export class Commands {
  private readonly problems = signal<ReadonlyMap<string | null, Problem | null>>(new Map());
  private readonly awaited = new Map<string, { resolve(answer: Ack): void; reject(error: Error): void }>();

  /** What went wrong last in the watched session, while that still applies. */
  readonly problem = computed(() => {
    const { text = null, about } = this.problems.value.get(this.view.watching.value) ?? {};
    return !about || about.summary === this.summary(about.turn) ? text : null;
  });
  /** Whether this panel may send commands to the watched session. */
  readonly mayAct = computed(() => {
    const denied = this.socket().connection.value.state === "denied";
    return !denied && this.view.role.value !== "observer" && this.view.session.value?.status === "open";
  });
  /** Commands for the watched session that the server has not answered yet. */
  readonly pending = computed(() => {
    const commands = this.socket().outbox.requests.value.filter(({ type }) => type !== "read attachment");
    return commands.filter((each) => sessionOf(each) === this.view.watching.value);
  });

  constructor(
    private readonly socket: () => Socket,
    private readonly view: BackstageState,
  ) {}

  /**
   * Sends a command, and returns its id, or null if it could not be sent. Each names its session, so that a command
   * that waits for a lost connection cannot reach whoever is watched by then.
   */
  send(body: NewRequest, session = this.view.watching.value): string | null {
    try {
      const id = this.socket().request({ ...body, session } as NewRequest);
      this.report(null, session);
      this.view.following.value = true;
      return id;
    } catch (error) {
      this.report((error as Error).message);
      return null;
    }
  }

  /** Sends a request for a session, and resolves to its answer or rejects with the reason. */
  ask(body: NewRequest, session: string): Promise<Ack> {
    return new Promise((resolve, reject) => {
      this.awaited.set(this.socket().request({ ...body, session } as NewRequest), { resolve, reject });
    });
  }

  /** Returns whether the answer was to `ask`. */
  answered(request: Request, answer: Ack | Refused): boolean {
    const awaited = this.awaited.get(request.id);
    if (answer.type === "ack") awaited?.resolve(answer);
    else awaited?.reject(new Error(answer.message));
    return this.awaited.delete(request.id);
  }

  /** Shows a problem, or with null clears it. A problem about a turn goes when that turn changes hands or closes. */
  report(text: string | null, session = this.view.watching.value, turn?: number | null): void {
    const about = turn && session === this.view.watching.value ? { turn, summary: this.summary(turn) } : undefined;
    this.problems.value = new Map(this.problems.value).set(session, text === null ? null : { text, about });
  }

  private summary(number: number): string {
    const turn = this.view.openTurns.value.find((each) => each.number === number);
    return turn ? `held by ${turn.holder}` : `closed, with #${this.view.lastAsked.value} the latest`;
  }
}
