// The state of the search for a canned reply.

import { computed, signal } from "@preact/signals";
import type { CannedView } from "../../common/protocol";
import { Stored } from "../../common/storage";
import { textOf } from "../../common/text";
import type { BoxContent } from "../reply/boxContent";
import type { ReplyEditor } from "../reply/replyEditor";
import type { ReplyTarget } from "../reply/replyTarget";
import type { BackstageState } from "../server/backstageState";
import type { Commands } from "../server/commands";
import { Ranking } from "./ranking";
import { bracesOf, unfilled } from "./slots";

/** Use is kept beyond the tab, and a saved reply may quote a participant, so it is kept under a number. */
function digest(text: string): number {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
  return sum;
}

/** The canned replies: the search among them in the reply box, and the one that was picked. */
export class CannedReplies {
  private readonly moved = signal({ list: "", to: 0 });
  private readonly uses = signal<Record<number, number>>({});
  private stored: Stored<Record<number, number>> | null = null;

  readonly replies = computed(() => this.view.toolkit.value?.canned ?? []);
  readonly only = computed(() => Boolean(this.view.toolkit.value?.canned_only));
  /** Whether what is in the box is a search, and no reply. */
  readonly open = computed(() => {
    const typed = this.box.typed.value;
    if (!typed || typed.edit || !this.commands.mayAct.value) return false;
    return Boolean(typed.searching) || (this.only.value && !typed.picked && Boolean(typed.text));
  });
  /** Where nothing else may be said, the list is there without being asked for, unless a draft has its place. */
  readonly shown = computed(() => {
    const idle = !this.box.dirty.value && !this.target.ready.value && this.commands.mayAct.value;
    return this.open.value || (this.only.value && idle && this.target.turn.value !== null);
  });
  readonly query = computed(() => (this.open.value ? this.box.text.value.replace(/^\//, "") : ""));
  private readonly ranking = computed(() => new Ranking(this.replies.value));
  private readonly message = computed(() => textOf(this.target.turn.value?.prompt ?? []));
  readonly found = computed(() => this.search(this.query.value));
  private readonly list = computed(() => JSON.stringify([this.query.value, this.message.value, this.shown.value]));
  readonly at = computed(() => (this.moved.value.list === this.list.value ? this.moved.value.to : 0));
  readonly unfilled = computed(() => {
    return this.box.typed.value?.edit ? [] : unfilled(this.box.text.value, this.box.typed.value?.picked ?? []);
  });

  constructor(
    private readonly view: BackstageState,
    private readonly commands: Commands,
    private readonly box: BoxContent,
    private readonly target: ReplyTarget,
    private readonly editor: ReplyEditor,
  ) {}

  load(study: string): void {
    this.stored = new Stored(`uses:${study}`, true);
    this.uses.value = this.stored.read() ?? {};
  }

  search(query: string): CannedView[] {
    const uses = this.uses.value;
    return this.ranking.value.rank(this.message.value, query, ({ text }) => uses[digest(text)] ?? 0);
  }

  move(by: number): void {
    const size = this.found.value.length;
    if (size) this.moved.value = { list: this.list.value, to: (this.at.value + by + size) % size };
  }

  pick(canned: CannedView): void {
    const { text } = canned;
    this.editor.type(text);
    this.box.change({ searching: false, picked: bracesOf(canned) });
    this.moved.value = { list: "", to: 0 };
    this.uses.value = { ...this.uses.value, [digest(text)]: (this.uses.value[digest(text)] ?? 0) + 1 };
    this.stored?.write(this.uses.value);
  }

  /** Leaves what was typed after the slash as ordinary text, where that is allowed. */
  close(): void {
    if (this.only.value || !this.query.value) this.editor.type("");
    else this.box.change({ searching: false });
  }

  has(text: string): boolean {
    return this.replies.value.some((each) => each.text.trim() === text.trim());
  }
}
