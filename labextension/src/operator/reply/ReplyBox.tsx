// The box in which the operator writes a reply.

import type { RefObject } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { pastedFiles } from "../../attachments/picking";
import { Banner } from "../../common/Panel";
import type { CannedView, SessionView } from "../../common/protocol";
import { TextBox } from "../../common/TextBox";
import { textOf } from "../../common/text";
import { CannedPicker, pickerKey } from "../canned/CannedPicker";
import { nextSlot } from "../canned/slots";
import { Action, FocusBox, keyed } from "../controls/Action";
import { Key } from "../controls/Key";
import { doubled, press, signOf } from "../keyboard/shortcuts";
import type { OperatorStore } from "../operatorStore";
import { attachImage } from "./Additions";

interface Props {
  store: OperatorStore;
  session: SessionView;
  field: RefObject<HTMLTextAreaElement | null>;
}

/** Draws the reply box, says what Enter will do, and handles the box's keys. */
export function ReplyBox({ store, session, field }: Props) {
  const [{ text }, { aim }, { canned }] = [store.box, store.target, store];
  const [focusBox, list] = [useContext(FocusBox), useId()];
  const [picks, setPicks] = useState(0);
  // Whether the operator has typed, picked or begun an edit since the last Enter.
  const touched = useRef(false);
  const forget = () => {
    touched.current = false;
  };
  useLayoutEffect(() => {
    const [first] = canned.unfilled.value;
    if (picks && first) field.current?.setSelectionRange(first.start, first.end);
  }, [picks]);
  const pick = (reply: CannedView) => {
    canned.pick(reply);
    touched.current = true;
    setPicks(picks + 1);
    focusBox();
  };
  // On a slow link, "/" and a digit can be typed before the canned replies have come.
  useLayoutEffect(() => {
    if (!store.view.loaded.value || !canned.open.value) return;
    const [number] = /^[1-9]$/.exec(canned.query.value) ?? [];
    const numbered = number && canned.search("")[Number(number) - 1];
    if (numbered) pick(numbered);
    else if (!canned.replies.value.length) store.box.change({ searching: false });
  }, [store.view.loaded.value]);
  const toSlot = (stay: boolean): boolean => {
    const [box, slots] = [field.current, canned.unfilled.value];
    const slot = box && (stay ? slots[0] : nextSlot(slots, box.selectionStart, box.selectionEnd));
    if (slot) box.setSelectionRange(slot.start, slot.end);
    return Boolean(slot);
  };
  const send = () => {
    store.sender.send();
    toSlot(true);
  };

  const onEnter = (event: KeyboardEvent) => {
    // A double press would send whatever the first brought up: the next draft, or text that was put back.
    if (doubled() && !touched.current) return;
    const forced = event.ctrlKey || event.metaKey;
    // With both a draft and text of one's own, this key could mean either, and neither can be taken back.
    if (forced && store.box.dirty.value && store.target.ready.value && !store.box.typed.value?.edit) return;
    forget();
    if (!store.box.dirty.value) press(field.current, forced ? "approve" : "proceed");
    else if (forced) store.sender.send({ pastStages: true });
    else send();
  };
  const onKey = (event: KeyboardEvent): boolean => {
    const { key, shiftKey } = event;
    if (pickerKey(canned, event, pick)) return true;
    if (key === "Enter" && !shiftKey) {
      if (!event.repeat) onEnter(event);
      return true;
    }
    if (shiftKey || event.altKey || event.ctrlKey || event.metaKey) return false;
    if (key === "Tab") return toSlot(false);
    if (key === "Escape" && canned.only.value && !store.box.typed.value?.edit) store.editor.type("");
    if (store.box.dirty.value) return false;
    if (key === "ArrowLeft" || key === "ArrowRight") return store.target.chooseBeside(key === "ArrowLeft" ? -1 : 1);
    if (key !== "ArrowUp" || !press(field.current, "edit")) return false;
    touched.current = true;
    return true;
  };
  const onPaste = (event: ClipboardEvent) => {
    const [files, features] = [pastedFiles(event), store.view.toolkit.value?.profile.features];
    if (!files[0]) return;
    event.preventDefault();
    if (features?.includes("attachments")) store.files.attach(files);
    else if (features?.includes("images")) attachImage(store, files[0]);
    else store.commands.report("This session has no images or attachments. Add them to its features setting.");
  };
  const listed = canned.shown.value && canned.found.value.length > 0;
  return (
    <>
      {canned.shown.value && <CannedPicker canned={canned} id={list} pick={pick} />}
      <div class="op-reply">
        {store.commands.problem.value && <Banner tone="bad">{store.commands.problem.value}</Banner>}
        {!store.commands.problem.value && store.commands.mayAct.value && store.target.closed.value && (
          <Banner tone="warn">#{aim.value?.turn} was closed while you typed. Your text is kept.</Banner>
        )}
        <div class="op-to">
          <span>
            To <b>{session.id}</b> · {purpose(store)}
            {canned.only.value && " · canned replies only"}
          </span>
          {store.commands.mayAct.value && <ReplyActions store={store} />}
        </div>
        <div class="cx-composer" onPaste={onPaste} onFocusOut={forget}>
          <TextBox
            name="Reply"
            placeholder={placeholder(store, session)}
            text={text.value}
            closed={!store.commands.mayAct.value}
            field={field}
            options={listed ? { list, active: `${list}-${canned.at.value}` } : undefined}
            onText={(typed) => {
              touched.current = true;
              store.editor.type(typed);
            }}
            onSend={send}
            onKey={onKey}
          />
          <button
            type="button"
            class={store.sender.sendable.value ? "cx-button cx-primary" : "cx-button"}
            disabled={!store.commands.mayAct.value || !store.sender.sendable.value}
            onClick={(event) => {
              focusBox();
              if (event.detail < 2) send();
            }}
          >
            {store.stages.next.value !== null ? "Pass on" : store.leakCheck.warned.value ? "Send anyway" : "Send"}
            <Key>↵</Key>
          </button>
        </div>
      </div>
    </>
  );
}

/** What else can be done with the box and its turn just now. */
function ReplyActions({ store }: { store: OperatorStore }) {
  const { canned } = store;
  const [turn, next, edit] = [store.target.turn.value, store.target.waiting.value[0], store.box.typed.value?.edit];
  const single = store.target.mayAnswer.value && !edit && !store.target.aim.value?.merge ? turn : null;
  const words = store.sender.sendable.value ? store.box.text.value.trim() : "";
  const keepable = words || (store.box.dirty.value ? "" : store.view.lastReply.value);
  const save = () => store.commands.send({ type: "save", text: keepable });
  const maySave = !canned.only.value && keepable && !canned.has(keepable);
  const togglePreview = () => {
    store.box.previewing.value = !store.box.previewing.value;
  };
  return (
    <span class="op-inline">
      {store.target.closed.value && (
        <Action look="quiet" keys={["turn"]} hint={false} onPress={() => store.editor.moveOn()}>
          {next ? `Use for #${next.number}` : "Use unprompted"}
        </Action>
      )}
      {store.stages.next.value !== null && store.sender.sendable.value && (
        <Action
          look="quiet"
          title={`Past the stages (${signOf("approve")})`}
          onPress={() => store.sender.send({ pastStages: true })}
        >
          Straight to {store.view.watching.value}
        </Action>
      )}
      {words && single?.may_expand && !store.box.typed.value?.picked?.length && (
        <Action
          look="quiet"
          keys={["expand"]}
          title="Have the backend write this out as a draft"
          onPress={() => store.sender.expand(single)}
        >
          Expand
        </Action>
      )}
      {store.sender.sendable.value && (
        <Action
          look="quiet"
          keys={["preview"]}
          hint={false}
          pressed={store.box.previewing.value}
          onPress={togglePreview}
        >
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
      <button type="button" hidden {...keyed("notes")} onClick={() => store.panes.show("notes")} />
      {edit && (
        <Action look="quiet" onPress={() => store.editor.cancelEdit()}>
          Discard changes
        </Action>
      )}
      {single && (
        <Action
          look="quiet"
          keys={["stop"]}
          hint={false}
          title={`Close #${single.number} with no further answer`}
          onPress={() => store.sender.stop(single)}
        >
          Stop
        </Action>
      )}
    </span>
  );
}

function placeholder({ canned, target, stages }: OperatorStore, { name }: SessionView): string {
  if (canned.only.value) return "Search the canned replies";
  const own =
    stages.next.value !== null ? "Write the draft" : target.ready.value ? "Or write your own" : `Write as “${name}”`;
  return canned.replies.value.length ? `${own}, or / for canned` : own;
}

/** What Enter will do. */
function purpose(store: OperatorStore): string {
  const [aim, turn, [slot]] = [store.target.aim.value, store.target.turn.value, store.canned.unfilled.value];
  if (!store.commands.mayAct.value) return "not sent";
  if (slot) return `fill in ${slot.name}${store.canned.unfilled.value.length > 1 ? ", then Tab" : ""}`;
  if (!aim) return "unprompted";
  if (store.target.closed.value) return `#${aim.turn} is closed`;
  if (!store.target.mayAnswer.value) return `#${aim.turn} is not yours`;
  if (store.stages.next.value !== null)
    return `goes to the ${turn?.flow?.stages[Math.max(store.stages.next.value, 1)]?.role ?? "next"} stage first`;
  if (store.box.typed.value?.edit) return `your edit answers #${aim.turn}`;
  if (aim.merge) {
    const covered = store.target.covered.value;
    return `answers ${covered.map(({ number }) => `#${number}`).join(", ")} at once`;
  }
  if (turn && textOf(turn.shown)) return `continues #${aim.turn} after what is shown`;
  if (store.target.ready.value)
    return `${store.box.dirty.value ? "replaces" : "typing replaces"} the draft for #${aim.turn}`;
  return `${store.target.attempt.value?.status === "drafting" ? "takes over" : "answers"} #${aim.turn}`;
}
