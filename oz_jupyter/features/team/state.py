"""Claims and notes."""

from dataclasses import dataclass, field
from datetime import datetime

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.team.events import Remarked, TurnClaimed

folds = Folds()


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
