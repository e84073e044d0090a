"""Lets several operators share a session: claims on turns, notes and their chat."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field

from oz_jupyter.core.commands import Name, OnTurn, OperatorCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body, Content, Event, PendingEvent
from oz_jupyter.core.feature import Feature, SessionViewPart, TurnViewPart
from oz_jupyter.core.record import Record
from oz_jupyter.core.report import Results, ResultTopic, escaped, gap
from oz_jupyter.core.rules.refusals import open_turn, session_ended
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Commands, Folds, turn_of

folds = Folds()
commands = Commands()


class TurnClaimed(Body):
    """A turn has a new holder, or none."""

    kind = "turn.claimed"
    operator: str
    holder: str | None


class Remarked(Body):
    """A note with a tag, or without one a word to the other operators. No rule turns it into anything shown."""

    kind = "operator.remarked"
    operator: str
    tag: str | None
    text: Content[str] = ""


@dataclass(slots=True)
class TurnClaim(Slice):
    """The operator who has claimed a turn."""

    kept = ("holder",)

    holder: str | None = None


@dataclass(slots=True)
class Remarks(Slice):
    """A session's notes and backstage chat, each with its time."""

    entries: list[tuple[Remarked, datetime]] = field(default_factory=list)


@folds.on(TurnClaimed)
def _claimed(session: SessionState, body: TurnClaimed, event: Event) -> None:
    TurnClaim.of(turn_of(session, event)).holder = body.holder


@folds.on(Remarked)
def _remarked(session: SessionState, body: Remarked, event: Event) -> None:
    Remarks.of(session).entries.append((body, event.time))
    session.changes.toolkit = event.seq


class Assign(OnTurn):
    """Claims a turn, hands it to another operator by name, or with none lets it go."""

    type: Literal["assign"] = "assign"
    to: Name | None


class Remark(OperatorCommand):
    """Leaves a note with a tag, or without one a word to the other operators."""

    after_end = "decide"
    type: Literal["remark"] = "remark"
    text: Annotated[str, Field(max_length=5000)]
    tag: Name | None = None


@commands.on(Assign)
def _assign(state: State, session: SessionState, seat: Seat, command: Assign) -> list[PendingEvent]:
    """Anyone may take a turn or hand it on, since its holder may have left. The log says who did."""
    turn, claimed = open_turn(session, command.turn, None), TurnClaimed(operator=seat.who, holder=command.to)
    return [] if TurnClaim.of(turn).holder == command.to else [PendingEvent(claimed, turn.number, "operator")]


@commands.on(Remark)
def _remark(state: State, session: SessionState, seat: Seat, command: Remark) -> list[PendingEvent]:
    if session.status == "withdrawn":
        raise session_ended(session)
    if not command.text.strip() and not command.tag:
        raise OzError("The note is empty. Type something first.")
    remarked = Remarked(operator=seat.who, tag=command.tag, text=command.text)
    return [PendingEvent(remarked, session.last_turn or None, "operator")]


_REMARKS_SHOWN = 100


class RemarkView(Record):
    """A note, or a line of the backstage chat."""

    operator: str
    tag: str | None
    text: str
    time: datetime


class TeamTurnView(TurnViewPart):
    """Who has claimed a turn."""

    holder: str | None

    @classmethod
    def of(cls, session: SessionState, turn: TurnState) -> Self:
        return cls(holder=TurnClaim.of(turn).holder)


class TeamSessionView(SessionViewPart):
    """What the list of sessions shows of the team."""

    holder: str | None
    """Who has claimed the oldest turn that waits."""
    chatter: int
    """How many lines its backstage chat has."""

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        oldest, said = next(iter(session.waiting), None), Remarks.of(session).entries
        return cls(holder=oldest and TurnClaim.of(oldest).holder, chatter=sum(body.tag is None for body, _ in said))


class TeamToolkit(SessionViewPart):
    """The latest notes."""

    remarks: list[RemarkView]

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        latest = Remarks.of(session).entries[-_REMARKS_SHOWN:]
        return cls(remarks=[RemarkView(**dict(body), time=time) for body, time in latest])


class TeamFeature(Feature):
    folds = folds
    commands = commands
    turn_view = TeamTurnView
    session_view = TeamSessionView
    toolkit = TeamToolkit

    def check_turn(self, turn: TurnState, seat: Seat) -> None:
        # The owner's Python client has no name, and outranks a claim.
        if (holder := TurnClaim.of(turn).holder) not in (None, seat.who) and (seat.role, seat.name) != ("owner", None):
            raise OzError(f"{holder} has turn {turn.number}, so nothing was done. Take it over first.")

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "accidental errors" and of.tags and (turns := len(of.turns)):
            rates = (
                f"{escaped(tag)} {count} ({100 * count / turns:.1f} per 100 turns)" for tag, count in of.tags.items()
            )
            yield f"Operators tagged these moments: {', '.join(rates)}."
        elif topic == "accidental errors":
            yield gap("the wizards' accidental errors, of which none was tagged in the log")
