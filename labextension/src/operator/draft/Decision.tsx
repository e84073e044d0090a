// The buttons that approve, edit or reject a draft.

import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { AttemptView, TurnView } from "../../common/protocol";
import { composing } from "../../common/TextBox";
import { Action, FocusBox, keyed, useSettled } from "../controls/Action";
import { Key } from "../controls/Key";
import { signOf } from "../keyboard/shortcuts";
import type { OperatorStore } from "../operatorStore";
import { defaultAction, unfinishedStages } from "../stages/stageStatus";

/** What can be done with a draft that is ready. */
export function Decision({ store, turn, attempt }: { store: OperatorStore; turn: TurnView; attempt: AttemptView }) {
  const focusBox = useContext(FocusBox);
  const [note, setNote] = useState<string | null>(null);
  const noteField = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => noteField.current?.focus(), [note === null]);

  const { flow } = turn;
  const [free, next] = [!store.box.dirty.value, defaultAction(turn, attempt)];
  const settled = useSettled(`${flow?.stage} ${flow?.held} ${next}`) && free;
  // Not for a hold, which would take the keyboard out of the note.
  const busy = store.commands.pending.value.some((each) =>
    each.type === "steer" ? each.action !== "hold" : ["reject", "expand"].includes(each.type),
  );
  const sendBack = () => {
    if (flow) store.stages.steer(turn, "revise", attempt, note?.trim());
    else store.sender.reject(turn, attempt, note ?? "");
    setNote(null);
  };
  const askNote = () => {
    store.stages.hold(turn);
    setNote(note ?? "");
    noteField.current?.focus();
  };
  const onNoteKey = (event: KeyboardEvent) => {
    if (composing(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    if (event.key === "Enter") sendBack();
    else setNote(null);
    focusBox();
  };
  // The sign is there from the start, so that the buttons do not shift when the key begins to work.
  const enter = free && <Key>{signOf("proceed")}</Key>;
  return (
    <fieldset class="op-actions" disabled={busy}>
      {next === "continue" && (
        <Action
          look={free ? "primary" : "plain"}
          keys={[settled && "proceed"]}
          hint={false}
          onPress={() => store.stages.steer(turn, "continue", attempt)}
        >
          {flow?.held === "by hand" ? "Pass it" : "Continue"} {enter}
        </Action>
      )}
      <Action
        look={free && next === "approve" ? "primary" : "plain"}
        keys={[settled && next === "approve" && "proceed", free && "approve"]}
        hint={next !== "approve"}
        onPress={() => store.sender.approve(turn, attempt)}
      >
        {attempt.leak ? "Approve anyway" : next !== "approve" && unfinishedStages(turn) ? "Approve now" : "Approve"}
        {next === "approve" && enter}
      </Action>
      {!store.canned.only.value && (
        <Action keys={[free && "edit"]} onPress={() => store.editor.edit(turn, attempt)}>
          Edit
        </Action>
      )}
      {!flow && (
        <Action title="Write your own in the box below" onPress={() => store.target.stepIn()}>
          Replace
        </Action>
      )}
      <Action
        keys={["reject"]}
        hint={!flow}
        title="Ask for another draft"
        onPress={() => store.sender.reject(turn, attempt, note ?? "")}
      >
        Reject
      </Action>
      {note === null ? (
        <Action
          look={flow ? "plain" : "quiet"}
          keys={["notes"]}
          hint={Boolean(flow)}
          title="Tell the backend what to change"
          opens
          onPress={askNote}
        >
          {flow ? "Send back" : "Add note"}
        </Action>
      ) : (
        <input
          ref={noteField}
          data-backstage
          aria-label="Note for the next attempt"
          placeholder={`What should change? Enter ${flow ? "sends it back" : "rejects"}`}
          dir="auto"
          value={note}
          onInput={(event) => setNote(event.currentTarget.value)}
          onKeyDown={onNoteKey}
          {...keyed("notes")}
          onClick={askNote}
        />
      )}
    </fieldset>
  );
}
