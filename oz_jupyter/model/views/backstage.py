"""What an operator's or observer's seat is sent."""

from datetime import datetime, timedelta
from itertools import islice
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.model.events import Purpose
from oz_jupyter.model.record import Record
from oz_jupyter.model.rules import suggestions
from oz_jupyter.model.rules.composing import may_run_cells
from oz_jupyter.model.rules.evidence import Standing, standings
from oz_jupyter.model.rules.operating import canned_for
from oz_jupyter.model.rules.requests import may_allow
from oz_jupyter.model.seats import Role, Seat
from oz_jupyter.model.settings.assistant import Post, Settings
from oz_jupyter.model.settings.automation import LEVELS, OTHER, Level
from oz_jupyter.model.settings.backend import Backend
from oz_jupyter.model.settings.canned import Canned, slot_spans
from oz_jupyter.model.settings.interface import Edits
from oz_jupyter.model.settings.permissions import ActionKind
from oz_jupyter.model.state.session import AgentState, AgentStatus, Pending, SessionState, SessionStatus
from oz_jupyter.model.state.study import State
from oz_jupyter.model.tools import Tool
from oz_jupyter.model.views.course_view import CourseKit, CourseView, course_kit, course_view
from oz_jupyter.model.views.profile import Profile, profile
from oz_jupyter.model.views.turn_views import ToolView, TurnView, tool_view

Need = Literal["reply", "review", "rescue", "permission", "setup", "completion", "aside"]
_CALLS_SHOWN = 10
_REMARKS_SHOWN = 100
_CODE_SHOWN = 1000


class AgentView(Record):
    status: AgentStatus | Literal["working"]
    version: str | None
    reason: str | None


class TerminalView(Record):
    post: Post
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


class SuggestionView(Record):
    number: int
    prefix: str
    suffix: str
    since: datetime
    draft: str | None
    reason: str | None
    drafting: bool


class RemarkView(Record):
    operator: str
    tag: str | None
    text: str
    time: datetime


class SlotView(Record):
    """Where a slot is in a canned reply, in code points."""

    start: int
    end: int


class CannedView(Canned):
    slots: list[SlotView]

    @classmethod
    def of(cls, canned: Canned) -> "CannedView":
        return cls(**dict(canned), slots=[SlotView(start=start, end=end) for start, end in slot_spans(canned.text)])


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
    canned: list[CannedView]
    canned_only: bool
    guidelines: list[str]
    kinds: list[str]
    """That a turn can be tagged as."""
    standings: list[Standing]
    may_move: bool
    remarks: list[RemarkView]
    course: CourseKit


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
    overridden: bool
    """A level or backend that was set by hand outranks its rules or stages."""
    paused: bool
    fallback: str | None
    terminals: list[TerminalView]
    keyboard: Post | None
    requests: list[RequestView]
    suggestion: SuggestionView | None
    fault: str | None
    """The last error of the study's own interface."""
    tokens: int
    estimated_tokens: int
    token_budget: int | None
    open_turns: int
    waiting_since: datetime | None
    holder: str | None
    """Who has claimed the oldest turn that waits."""
    chatter: int
    """How many lines its backstage chat has."""
    course: CourseView | None
    excluded: bool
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


def _post_label(settings: Settings, post: Post) -> str:
    stage = settings.stage_at(post)
    return f"{stage.role if stage else post.removeprefix('rule:')}: {settings.at(post).label}"


def choices(state: State, session: SessionState, seat: Seat) -> dict[str, Backend]:
    """The backends that a seat may switch to. Only an owner brings in a harness that the study has not named."""
    if seat.run:
        return {session.settings.backend.label: session.settings.backend}
    kinds = ["human", "rehearsal", *(["pi", "claude", "codex", "local"] if seat.role == "owner" else [])]
    bare = {kind: Backend(name=kind, kind=kind) for kind in kinds if kind not in state.design.backends}
    return bare | {backend.label: backend for backend in (*session.backends.values(), *state.design.backends.values())}


def session_view(state: State, session: SessionState, seat: Seat) -> SessionView:
    settings = session.settings
    agent = session.agents.get(session.work.attempt.post if session.work else session.first_post(OTHER), AgentState())
    oldest = next(iter(session.waiting), None)
    working = agent.status == "ready" and session.work is not None
    return SessionView(
        id=session.id,
        purpose=session.purpose,
        status=session.status,
        chat=session.chat,
        name=settings.name,
        persona=settings.persona,
        level=settings.level,
        acting_level=session.level_of(oldest),
        overridden=bool(session.live and (settings.rules or settings.stages or settings.promote)),
        paused=session.paused,
        levels=[settings.level] if seat.run else list(LEVELS),
        backend="stages" if session.first_post(OTHER).startswith("stage:") else settings.backend.label,
        backends=list(choices(state, session, seat)),
        rehearsal=settings.at(session.first_post(OTHER)).rehearsal,
        agent=AgentView(status="working" if working else agent.status, version=agent.version, reason=agent.reason),
        fallback=None if settings.fallback.kind == "human" else settings.fallback.label,
        terminals=[
            TerminalView(
                post=post,
                label=_post_label(settings, post),
                may_type=seat.may_run_code(settings.permissions, isolated=each.isolated),
            )
            for post, each in session.agents.items()
            if each.terminal and post != "completions"
        ],
        keyboard=session.keyboard,
        requests=[_request_view(session, pending, seat) for pending in session.pending.values()],
        suggestion=_suggestion_view(session),
        fault=session.interface.fault if settings.ui else None,
        tokens=session.tokens,
        estimated_tokens=session.estimated_tokens,
        token_budget=settings.token_budget,
        open_turns=len(session.waiting),
        waiting_since=oldest.asked_at if oldest else None,
        holder=oldest.holder if oldest else None,
        chatter=sum(each.body.tag is None for each in session.remarks),
        course=course_view(session),
        excluded=session.course.excluded,
        need=_need(session),
    )


def toolkit(state: State, session: SessionState, seat: Seat) -> Toolkit:
    settings = session.settings
    return Toolkit(
        tools=list(session.tools),
        calls=[tool_view(call) for call in islice(reversed(session.calls.values()), _CALLS_SHOWN)],
        profile=profile(session),
        edits="off" if settings.context == "chat" else settings.edits,
        may_run_cells=may_run_cells(settings, seat),
        reply_schema=settings.reply_schema,
        prepared_completions=list(settings.prepared_completions),
        canned=[CannedView.of(each) for each in canned_for(state, session)],
        canned_only=settings.canned_only,
        guidelines=list(settings.guidelines),
        kinds=[*(rule.kind for rule in settings.rules), OTHER] if settings.rules else [],
        standings=[] if seat.run else standings(state, session),
        course=course_kit(session),
        may_move=seat.role == "owner" or (seat.role, seat.session, seat.run) == ("operator", None, None),
        remarks=[
            RemarkView(operator=each.body.operator, tag=each.body.tag, text=each.body.text, time=each.time)
            for each in session.remarks[-_REMARKS_SHOWN:]
        ],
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


def _request_view(session: SessionState, pending: Pending, seat: Seat) -> RequestView:
    asked = pending.asked
    paused_s = session.practice.paused_s.get(asked.request, 0) if session.practice else 0
    return RequestView(
        number=asked.request,
        turn=pending.turn,
        action=asked.action,
        name=asked.name,
        input=asked.input,
        subjects=list(asked.subjects),
        isolated=asked.isolated,
        until=pending.since + timedelta(seconds=asked.wait_s + paused_s),
        may_allow=may_allow(session, seat, asked),
    )


def _need(session: SessionState) -> Need | None:
    by_hand = [turn for turn in session.waiting if session.level_of(turn) in ("manual", "shadow")]
    turns = [turn for turn in session.waiting if session.level_of(turn) != "shadow"]
    if session.pending:
        return "permission"
    if any(agent.status == "waiting" and agent.terminal for agent in session.agents.values()):
        return "setup"
    if any(turn.attempt("failed") for turn in turns):
        return "rescue"
    if any(turn.attempt("ready") or (turn.flow and turn.flow.held) for turn in turns):
        return "review"
    if by_hand:
        return "reply"
    if session.course.asides and session.course.asides[-1].body.operator is None:
        return "aside"
    picked = session.settings.level != "auto" or session.settings.at("completions").kind == "human"
    return "completion" if picked and (view := _suggestion_view(session)) and not view.drafting else None
