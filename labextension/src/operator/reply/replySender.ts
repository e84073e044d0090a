// Turns the reply box into a command.

import { computed } from "@preact/signals";
import type { NewRequest } from "../../common/outbox";
import type { AttemptView, TurnView } from "../../common/protocol";
import type { ReplyFiles } from "../attachments/replyFiles";
import type { CannedReplies } from "../canned/cannedReplies";
import type { PlannedFaults } from "../faults/plannedFaults";
import type { LeakWarning } from "../leak_check/leakWarning";
import type { Projects } from "../project/projects";
import type { BackstageState } from "../server/backstageState";
import type { Commands } from "../server/commands";
import type { StageSteering } from "../stages/stageSteering";
import type { BoxContent } from "./boxContent";
import type { ReplyTarget } from "./replyTarget";
import { EMPTY_BOX } from "./unsent";

/** Sends the operator's reply, or their decision on a draft. */
export class ReplySender {
  readonly sendable = computed(
    () => !this.canned.open.value && Boolean(this.box.text.value.trim() || this.box.extras.value.length),
  );

  constructor(
    private readonly view: BackstageState,
    private readonly commands: Commands,
    private readonly box: BoxContent,
    private readonly target: ReplyTarget,
    private readonly canned: CannedReplies,
    private readonly stages: StageSteering,
    private readonly faults: PlannedFaults,
    private readonly leakCheck: LeakWarning,
    private readonly projects: Projects,
    private readonly files: ReplyFiles,
  ) {}

  /** Sends what is in the box. */
  send({ pastStages = false } = {}): void {
    const project = this.projects.watched.peek();
    if (project?.behind) {
      void project
        .store()
        .then((stored) => stored && project === this.projects.watched.peek() && this.send({ pastStages }));
      return;
    }
    const [uploading] = this.files.uploading;
    if (uploading) this.commands.report(`Not sent: ${uploading.name} is still being uploaded. Your text is kept.`);
    if (uploading || !this.sendable.value) return;
    const [slot] = this.canned.unfilled.value;
    if (slot || !this.view.loaded.value) {
      this.commands.report(
        slot
          ? `Not sent: fill in ${slot.name} first.`
          : "Not sent: this conversation has not loaded yet. Your text is kept.",
      );
      return;
    }
    const { edit, picked } = this.box.typed.value ?? {};
    const [text, extras, aim] = [this.box.whole.value, this.box.extras.value, this.target.aim.value];
    const stage = pastStages ? null : this.stages.next.value;
    const reply = { text, extras, checked: !this.leakCheck.warned.value, faulty: this.faults.included.value };
    const command: NewRequest =
      aim && stage !== null
        ? { type: "steer", action: "edit", turn: aim.turn, stage, attempt: edit?.attempt, text }
        : edit
          ? { type: "approve", turn: edit.turn, attempt: edit.attempt, ...reply }
          : { type: "reply", picked: Boolean(picked?.length), ...reply, ...(aim ?? { unprompted: true }) };
    if (this.commands.send(command)) this.box.change(edit ? { edit: null, aim: null } : EMPTY_BOX);
  }

  /** Has the backend write out the few words in the box. */
  expand({ number }: TurnView): void {
    if (this.commands.send({ type: "expand", turn: number, text: this.box.text.value }))
      this.box.change({ text: "", picked: null, aim: { turn: number, merge: false } });
  }

  approve({ number }: TurnView, attempt: AttemptView): void {
    const faulty = this.faults.ticked(number);
    if (this.commands.send({ type: "approve", turn: number, attempt: attempt.number, checked: true, faulty }))
      this.target.aimAt(null);
  }

  reject(turn: TurnView, attempt: AttemptView, note = ""): void {
    this.commands.send({ type: "reject", turn: turn.number, attempt: attempt.number, note: note.trim() || null });
  }

  stop(turn: TurnView): void {
    if (this.commands.send({ type: "stop", turn: turn.number })) this.target.aimAt(null);
  }
}
