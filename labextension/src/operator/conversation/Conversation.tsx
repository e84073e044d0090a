// The conversation as the operator sees it.

import type { Signal } from "@preact/signals";
import { useCallback } from "preact/hooks";
import { Icon } from "../../common/Icon";
import { Blank } from "../../common/Panel";
import { Prose } from "../../common/Prose";
import type { SessionView, TurnView } from "../../common/protocol";
import { Bubble, Transcript } from "../../common/Transcript";
import { count, textOf } from "../../common/text";
import { Work } from "../../common/Work";
import { SaveAsCanned } from "../canned/SaveAsCanned";
import { productStatus, Rounds } from "../endpoint/Rounds";
import { WholeRequest } from "../endpoint/WholeRequest";
import type { InSession, OperatorStore } from "../operatorStore";
import { CueCard } from "../proactive/CueCard";
import type { ConversationRow } from "../server/backstageState";
import { SpokenMessage } from "../speech/SpokenMessage";
import { Attempts } from "./Attempts";
import { MessageParts } from "./MessageParts";

const PLAYBACK = {
  started: "being spoken",
  finished: "spoken",
  interrupted: "speech interrupted",
  unavailable: "could not be spoken",
};

/** What the participant sees, with a line of small print under each message. */
export function Conversation({ store, session }: InSession) {
  const { timeline, loaded } = store.view;
  const sending = store.commands.pending.value.filter((each) => each.type === "reply" || each.type === "approve");
  const online = store.socket.connection.value.state === "online";
  const Row = useCallback(
    ({ item }: { item: Signal<ConversationRow> }) => {
      const { side, turn } = item.value;
      return side === "prompt" ? <Asked turn={turn} /> : <Answered store={store} turn={turn} />;
    },
    [store],
  );
  return (
    <Transcript timeline={timeline} Row={Row} following={store.view.following}>
      {!timeline.entries.value.length && !sending.length && (
        <EmptyConversation session={session} loaded={loaded.value} />
      )}
      {store.view.openTurns.value.map(
        (turn) => turn.cue && turn.reply_place === null && <CueCard key={turn.number} session={session} turn={turn} />,
      )}
      {sending.map(({ id, text }) => (
        <div key={id} class="op-card op-sending cx-warn cx-late">
          <b>{online ? "Sending…" : "Not sent yet: it goes when the connection is back"}</b>
          <p dir="auto">{text ?? "The approved draft"}</p>
        </div>
      ))}
    </Transcript>
  );
}

function EmptyConversation({ session, loaded }: { session: SessionView; loaded: boolean }) {
  if (!loaded) return <Blank icon="talk" title="Loading…" />;
  if (session.status === "withdrawn") {
    return (
      <Blank icon="lock" title={`${session.id} withdrew`}>
        The conversation is erased.
      </Blank>
    );
  }
  return (
    <Blank icon="talk" title="Nothing said yet">
      {session.status === "open" && `What ${session.id} types to “${session.name}” appears here.`}
    </Blank>
  );
}

function Asked({ turn }: { turn: TurnView }) {
  const text = textOf(turn.prompt ?? []);
  const outcome = {
    open: productStatus(turn) ?? (turn.waiting ? "waiting" : "reply on its way"),
    answered: null,
    merged: `answered with #${turn.merged_into}`,
    stopped: "stopped",
    unanswered: "unanswered",
  }[turn.status];
  return (
    <div class="cx-row cx-asked">
      {text && <Bubble text={text} />}
      <MessageParts parts={turn.prompt ?? []} unseen={turn.unseen} />
      <SpokenMessage turn={turn} />
      <WholeRequest turn={turn} />
      <div class={turn.status === "open" ? "op-tags op-open cx-warn" : "op-tags"}>
        <span>#{turn.number}</span>
        {turn.kind !== "other" && <span>{turn.kind}</span>}
        {outcome && <span>{outcome}</span>}
      </div>
      {turn.status !== "open" && turn.reply_place === null && <Attempts turn={turn} />}
    </div>
  );
}

function Answered({ store, turn }: { store: OperatorStore; turn: TurnView }) {
  const { number, status, decision, source, asked_at, answered_at } = turn;
  const seconds = asked_at && answered_at ? (Date.parse(answered_at) - Date.parse(asked_at)) / 1000 : null;
  const tokens = (turn.input_tokens ?? 0) + (turn.output_tokens ?? 0);
  return (
    <div class="cx-row cx-answered" aria-busy={status === "open"}>
      <Work plan={turn.plan} cards={turn.cards} working={status === "open"} />
      <Rounds turn={turn} />
      <Prose text={textOf(turn.shown)} streaming={status === "open"} />
      <MessageParts parts={turn.shown} edits={turn.edits} files={turn.files} />
      <div class="op-tags">
        <span>
          {turn.prompt_place === null ? `#${number} ${turn.cue ? `on ${turn.cue}` : "unprompted"}` : `#${number}`}
        </span>
        {status === "open" && (
          <span>
            <Icon name="lock" /> already shown, cannot be taken back
          </span>
        )}
        {status === "stopped" && <span>stopped</span>}
        {decision && <span class="op-decision">{decision}</span>}
        {turn.rating && <span>thumbs {turn.rating}</span>}
        {turn.playback && <span>{PLAYBACK[turn.playback]}</span>}
        {source && <span>{source}</span>}
        {seconds !== null && <span>{seconds.toFixed(1)} s</span>}
        {tokens > 0 && <span>{count(tokens, "token")}</span>}
        {status === "answered" && decision !== "canned" && (
          <SaveAsCanned store={store} text={textOf(turn.shown).trim()} />
        )}
      </div>
      {status !== "open" && <Attempts turn={turn} />}
    </div>
  );
}
