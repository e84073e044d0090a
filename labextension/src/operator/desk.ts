import { batch, computed, signal } from "@preact/signals";
import type { NewRequest, Request } from "../common/outbox";
import type { AttemptView, Backstage, Cell, EditPart, Switch, TurnView } from "../common/protocol";
import { type Address, Socket } from "../common/socket";
import { Stored } from "../common/storage";
import { type Part, rejoin, textOf } from "../common/text";
import { Screen } from "./screen";
import { type Aim, type Extra, type Typed, Unsent } from "./unsent";
import { View } from "./view";

export type Aside = "terminal" | "tools" | "notebook" | "form";

/** What an operator is doing: whom they watch, which turn they are on, what they typed, and their commands. */
export class Desk {
  readonly view = new View();
  readonly socket: Socket;
  readonly screen = new Screen(() => this.socket);
  /** What is open beside the conversation. */
  readonly aside = signal<Aside | null>(null);
  readonly following = signal(true);
  private readonly problems = signal<ReadonlyMap<string | null, string | null>>(new Map());
  /** Null until the first frame has named the study. */
  private readonly unsent = signal<Unsent | null>(null);
  private readonly lastWatched: Stored<string>;

  readonly problem = computed(() => this.problems.value.get(this.view.watching.value) ?? null);
  readonly typed = computed(() => (this.view.watching.value === null ? null : this.typedFor(this.view.watching.value)));
  /** What is in the box. */
  readonly text = computed(() => this.typed.value?.edit?.text ?? this.typed.value?.text ?? "");
  /** What goes with it. */
  readonly extras = computed(() => this.typed.value?.edit?.extras ?? this.typed.value?.extras ?? []);
  /** Whether the operator has begun something of their own. */
  readonly dirty = computed(() => Boolean(this.text.value || this.extras.value.length || this.typed.value?.edit));
  readonly sendable = computed(() => Boolean(this.text.value.trim() || this.extras.value.length));
  readonly mayAct = computed(() => {
    const denied = this.socket.connection.value.state === "denied";
    return !denied && this.view.role.value !== "observer" && this.view.session.value?.status === "open";
  });
  /** Commands for this session that the server has not answered yet. */
  readonly pending = computed(() => {
    return this.socket.outbox.requests.value.filter((each) => sessionOf(each) === this.view.watching.value);
  });
  /** The open turns that no pending command will close, so that a quick second reply goes to the next one. */
  readonly waiting = computed(() => {
    return this.view.openTurns.value.filter((turn) => !this.pending.value.some((each) => closes(each, turn.number)));
  });
  /** What Enter will answer. Null means an unprompted reply. */
  readonly aim = computed<Aim | null>(() => {
    const { edit, aim } = this.typed.value ?? {};
    if (edit) return { turn: edit.turn, merge: false };
    // Text stays with the turn that it was written for, even if that is over, and never slides to another unseen.
    if (aim && (this.dirty.value || this.waiting.value.some(({ number }) => number === aim.turn))) return aim;
    const oldest = this.waiting.value[0];
    return oldest ? { turn: oldest.number, merge: false } : null;
  });
  /** The turn that is aimed at, while it is open. */
  readonly turn = computed(() => this.waiting.value.find(({ number }) => number === this.aim.value?.turn) ?? null);
  /** Whether it closed while the operator typed. */
  readonly astray = computed(() => this.view.loaded.value && this.aim.value !== null && !this.turn.value);
  /** Its draft, if that is ready for a decision. */
  readonly ready = computed(() => {
    const attempt = this.turn.value?.attempts.at(-1);
    return attempt?.status === "ready" && !this.aim.value?.merge ? attempt : null;
  });

  constructor(address: Address) {
    this.lastWatched = new Stored(`watching:${address.key}`);
    this.socket = new Socket(address, {
      resume: () => this.view.resume(),
      receive: (frame) => {
        if (frame.type === "backstage" || frame.type === "drafting" || frame.type === "mirror")
          this.view.receive(frame);
        if (frame.type === "backstage") this.catchUp(frame);
        if (frame.type === "screen" || frame.type === "holding") this.screen.receive(frame);
        if (frame.type === "refused") this.report(frame.message);
      },
      answered: (request, answer) => {
        if (answer.type === "refused") this.takeBack(request, answer.message);
      },
    });
  }

  watch(session: string): void {
    if (session === this.view.watching.value) return;
    this.lastWatched.write(session);
    this.following.value = true;
    batch(() => this.view.watch(session));
    this.socket.tell({ type: "watch", session });
  }

  type(text: string): void {
    const edit = this.typed.value?.edit;
    this.change(edit ? { edit: { ...edit, text } } : { text, aim: this.aim.value });
    if (this.problem.value) this.report(null);
  }

  /** Adds to the reply, or changes what is there. With a draft waiting and nothing typed, that is an edit of the draft. */
  attach(part: Extra): void {
    const [turn, draft] = [this.turn.value, this.ready.value];
    if (turn && draft && !this.dirty.value) this.edit(turn, draft);
    const extras = this.extras.value;
    const at = extras.findIndex(
      (each) =>
        each.type === part.type && (each.type === "edit" ? each.id === (part as EditPart).id : each.type !== "image"),
    );
    this.setExtras(at < 0 ? [...extras, part] : extras.with(at, part));
  }

  detach(part: Part): void {
    this.setExtras(this.extras.value.filter((each) => each !== part));
  }

  notify(turn: TurnView, text: string, percent: number | null): void {
    this.command({ type: "notify", turn: turn.number, text, percent });
  }

  runCell({ id, source }: Cell): void {
    this.command({ type: "run cell", cell: id, source });
  }

  suggest(number: number, text: string): boolean {
    return this.command({ type: "suggest", number, text });
  }

  aimAt(aim: Aim | null): void {
    this.change({ aim });
  }

  /** Sends what is in the box. */
  send(): void {
    const [text, aim, edit] = [this.text.value, this.aim.value, this.typed.value?.edit];
    const extras = this.extras.value;
    if (!this.sendable.value) return;
    if (!this.view.loaded.value) {
      this.report("Not sent: this conversation has not loaded yet. Your text is kept.");
      return;
    }
    const command: NewRequest = edit
      ? { type: "approve", turn: edit.turn, attempt: edit.attempt, text: edit.shown + text, extras }
      : { type: "reply", text, extras, ...(aim ?? { unprompted: true }) };
    if (this.command(command)) this.change(edit ? { edit: null, aim: null } : { text: "", extras: [], aim: null });
  }

  approve(turn: TurnView, attempt: AttemptView): void {
    if (this.command({ type: "approve", turn: turn.number, attempt: attempt.number })) this.aimAt(null);
  }

  reject(turn: TurnView, attempt: AttemptView, note = ""): boolean {
    return this.command({ type: "reject", turn: turn.number, attempt: attempt.number, note: note.trim() || null });
  }

  stop(turn: TurnView): void {
    if (this.command({ type: "stop", turn: turn.number })) this.aimAt(null);
  }

  switch(change: Pick<Switch, "level" | "backend">): void {
    this.command({ type: "switch", ...change });
  }

  permit(request: number, allow: boolean): void {
    this.command({ type: "permit", request, allow });
  }

  callTool(name: string, input: Record<string, unknown>): void {
    this.command({ type: "call tool", name, input });
  }

  edit(turn: TurnView, attempt: AttemptView): void {
    this.startEdit(turn, attempt.number, attempt.draft ?? "", attempt.extras as Extra[]);
  }

  cancelEdit(): void {
    this.change({ edit: null });
  }

  /** Frees what was typed for a turn that has since closed, so that it goes to the next one. */
  moveOn(): void {
    const typed = this.typed.value;
    if (typed)
      this.change({
        text: rejoin(typed.edit?.text ?? "", typed.text),
        extras: [...(typed.edit?.extras ?? []), ...typed.extras],
        aim: null,
        edit: null,
      });
  }

  private setExtras(extras: Extra[]): void {
    const edit = this.typed.value?.edit;
    this.change(edit ? { edit: { ...edit, extras } } : { extras, aim: this.aim.value });
    if (this.problem.value) this.report(null);
  }

  private startEdit(turn: TurnView, attempt: number, whole: string, extras: Extra[]): void {
    const shown = whole.startsWith(textOf(turn.shown)) ? textOf(turn.shown) : "";
    this.change({ edit: { turn: turn.number, attempt, shown, text: whole.slice(shown.length), extras } });
  }

  /** Names the session each time, so that a command that waits out a cut cannot reach whoever is watched by then. */
  private command(body: NewRequest): boolean {
    try {
      this.socket.request({ ...body, session: this.view.watching.value } as NewRequest);
    } catch (error) {
      this.report((error as Error).message);
      return false;
    }
    this.report(null);
    this.following.value = true;
    return true;
  }

  private catchUp({ study, sessions }: Backstage): void {
    this.unsent.value ??= new Unsent(study);
    for (const { id, status } of sessions) if (status === "withdrawn") this.unsent.value.drop(id);
    if (this.view.watching.value !== null) return;
    // The only time that the panel chooses: before there is any recipient.
    const first = this.view.byUrgency.value;
    const session = first.find(({ id }) => id === this.lastWatched.read()) ?? first[0];
    if (session) this.watch(session.id);
  }

  /** Says why a command was refused, and puts its text back in the box of the session that it was for. */
  private takeBack(request: Request, reason: string): void {
    const session = sessionOf(request);
    const written = request.type === "reply" || request.type === "approve" ? request : null;
    const [text, extras] = [written?.text ?? "", written?.extras ?? []];
    const typed = session === null ? null : this.typedFor(session);
    if (
      session === null ||
      !(text || extras.length) ||
      !typed ||
      this.view.sessions.value.get(session)?.status === "withdrawn"
    ) {
      this.report(reason, session);
      return;
    }
    this.report(`${reason} Your text is kept.`, session);
    const turn = this.view.openTurns.value.find(({ number }) => "turn" in request && number === request.turn);
    const here = session === this.view.watching.value ? turn : undefined;
    const attempt = here?.attempts.at(-1);
    const sameDraft = request.type === "approve" && attempt?.status === "ready" && attempt.number === request.attempt;
    if (here && sameDraft && !typed.edit) {
      this.startEdit(here, attempt.number, text, extras);
    } else {
      const aim = here ? { turn: here.number, merge: request.type === "reply" && request.merge === true } : null;
      this.unsent.value?.change(session, { text: rejoin(text, typed.text), extras: [...extras, ...typed.extras], aim });
    }
  }

  private typedFor(session: string): Typed | null {
    return this.unsent.value?.get(session) ?? null;
  }

  private change(change: Partial<Typed>): void {
    if (this.view.watching.value !== null) this.unsent.value?.change(this.view.watching.value, change);
  }

  report(problem: string | null, session = this.view.watching.value): void {
    this.problems.value = new Map(this.problems.value).set(session, problem);
  }
}

const sessionOf = (request: Request): string | null => ("session" in request ? (request.session ?? null) : null);

function closes(request: Request, turn: number): boolean {
  if (request.type === "reply" && request.merge) return turn <= (request.turn ?? 0);
  return (request.type === "reply" || request.type === "approve" || request.type === "stop") && request.turn === turn;
}
