"""What the participant did with each reply."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.folds.shared import touch_cursor
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.telemetry.events import Copied, ReplyDisplayed, ReplyRated

folds = Folds()


@dataclass(slots=True)
class Reception(Slice):
    """What the participant did with a reply."""

    kept = ("rating", "displayed_at", "copied")

    rating: Literal["up", "down"] | None = None
    displayed_at: datetime | None = None
    copied: bool = False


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
