import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Diff } from "../common/Diff";
import { Icon } from "../common/Icon";
import { Dots } from "../common/Panel";
import { Prose } from "../common/Prose";
import type { AttemptView, SessionView, TurnView } from "../common/protocol";
import { textOf } from "../common/text";
import { Action } from "./Action";
import { Decision } from "./Decision";
import type { Desk } from "./desk";
import type { Shortcut } from "./keys";
import { Parts } from "./Parts";
import { Tools } from "./Tools";
import { Waiting } from "./Waiting";

interface Props {
  desk: Desk;
  session: SessionView;
  turn: TurnView;
  attempt: AttemptView;
}

/** The attempt that stands for the turn that the operator is on. */
export function Draft({ desk, session }: Pick<Props, "desk" | "session">) {
  const [turn, attempt] = [desk.turn.value, desk.attempt.value];
  if (!turn || !attempt || desk.shelf.open.value) return null;
  const props = { desk, session, turn, attempt };
  const key = `${session.id}.${turn.number}.${attempt.number}`;
  if (attempt.status === "ready") return <Ready key={key} {...props} />;
  if (attempt.status === "failed") return <Failed key={key} {...props} />;
  // While a request waits, it is the one thing to look at.
  return attempt.status === "drafting" && !session.requests.length ? <Drafting key={key} {...props} /> : null;
}

function Card(props: Props & { title: ComponentChildren; aside: string; seen?: boolean; children: ComponentChildren }) {
  const { turn, attempt, session } = props;
  const failed = attempt.status === "failed";
  const card = useRef<HTMLElement>(null);
  // In a crowded dock, what Enter would send must be what is in view.
  useLayoutEffect(() => {
    const panes = [".op-answer", ".op-dock", ".op-main"].flatMap((pane) => card.current?.closest(pane) ?? []);
    const observer = new ResizeObserver(() => {
      for (const pane of panes) pane.scrollTo(0, pane.scrollHeight);
    });
    for (const each of [card.current ?? [], panes].flat()) observer.observe(each);
    return () => observer.disconnect();
  }, []);
  return (
    <section
      ref={card}
      class={`op-card op-draft ${failed ? "cx-bad" : "op-backstage"}`}
      aria-label={`Draft for ${session.id}`}
    >
      <div class="op-card-title">
        <Icon name={failed ? "alert" : props.seen ? "talk" : "hidden"} />
        <b>{props.title}</b>
        <span>{[props.aside, turn.fault && `planned ${turn.fault.kind}`].filter(Boolean).join(" · ")}</span>
        <span class="op-card-by">
          #{turn.number} · {attempt.operator ?? attempt.backend}
          {attempt.post === "fallback" && " as the fallback"}
          {attempt.number > 1 && !turn.flow && ` · attempt ${attempt.number}`}
        </span>
        {attempt.rehearsal && !session.rehearsal && <span class="op-rehearsal">Rehearsal model</span>}
      </div>
      {turn.gist && (
        <p class="op-mark" dir="auto">
          From your words: {turn.gist}
        </p>
      )}
      {props.children}
    </section>
  );
}

function Body({ follow, children }: { follow?: boolean; children: ComponentChildren }) {
  const body = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (!follow || !body.current) return;
    const observer = new MutationObserver(() => atEnd.current && body.current?.scrollTo(0, body.current.scrollHeight));
    observer.observe(body.current, { subtree: true, childList: true, characterData: true });
    body.current.scrollTo(0, body.current.scrollHeight);
    return () => observer.disconnect();
  }, [follow]);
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
  // Pacing, a leak check or stages keep a draft back even at auto.
  const streamed = turn.level === "auto" && textOf(turn.shown) !== "";
  const current = live?.turn === turn.number && live.attempt === attempt.number;
  // At auto the same words are already in the conversation.
  const text = current && !(streamed && live.text.startsWith(textOf(turn.shown))) ? live.text : "";
  const title = (
    <>
      {streamed ? "Answering" : "Drafting"} <Dots />
    </>
  );
  return (
    <Card
      {...props}
      title={title}
      seen={streamed}
      aside={streamed ? `${session.id} sees it as it comes` : turn.level === "auto" ? "goes out by itself" : "not sent"}
    >
      {(text || attempt.tools.length > 0) && (
        <Body follow>
          <Tools tools={attempt.tools} />
          <Prose text={text} streaming />
          <Parts parts={attempt.extras} />
        </Body>
      )}
    </Card>
  );
}

function Ready(props: Props) {
  const { desk, session, turn, attempt } = props;
  const edit = desk.typed.value?.edit;
  const aside = textOf(turn.shown) ? "its start is already shown" : "not sent";
  const newer = desk.view.lastAsked.value;
  const marks = (
    <>
      {newer > turn.number && (
        <p class="op-mark cx-warn" role="status">
          <b>Outdated:</b> {session.id} has since sent #{newer}, which this does not answer.
        </p>
      )}
      {attempt.leak && (
        <p class="op-mark cx-bad" role="alert">
          <b>Held by the leak check.</b> {attempt.leak}
        </p>
      )}
    </>
  );
  if (edit?.attempt === attempt.number) {
    return (
      <Card {...props} title="Editing the draft" aside={aside}>
        {marks}
        {desk.whole.value !== attempt.draft && !desk.previewing.value && (
          <Diff before={attempt.draft} after={desk.whole.value} />
        )}
      </Card>
    );
  }
  return (
    <Card {...props} title="Draft" aside={aside}>
      <Veto {...props} />
      {marks}
      {turn.candidates.length > 1 && <Candidates {...props} />}
      <Body>
        <Tools tools={attempt.tools} />
        <Prose text={attempt.draft ?? ""} />
        <Parts parts={attempt.extras} />
      </Body>
      {desk.mayAnswer.value && !edit && <Decision desk={desk} turn={turn} attempt={attempt} />}
    </Card>
  );
}

function Veto({ desk, turn }: Props) {
  if (!turn.veto_ends) {
    return turn.halted && (turn.level === "veto" || turn.level === "auto") ? (
      <p class="op-mark op-halted" role="status">
        The clock is stopped. This waits for you.
      </p>
    ) : null;
  }
  return (
    <div class="op-mark op-veto cx-warn">
      <b>
        Goes out in <Waiting since={turn.veto_ends} view={desk.view} down />
      </b>
      {desk.mayAnswer.value && (
        <Action look="quiet" keys={["halt"]} onPress={() => desk.stepIn()}>
          Wait
        </Action>
      )}
    </div>
  );
}

function Candidates({ desk, turn, attempt }: Props) {
  return (
    <fieldset class="op-picker op-candidates" aria-label="Candidates">
      {turn.candidates.map((number, at) => (
        <Action
          key={number}
          look="bare"
          keys={[`candidate${at + 1}` as Shortcut]}
          hint={false}
          pressed={number === attempt.number}
          onPress={() => desk.choose(turn, number)}
        >
          <b>{at + 1}</b> {turn.attempts.find((each) => each.number === number)?.backend}
        </Action>
      ))}
    </fieldset>
  );
}

function Failed(props: Props) {
  const { desk, session, turn, attempt } = props;
  const busy = desk.pending.value.some((each) => each.type === "reject" && each.turn === turn.number);
  const standing = turn.attempts.find(({ number }) => turn.candidates.includes(number));
  return (
    <Card
      {...props}
      title={attempt.role !== "generate" ? `The ${attempt.role} failed` : standing ? "No revision" : "No draft"}
      aside={turn.cue ? "nobody is waiting" : `${session.id} is still waiting`}
    >
      <Body>
        <p class="op-reason" role="alert">
          {attempt.reason}
        </p>
        <Tools tools={attempt.tools} />
        {standing && (
          <>
            <p class="cx-aside">Skip goes on with this draft:</p>
            <Prose text={standing.draft ?? ""} />
            <Parts parts={standing.extras} />
          </>
        )}
      </Body>
      {desk.mayAnswer.value && (
        <div class="op-actions">
          {turn.level !== "manual" && (
            <Action keys={["reject"]} disabled={busy} onPress={() => desk.reject(turn, attempt)}>
              Try again
            </Action>
          )}
          <span class="cx-aside">You can also answer by hand below, or switch the backend.</span>
        </div>
      )}
    </Card>
  );
}
