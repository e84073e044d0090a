import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { AttemptView, TurnView } from "../common/protocol";
import { composing } from "../common/TextBox";
import { Action, FocusBox, keyed, useSettled } from "./Action";
import type { Desk } from "./desk";
import { proceeding, underWay } from "./flow";
import { Key } from "./Key";
import { signOf } from "./keys";

/** What can be done with a draft that is ready. */
export function Decision({ desk, turn, attempt }: { desk: Desk; turn: TurnView; attempt: AttemptView }) {
  const focusBox = useContext(FocusBox);
  const [note, setNote] = useState<string | null>(null);
  const noteField = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => noteField.current?.focus(), [note === null]);

  const { flow } = turn;
  const [free, next] = [!desk.dirty.value, proceeding(turn, attempt)];
  const settled = useSettled(`${flow?.stage} ${flow?.held} ${next}`) && free;
  // Not for a hold, which would take the keyboard out of the note.
  const busy = desk.pending.value.some((each) =>
    each.type === "steer" ? each.action !== "hold" : ["reject", "expand"].includes(each.type),
  );
  const sendBack = () => {
    if (flow) desk.steer(turn, "revise", attempt, note?.trim());
    else desk.reject(turn, attempt, note ?? "");
    setNote(null);
  };
  const askNote = () => {
    desk.holdStill(turn);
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
          onPress={() => desk.steer(turn, "continue", attempt)}
        >
          {flow?.held === "by hand" ? "Pass it" : "Continue"} {enter}
        </Action>
      )}
      <Action
        look={free && next === "approve" ? "primary" : "plain"}
        keys={[settled && next === "approve" && "proceed", free && "approve"]}
        hint={next !== "approve"}
        onPress={() => desk.approve(turn, attempt)}
      >
        {attempt.leak ? "Approve anyway" : next !== "approve" && underWay(turn) ? "Approve now" : "Approve"}
        {next === "approve" && enter}
      </Action>
      {!desk.shelf.only.value && (
        <Action keys={[free && "edit"]} onPress={() => desk.edit(turn, attempt)}>
          Edit
        </Action>
      )}
      {!flow && (
        <Action title="Write your own in the box below" onPress={() => desk.stepIn()}>
          Replace
        </Action>
      )}
      <Action
        keys={["reject"]}
        hint={!flow}
        title="Ask for another draft"
        onPress={() => desk.reject(turn, attempt, note ?? "")}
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
