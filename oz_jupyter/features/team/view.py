"""What operators see of each other."""

from datetime import datetime
from typing import Self

from oz_jupyter.core.feature import SessionViewPart, TurnViewPart
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.team.state import Remarks, TurnClaim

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
