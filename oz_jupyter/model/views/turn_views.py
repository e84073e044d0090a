"""A turn as an operator's or observer's seat is sent it."""

from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from oz_jupyter.model.events import Decision, Hold
from oz_jupyter.model.events.telemetry import EditStatus
from oz_jupyter.model.parts import Parts, extras_of, text_of
from oz_jupyter.model.record import Record
from oz_jupyter.model.rules.delivery import overlap, separator
from oz_jupyter.model.rules.schedule import veto_ends
from oz_jupyter.model.settings.assistant import Post
from oz_jupyter.model.settings.automation import Level, Role
from oz_jupyter.model.settings.illusion import FaultKind
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.turn import Attempt, AttemptStatus, ToolCall, ToolStatus, TurnState, TurnStatus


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
    stage: int
    role: Role
    operator: str | None
    passed: bool | None
    leak: str | None
    told_of_fault: bool
    status: AttemptStatus
    draft: str | None
    overlap: str
    """The opening of the draft that only repeats the end of the shown text."""
    extras: Parts
    """All that the draft has besides text."""
    reason: str | None
    """Why it failed, and the cure."""
    note: str | None
    """What the operator said on rejecting it."""
    tools: list[ToolView]


class StageView(Record):
    role: Role
    who: str
    rounds: int
    """How often it has sent the draft back."""


class FlowView(Record):
    stages: list[StageView]
    stage: int
    held: Hold | None
    feedback: str | None
    """The notes that the draft is being revised with."""


class OutgoingView(Record):
    parts: Parts
    starts_at: datetime
    begun: bool
    attempt: int | None
    merge: bool


class FaultView(Record):
    kind: FaultKind
    instruction: str


class TurnView(Record):
    number: int
    chat: int
    """Turns of an earlier chat than the session's were cleared from the participant's panel by a reset."""
    status: TurnStatus
    prompt: Parts | None
    asked_at: datetime | None
    shown: Parts
    """The reply as far as the participant has it. This can be continued, never changed."""
    separator: str
    """What would go between the shown text and the operator's own words."""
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
    current: int | None
    """The attempt to show: a failure, the draft that could be sent, or the one under way."""
    candidates: list[int]
    kind: str
    level: Level
    """As it acts now."""
    waiting: bool
    """Open, with no reply on its way."""
    halted: bool
    holder: str | None
    gist: str | None
    """The operator's few words, which the draft writes out."""
    may_expand: bool
    veto_ends: datetime | None
    fault: FaultView | None
    outgoing: OutgoingView | None
    flow: FlowView | None


def turn_view(session: SessionState, turn: TurnState) -> TurnView:
    # An operator who saw a shadow draft, even afterwards, would start to write like it.
    unseen = turn.shadowed or (turn.status == "open" and session.level_of(turn) == "shadow")
    flow, outgoing, failed = turn.flow, turn.outgoing, turn.attempt("failed")
    revising = flow and flow.stage == 0 and turn.offered is flow.carry and turn.attempt("drafting")
    current = failed or revising or turn.offered or turn.attempt("drafting")
    shown = text_of(turn.shown) if turn.status == "open" else ""
    made = {
        "attempts": [] if unseen else [_attempt_view(attempt, shown) for attempt in turn.attempts],
        "separator": separator(shown),
        "current": current.number if current and not unseen else None,
        "candidates": [] if unseen else [each.number for each in turn.candidates],
        "steps": list(turn.steps),
        "edits": session.settled(turn),
        "level": session.level_of(turn),
        "waiting": turn in session.waiting,
        "veto_ends": veto_ends(session, turn) if turn.status == "open" else None,
        "fault": turn.fault and FaultView(kind=turn.fault.kind, instruction=turn.fault.instruction),
        "outgoing": outgoing
        and OutgoingView(
            parts=outgoing.decided.parts,
            starts_at=outgoing.starts_at,
            begun=bool(outgoing.piece_at),
            attempt=outgoing.decided.attempt,
            merge=bool(outgoing.decided.covers),
        ),
        "may_expand": not session.settings.canned_only and session.first_backend(turn).kind != "human",
        "flow": flow
        and FlowView(
            stages=[
                StageView(role=each.role, who=each.label, rounds=flow.rounds.get(at, 0))
                for at, each in enumerate(flow.stages)
            ],
            stage=flow.stage,
            held=flow.held,
            feedback=flow.feedback,
        ),
    }
    return TurnView.model_validate(
        {name: made[name] if name in made else getattr(turn, name) for name in TurnView.model_fields}
    )


def tool_view(call: ToolCall) -> ToolView:
    return ToolView.model_validate(call, from_attributes=True)


def _attempt_view(attempt: Attempt, shown: str) -> AttemptView:
    made = {
        "draft": None if attempt.draft is None else text_of(attempt.draft),
        "overlap": overlap(shown, text_of(attempt.draft or ())),
        "extras": tuple(attempt.extras.values()) if attempt.draft is None else extras_of(attempt.draft),
        "tools": [tool_view(tool) for tool in attempt.tools.values()],
    }
    return AttemptView.model_validate(
        {name: made[name] if name in made else getattr(attempt, name) for name in AttemptView.model_fields}
    )
