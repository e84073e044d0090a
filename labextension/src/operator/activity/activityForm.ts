// What the operator has typed for a plan or a card, and the commands that show it.

import { computed, signal } from "@preact/signals";
import type { NewRequest, Request } from "../../common/outbox";
import type { Ack, Card, PlanStep, Refused } from "../../common/protocol";
import type { ReplyTarget } from "../reply/replyTarget";
import type { BackstageState } from "../server/backstageState";
import { type Commands, sessionOf } from "../server/commands";

interface Fields {
  /** A step on each line. */
  steps: string;
  kind: Card["kind"];
  subject: string;
  output: string;
  failed: boolean;
}

const EMPTY: Fields = { steps: "", kind: "command", subject: "", output: "", failed: false };
const BY_HAND = ["show plan", "show card", "ask permission"];

/** Keeps each session's fields until the server has taken them, so that a refusal loses nothing. */
export class ActivityForm {
  private readonly all = signal<ReadonlyMap<string | null, Fields>>(new Map());
  /** The fields that the leak check last refused. Sent again as they are, they go unchecked. */
  private warned: Fields | null = null;

  readonly fields = computed(() => this.all.value.get(this.view.watching.value) ?? EMPTY);
  /** The plan of the turn that is being answered, whether it is shown or waits for the reply. */
  readonly plan = computed<readonly PlanStep[]>(() => {
    const turn = this.target.turn.value;
    return turn?.held_work.find((part) => part.type === "plan")?.steps ?? turn?.plan ?? [];
  });
  readonly ready = computed(() => {
    const sending = this.commands.pending.value.some(({ type }) => BY_HAND.includes(type));
    return this.target.mayAnswer.value && this.target.turn.value !== null && !sending;
  });

  constructor(
    private readonly view: BackstageState,
    private readonly commands: Commands,
    private readonly target: ReplyTarget,
  ) {}

  change(change: Partial<Fields>, session = this.view.watching.value): void {
    this.all.value = new Map(this.all.value).set(session, { ...(this.all.value.get(session) ?? EMPTY), ...change });
  }

  drop(session: string): void {
    if (this.all.peek().has(session)) this.change(EMPTY, session);
  }

  /** Steps that were ticked off in the last plan stay so. */
  showPlan(): void {
    const lines = this.fields.value.steps
      .split("\n")
      .flatMap((line) => line.replace(/^\s*(\d+[.)]|[-*])\s/, "").trim() || []);
    const [first, ...rest] = lines.map((text) => ({
      text,
      done: this.plan.value.some((step) => step.done && step.text === text),
    }));
    if (first)
      this.send((turn, checked) => ({
        type: "show plan",
        turn,
        checked,
        plan: { type: "plan", steps: [first, ...rest] },
      }));
  }

  tick(step?: number): void {
    const turn = this.target.turn.value;
    if (turn) this.commands.send({ type: "tick step", turn: turn.number, step });
  }

  showCard({ running = false } = {}): void {
    const { kind, subject, output, failed } = this.fields.value;
    const status = running ? "running" : failed ? "error" : "ok";
    const printed = kind === "command" && !running ? output : "";
    if (subject.trim())
      this.send((turn, checked) => ({ type: "show card", turn, checked, kind, subject, output: printed, status }));
  }

  ask(): void {
    const { kind, subject } = this.fields.value;
    if (subject.trim() && mayAsk(kind))
      this.send((turn, checked) => ({ type: "ask permission", turn, checked, kind, subject }));
  }

  answered(request: Request, answer: Ack | Refused): void {
    if (!BY_HAND.includes(request.type)) return;
    const session = sessionOf(request);
    const fields = this.all.peek().get(session) ?? EMPTY;
    this.warned = answer.type === "refused" && answer.cause === "leak" ? fields : null;
    if (answer.type === "refused") return;
    if (request.type === "show plan") this.change({ steps: "" }, session);
    // A card that runs or asks keeps its fields, which then only need its result.
    if (request.type === "show card" && request.status !== "running" && fields.subject === request.subject)
      this.change({ subject: "", output: "", failed: false }, session);
  }

  private send(command: (turn: number, checked: boolean) => NewRequest): void {
    const turn = this.target.turn.value;
    if (!turn || !this.ready.value) return;
    this.target.stepIn();
    this.commands.send(command(turn.number, this.warned !== this.fields.value));
  }
}

/** Returns whether an agent could ask the participant about that kind of action. */
export const mayAsk = (kind: Card["kind"]): kind is "command" | "read" | "edit" =>
  ["command", "read", "edit"].includes(kind);
