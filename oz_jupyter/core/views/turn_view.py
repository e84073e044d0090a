"""A turn as an operator's or observer's seat is sent it."""

from datetime import datetime

from pydantic import JsonValue

from oz_jupyter.core.events.drafts import AttemptRole
from oz_jupyter.core.events.turns import Decision
from oz_jupyter.core.feature_list import features_of
from oz_jupyter.core.parts import Parts, extras_of, text_of
from oz_jupyter.core.record import Record, joined
from oz_jupyter.core.rules.continuing import joined_draft, separator
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.rules.operator_commands import cannot_expand
from oz_jupyter.core.rules.timers import veto_ends
from oz_jupyter.core.settings.levels import Level
from oz_jupyter.core.settings.settings import AgentSlot
from oz_jupyter.core.state.attempt import Attempt, AttemptStatus, ToolCall, ToolStatus
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import Outgoing, TurnState, TurnStatus


class ToolView(Record):
    """One tool call."""

    name: str
    input: JsonValue
    status: ToolStatus
    output: str


class AttemptView(Record):
    """One attempt at a turn."""

    number: int
    backend: str
    rehearsal: bool
    post: AgentSlot
    stage: int
    role: AttemptRole
    operator: str | None
    passed: bool | None
    leak: str | None
    instructed: bool
    """Its writer got the turn's instructions."""
    status: AttemptStatus
    draft: str | None
    """One that could be sent is the whole reply that it would make, and so begins with any shown text."""
    extras: Parts
    """All that the draft has besides text."""
    reason: str | None
    """Why it failed, and the cure."""
    note: str | None
    """What the operator said on rejecting it."""
    tools: list[ToolView]


class OutgoingView(Record):
    """A reply that is on its way."""

    parts: Parts
    starts_at: datetime
    begun: bool
    attempt: int | None
    merge: bool


class TurnView(Record):
    """The core's fields of a turn. Each feature's `turn_view` adds its own."""

    number: int
    chat: int
    """Turns of an earlier chat than the session's were cleared from the participant's panel by a reset."""
    status: TurnStatus
    prompt: Parts | None
    shared: Parts
    """What a turn with no prompt saw of the notebook."""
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
    steps: list[str]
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
    gist: str | None
    """The operator's few words, which the draft writes out."""
    may_expand: bool
    veto_ends: datetime | None
    outgoing: OutgoingView | None


def turn_view(session: SessionState, turn: TurnState) -> TurnView:
    """Return a turn with every feature's fields."""
    level, reply, usage = level_of(session, turn), turn.reply, turn.usage
    # An operator who saw a shadow draft, even afterwards, would start to write like it.
    unseen = turn.review.shadowed or (turn.status == "open" and level == "shadow")
    current, shown = None if unseen else _current(turn), text_of(reply.shown) if turn.status == "open" else ""
    view = TurnView(
        number=turn.number,
        chat=turn.chat,
        status=turn.status,
        prompt=turn.prompt,
        shared=turn.shared,
        asked_at=turn.asked_at,
        shown=reply.shown,
        separator=separator(shown),
        answered_at=reply.answered_at,
        prompt_place=turn.on_screen.prompt_place,
        reply_place=turn.on_screen.reply_place,
        decision=reply.decision,
        source=reply.source,
        merged_into=reply.merged_into,
        input_tokens=usage.input_tokens if usage else None,
        output_tokens=usage.output_tokens if usage else None,
        steps=list(turn.on_screen.steps),
        attempts=[] if unseen else [_attempt_view(attempt, shown) for attempt in turn.attempts],
        current=current.number if current else None,
        candidates=[] if unseen else [draft.number for draft in turn.candidates],
        kind=turn.kind,
        level=level,
        waiting=turn in session.waiting,
        halted=turn.review.halted,
        gist=turn.review.gist,
        may_expand=not cannot_expand(session, turn),
        veto_ends=veto_ends(session, turn) if turn.status == "open" else None,
        outgoing=reply.outgoing and _outgoing_view(reply.outgoing),
    )
    return joined(view, [feature.turn_view.of(session, turn) for feature in features_of(session) if feature.turn_view])


def tool_view(call: ToolCall) -> ToolView:
    """Return a tool call as the operator is sent it."""
    return ToolView.model_validate(call, from_attributes=True)


def _current(turn: TurnState) -> Attempt | None:
    drafting = turn.attempt("drafting")
    revising = drafting and drafting.stage == 0 and turn.pipeline and turn.offered is turn.pipeline.carry
    return turn.attempt("failed") or (drafting if revising else turn.offered or drafting)


def _outgoing_view(outgoing: Outgoing) -> OutgoingView:
    decided = outgoing.decided
    return OutgoingView(
        parts=decided.parts,
        starts_at=outgoing.starts_at,
        begun=bool(outgoing.piece_at),
        attempt=decided.attempt,
        merge=bool(decided.covers),
    )


def _attempt_view(attempt: Attempt, shown: str) -> AttemptView:
    sendable = attempt.status == "ready" and attempt.role == "generate"
    made = {
        "post": attempt.slot,
        "draft": None if attempt.draft is None else joined_draft(shown if sendable else "", text_of(attempt.draft)),
        "extras": tuple(attempt.extras.values()) if attempt.draft is None else extras_of(attempt.draft),
        "tools": [tool_view(tool) for tool in attempt.tools.values()],
    }
    return AttemptView.model_validate(
        {name: made[name] if name in made else getattr(attempt, name) for name in AttemptView.model_fields}
    )
