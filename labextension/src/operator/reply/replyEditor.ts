// The operator's changes to the reply box.

import type { AttemptView, EditPart, TurnView } from "../../common/protocol";
import { type Part, rejoin } from "../../common/text";
import type { BackstageState } from "../server/backstageState";
import type { Commands } from "../server/commands";
import { editStage } from "../stages/stageStatus";
import type { StageSteering } from "../stages/stageSteering";
import type { BoxContent } from "./boxContent";
import type { ReplyTarget } from "./replyTarget";
import { type Extra, editOf, type Typed } from "./unsent";

/** Changes what is in the reply box: typing, attaching, and editing a draft. */
export class ReplyEditor {
  constructor(
    private readonly view: BackstageState,
    private readonly commands: Commands,
    private readonly box: BoxContent,
    private readonly target: ReplyTarget,
    private readonly stages: StageSteering,
  ) {}

  type(text: string): void {
    const { edit, searching, picked, text: before } = this.box.typed.value ?? {};
    // Only a slash that is typed alone opens the picker. Pasted text may begin with a path.
    const slash = text === "/" && !before?.startsWith("/");
    const search = searching
      ? text.startsWith("/")
      : slash && (Boolean(this.view.toolkit.value?.canned.length) || !this.view.loaded.value);
    this.changed(
      edit
        ? { edit: { ...edit, text } }
        : { text, aim: this.target.aim.value, searching: search, picked: text ? picked : null },
    );
  }

  /** Adds a part to the reply, or replaces it. With a draft waiting and nothing typed, this edits the draft. */
  attach(part: Extra): void {
    this.takeOver();
    const extras = this.box.extras.value;
    const at = extras.findIndex(
      (each) =>
        each.type === part.type &&
        (each.type === "edit"
          ? each.id === (part as EditPart).id
          : !["image", "attachment", "call"].includes(each.type)),
    );
    this.setExtras(at < 0 ? [...extras, part] : extras.with(at, part));
  }

  /** Gets ready for the operator to change the reply. With a draft waiting and nothing typed, they edit the draft. */
  takeOver(): void {
    const [turn, draft] = [this.target.turn.value, this.target.ready.value];
    if (turn && draft && !this.box.dirty.value) this.edit(turn, draft);
    this.target.stepIn();
  }

  detach(part: Part): void {
    this.setExtras(this.box.extras.value.filter((each) => each !== part));
  }

  replace(part: Part, changed: Extra): void {
    this.setExtras(this.box.extras.value.map((each) => (each === part ? changed : each)));
  }

  edit(turn: TurnView, attempt: AttemptView): void {
    this.box.change({
      edit: editOf(turn, attempt.number, attempt.draft ?? "", attempt.extras as Extra[], editStage(turn)),
    });
    this.stages.hold(turn);
  }

  cancelEdit(): void {
    this.box.change({ edit: null });
  }

  /** Frees what was typed for a turn that has since closed, so that it goes to the next turn. */
  moveOn(): void {
    const typed = this.box.typed.value;
    if (typed)
      this.box.change({
        text: rejoin(typed.edit?.text ?? "", typed.text),
        extras: [...(typed.edit?.extras ?? []), ...typed.extras],
        aim: null,
        edit: null,
      });
    this.target.holdAim();
  }

  private setExtras(extras: Extra[]): void {
    const edit = this.box.typed.value?.edit;
    // A stage takes only text from the operator, so an edit of the rest goes straight out.
    this.changed(edit ? { edit: { ...edit, extras, stage: null } } : { extras, aim: this.target.aim.value });
  }

  private changed(change: Partial<Typed>): void {
    this.box.change(change);
    if (this.commands.problem.value) this.commands.report(null);
    this.target.stepIn();
  }
}
