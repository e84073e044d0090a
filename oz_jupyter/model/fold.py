"""How each event changes the state. Every fold accepts an event whose content has been erased."""

from collections.abc import Callable
from typing import Any, TypeVar

from oz_jupyter.model import events as e
from oz_jupyter.model.parts import Parts, parts_of, text_of
from oz_jupyter.model.settings import Settings
from oz_jupyter.model.state import (
    AgentState,
    Attempt,
    AttemptStatus,
    SessionState,
    State,
    ToolCall,
    TurnState,
    TurnStatus,
    Work,
)

B = TypeVar("B", bound=e.Body)
Fold = Callable[[SessionState, B, e.Event], None]
_FOLDS: dict[type[e.Body], Fold[Any]] = {}


def fold(state: State, event: e.Event) -> None:
    state.position = event.seq
    body = event.body
    if isinstance(body, e.StudyDesigned):
        state.design = body.design
    if event.session is None:
        return
    if isinstance(body, e.SessionStarted):
        started = SessionState(event.session, body.participant, body.sitting, body.purpose, event.time)
        state.sessions[event.session] = started
    session = state.sessions[event.session]
    if event.command is not None:
        session.commands[event.command] = event.turn
    if apply := _FOLDS.get(type(body)):
        apply(session, body, event)
        state.changed.touch(session.id, event.seq)
        if event.turn is not None:
            session.changed.touch(event.turn, event.seq)


def _on(kind: type[B]) -> Callable[[Fold[B]], Fold[B]]:
    def register(apply: Fold[B]) -> Fold[B]:
        _FOLDS[kind] = apply
        return apply

    return register


@_on(e.SessionConfigured)
def _configured(session: SessionState, body: e.SessionConfigured, event: e.Event) -> None:
    if body.settings.name != session.settings.name:
        session.front.position += 1
    if body.settings.backend != session.settings.backend and session.agent.status == "failed":
        session.agent = AgentState()
    session.settings = body.settings
    session.declared |= body.declared
    session.backends[body.settings.backend.label] = body.settings.backend


@_on(e.SessionReset)
def _reset(session: SessionState, body: e.SessionReset, event: e.Event) -> None:
    _leave_unanswered(session, event)
    session.chat += 1
    _clear_front(session)


@_on(e.SessionEnded)
def _ended(session: SessionState, body: e.SessionEnded, event: e.Event) -> None:
    _leave_unanswered(session, event)
    session.status = body.status
    session.ended_at = session.ended_at or event.time
    session.front.position += 1
    if body.status == "withdrawn":
        _forget(session, event)


@_on(e.SessionErased)
def _erased(session: SessionState, body: e.SessionErased, event: e.Event) -> None:
    session.erased = True


@_on(e.TurnOpened)
def _opened(session: SessionState, body: e.TurnOpened, event: e.Event) -> None:
    assert event.turn is not None
    turn = TurnState(event.turn, event.seq, session.chat, body.level, body.backend)
    session.turns[turn.number] = session.open_turns[turn.number] = turn


@_on(e.TurnAsked)
def _asked(session: SessionState, body: e.TurnAsked, event: e.Event) -> None:
    _opened(session, e.TurnOpened(level=body.level, backend=body.backend), event)
    turn = _turn(session, event)
    turn.prompt, turn.asked_at = body.parts, event.time
    turn.sent_as = event.command.partition(":")[2] if event.command else None
    turn.prompt_place = _touch_front(session, turn)


@_on(e.ReplyStreamed)
def _streamed(session: SessionState, body: e.ReplyStreamed, event: e.Event) -> None:
    turn = _turn(session, event)
    turn.streamed_by = turn.attempts[body.attempt - 1]
    turn.source = turn.streamed_by.backend
    _show(session, turn, parts_of(text_of(turn.shown) + body.text))


@_on(e.TurnAnswered)
def _answered(session: SessionState, body: e.TurnAnswered, event: e.Event) -> None:
    turn = _turn(session, event)
    turn.answered_at, turn.decision, turn.source, turn.operator = event.time, body.decision, body.source, body.operator
    _show(session, turn, body.parts)
    _close(session, turn, "answered")


@_on(e.TurnMerged)
def _merged(session: SessionState, body: e.TurnMerged, event: e.Event) -> None:
    turn = _turn(session, event)
    turn.merged_into = body.into
    _close(session, turn, "merged")


@_on(e.TurnStopped)
def _stopped(session: SessionState, body: e.TurnStopped, event: e.Event) -> None:
    _close(session, _turn(session, event), "stopped")


@_on(e.DraftStarted)
def _draft_started(session: SessionState, body: e.DraftStarted, event: e.Event) -> None:
    turn = _turn(session, event)
    attempt = Attempt(body.attempt, body.backend, body.rehearsal, session.settings.backend)
    turn.attempts.append(attempt)
    turn.rehearsal |= body.rehearsal
    session.work = Work(turn, attempt)


@_on(e.DraftReady)
def _draft_ready(session: SessionState, body: e.DraftReady, event: e.Event) -> None:
    _finish(session, event, body.attempt, "ready").draft = body.parts


@_on(e.DraftFailed)
def _draft_failed(session: SessionState, body: e.DraftFailed, event: e.Event) -> None:
    _finish(session, event, body.attempt, "failed").reason = body.reason


@_on(e.DraftCancelled)
def _draft_cancelled(session: SessionState, body: e.DraftCancelled, event: e.Event) -> None:
    _finish(session, event, body.attempt, "cancelled")


@_on(e.DraftRejected)
def _draft_rejected(session: SessionState, body: e.DraftRejected, event: e.Event) -> None:
    attempt = _turn(session, event).attempts[body.attempt - 1]
    attempt.status, attempt.note = "rejected", body.note


@_on(e.ToolCalled)
def _tool_called(session: SessionState, body: e.ToolCalled, event: e.Event) -> None:
    attempt = _turn(session, event).attempts[body.attempt - 1]
    attempt.tools[body.call] = ToolCall(
        body.name, body.input, "running" if attempt.status == "drafting" else "interrupted"
    )


@_on(e.ToolFinished)
def _tool_finished(session: SessionState, body: e.ToolFinished, event: e.Event) -> None:
    if tool := _turn(session, event).attempts[body.attempt - 1].tools.get(body.call):
        tool.status, tool.output = body.outcome, body.output


@_on(e.TokensUsed)
def _tokens_used(session: SessionState, body: e.TokensUsed, event: e.Event) -> None:
    turn = _turn(session, event)
    turn.model = body.model or turn.model
    turn.input_tokens = (turn.input_tokens or 0) + body.input_tokens
    turn.output_tokens = (turn.output_tokens or 0) + body.output_tokens


@_on(e.AgentStarting)
def _agent_starting(session: SessionState, body: e.AgentStarting, event: e.Event) -> None:
    session.agent = AgentState("starting")


@_on(e.AgentReady)
def _agent_ready(session: SessionState, body: e.AgentReady, event: e.Event) -> None:
    session.agent = AgentState("ready", version=body.version)


@_on(e.AgentFailed)
def _agent_failed(session: SessionState, body: e.AgentFailed, event: e.Event) -> None:
    session.agent = AgentState("failed", reason=body.reason)


@_on(e.AgentStopped)
def _agent_stopped(session: SessionState, body: e.AgentStopped, event: e.Event) -> None:
    session.agent = AgentState()


def _turn(session: SessionState, event: e.Event) -> TurnState:
    assert event.turn is not None
    return session.turns[event.turn]


def _finish(session: SessionState, event: e.Event, number: int, status: AttemptStatus) -> Attempt:
    attempt = _turn(session, event).attempts[number - 1]
    attempt.status = status
    for tool in attempt.tools.values():
        if tool.status == "running":
            tool.status = "interrupted"
    session.work = None
    return attempt


def _touch_front(session: SessionState, turn: TurnState) -> int:
    session.front.position += 1
    session.front.turns.touch(turn.number, session.front.position)
    return session.front.position


def _clear_front(session: SessionState) -> None:
    session.front.position += 1
    session.front.cleared_at = session.front.position


def _show(session: SessionState, turn: TurnState, parts: Parts) -> None:
    turn.shown = parts
    place = _touch_front(session, turn)
    turn.reply_place = turn.reply_place or place


def _close(session: SessionState, turn: TurnState, status: TurnStatus) -> None:
    turn.status = status
    del session.open_turns[turn.number]
    _touch_front(session, turn)


def _leave_unanswered(session: SessionState, event: e.Event) -> None:
    for turn in list(session.open_turns.values()):
        _close(session, turn, "unanswered")
        session.changed.touch(turn.number, event.seq)


def _forget(session: SessionState, event: e.Event) -> None:
    """Drop from memory what erasure drops from the log, for whoever folded the events while they were whole."""
    session.settings, session.declared, session.backends, session.agent = Settings(), {}, {}, AgentState()
    for turn in session.turns.values():
        turn.prompt, turn.shown = None, ()
        turn.prompt_place = turn.reply_place = None
        for attempt in turn.attempts:
            attempt.definition, attempt.tools = session.settings.backend, {}
            attempt.draft = attempt.reason = attempt.note = None
        session.changed.touch(turn.number, event.seq)
    _clear_front(session)
