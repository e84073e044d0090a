"""What the participant did with each reply, and how much of their web page is recorded."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.folds.shared import touch_cursor
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.telemetry.events import Copied, PageRecorded, PageRecordingCapped, ReplyDisplayed, ReplyRated

folds = Folds()


@dataclass(slots=True)
class Reception(Slice):
    """What the participant did with a reply."""

    kept = ("rating", "displayed_at", "copied")

    rating: Literal["up", "down"] | None = None
    displayed_at: datetime | None = None
    copied: bool = False


@dataclass(slots=True)
class RecordingSize(Slice):
    """How much of a session's web page is in the log."""

    kept = ("capped",)

    characters: dict[int, int] = field(default_factory=dict)
    """For each step."""
    capped: int | None = None
    """The last step at which the limit was reached."""


@folds.on(PageRecorded)
def _recorded(session: SessionState, body: PageRecorded, event: Event) -> None:
    if body.rrweb:
        characters, entry = RecordingSize.of(session).characters, session.phase.entry
        characters[entry] = characters.get(entry, 0) + len(body.rrweb)


@folds.on(PageRecordingCapped)
def _capped(session: SessionState, body: PageRecordingCapped, event: Event) -> None:
    RecordingSize.of(session).capped = session.phase.entry


@folds.on(ReplyRated)
def _rated(session: SessionState, body: ReplyRated, event: Event) -> None:
    Reception.of(turn_of(session, event)).rating = body.rating
    touch_cursor(session, turn_of(session, event))


@folds.on(Copied)
def _copied(session: SessionState, body: Copied, event: Event) -> None:
    if event.turn is not None:
        Reception.of(turn_of(session, event)).copied = True


@folds.on(ReplyDisplayed)
def _displayed(session: SessionState, body: ReplyDisplayed, event: Event) -> None:
    turn = turn_of(session, event)
    if body.whole:
        Reception.of(turn).displayed_at = Reception.of(turn).displayed_at or event.time
