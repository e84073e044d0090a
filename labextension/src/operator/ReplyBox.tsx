import type { RefObject } from "preact";
import { Banner } from "../common/Panel";
import type { SessionView, TurnView } from "../common/protocol";
import { TextBox } from "../common/TextBox";
import { textOf } from "../common/text";
import { attachImage } from "./Additions";
import type { Desk } from "./desk";
import { Key } from "./Key";

interface Props {
  desk: Desk;
  session: SessionView;
  field: RefObject<HTMLTextAreaElement | null>;
  focusBox(): void;
}

export function ReplyBox({ desk, session, field, focusBox }: Props) {
  const { text, turn, aim } = desk;
  const edit = desk.typed.value?.edit;
  const andFocus = (action: () => void) => () => {
    action();
    focusBox();
  };
  const onKey = (event: KeyboardEvent): boolean => {
    const [open, draft] = [turn.value, desk.dirty.value ? null : desk.ready.value];
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      // With both a draft and text of one's own, this key could mean either, and neither can be taken back.
      if (event.repeat) return true;
      if (open && draft) desk.approve(open, draft);
      else if (desk.typed.value?.edit || !desk.ready.value) desk.send();
      return true;
    }
    if (event.key !== "ArrowUp" || !open || !draft) return false;
    desk.edit(open, draft);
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
  const [open, next] = [turn.value, desk.waiting.value[0]];
  return (
    <div class="op-reply">
      {desk.problem.value && <Banner tone="bad">{desk.problem.value}</Banner>}
      {!desk.problem.value && desk.mayAct.value && desk.astray.value && (
        <Banner tone="warn">#{aim.value?.turn} was closed while you typed. Your text is kept.</Banner>
      )}
      <div class="op-to">
        <span>
          To <b>{session.id}</b> · {purpose(desk)}
        </span>
        {desk.astray.value && desk.mayAct.value && (
          <button type="button" class="op-quiet" onClick={andFocus(() => desk.moveOn())}>
            {next ? `Use for #${next.number}` : "Use unprompted"}
          </button>
        )}
        {edit && (
          <button type="button" class="op-quiet" onClick={andFocus(() => desk.cancelEdit())}>
            Discard changes
          </button>
        )}
        {open && !edit && !aim.value?.merge && (
          <button
            type="button"
            class="op-quiet"
            title={`Close #${open.number} with no further answer`}
            onClick={(event) => event.detail < 2 && andFocus(() => desk.stop(open))()}
          >
            Stop
          </button>
        )}
      </div>
      <div class="cx-composer" onPaste={onPaste}>
        <TextBox
          name="Reply"
          placeholder={desk.ready.value ? "Or write your own" : `Write as “${session.name}”`}
          text={text.value}
          closed={!desk.mayAct.value}
          field={field}
          onText={(typed) => desk.type(typed)}
          onSend={() => desk.send()}
          onKey={onKey}
        />
        <button
          type="button"
          class={desk.sendable.value ? "cx-button cx-primary" : "cx-button"}
          disabled={!desk.mayAct.value || !desk.sendable.value}
          onClick={andFocus(() => desk.send())}
        >
          Send
          <Key>↵</Key>
        </button>
      </div>
    </div>
  );
}

/** What Enter will do. */
function purpose(desk: Desk): string {
  const [aim, turn] = [desk.aim.value, desk.turn.value];
  if (!desk.mayAct.value) return "not sent";
  if (!aim) return "unprompted";
  if (desk.astray.value) return `#${aim.turn} is closed`;
  if (desk.typed.value?.edit) return `your edit answers #${aim.turn}`;
  if (aim.merge) {
    const covered = desk.waiting.value.filter(({ number }) => number <= aim.turn);
    return `answers ${covered.map(({ number }) => `#${number}`).join(", ")} at once`;
  }
  if (turn && textOf(turn.shown)) return `continues #${aim.turn} after what is shown`;
  if (desk.ready.value) return `replaces the draft for #${aim.turn}`;
  return `${turn?.attempts.at(-1)?.status === "drafting" ? "takes over" : "answers"} #${aim.turn}`;
}

const MARKS: Record<string, string> = { ready: "draft", failed: "failed", drafting: "drafting" };

/** Lets the operator choose among several open turns, or take them all at once. */
export function TurnPicker({ desk, focusBox }: Pick<Props, "desk" | "focusBox">) {
  const [waiting, aim] = [desk.waiting.value, desk.aim.value];
  const newest = waiting.at(-1);
  if (desk.typed.value?.edit || !newest || (waiting.length < 2 && !desk.astray.value)) return null;
  const choice = ({ number }: TurnView, merge: boolean) => ({
    "aria-pressed": aim?.turn === number && aim.merge === merge,
    onClick() {
      desk.aimAt({ turn: number, merge });
      focusBox();
    },
  });
  return (
    <fieldset class="op-picker" aria-label="Open turns">
      {desk.mayAct.value && waiting.length > 1 && (
        <button type="button" {...choice(newest, true)}>
          <b>All {waiting.length} at once</b>
        </button>
      )}
      {waiting.map((turn) => {
        const mark = MARKS[turn.attempts.at(-1)?.status ?? ""];
        return (
          <button key={turn.number} type="button" {...choice(turn, false)}>
            <b>#{turn.number}</b> <span>{turn.cue ? `on ${turn.cue}` : textOf(turn.prompt ?? []).slice(0, 40)}</span>
            {mark && <i class={mark === "failed" ? "cx-bad" : "op-backstage"}>{mark}</i>}
          </button>
        );
      })}
    </fieldset>
  );
}
