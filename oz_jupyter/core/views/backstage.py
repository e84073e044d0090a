"""A session as an operator's or observer's seat is sent it."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.core.events.sessions import Purpose
from oz_jupyter.core.feature import Feature, Need
from oz_jupyter.core.feature_list import features_of, first
from oz_jupyter.core.record import Record, combine, joined
from oz_jupyter.core.rules.composing import may_run_cells
from oz_jupyter.core.rules.levels import first_backend, first_slot, level_of, replaces_backend
from oz_jupyter.core.rules.permission_requests import may_allow, needs_operator
from oz_jupyter.core.rules.prompts import brief_for
from oz_jupyter.core.rules.session_setup import backend_choices
from oz_jupyter.core.rules.timers import is_held, stopwatch_of
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.levels import BY_HAND, LEVELS, Level
from oz_jupyter.core.settings.permissions import ActionKind, Decider
from oz_jupyter.core.settings.settings import AgentSlot, Edits, KeyTrait
from oz_jupyter.core.state.agents import AgentState, AgentStatus, PendingPermission
from oz_jupyter.core.state.outline import outline_of
from oz_jupyter.core.state.session import SessionState, SessionStatus
from oz_jupyter.core.state.study import State
from oz_jupyter.core.views.profile import Profile, profile
from oz_jupyter.core.views.turn_view import ToolView, tool_view

_CALLS_SHOWN = 10


class AgentView(Record):
    """How a session's agent is doing."""

    status: AgentStatus | Literal["working"]
    version: str | None
    reason: str | None


class TerminalView(Record):
    """An agent's terminal that the operator can open."""

    post: AgentSlot
    label: str
    may_type: bool


class RequestView(Record):
    """A tool call that waits for permission."""

    number: int
    turn: int | None
    action: ActionKind
    name: str
    input: JsonValue
    subjects: list[str]
    isolated: bool
    until: datetime
    may_allow: bool
    decider: Decider
    leak: str | None
    needs_operator: bool
    shown: bool
    """The participant has Allow and Deny."""


class Toolkit(Record):
    """What the operator has to work with, which is too large to send with every change. Features add to it."""

    calls: list[ToolView]
    """The latest that were no part of a draft."""
    profile: Profile
    edits: Edits
    may_run_cells: bool
    reply_schema: dict[str, JsonValue] | None


class SessionView(Record):
    """The core's fields of a session. Each feature's `session_view` adds its own."""

    id: str
    purpose: Purpose
    status: SessionStatus
    chat: int
    name: str
    persona: str
    level: Level
    acting_level: Level
    """Manual whenever the backend is a human."""
    levels: list[Level]
    backend: str
    backends: list[str]
    rehearsal: bool
    agent: AgentView
    overridden: bool
    """A level or backend that was set by hand outranks its routes."""
    paused: bool
    fallback: str | None
    terminals: list[TerminalView]
    requests: list[RequestView]
    tokens: int
    estimated_tokens: int
    token_budget: int | None
    open_turns: int
    waiting_since: datetime | None
    need: Need | None
    """What the operator has to do, if anything."""


class Drafting(Record):
    """All of the watched session's unfinished draft so far. Published, never stored."""

    type: Literal["drafting"] = "drafting"
    session: str
    turn: int
    attempt: int
    text: str


def session_view(state: State, session: SessionState, seat: Seat) -> SessionView:
    """Return a session with every feature's fields."""
    parts = [feature.session_view for feature in features_of(state) if feature.session_view]
    if (outline := outline_of(session)) and outline.view:
        whole: type[SessionView] = combine(SessionView, *parts)
        return whole.model_validate_json(outline.view)
    settings, oldest = session.settings, next(iter(session.waiting), None)
    agent = session.pool.agents.get(session.work.attempt.slot if session.work else first_slot(session), AgentState())
    working = agent.status == "ready" and session.work is not None
    view = SessionView(
        id=session.id,
        purpose=session.purpose,
        status=session.status,
        chat=session.chat,
        name=settings.name,
        persona=settings.persona,
        level=settings.level,
        acting_level=level_of(session, oldest),
        overridden=bool(session.control.live) and settings.uses(KeyTrait.ROUTES),
        paused=session.control.paused,
        levels=[settings.level] if seat.run else list(LEVELS),
        backend=min(settings.in_use(KeyTrait.REPLACES_BACKEND))
        if replaces_backend(session)
        else settings.backend.label,
        backends=list(backend_choices(state, session, seat)),
        rehearsal=first_backend(session).rehearsal,
        agent=AgentView(status="working" if working else agent.status, version=agent.version, reason=agent.reason),
        fallback=None if settings.fallback.kind == "human" else settings.fallback.label,
        terminals=list(_terminals(session, seat)),
        requests=[_request_view(state, session, pending, seat) for pending in session.requests.pending.values()],
        tokens=session.usage.tokens,
        estimated_tokens=session.usage.estimated_tokens,
        token_budget=settings.token_budget,
        open_turns=len(session.waiting),
        waiting_since=oldest.due_since if oldest else None,
        need=_need(session),
    )
    return joined(view, [part.of(state, session, seat) for part in parts])


def toolkit(state: State, session: SessionState, seat: Seat) -> Toolkit:
    """Return a session's toolkit with every feature's fields."""
    settings = session.settings
    view = Toolkit(
        calls=[tool_view(call) for call in islice(reversed(session.pool.calls.values()), _CALLS_SHOWN)],
        profile=profile(session),
        edits="off" if settings.notebook_context == "chat" else settings.edits,
        may_run_cells=may_run_cells(settings, seat),
        reply_schema=settings.reply_schema,
    )
    return joined(view, [feature.toolkit.of(state, session, seat) for feature in features_of(state) if feature.toolkit])


def toolkit_changed(state: State, session: SessionState) -> int:
    """Return the sequence number of the last event that changed a session's toolkit."""
    return max(
        [
            session.changes.toolkit,
            *features_of(state).ask(Feature.toolkit_changed, state, session),
        ]
    )


def _terminals(session: SessionState, seat: Seat) -> Iterator[TerminalView]:
    settings = session.settings
    for slot, agent in session.pool.agents.items():
        if agent.terminal and (brief := brief_for(session, slot)).drafts_turns:
            may_type = seat.may_run_code(settings.permissions, isolated=agent.isolated)
            yield TerminalView(post=slot, label=f"{brief.label}: {settings.at(slot).label}", may_type=may_type)


def _request_view(state: State, session: SessionState, pending: PendingPermission, seat: Seat) -> RequestView:
    asked, stopwatch = pending.asked, stopwatch_of(state, session)
    return RequestView(
        number=asked.request,
        turn=pending.turn,
        action=asked.action,
        name=asked.name,
        input=asked.input,
        subjects=list(asked.subjects),
        isolated=asked.isolated,
        until=pending.since + timedelta(seconds=asked.wait_s + (stopwatch.paused_s(pending.since) if stopwatch else 0)),
        may_allow=may_allow(session, seat, asked),
        decider=asked.decider,
        leak=pending.leak,
        needs_operator=needs_operator(session, pending),
        shown=pending.card is not None,
    )


def _need(session: SessionState) -> Need | None:
    levels = [(turn, level_of(session, turn)) for turn in session.waiting]
    turns = [turn for turn, level in levels if level != "shadow"]
    if any(needs_operator(session, pending) for pending in session.requests.pending.values()):
        return "permission"
    if any(agent.status == "waiting" and agent.terminal for agent in session.pool.agents.values()):
        return "setup"
    if any(turn.attempt("failed") for turn in turns):
        return "rescue"
    paused = (turn.reply.outgoing for turn in session.sending if session.control.paused)
    if any(turn.attempt("ready") or turn.held for turn in turns) or any(
        one and is_held(session, one) for one in paused
    ):
        return "review"
    if any(level in BY_HAND for _, level in levels):
        return "reply"
    return first(features_of(session).ask(Feature.need, session))
