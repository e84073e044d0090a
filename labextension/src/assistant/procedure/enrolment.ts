// Enrols a visitor through the open link.

import { computed, signal } from "@preact/signals";
import { newId, type Request } from "../../common/outbox";
import type { Ack, CountVisit, Refused, Welcome } from "../../common/protocol";
import type { Address, Socket } from "../../common/socket";
import { Stored } from "../../common/storage";

/** Holds the state of an open link, until its visitor has a link of their own. */
export class Enrolment {
  readonly welcome = signal<Welcome | null>(null);
  /** The seat that this browser was given before. */
  readonly earlier = signal<string | null>(null);
  readonly declined = signal(false);
  readonly problem = signal<string | null>(null);
  /** The seat to move to. */
  readonly seat = signal<string | null>(null);
  readonly asking = computed(() => this.socket().outbox.requests.value.find((each) => each.type === "enrol"));

  constructor(
    private readonly socket: () => Socket,
    private readonly address: Address,
  ) {}

  get idInAddress(): string | null {
    const name = this.welcome.peek()?.id_in_url?.toLowerCase();
    const given = [...new URLSearchParams(this.address.query)].find(([key]) => key.toLowerCase() === name)?.[1];
    // A recruiter's preview leaves its placeholder unfilled.
    return given?.trim() && !/[%{}$<>[\]\ufffd]/.test(given) ? given.trim() : null;
  }

  receive(welcome: Welcome): void {
    const first = !this.welcome.peek();
    this.welcome.value = welcome;
    const visit = this.visit().read();
    if (first && visit) this.socket().request({ type: "enrol", visit });
    else if (first && !this.counted().read()) this.count("looked");
    if (first) this.declined.value = this.counted().read() === "declined";
  }

  decline(declined: boolean): void {
    if (declined === this.declined.peek()) return;
    this.declined.value = declined;
    this.count(declined ? "declined" : "went back");
  }

  answered(request: Request, answer: Ack | Refused): void {
    if (request.type !== "enrol") return;
    if (answer.type === "refused") this.problem.value = answer.message;
    else if (request.ref || this.idInAddress) this.seat.value ??= answer.text ?? null;
    // Without an id, the next person at a shared computer cannot be told from the last, so they are asked.
    else this.earlier.value = answer.text ?? null;
  }

  enrol(typedId: string): void {
    if (this.asking.peek()) return;
    const visit = this.visit().read() ?? newId() + newId();
    this.visit().write(visit);
    this.problem.value = null;
    const [ref, given_id] = [this.welcome.peek()?.ref, (this.idInAddress ?? typedId).slice(0, 200) || null];
    this.socket().request({ type: "enrol", visit, ref, given_id });
  }

  startAfresh(): void {
    this.visit().write(null);
    this.earlier.value = null;
    this.count("looked");
  }

  private count(act: CountVisit["act"]): void {
    this.counted().write(act);
    this.socket().request({ type: "count visit", act });
  }

  /** For this tab only, since the next person at a shared computer is another visitor. */
  private counted(): Stored<CountVisit["act"]> {
    return new Stored(`counted:${this.address.key}:${this.idInAddress ?? ""}`);
  }

  private visit(): Stored<string> {
    return new Stored(`visit:${this.address.key}:${this.idInAddress ?? ""}`, true);
  }
}
