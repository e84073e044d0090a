// The card with a backend's draft.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Diff } from "../../common/Diff";
import { Icon } from "../../common/Icon";
import { Dots } from "../../common/Panel";
import { Prose } from "../../common/Prose";
import type { AttemptView, SessionView, TurnView } from "../../common/protocol";
import { textOf } from "../../common/text";
import { Action } from "../controls/Action";
import { Clock } from "../controls/Clock";
import { MessageParts } from "../conversation/MessageParts";
import { LeakMark } from "../leak_check/LeakMark";
import type { OperatorStore } from "../operatorStore";
import { Candidates } from "../stages/Candidates";
import { ToolCalls } from "../tools/ToolCalls";
import { Decision } from "./Decision";

interface Props {
  store: OperatorStore;
  session: SessionView;
  turn: TurnView;
  attempt: AttemptView;
}

/** Shows the current turn's draft, whether it is being written, is ready or has failed. */
export function Draft({ store, session }: Pick<Props, "store" | "session">) {
  const [turn, attempt] = [store.target.turn.value, store.target.attempt.value];
  if (!turn || !attempt || store.canned.open.value) return null;
  const props = { store, session, turn, attempt };
  const key = `${session.id}.${turn.number}.${attempt.number}`;
  if (attempt.status === "ready") return <ReadyDraft key={key} {...props} />;
  if (attempt.status === "failed") return <FailedDraft key={key} {...props} />;
  // While a request waits, it is the one thing to look at.
  const asked = session.requests.some(({ needs_operator }) => needs_operator);
  return attempt.status === "drafting" && !asked ? <DraftInProgress key={key} {...props} /> : null;
}

function DraftCard(
  props: Props & { title: ComponentChildren; status: string; seen?: boolean; children: ComponentChildren },
) {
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
        <span>{[props.status, turn.fault && `planned ${turn.fault.kind}`].filter(Boolean).join(" · ")}</span>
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

function DraftInProgress(props: Props) {
  const { store, session, turn, attempt } = props;
  const live = store.view.drafting.value;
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
    <DraftCard
      {...props}
      title={title}
      seen={streamed}
      status={
        streamed ? `${session.id} sees it as it comes` : turn.level === "auto" ? "goes out by itself" : "not sent"
      }
    >
      {(text || attempt.tools.length > 0) && (
        <Body follow>
          <ToolCalls tools={attempt.tools} />
          <Prose text={text} streaming />
          <MessageParts parts={attempt.extras} />
        </Body>
      )}
    </DraftCard>
  );
}

function ReadyDraft(props: Props) {
  const { store, session, turn, attempt } = props;
  const edit = store.box.typed.value?.edit;
  const status = textOf(turn.shown) ? "its start is already shown" : "not sent";
  const newer = store.view.lastAsked.value;
  const marks = (
    <>
      {newer > turn.number && (
        <p class="op-mark cx-warn" role="status">
          <b>Outdated:</b> {session.id} has since sent #{newer}, which this does not answer.
        </p>
      )}
      {attempt.leak && <LeakMark reason={attempt.leak} />}
    </>
  );
  if (edit?.attempt === attempt.number) {
    return (
      <DraftCard {...props} title="Editing the draft" status={status}>
        {marks}
        {store.box.whole.value !== attempt.draft && !store.box.previewing.value && (
          <Diff before={attempt.draft} after={store.box.whole.value} />
        )}
      </DraftCard>
    );
  }
  return (
    <DraftCard {...props} title="Draft" status={status}>
      <Veto {...props} />
      {marks}
      {turn.candidates.length > 1 && <Candidates {...props} />}
      <Body>
        <ToolCalls tools={attempt.tools} />
        <Prose text={attempt.draft ?? ""} />
        <MessageParts parts={attempt.extras} />
      </Body>
      {store.target.mayAnswer.value && !edit && <Decision store={store} turn={turn} attempt={attempt} />}
    </DraftCard>
  );
}

function Veto({ store, turn }: Props) {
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
        Goes out in <Clock since={turn.veto_ends} view={store.view} down />
      </b>
      {store.target.mayAnswer.value && (
        <Action look="quiet" keys={["halt"]} onPress={() => store.target.stepIn()}>
          Wait
        </Action>
      )}
    </div>
  );
}

function FailedDraft(props: Props) {
  const { store, session, turn, attempt } = props;
  const busy = store.commands.pending.value.some((each) => each.type === "reject" && each.turn === turn.number);
  const lastDraft = turn.attempts.find(({ number }) => turn.candidates.includes(number));
  return (
    <DraftCard
      {...props}
      title={attempt.role !== "generate" ? `The ${attempt.role} failed` : lastDraft ? "No revision" : "No draft"}
      status={turn.cue ? "nobody is waiting" : `${session.id} is still waiting`}
    >
      <Body>
        <p class="op-reason" role="alert">
          {attempt.reason}
        </p>
        <ToolCalls tools={attempt.tools} />
        {lastDraft && (
          <>
            <p class="cx-aside">Skip goes on with this draft:</p>
            <Prose text={lastDraft.draft ?? ""} />
            <MessageParts parts={lastDraft.extras} />
          </>
        )}
      </Body>
      {store.target.mayAnswer.value && (
        <div class="op-actions">
          {turn.level !== "manual" && (
            <Action keys={["reject"]} disabled={busy} onPress={() => store.sender.reject(turn, attempt)}>
              Try again
            </Action>
          )}
          <span class="cx-aside">You can also answer by hand below, or switch the backend.</span>
        </div>
      )}
    </DraftCard>
  );
}
