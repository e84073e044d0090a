import { computed, signal } from "@preact/signals";
import type { Presence, SessionView, TurnView } from "../common/protocol";
import { Stored } from "../common/storage";
import { count } from "../common/text";
import type { Desk } from "./desk";

export const LONGEST_NAME = 40;

const tidy = (name: string) => [...name.replace(/\s+/g, " ").trim()].slice(0, LONGEST_NAME).join("").trim() || null;

/** The people: this operator's name, who else is connected, and what they have said in the chat. */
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
  readonly me = computed(() => this.name.value ?? this.desk.view.role.value ?? "");
  readonly others = computed(() => this.presence.value?.operators.filter((each) => each !== this.me.value) ?? []);
  /** Also those who, with no name, cannot be told from this operator. */
  readonly company = computed(() => {
    const unnamed = this.presence.value?.namesakes ?? 0;
    return [...this.others.value, ...(unnamed ? [count(unnamed, "unnamed operator")] : [])];
  });

  constructor(private readonly desk: Desk) {}

  load(study: string): void {
    this.storedRead = new Stored(`read:${study}`);
    this.read.value = this.storedRead.read() ?? {};
  }

  rename(name: string): void {
    this.chosen.value = tidy(name);
    this.storedName.write(this.chosen.value);
    this.desk.socket.tell({ type: "introduce", name: this.chosen.value });
  }

  /** Who has the turn, if that is somebody else. */
  rival({ holder }: TurnView | SessionView): string | null {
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
