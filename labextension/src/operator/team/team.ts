// The state of the operators who work together.

import { computed, signal } from "@preact/signals";
import type { Presence, SessionView, TurnView } from "../../common/protocol";
import type { Socket } from "../../common/socket";
import { Stored } from "../../common/storage";
import { count } from "../../common/text";
import type { BackstageState } from "../server/backstageState";

/** The most characters that an operator's name may have. */
export const LONGEST_NAME = 40;

const tidy = (name: string) => [...name.replace(/\s+/g, " ").trim()].slice(0, LONGEST_NAME).join("").trim() || null;

/** Keeps this operator's name, who else is connected, and which of their messages are unread. */
export class Team {
  private readonly storedName = new Stored<string>("oz-operator-name", true);
  readonly chosen = signal(tidy(String(this.storedName.read() ?? "")));
  readonly fixed = signal<string | null>(null);
  readonly name = computed(() => this.fixed.value ?? this.chosen.value);
  readonly presence = signal<Presence | null>(null);
  /** What the notes box will log. With null it chats. */
  readonly tag = signal<string | null>("note");
  private readonly read = signal<Record<string, number>>({});
  private storedRead: Stored<Record<string, number>> | null = null;

  /** As the log has it. */
  readonly me = computed(() => this.name.value ?? this.view.role.value ?? "");
  readonly others = computed(() => this.presence.value?.operators.filter((each) => each !== this.me.value) ?? []);
  /** Also those who, with no name, cannot be told from this operator. */
  readonly colleagues = computed(() => {
    const unnamed = this.presence.value?.namesakes ?? 0;
    return [...this.others.value, ...(unnamed ? [count(unnamed, "unnamed operator")] : [])];
  });

  constructor(
    private readonly socket: () => Socket,
    private readonly view: BackstageState,
  ) {}

  load(study: string): void {
    this.storedRead = new Stored(`read:${study}`);
    this.read.value = this.storedRead.read() ?? {};
  }

  rename(name: string): void {
    this.chosen.value = tidy(name);
    this.storedName.write(this.chosen.value);
    this.socket().tell({ type: "introduce", name: this.chosen.value });
  }

  /** Who has the turn, if that is somebody else. */
  otherHolder({ holder }: TurnView | SessionView): string | null {
    return holder === this.me.value ? null : holder;
  }

  /** Null until the server has said. */
  connected({ id }: SessionView): boolean | null {
    return this.presence.value?.participants.includes(id) ?? null;
  }

  unread({ id, chatter }: SessionView): number {
    return Math.max(0, chatter - (Object.hasOwn(this.read.value, id) ? (this.read.value[id] ?? 0) : 0));
  }

  markRead({ id, chatter }: SessionView): void {
    this.read.value = { ...this.read.value, [id]: chatter };
    this.storedRead?.write(this.read.value);
  }
}
