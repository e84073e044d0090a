"""What a product's request comes to: a new turn, the next round of one, a retry, or a side call."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from oz_jupyter.core.commands import MAX_TEXT, Send
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body, PendingEvent
from oz_jupyter.core.events.turns import RoundReturned, TurnStopped
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.rules.decide import decide
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tools import Outcome
from oz_jupyter.core.views.curtain import product_reply
from oz_jupyter.features.endpoint.compaction import is_summary, last_words
from oz_jupyter.features.endpoint.events import (
    EndpointOpened,
    ProductCallEnded,
    ProductLeft,
    ProductRequested,
    ProductRetried,
    SideCall,
    SideCallAnswered,
)
from oz_jupyter.features.endpoint.incoming import Incoming
from oz_jupyter.features.endpoint.pieces import laid_out
from oz_jupyter.features.endpoint.side_calls import side_answer, side_call
from oz_jupyter.features.endpoint.state import ProductTurn, RequestPieces, from_product, last_calls
from oz_jupyter.features.language.words import phrase, words_of
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.model_api.api import ApiMessage
from oz_jupyter.model_api.words import since_model_spoke, words_in

RETRY_S = 10.0
"""Pressing Esc and timing out both only close the connection. After a timeout, a retry comes within 8 s."""
_QUOTED = 100
"""A summary keeps at least this much of the start of a reply."""
NO_WORDS = "[No words were typed.]"
START_AFRESH = phrase("product_restart")
_REFUSED = re.compile(r"(?i)user doesn't want to proceed|(aborted|rejected|cancell?ed) by (the )?user|user rejected")


class PausedError(Exception):
    """A new message has come during a pause."""


@dataclass(frozen=True)
class Intake:
    """The events for a request, and what it is to be sent: a round of a turn's reply, or else `text`."""

    events: list[PendingEvent] = field(default_factory=list)
    turn: int | None = None
    round: int = 0
    text: str = ""


def is_open(session: SessionState) -> bool:
    """Return whether a session takes requests. A pause stops new messages, but not the work on an earlier one."""
    return session.status == "open" and session.phase.chatting


def expect(session: SessionState) -> list[PendingEvent]:
    """Return the event for a session's first key."""
    known = RequestPieces.of(session).expected or session.status != "open"
    return [] if known else [PendingEvent(EndpointOpened(), actor="owner")]


def take(state: State, session: SessionState, seat: Seat, incoming: Incoming) -> Intake:
    """Decide a request to a session that `is_open`. What it raises is for the product to show."""
    request, own = incoming.request, [turn for turn in session.open_turns.values() if from_product(turn)]
    for turn in own:
        if (requests := ProductTurn.of(turn).requests) and requests[-1].fingerprint == incoming.fingerprint:
            if purpose := side_call(incoming):  # A title can be asked for with the very same messages.
                return _aside(session, incoming, purpose, [])
            return Intake([PendingEvent(ProductRetried(), turn.number, "participant")], turn.number, len(requests) - 1)
    new = since_model_spoke(request)
    words, results = words_in(request, new), [message for message in new if message.role == "tool"]
    running = [turn for turn in own if turn.reply.with_product]
    continued = next((turn for turn in running if _has_calls_of(session, turn, request.messages)), None)
    ended = list(_ended_calls(session, continued, request.messages)) if continued else []
    if purpose := side_call(incoming) or _delegated(session, running, words):
        return _aside(session, incoming, purpose, ended)
    if words is not None and is_summary(words):  # It compacted by itself: in its work, or as a message was sent.
        continued = continued or next((turn for turn in reversed(running) if _has_results(session, turn)), None)
        words = None if continued else last_words(words)
    if continued and words is None:
        bodies = (RoundReturned(), _requested(session, incoming))
        events = [PendingEvent(body, continued.number, "participant") for body in bodies]
        return Intake([*ended, *events], continued.number, len(continued.reply.rounds))
    if words is None and (over := _turn_of_results(session, results)):
        # A retry gets the end of the reply again. Work that was stopped gets nothing, which ends the product's loop.
        again = over.status == "answered" and ProductTurn.of(over).requests[-1].fingerprint == incoming.fingerprint
        return Intake([], over.number, len(over.reply.rounds)) if again else Intake()
    if session.phase.paused_at:
        raise PausedError
    if _is_of_earlier_chat(session, request.messages):
        text = words_of(session.settings).translated(START_AFRESH)
        return Intake([PendingEvent(SideCallAnswered(purpose="old conversation"))], text=text)
    given_up = [turn for turn in own if turn is continued or ProductTurn.of(turn).gives_up_at]
    stopped = [PendingEvent(TurnStopped(), turn.number, "participant") for turn in given_up]
    return _new_turn(state, session, seat, incoming, words, [*ended, *stopped])


def left(session: SessionState, number: int, wait_s: float | None = None) -> list[PendingEvent]:
    """Return the event for a product that no longer listens for a turn's reply."""
    turn = session.open_turns.get(number)
    return [PendingEvent(ProductLeft(wait_s=wait_s or RETRY_S), number)] if turn and not turn.reply.with_product else []


def _new_turn(
    state: State, session: SessionState, seat: Seat, incoming: Incoming, words: str | None, before: list[PendingEvent]
) -> Intake:
    request, number = incoming.request, session.last_turn + 1
    if words is None and not any(message.attachments for message in since_model_spoke(request)):
        words = words_in(request, list(request.messages))
    if len(words := words or NO_WORDS) > MAX_TEXT:
        raise OzError(phrase("message_too_long", limit=MAX_TEXT))
    asked = decide(state, seat, session.id, Send(id="product", text=words, attachments=incoming.images))
    return Intake([*before, *asked, PendingEvent(_requested(session, incoming), number, "participant")], number)


def _aside(session: SessionState, incoming: Incoming, purpose: SideCall, ended: list[PendingEvent]) -> Intake:
    quoted = "\n".join(message.text for message in incoming.request.messages)
    prompts = (text_of(turn.prompt or ()) for turn in reversed(session.turns.values()) if turn.chat == session.chat)
    # Of a short message, a request's own instructions could hold the same words by chance.
    prompt = next((text for text in prompts if len(text) > 20 and text in quoted), None)
    answered = PendingEvent(SideCallAnswered(purpose=purpose))
    return Intake([*ended, answered], text=side_answer(purpose, incoming.request, prompt))


def _requested(session: SessionState, incoming: Incoming) -> Body:
    known = RequestPieces.of(session)
    layout, pieces = laid_out(incoming.pieces, known.numbers, known.count)
    return ProductRequested(
        api=incoming.api,
        product=incoming.product,
        fingerprint=incoming.fingerprint,
        headers=incoming.passed_on,
        pieces=pieces,
        first=known.count,
        layout=layout,
    )


def _is_of_earlier_chat(session: SessionState, messages: tuple[ApiMessage, ...]) -> bool:
    """Whether the product still holds a reply from an earlier block, which would carry one condition into the next."""
    earlier, present, progress = set[str](), {""}, progress_of(session)
    for turn in (turn for turn in session.turns.values() if from_product(turn)):
        texts = (product_reply(session, turn, at).text.strip() for at in range(len(turn.reply.rounds) + 1))
        known = turn.chat == session.chat or (progress.block and progress.recalls(turn, progress.block.number))
        (present if known else earlier).update(texts, ProductTurn.of(turn).calls)
    if not (earlier := earlier - present):
        return False
    said = [message for message in messages if message.role == "assistant"]
    held = {*(message.text.strip() for message in said), *(call.id for message in said for call in message.calls)}
    summaries = [message.text for message in messages if is_summary(message.text)]
    quoted = (f"[Assistant]: {text[:_QUOTED]}" for text in earlier if not any(own.startswith(text) for own in present))
    return bool(held & earlier) or any(start in summary for start in quoted for summary in summaries)


def _has_calls_of(session: SessionState, turn: TurnState, messages: tuple[ApiMessage, ...]) -> bool:
    """A product may add to an id, so each is looked for inside those that came back."""
    named = " ".join(name for said in messages for name in (said.answers, *(call.id for call in said.calls)))
    return any(call in named for call in last_calls(session, turn))


def _has_results(session: SessionState, turn: TurnState) -> bool:
    """They came with the request to compact."""
    return all(call.status in ("ok", "error") for call in last_calls(session, turn).values())


def _ended_calls(session: SessionState, turn: TurnState, messages: tuple[ApiMessage, ...]) -> Iterator[PendingEvent]:
    for name, call in last_calls(session, turn).items():
        result = next((message for message in messages if name in message.answers), None)
        if result and call.status == "running":
            body = ProductCallEnded(attempt=None, call=name, outcome=_outcome(result), output=result.text)
            yield PendingEvent(body, turn.number, "participant")


def _outcome(result: ApiMessage) -> Outcome:
    """Only Anthropic's API marks a failure. A refusal is known by its first line, which the product wrote."""
    return "denied" if _REFUSED.search(result.text.partition("\n")[0][:120]) else "error" if result.failed else "ok"


def _turn_of_results(session: SessionState, results: list[ApiMessage]) -> TurnState | None:
    named = " ".join(result.answers for result in results)
    turns = reversed(session.turns.values()) if named else ()
    return next((turn for turn in turns if any(call in named for call in ProductTurn.of(turn).calls)), None)


def _delegated(session: SessionState, running: list[TurnState], words: str | None) -> SideCall | None:
    """A sub-agent's first message is the prompt of a call that is still running, and not the participant's."""
    calls = (call for turn in running for call in last_calls(session, turn).values() if call.status == "running")
    prompts = [call.input.get("prompt") for call in calls if isinstance(call.input, dict)]
    return "sub-agent" if words and words in prompts else None
