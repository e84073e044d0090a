"""What an operator's or observer's seat is sent."""

from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.model.backend import Backend
from oz_jupyter.model.events import Decision, Purpose
from oz_jupyter.model.parts import Parts, text_of
from oz_jupyter.model.record import Record
from oz_jupyter.model.seats import Role, Seat
from oz_jupyter.model.settings import LEVELS, Level
from oz_jupyter.model.state import (
    AgentStatus,
    Attempt,
    AttemptStatus,
    SessionState,
    SessionStatus,
    State,
    ToolStatus,
    TurnState,
    TurnStatus,
)

Need = Literal["reply", "review", "rescue"]


class ToolView(Record):
    name: str
    input: JsonValue
    status: ToolStatus
    output: str


class AttemptView(Record):
    number: int
    backend: str
    rehearsal: bool
    status: AttemptStatus
    draft: str | None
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
    attempts: list[AttemptView]


class AgentView(Record):
    status: AgentStatus | Literal["working"]
    version: str | None
    reason: str | None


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


class Drafting(Record):
    """All of the watched session's unfinished draft so far. Published, never stored."""

    type: Literal["drafting"] = "drafting"
    session: str
    turn: int
    attempt: int
    text: str


def choices(state: State, session: SessionState, seat: Seat) -> dict[str, Backend]:
    """The backends that a seat may switch to. Only an owner brings in a harness that the study has not named."""
    kinds = ("human", "rehearsal", "pi", "claude", "codex", "local") if seat.role == "owner" else ("human", "rehearsal")
    bare = {kind: Backend(name=kind, kind=kind) for kind in kinds if kind not in state.design.backends}
    return bare | {backend.label: backend for backend in (*session.backends.values(), *state.design.backends.values())}


def session_view(state: State, session: SessionState, seat: Seat) -> SessionView:
    settings, agent = session.settings, session.agent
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
        open_turns=len(session.open_turns),
        waiting_since=oldest.asked_at if oldest else None,
        need=_need(session),
    )


def turn_view(turn: TurnState) -> TurnView:
    same = {name: getattr(turn, name) for name in TurnView.model_fields if name != "attempts"}
    return TurnView(**same, attempts=[_attempt_view(attempt) for attempt in turn.attempts])


def _attempt_view(attempt: Attempt) -> AttemptView:
    return AttemptView(
        number=attempt.number,
        backend=attempt.backend,
        rehearsal=attempt.rehearsal,
        status=attempt.status,
        draft=None if attempt.draft is None else text_of(attempt.draft),
        reason=attempt.reason,
        note=attempt.note,
        tools=[ToolView.model_validate(tool, from_attributes=True) for tool in attempt.tools.values()],
    )


def _need(session: SessionState) -> Need | None:
    turns = session.open_turns.values()
    if any(turn.attempt("failed") for turn in turns):
        return "rescue"
    if any(turn.attempt("ready") for turn in turns):
        return "review"
    return "reply" if turns and session.settings.acting_level == "manual" else None
