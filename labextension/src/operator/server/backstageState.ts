// What the server has told the operator's panel.

import { computed, signal } from "@preact/signals";
import type { AttemptView, Backstage, Drafting, Mirror, SessionView, Toolkit, TurnView } from "../../common/protocol";
import { textOf } from "../../common/text";
import { Timeline } from "../../common/timeline";

/** One side of a turn, as a row of the conversation. */
export interface ConversationRow {
  side: "prompt" | "reply";
  turn: TurnView;
}

/** Keeps every session, and the turns of the watched session, from the server's frames. */
export class BackstageState {
  readonly role = signal<Backstage["role"] | null>(null);
  readonly warning = signal<string | null>(null);
  readonly sessions = signal<ReadonlyMap<string, SessionView>>(new Map());
  readonly watching = signal<string | null>(null);
  /** Whether the watched session's turns have arrived. */
  readonly loaded = signal(false);
  readonly timeline = new Timeline<ConversationRow>();
  readonly openTurns = signal<readonly TurnView[]>([]);
  readonly drafting = signal<Drafting | null>(null);
  readonly mirror = signal<Mirror | null>(null);
  readonly toolkit = signal<Toolkit | null>(null);
  /** Whether the conversation scrolls along with new messages. */
  readonly following = signal(true);
  /** The server's clock less this browser's, in milliseconds. */
  readonly clockOffset = signal(0);

  readonly session = computed(() => {
    return this.watching.value === null ? null : (this.sessions.value.get(this.watching.value) ?? null);
  });
  readonly byUrgency = computed(() => [...this.sessions.value.values()].sort(byUrgency));

  /** The number of the participant's newest message. */
  readonly lastAsked = computed(() => this.last("prompt")?.number ?? 0);
  /** The newest turn, if the participant's own product asked it. */
  readonly lastOfProduct = computed(() => {
    const turn = this.last("prompt");
    return turn?.product ? turn : null;
  });
  readonly lastReply = computed(() => {
    const turn = this.last("reply");
    return turn?.status === "answered" ? textOf(turn.shown).trim() : "";
  });

  private position = 0;

  resume(): { position: number; watch: string | null } {
    return { position: this.loaded.value ? this.position : 0, watch: this.watching.value };
  }

  watch(session: string): void {
    this.watching.value = session;
    this.loaded.value = false;
    this.following.value = true;
    this.drafting.value = this.toolkit.value = this.mirror.value = null;
    this.takeTurns([], true);
  }

  receive(frame: Backstage | Drafting | Mirror): void {
    if (frame.type === "mirror") {
      if (frame.session === this.watching.value) this.mirror.value = frame;
      return;
    }
    if (frame.type === "drafting") {
      if (frame.session === this.watching.value) this.drafting.value = frame;
      return;
    }
    const chat = this.session.value?.chat;
    this.position = frame.position;
    this.role.value = frame.role;
    this.warning.value = frame.warning;
    this.clockOffset.value = Date.parse(frame.now) - Date.now();
    if (frame.sessions.length) {
      this.sessions.value = new Map([
        ...this.sessions.value,
        ...frame.sessions.map((each) => [each.id, each] as const),
      ]);
    }
    this.watching.value ??= frame.watching;
    // Frames about the session that was watched before may still be on their way.
    if (frame.watching === null || frame.watching !== this.watching.value || !(frame.fresh || this.loaded.value))
      return;
    this.loaded.value = true;
    if (frame.toolkit) this.toolkit.value = frame.toolkit;
    if (this.session.value?.status === "withdrawn") this.takeTurns([], true);
    else this.takeTurns(frame.turns, frame.fresh || chat !== this.session.value?.chat);
  }

  private last(side: ConversationRow["side"]): TurnView | undefined {
    return this.timeline.entries.value.findLast(({ item }) => item.peek().side === side)?.item.value.turn;
  }

  private takeTurns(changed: TurnView[], fresh: boolean): void {
    if (!fresh && !changed.length) return;
    // A reset clears the participant's panel, and this one shows what they see.
    const current = changed.filter((turn) => turn.chat === this.session.value?.chat);
    const open = new Map(fresh ? [] : this.openTurns.value.map((turn) => [turn.number, turn]));
    for (const turn of current) {
      if (turn.status === "open") open.set(turn.number, turn);
      else open.delete(turn.number);
    }
    this.openTurns.value = [...open.values()].sort((a, b) => a.number - b.number);
    this.timeline.update(current.flatMap(rowsOf), fresh);
  }
}

/** Returns the attempt of a turn that is to be shown. */
export function currentOf({ attempts, current }: TurnView): AttemptView | null {
  return attempts.find(({ number }) => number === current) ?? null;
}

function rowsOf(turn: TurnView): [number, ConversationRow][] {
  const lines: [number, ConversationRow][] = [];
  if (turn.prompt_place !== null) lines.push([turn.prompt_place, { side: "prompt", turn }]);
  if (turn.reply_place !== null) lines.push([turn.reply_place, { side: "reply", turn }]);
  return lines;
}

/** Whoever needs the operator comes first, then whoever waits for a backend; in each group, the longest wait. */
function byUrgency(a: SessionView, b: SessionView): number {
  const group = (each: SessionView) => (each.need ? 0 : each.waiting_since ? 1 : each.status === "open" ? 2 : 3);
  const since = (each: SessionView) => (each.waiting_since ? Date.parse(each.waiting_since) : 0);
  return group(a) - group(b) || since(a) - since(b) || a.id.localeCompare(b.id, "en", { numeric: true });
}
