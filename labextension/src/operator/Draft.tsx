import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../common/Icon";
import { Dots } from "../common/Panel";
import { Prose } from "../common/Prose";
import type { AttemptView, SessionView, TurnView } from "../common/protocol";
import { composing } from "../common/TextBox";
import { textOf } from "../common/text";
import type { Desk } from "./desk";
import { Key } from "./Key";
import { Parts } from "./Parts";
import { Tools } from "./Tools";

const APPROVE_KEYS = /Mac|iP/.test(navigator.platform) ? "⌘ ↵" : "Ctrl ↵";

interface Props {
  desk: Desk;
  session: SessionView;
  turn: TurnView;
  attempt: AttemptView;
  /** Moves the keyboard to the box. A pressed button is about to vanish, and would take the focus with it. */
  focusBox(): void;
}

/** The latest attempt at the turn that the operator is on. */
export function Draft({ desk, session, focusBox }: Pick<Props, "desk" | "session" | "focusBox">) {
  const turn = desk.turn.value;
  const attempt = turn?.attempts.at(-1);
  if (!turn || !attempt || desk.aim.value?.merge) return null;
  const props = { desk, session, turn, attempt, focusBox };
  const key = `${turn.number}.${attempt.number}`;
  if (attempt.status === "ready") return <Ready key={key} {...props} />;
  if (attempt.status === "failed") return <Failed key={key} {...props} />;
  // While a request waits, it is the one thing to look at.
  return attempt.status === "drafting" && !session.requests.length ? <Drafting key={key} {...props} /> : null;
}

function Card(props: Props & { title: ComponentChildren; aside: string; children: ComponentChildren }) {
  const { turn, attempt, session } = props;
  const failed = attempt.status === "failed";
  const unseen = session.acting_level !== "auto";
  return (
    <section class={`op-card op-draft ${failed ? "cx-bad" : "op-backstage"}`} aria-label={`Draft for ${session.id}`}>
      <div class="op-card-title">
        <Icon name={failed ? "alert" : unseen ? "hidden" : "talk"} />
        <b>{props.title}</b>
        <span>{props.aside}</span>
        <span class="op-card-by">
          #{turn.number} · {attempt.backend}
          {attempt.post === "fallback" && " as the fallback"}
          {attempt.number > 1 && ` · attempt ${attempt.number}`}
        </span>
        {attempt.rehearsal && !session.rehearsal && <span class="op-rehearsal">Rehearsal model</span>}
      </div>
      {props.children}
    </section>
  );
}

function Body({ follow, children }: { follow?: boolean; children: ComponentChildren }) {
  const body = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (follow && atEnd.current) body.current?.scrollTo(0, body.current.scrollHeight);
  });
  const onScroll = ({ currentTarget: box }: { currentTarget: HTMLElement }) => {
    atEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 24;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <div class="op-card-body" tabIndex={0} ref={body} onScroll={onScroll}>
      {children}
    </div>
  );
}

function Drafting(props: Props) {
  const { desk, session, turn, attempt } = props;
  const live = desk.view.drafting.value;
  const streamed = session.acting_level === "auto";
  const current = live?.turn === turn.number && live.attempt === attempt.number;
  // At auto the same words are already in the conversation.
  const text = current && !(streamed && live.text.startsWith(textOf(turn.shown))) ? live.text : "";
  const title = (
    <>
      {streamed ? "Answering" : "Drafting"} <Dots />
    </>
  );
  return (
    <Card {...props} title={title} aside={streamed ? `${session.id} sees it as it comes` : "not sent"}>
      {(text || attempt.tools.length > 0) && (
        <Body follow>
          <Tools tools={attempt.tools} />
          <Prose text={text} />
          <Parts parts={attempt.extras} />
        </Body>
      )}
    </Card>
  );
}

function Ready(props: Props) {
  const { desk, turn, attempt, focusBox } = props;
  const [note, setNote] = useState<string | null>(null);
  const noteField = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => noteField.current?.focus(), [note === null]);

  const edit = desk.typed.value?.edit;
  const keys = !desk.dirty.value;
  const busy = desk.pending.value.some((each) => each.type === "reject" && each.turn === turn.number);
  // The second click of a double click would land on the next turn's draft, unread.
  const press = (action: () => void) => (event: MouseEvent) => {
    if (event.detail < 2) action();
    focusBox();
  };
  const reject = () => desk.reject(turn, attempt, note ?? "");
  const onNoteKey = (event: KeyboardEvent) => {
    if (composing(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    if (event.key === "Enter") reject();
    else setNote(null);
    focusBox();
  };
  const aside = textOf(turn.shown) ? "its start is already shown" : "not sent";
  if (edit?.attempt === attempt.number) {
    return (
      <Card {...props} title="Editing the draft" aside={aside}>
        {null}
      </Card>
    );
  }
  return (
    <Card {...props} title="Draft" aside={aside}>
      <Body>
        <Tools tools={attempt.tools} />
        <Prose text={attempt.draft ?? ""} />
        <Parts parts={attempt.extras} />
      </Body>
      {desk.mayAct.value && !edit && (
        <fieldset class="op-actions" disabled={busy}>
          <button
            type="button"
            class={keys ? "cx-button cx-primary" : "cx-button"}
            aria-keyshortcuts="Control+Enter"
            onClick={press(() => desk.approve(turn, attempt))}
          >
            Approve {keys && <Key>{APPROVE_KEYS}</Key>}
          </button>
          <button type="button" class="cx-button" onClick={press(() => desk.edit(turn, attempt))}>
            Edit {keys && <Key>↑</Key>}
          </button>
          <button type="button" class="cx-button" title="Write your own in the box below" onClick={focusBox}>
            Replace
          </button>
          <button type="button" class="cx-button" title="Ask for another draft" onClick={press(reject)}>
            Reject
          </button>
          {note === null ? (
            <button type="button" class="op-quiet" title="Tell the backend what to change" onClick={() => setNote("")}>
              Add note
            </button>
          ) : (
            <input
              ref={noteField}
              aria-label="Note for the next attempt"
              placeholder="What should change? Enter rejects"
              dir="auto"
              value={note}
              onInput={(event) => setNote(event.currentTarget.value)}
              onKeyDown={onNoteKey}
            />
          )}
        </fieldset>
      )}
    </Card>
  );
}

function Failed(props: Props) {
  const { desk, session, turn, attempt, focusBox } = props;
  const busy = desk.pending.value.some((each) => each.type === "reject" && each.turn === turn.number);
  const retry = () => {
    desk.reject(turn, attempt);
    focusBox();
  };
  return (
    <Card {...props} title="No draft" aside={turn.cue ? "nobody is waiting" : `${session.id} is still waiting`}>
      <Body>
        <p class="op-reason" role="alert">
          {attempt.reason}
        </p>
        <Tools tools={attempt.tools} />
      </Body>
      {desk.mayAct.value && (
        <div class="op-actions">
          {session.acting_level !== "manual" && (
            <button type="button" class="cx-button" disabled={busy} onClick={retry}>
              Try again
            </button>
          )}
          <span class="cx-aside">You can also answer by hand below, or switch the backend.</span>
        </div>
      )}
    </Card>
  );
}
