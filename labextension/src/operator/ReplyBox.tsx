import type { RefObject } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Banner } from "../common/Panel";
import type { CannedView, SessionView } from "../common/protocol";
import { TextBox } from "../common/TextBox";
import { textOf } from "../common/text";
import { Action, FocusBox, keyed } from "./Action";
import { attachImage } from "./Additions";
import type { Desk } from "./desk";
import { Key } from "./Key";
import { doubled, press, signOf } from "./keys";
import { Picker, pickerKey } from "./Picker";
import { nextSlot } from "./slots";

interface Props {
  desk: Desk;
  session: SessionView;
  field: RefObject<HTMLTextAreaElement | null>;
}

export function ReplyBox({ desk, session, field }: Props) {
  const { text, aim, shelf } = desk;
  const [focusBox, list] = [useContext(FocusBox), useId()];
  const [picks, setPicks] = useState(0);
  // Whether the operator has typed, picked or begun an edit since the last Enter.
  const touched = useRef(false);
  const forget = () => {
    touched.current = false;
  };
  useLayoutEffect(() => {
    const [first] = shelf.unfilled.value;
    if (picks && first) field.current?.setSelectionRange(first.start, first.end);
  }, [picks]);
  const pick = (canned: CannedView) => {
    shelf.pick(canned);
    touched.current = true;
    setPicks(picks + 1);
    focusBox();
  };
  // On a slow link, "/" and a digit can be typed before the canned replies have come.
  useLayoutEffect(() => {
    if (!desk.view.loaded.value || !shelf.open.value) return;
    const [number] = /^[1-9]$/.exec(shelf.query.value) ?? [];
    const numbered = number && shelf.search("")[Number(number) - 1];
    if (numbered) pick(numbered);
    else if (!shelf.replies.value.length) desk.change({ searching: false });
  }, [desk.view.loaded.value]);
  const toSlot = (stay: boolean): boolean => {
    const [box, slots] = [field.current, shelf.unfilled.value];
    const slot = box && (stay ? slots[0] : nextSlot(slots, box.selectionStart, box.selectionEnd));
    if (slot) box.setSelectionRange(slot.start, slot.end);
    return Boolean(slot);
  };
  const send = () => {
    desk.send();
    toSlot(true);
  };

  const onEnter = (event: KeyboardEvent) => {
    // A double press would send whatever the first brought up: the next draft, or text that was put back.
    if (doubled() && !touched.current) return;
    const forced = event.ctrlKey || event.metaKey;
    // With both a draft and text of one's own, this key could mean either, and neither can be taken back.
    if (forced && desk.dirty.value && desk.ready.value && !desk.typed.value?.edit) return;
    forget();
    if (!desk.dirty.value) press(field.current, forced ? "approve" : "proceed");
    else if (forced) desk.send({ pastStages: true });
    else send();
  };
  const onKey = (event: KeyboardEvent): boolean => {
    const { key, shiftKey } = event;
    if (pickerKey(shelf, event, pick)) return true;
    if (key === "Enter" && !shiftKey) {
      if (!event.repeat) onEnter(event);
      return true;
    }
    if (shiftKey || event.altKey || event.ctrlKey || event.metaKey) return false;
    if (key === "Tab") return toSlot(false);
    if (key === "Escape" && shelf.only.value && !desk.typed.value?.edit) desk.type("");
    if (desk.dirty.value) return false;
    if (key === "ArrowLeft" || key === "ArrowRight") return desk.chooseBeside(key === "ArrowLeft" ? -1 : 1);
    if (key !== "ArrowUp" || !press(field.current, "edit")) return false;
    touched.current = true;
    return true;
  };
  const onPaste = (event: ClipboardEvent) => {
    const [file] = event.clipboardData?.files ?? [];
    if (
      !file ||
      event.clipboardData?.getData("text/plain") ||
      !desk.view.toolkit.value?.profile.features.includes("images")
    )
      return;
    event.preventDefault();
    attachImage(desk, file);
  };
  const listed = shelf.shown.value && shelf.found.value.length > 0;
  return (
    <>
      {shelf.shown.value && <Picker shelf={shelf} id={list} pick={pick} />}
      <div class="op-reply">
        {desk.problem.value && <Banner tone="bad">{desk.problem.value}</Banner>}
        {!desk.problem.value && desk.mayAct.value && desk.astray.value && (
          <Banner tone="warn">#{aim.value?.turn} was closed while you typed. Your text is kept.</Banner>
        )}
        <div class="op-to">
          <span>
            To <b>{session.id}</b> · {purpose(desk)}
            {shelf.only.value && " · canned replies only"}
          </span>
          {desk.mayAct.value && <Offers desk={desk} />}
        </div>
        <div class="cx-composer" onPaste={onPaste} onFocusOut={forget}>
          <TextBox
            name="Reply"
            placeholder={placeholder(desk, session)}
            text={text.value}
            closed={!desk.mayAct.value}
            field={field}
            options={listed ? { list, active: `${list}-${shelf.at.value}` } : undefined}
            onText={(typed) => {
              touched.current = true;
              desk.type(typed);
            }}
            onSend={send}
            onKey={onKey}
          />
          <button
            type="button"
            class={desk.sendable.value ? "cx-button cx-primary" : "cx-button"}
            disabled={!desk.mayAct.value || !desk.sendable.value}
            onClick={(event) => {
              focusBox();
              if (event.detail < 2) send();
            }}
          >
            {desk.stage.value !== null ? "Pass on" : desk.warned.value ? "Send anyway" : "Send"}
            <Key>↵</Key>
          </button>
        </div>
      </div>
    </>
  );
}

/** What else can be done with the box and its turn just now. */
function Offers({ desk }: { desk: Desk }) {
  const { shelf } = desk;
  const [turn, next, edit] = [desk.turn.value, desk.waiting.value[0], desk.typed.value?.edit];
  const single = desk.mayAnswer.value && !edit && !desk.aim.value?.merge ? turn : null;
  const words = desk.sendable.value ? desk.text.value.trim() : "";
  const keepable = words || (desk.dirty.value ? "" : desk.view.lastReply.value);
  const save = () => desk.command({ type: "save", text: keepable });
  const maySave = !shelf.only.value && keepable && !shelf.has(keepable);
  const togglePreview = () => {
    desk.previewing.value = !desk.previewing.value;
  };
  return (
    <span class="op-inline">
      {desk.astray.value && (
        <Action look="quiet" keys={["turn"]} hint={false} onPress={() => desk.moveOn()}>
          {next ? `Use for #${next.number}` : "Use unprompted"}
        </Action>
      )}
      {desk.stage.value !== null && desk.sendable.value && (
        <Action
          look="quiet"
          title={`Past the stages (${signOf("approve")})`}
          onPress={() => desk.send({ pastStages: true })}
        >
          Straight to {desk.view.watching.value}
        </Action>
      )}
      {words && single?.may_expand && !desk.typed.value?.picked?.length && (
        <Action
          look="quiet"
          keys={["expand"]}
          title="Have the backend write this out as a draft"
          onPress={() => desk.expand(single)}
        >
          Expand
        </Action>
      )}
      {desk.sendable.value && (
        <Action look="quiet" keys={["preview"]} hint={false} pressed={desk.previewing.value} onPress={togglePreview}>
          Preview
        </Action>
      )}
      {maySave && words && (
        <Action look="quiet" keys={["save"]} hint={false} title="Save as a canned reply" onPress={save}>
          Save
        </Action>
      )}
      {/* With nothing typed the key saves the last reply, whose own button is in the conversation. */}
      {maySave && !words && <button type="button" hidden {...keyed("save")} onClick={save} />}
      {/* With no draft to send back, a note that is typed blind must still not land in the reply. */}
      <button type="button" hidden {...keyed("notes")} onClick={() => desk.show("notes")} />
      {edit && (
        <Action look="quiet" onPress={() => desk.cancelEdit()}>
          Discard changes
        </Action>
      )}
      {single && (
        <Action
          look="quiet"
          keys={["stop"]}
          hint={false}
          title={`Close #${single.number} with no further answer`}
          onPress={() => desk.stop(single)}
        >
          Stop
        </Action>
      )}
    </span>
  );
}

function placeholder({ shelf, ready, stage }: Desk, { name }: SessionView): string {
  if (shelf.only.value) return "Search the canned replies";
  const own = stage.value !== null ? "Write the draft" : ready.value ? "Or write your own" : `Write as “${name}”`;
  return shelf.replies.value.length ? `${own}, or / for canned` : own;
}

/** What Enter will do. */
function purpose(desk: Desk): string {
  const [aim, turn, [slot]] = [desk.aim.value, desk.turn.value, desk.shelf.unfilled.value];
  if (!desk.mayAct.value) return "not sent";
  if (slot) return `fill in ${slot.name}${desk.shelf.unfilled.value.length > 1 ? ", then Tab" : ""}`;
  if (!aim) return "unprompted";
  if (desk.astray.value) return `#${aim.turn} is closed`;
  if (!desk.mayAnswer.value) return `#${aim.turn} is not yours`;
  if (desk.stage.value !== null)
    return `goes to the ${turn?.flow?.stages[Math.max(desk.stage.value, 1)]?.role ?? "next"} stage first`;
  if (desk.typed.value?.edit) return `your edit answers #${aim.turn}`;
  if (aim.merge) {
    const covered = desk.waiting.value.filter(({ number }) => number <= aim.turn);
    return `answers ${covered.map(({ number }) => `#${number}`).join(", ")} at once`;
  }
  if (turn && textOf(turn.shown)) return `continues #${aim.turn} after what is shown`;
  if (desk.ready.value) return `${desk.dirty.value ? "replaces" : "typing replaces"} the draft for #${aim.turn}`;
  return `${desk.attempt.value?.status === "drafting" ? "takes over" : "answers"} #${aim.turn}`;
}
