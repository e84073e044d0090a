"""What an operator's or observer's seat is sent."""

from datetime import datetime, timedelta
from itertools import islice
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.model import suggestions
from oz_jupyter.model.backend import Backend
from oz_jupyter.model.composing import may_run_cells
from oz_jupyter.model.events import Decision, Purpose
from oz_jupyter.model.interface import Edits
from oz_jupyter.model.parts import Parts, extras_of, text_of
from oz_jupyter.model.permissions import ActionKind
from oz_jupyter.model.profile import Profile, profile
from oz_jupyter.model.record import Record
from oz_jupyter.model.requests import may_allow
from oz_jupyter.model.seats import Role, Seat
from oz_jupyter.model.settings import LEVELS, POSTS, Level, Post
from oz_jupyter.model.state import (
    AgentStatus,
    Attempt,
    AttemptStatus,
    Pending,
    SessionState,
    SessionStatus,
    State,
    ToolCall,
    ToolStatus,
    TurnState,
    TurnStatus,
)
from oz_jupyter.model.telemetry import EditStatus
from oz_jupyter.model.tools import Tool

Need = Literal["reply", "review", "rescue", "permission", "setup", "completion"]
_CALLS_SHOWN = 10
_CODE_SHOWN = 1000


class ToolView(Record):
    name: str
    input: JsonValue
    status: ToolStatus
    output: str


class AttemptView(Record):
    number: int
    backend: str
    rehearsal: bool
    post: Post
    status: AttemptStatus
    draft: str | None
    extras: Parts
    """All that the draft has besides text."""
    reason: str | None
    """Why it failed, and the cure."""
    note: str | None
    """What the operator said on rejecting it."""
    tools: list[ToolView]


class TurnView(Record):
    number: int
    chat: int
    """Turns of an earlier chat than the session's were cleared from the participant's panel by a reset."""
    status: TurnStatus
    prompt: Parts | None
    asked_at: datetime | None
    shown: Parts
    """The reply as far as the participant has it. This can be continued, never changed."""
    answered_at: datetime | None
    prompt_place: int | None
    reply_place: int | None
    """Sorting by these gives the order in which the participant sees the messages."""
    decision: Decision | None
    source: str | None
    merged_into: int | None
    input_tokens: int | None
    output_tokens: int | None
    cue: str | None
    shared: Parts
    """What the rule that opened it saw."""
    steps: list[str]
    rating: Literal["up", "down"] | None
    edits: dict[str, EditStatus]
    attempts: list[AttemptView]


class AgentView(Record):
    status: AgentStatus | Literal["working"]
    version: str | None
    reason: str | None


class TerminalView(Record):
    post: Post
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


class SuggestionView(Record):
    number: int
    prefix: str
    suffix: str
    since: datetime
    draft: str | None
    reason: str | None
    drafting: bool


class Toolkit(Record):
    """What the operator has to work with. Too large to send with every change."""

    tools: list[Tool]
    calls: list[ToolView]
    """The latest that were no part of a draft."""
    profile: Profile
    edits: Edits
    may_run_cells: bool
    reply_schema: dict[str, JsonValue] | None
    prepared_completions: list[str]


class SessionView(Record):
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
    fallback: str | None
    terminals: list[TerminalView]
    keyboard: Post | None
    requests: list[RequestView]
    suggestion: SuggestionView | None
    fault: str | None
    """The last error of the study's own interface."""
    tokens: int
    token_budget: int | None
    open_turns: int
    waiting_since: datetime | None
    need: Need | None
    """What the operator has to do, if anything."""


class Backstage(Record):
    """The sessions that are new or changed, and the new or changed turns of the one being watched."""

    type: Literal["backstage"] = "backstage"
    study: str
    """Identifies the study, for keeping unsent text apart."""
    role: Role
    position: int
    now: datetime
    warning: str | None
    """Trouble with the whole study, such as a full disk."""
    sessions: list[SessionView]
    watching: str | None
    fresh: bool
    """The turns replace all that the client holds."""
    turns: list[TurnView]
    toolkit: Toolkit | None
    """The watched session's, if it has changed."""


class Drafting(Record):
    """All of the watched session's unfinished draft so far. Published, never stored."""

    type: Literal["drafting"] = "drafting"
    session: str
    turn: int
    attempt: int
    text: str


def choices(state: State, session: SessionState, seat: Seat) -> dict[str, Backend]:
    """The backends that a seat may switch to. Only an owner brings in a harness that the study has not named."""
    kinds = ["human", "rehearsal", *(["pi", "claude", "codex", "local"] if seat.role == "owner" else [])]
    bare = {kind: Backend(name=kind, kind=kind) for kind in kinds if kind not in state.design.backends}
    return bare | {backend.label: backend for backend in (*session.backends.values(), *state.design.backends.values())}


def session_view(state: State, session: SessionState, seat: Seat) -> SessionView:
    settings = session.settings
    agent = session.agents[session.work.attempt.post if session.work else "backend"]
    oldest = next(iter(session.open_turns.values()), None)
    working = agent.status == "ready" and session.work is not None
    return SessionView(
        id=session.id,
        purpose=session.purpose,
        status=session.status,
        chat=session.chat,
        name=settings.name,
        persona=settings.persona,
        level=settings.level,
        acting_level=settings.acting_level,
        levels=list(LEVELS),
        backend=settings.backend.label,
        backends=list(choices(state, session, seat)),
        rehearsal=settings.backend.rehearsal,
        agent=AgentView(status="working" if working else agent.status, version=agent.version, reason=agent.reason),
        fallback=None if settings.fallback.kind == "human" else settings.fallback.label,
        terminals=[
            TerminalView(post=post, may_type=seat.may_run_code(settings.permissions, isolated=each.isolated))
            for post, each in session.agents.items()
            if each.terminal and post in POSTS
        ],
        keyboard=session.keyboard,
        requests=[_request_view(session, pending, seat) for pending in session.pending.values()],
        suggestion=_suggestion_view(session),
        fault=session.interface.fault if settings.ui else None,
        tokens=session.tokens,
        token_budget=settings.token_budget,
        open_turns=len(session.open_turns),
        waiting_since=oldest.asked_at if oldest else None,
        need=_need(session),
    )


def turn_view(session: SessionState, turn: TurnState) -> TurnView:
    made = {
        "attempts": [_attempt_view(attempt) for attempt in turn.attempts],
        "steps": list(turn.steps),
        "edits": session.settled(turn),
    }
    return TurnView.model_validate(
        {name: made[name] if name in made else getattr(turn, name) for name in TurnView.model_fields}
    )


def toolkit(session: SessionState, seat: Seat) -> Toolkit:
    settings = session.settings
    return Toolkit(
        tools=list(session.tools),
        calls=[_tool_view(call) for call in islice(reversed(session.calls.values()), _CALLS_SHOWN)],
        profile=profile(session),
        edits="off" if settings.context == "chat" else settings.edits,
        may_run_cells=may_run_cells(settings, seat),
        reply_schema=settings.reply_schema,
        prepared_completions=list(settings.prepared_completions),
    )


def _suggestion_view(session: SessionState) -> SuggestionView | None:
    suggestion = session.suggestion
    if suggestion is None or suggestion.sent is not None:
        return None
    return SuggestionView(
        number=suggestion.asked.number,
        prefix=suggestion.asked.prefix[-_CODE_SHOWN:],
        suffix=suggestion.asked.suffix[:_CODE_SHOWN],
        since=suggestion.since,
        draft=suggestion.draft,
        reason=suggestion.reason,
        drafting=suggestions.wanted(session) is not None,
    )


def _tool_view(call: ToolCall) -> ToolView:
    return ToolView.model_validate(call, from_attributes=True)


def _request_view(session: SessionState, pending: Pending, seat: Seat) -> RequestView:
    asked = pending.asked
    return RequestView(
        number=asked.request,
        turn=pending.turn,
        action=asked.action,
        name=asked.name,
        input=asked.input,
        subjects=list(asked.subjects),
        isolated=asked.isolated,
        until=pending.since + timedelta(seconds=asked.wait_s),
        may_allow=may_allow(session, seat, asked),
    )


def _attempt_view(attempt: Attempt) -> AttemptView:
    return AttemptView(
        number=attempt.number,
        backend=attempt.backend,
        rehearsal=attempt.rehearsal,
        post=attempt.post,
        status=attempt.status,
        draft=None if attempt.draft is None else text_of(attempt.draft),
        extras=tuple(attempt.extras.values()) if attempt.draft is None else extras_of(attempt.draft),
        reason=attempt.reason,
        note=attempt.note,
        tools=[_tool_view(tool) for tool in attempt.tools.values()],
    )


def _need(session: SessionState) -> Need | None:
    turns = session.open_turns.values()
    if session.pending:
        return "permission"
    if any(agent.status == "waiting" and agent.terminal for agent in session.agents.values()):
        return "setup"
    if any(turn.attempt("failed") for turn in turns):
        return "rescue"
    if any(turn.attempt("ready") for turn in turns):
        return "review"
    if turns and session.settings.acting_level == "manual":
        return "reply"
    by_hand = session.settings.level != "auto" or session.settings.at("completions").kind == "human"
    return "completion" if by_hand and (view := _suggestion_view(session)) and not view.drafting else None
