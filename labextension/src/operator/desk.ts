import { batch, computed, signal } from "@preact/signals";
import type { NewRequest, Request } from "../common/outbox";
import type {
  AttemptView,
  Backstage,
  Cell,
  EditPart,
  ServerMessage,
  Steer,
  Switch,
  TurnView,
} from "../common/protocol";
import { type Address, Socket } from "../common/socket";
import { Stored } from "../common/storage";
import { type Part, rejoin } from "../common/text";
import { Alerts, newlyNeeds } from "./alerts";
import { editStage, underWay } from "./flow";
import { Recall, sessionOf } from "./recall";
import { Screen } from "./screen";
import { Shelf } from "./shelf";
import { Team } from "./team";
import { type Aim, EMPTY_BOX, type Extra, editOf, type Typed, Unsent } from "./unsent";
import { currentOf, View } from "./view";

export type Aside =
  "terminal" | "tools" | "notebook" | "form" | "notes" | "kinds" | "options" | "keys" | "steps" | "researcher";

interface Problem {
  text: string;
  /** It is out of date once that turn no longer stands as it did. */
  about?: { turn: number; as: string };
}

/** What an operator is doing: whom they watch, which turn they are on, what they typed, and their commands. */
export class Desk {
  readonly view = new View();
  readonly socket: Socket;
  readonly screen = new Screen(() => this.socket);
  readonly shelf: Shelf = new Shelf(this);
  readonly team: Team = new Team(this);
  readonly recall: Recall = new Recall(this);
  readonly alerts = new Alerts((session) => this.watch(session));
  /** What is open beside the conversation. */
  readonly aside = signal<Aside | null>(null);
  /** Goes up each time that it is asked for, and should take the keyboard. */
  readonly summons = signal(0);
  /** Whether the operator asked for the pane that is open. One that opens by itself leaves the keyboard where it is. */
  summoned = false;
  readonly previewing = signal(false);
  readonly following = signal(true);
  private readonly problems = signal<ReadonlyMap<string | null, Problem | null>>(new Map());
  /** Null until the first frame has named the study. */
  readonly unsent = signal<Unsent | null>(null);
  /** The candidate that the operator picked, in the watched session. */
  private readonly chosen = signal<{ turn: number; attempt: number } | null>(null);
  private readonly lastWatched: Stored<string>;

  readonly problem = computed(() => {
    const problem = this.problems.value.get(this.view.watching.value);
    return problem && (!problem.about || problem.about.as === this.standing(problem.about.turn)) ? problem.text : null;
  });
  readonly typed = computed(() => (this.view.watching.value === null ? null : this.typedFor(this.view.watching.value)));
  /** What is in the box. */
  readonly text = computed(() => this.typed.value?.edit?.text ?? this.typed.value?.text ?? "");
  /** With the start of a draft that is already shown. */
  readonly whole = computed(() => (this.typed.value?.edit?.shown ?? "") + this.text.value);
  /** What goes with it. */
  readonly extras = computed(() => this.typed.value?.edit?.extras ?? this.typed.value?.extras ?? []);
  /** Whether the operator has begun something of their own. */
  readonly dirty = computed(() => Boolean(this.text.value || this.extras.value.length || this.typed.value?.edit));
  readonly sendable = computed(
    () => !this.shelf.open.value && Boolean(this.text.value.trim() || this.extras.value.length),
  );
  /** Whether the leak check has refused just this, so that it now goes unchecked. */
  readonly warned = computed(() => this.recall.warned(this.whole.value, this.extras.value));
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
    return this.view.openTurns.value.filter(
      (turn) => turn.waiting && !this.pending.value.some((each) => closes(each, turn.number)),
    );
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
  /** Whether it is the operator's to act on, and nobody else has claimed it. */
  readonly mayAnswer = computed(() => this.mayAct.value && !(this.turn.value && this.team.rival(this.turn.value)));
  /** Its attempt that is on show. */
  readonly attempt = computed(() => {
    const turn = this.turn.value;
    if (!turn || this.aim.value?.merge) return null;
    const chosen = this.typed.value?.edit ?? this.chosen.value;
    const picked =
      chosen?.turn === turn.number && turn.candidates.length > 1 && turn.candidates.includes(chosen.attempt);
    return currentOf(picked ? { ...turn, current: chosen.attempt } : turn);
  });
  /** That attempt, if it is a draft which could be sent. */
  readonly ready = computed(() => (this.attempt.value?.status === "ready" ? this.attempt.value : null));
  /** The stage that Enter hands the box to, if it does not go to the participant. */
  readonly stage = computed(() => {
    const [edit, turn] = [this.typed.value?.edit, this.turn.value];
    if (edit) return edit.stage ?? null;
    const byHand = turn?.flow?.held === "by hand" && editStage(turn) === 0;
    return byHand && !this.aim.value?.merge && !this.extras.value.length && !this.shelf.only.value ? 0 : null;
  });
  /** The turns with a planned fault that what is sent now would answer. */
  readonly planned = computed(() => {
    const aim = this.aim.value;
    const answered = ({ number }: TurnView) => (aim?.merge ? number <= aim.turn : number === aim?.turn);
    return this.waiting.value.filter((turn) => turn.fault && answered(turn));
  });
  /** Whether what would be sent has the planned fault. A draft that was asked for it does, until it is changed. */
  readonly faulty = computed(() => {
    const [edit, draft] = [this.typed.value?.edit, this.ready.value];
    const untouched = edit ? this.whole.value === draft?.draft : !this.dirty.value;
    return this.ticked(this.aim.value?.turn) ?? Boolean(draft?.told_of_fault && untouched);
  });

  constructor(address: Address) {
    this.team.fixed.value = address.name ?? null;
    this.lastWatched = new Stored(`watching:${address.key}`);
    this.socket = new Socket(address, {
      resume: () => ({ ...this.view.resume(), name: this.team.chosen.value }),
      receive: (frame) => this.receive(frame),
      answered: (request, answer) => {
        if (answer.type === "refused") this.recall.refused(request, answer);
        else this.recall.accepted(request);
      },
    });
  }

  show(aside: Aside): void {
    this.summoned = true;
    this.aside.value = aside;
    this.summons.value += 1;
  }

  /** Opens a pane unasked, if there is none. */
  offer(aside: Aside): void {
    if (this.aside.peek()) return;
    this.summoned = false;
    this.aside.value = aside;
  }

  watch(session: string): void {
    if (session === this.view.watching.value) return;
    this.lastWatched.write(session);
    this.following.value = true;
    this.chosen.value = null;
    batch(() => this.view.watch(session));
    this.socket.tell({ type: "watch", session });
  }

  type(text: string): void {
    const { edit, searching, picked, text: before } = this.typed.value ?? {};
    // Only a slash that is typed alone opens the picker. Pasted text may begin with a path.
    const slash = text === "/" && !before?.startsWith("/");
    const search = searching
      ? text.startsWith("/")
      : slash && (this.shelf.replies.value.length > 0 || !this.view.loaded.value);
    this.change(
      edit
        ? { edit: { ...edit, text } }
        : { text, aim: this.aim.value, searching: search, picked: text ? picked : null },
    );
    if (this.problem.value) this.report(null);
    this.stepIn();
  }

  /** Keeps a draft at veto from leaving under the operator's hands. */
  stepIn(): void {
    const aim = this.aim.value;
    for (const turn of this.waiting.value) {
      const { number, level, halted } = turn;
      const aimedAt = aim?.merge ? number <= aim.turn : number === aim?.turn;
      if (!aimedAt || level !== "veto" || halted || this.team.rival(turn)) continue;
      if (!this.pending.value.some((each) => each.type === "halt" && each.turn === number))
        this.command({ type: "halt", turn: number });
    }
  }

  choose(turn: TurnView, attempt: number): void {
    this.chosen.value = { turn: turn.number, attempt };
    if (this.mayAct.value) this.stepIn();
  }

  chooseBeside(by: number): boolean {
    const turn = this.turn.value;
    const attempt = turn?.candidates[turn.candidates.indexOf(this.attempt.value?.number ?? 0) + by];
    if (turn && attempt) this.choose(turn, attempt);
    return Boolean(attempt);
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
    return Boolean(this.command({ type: "suggest", number, text }));
  }

  aimAt(aim: Aim | null): void {
    this.change({ aim });
  }

  /** Sends what is in the box. */
  send({ pastStages = false } = {}): void {
    const [text, extras, aim, edit] = [this.whole.value, this.extras.value, this.aim.value, this.typed.value?.edit];
    const [[slot], stage] = [this.shelf.unfilled.value, pastStages ? null : this.stage.value];
    if (!this.sendable.value) return;
    if (slot || !this.view.loaded.value) {
      this.report(
        slot
          ? `Not sent: fill in ${slot.name} first.`
          : "Not sent: this conversation has not loaded yet. Your text is kept.",
      );
      return;
    }
    const picked = Boolean(this.typed.value?.picked?.length);
    const words = { text, extras, checked: !this.warned.value, faulty: this.faulty.value };
    const command: NewRequest =
      aim && stage !== null
        ? { type: "steer", action: "edit", turn: aim.turn, stage, attempt: edit?.attempt, text }
        : edit
          ? { type: "approve", turn: edit.turn, attempt: edit.attempt, ...words }
          : { type: "reply", picked, ...words, ...(aim ?? { unprompted: true }) };
    if (this.command(command)) this.change(edit ? { edit: null, aim: null } : EMPTY_BOX);
  }

  /** What the operator has said of that turn's planned fault, if anything. */
  private ticked(turn: number | undefined): boolean | null {
    const fault = this.typed.value?.fault;
    return fault && fault.turn === turn ? fault.on : null;
  }

  /** Has the backend write out the few words in the box. */
  expand({ number }: TurnView): void {
    if (this.command({ type: "expand", turn: number, text: this.text.value }))
      this.change({ text: "", picked: null, aim: { turn: number, merge: false } });
  }

  approve({ number }: TurnView, attempt: AttemptView): void {
    const faulty = this.ticked(number);
    if (this.command({ type: "approve", turn: number, attempt: attempt.number, checked: true, faulty }))
      this.aimAt(null);
  }

  reject(turn: TurnView, attempt: AttemptView, note = ""): void {
    this.command({ type: "reject", turn: turn.number, attempt: attempt.number, note: note.trim() || null });
  }

  steer(turn: TurnView, action: Steer["action"], draft: AttemptView | null, text?: string): void {
    this.command({ type: "steer", turn: turn.number, action, stage: turn.flow?.stage, attempt: draft?.number, text });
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
    this.change({
      edit: editOf(turn, attempt.number, attempt.draft ?? "", attempt.extras as Extra[], editStage(turn)),
    });
    this.holdStill(turn);
  }

  /** Or the turn would move on to another stage, and another draft, while the operator writes about this one. */
  holdStill(turn: TurnView): void {
    this.stepIn();
    if (underWay(turn) && !turn.flow?.held) this.steer(turn, "hold", null);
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
    this.holdAim();
  }

  /** Text that was begun before its turn was known here stays with that turn too. */
  private holdAim(): void {
    if (this.dirty.value && !this.typed.value?.aim && !this.typed.value?.edit && this.aim.value) {
      this.aimAt(this.aim.value);
      this.stepIn();
    }
  }

  /**
   * Gives its id, unless it could not be sent. It names the session each time, so that a command that waits out a cut
   * cannot reach whoever is watched by then.
   */
  command(body: NewRequest, session = this.view.watching.value): string | null {
    try {
      const id = this.socket.request({ ...body, session } as NewRequest);
      this.report(null, session);
      this.following.value = true;
      return id;
    } catch (error) {
      this.report((error as Error).message);
      return null;
    }
  }

  change(change: Partial<Typed>, session = this.view.watching.value): void {
    if (session !== null) this.unsent.value?.change(session, change);
  }

  private setExtras(extras: Extra[]): void {
    const edit = this.typed.value?.edit;
    // A stage takes only text from the operator, so an edit of the rest goes straight out.
    this.change(edit ? { edit: { ...edit, extras, stage: null } } : { extras, aim: this.aim.value });
    if (this.problem.value) this.report(null);
    this.stepIn();
  }

  private receive(frame: ServerMessage): void {
    if (frame.type === "backstage") this.alert(frame);
    if (frame.type === "backstage" || frame.type === "drafting" || frame.type === "mirror") this.view.receive(frame);
    if (frame.type === "backstage") this.catchUp(frame);
    if (frame.type === "presence") this.team.presence.value = frame;
    if (frame.type === "screen" || frame.type === "holding") this.screen.receive(frame);
    if (frame.type === "refused") this.report(frame.message);
  }

  private alert({ sessions, role }: Backstage): void {
    if (!this.unsent.value || role === "observer") return;
    for (const session of sessions) {
      if (newlyNeeds(this.view.sessions.value.get(session.id), session) && !this.team.rival(session))
        this.alerts.raise(session, session.id === this.view.watching.value);
    }
  }

  private catchUp({ study, sessions }: Backstage): void {
    if (!this.unsent.value) {
      this.unsent.value = new Unsent(study);
      this.shelf.load(study);
      this.team.load(study);
    }
    for (const { id, status } of sessions) if (status === "withdrawn") this.unsent.value.drop(id);
    this.holdAim();
    if (this.view.watching.value !== null) return;
    // The only time that the panel chooses: before there is any recipient.
    const first = this.view.byUrgency.value;
    const session = first.find(({ id }) => id === this.lastWatched.read()) ?? first[0];
    if (session) this.watch(session.id);
  }

  private typedFor(session: string): Typed | null {
    return this.unsent.value?.get(session) ?? null;
  }

  report(text: string | null, session = this.view.watching.value, turn?: number | null): void {
    const about = turn && session === this.view.watching.value ? { turn, as: this.standing(turn) } : undefined;
    this.problems.value = new Map(this.problems.value).set(session, text === null ? null : { text, about });
  }

  private standing(number: number): string {
    const turn = this.view.openTurns.value.find((each) => each.number === number);
    return turn ? `held by ${turn.holder}` : `closed, with #${this.view.lastAsked.value} the latest`;
  }
}

function closes(request: Request, turn: number): boolean {
  if (request.type === "reply" && request.merge) return turn <= (request.turn ?? 0);
  return (request.type === "reply" || request.type === "approve" || request.type === "stop") && request.turn === turn;
}
