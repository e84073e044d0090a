// The operator's commands for stages.

import { computed } from "@preact/signals";
import type { AttemptView, Steer, TurnView } from "../../common/protocol";
import type { BoxContent } from "../reply/boxContent";
import type { ReplyTarget } from "../reply/replyTarget";
import type { BackstageState } from "../server/backstageState";
import type { Commands } from "../server/commands";
import { editStage, unfinishedStages } from "./stageStatus";

/** Lets the operator step in at a turn's stages. */
export class StageSteering {
  /** The stage that Enter hands the box's text to. With null, the text goes to the participant. */
  readonly next = computed(() => {
    const [edit, turn] = [this.box.typed.value?.edit, this.target.turn.value];
    if (edit) return edit.stage ?? null;
    const byHand = turn?.flow?.held === "by hand" && editStage(turn) === 0;
    const plainText = !this.box.extras.value.length && !this.view.toolkit.value?.canned_only;
    return byHand && plainText && !this.target.aim.value?.merge ? 0 : null;
  });

  constructor(
    private readonly view: BackstageState,
    private readonly commands: Commands,
    private readonly box: BoxContent,
    private readonly target: ReplyTarget,
  ) {}

  steer({ number, flow }: TurnView, action: Steer["action"], draft: AttemptView | null, text?: string): void {
    this.commands.send({ type: "steer", turn: number, action, stage: flow?.stage, attempt: draft?.number, text });
  }

  /** Keeps the turn from moving on to another stage and draft while the operator writes about this draft. */
  hold(turn: TurnView): void {
    this.target.stepIn();
    if (unfinishedStages(turn) && !turn.flow?.held) this.steer(turn, "hold", null);
  }
}
