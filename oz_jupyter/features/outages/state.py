"""A session's latest outage."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.folds.shared import restart_vetoes
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.outages.events import Outage

folds = Folds()


@dataclass(slots=True)
class LastOutage(Slice):
    """When a session's latest outage began, and when it was over."""

    kept = ("since", "back_at")

    since: datetime | None = None
    back_at: datetime | None = None


def lost_since(outage: Outage, start: datetime) -> float:
    """Return how many seconds of an outage fell after `start`."""
    return max((outage.since + timedelta(seconds=outage.seconds) - max(start, outage.since)).total_seconds(), 0)


@folds.on(Outage)
def _outage(session: SessionState, body: Outage, event: Event) -> None:
    last = LastOutage.of(session)
    last.since, last.back_at = body.since, event.time
    restart_vetoes(session, event)
