"""Records when the server was down or asleep, and which sessions that touched."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.folds.shared import restart_vetoes
from oz_jupyter.core.report import Results, ResultTopic, counted
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds

folds = Folds()


class Outage(Body):
    """The server was down, asleep or unable to write from `since` on. A running block gets that time back."""

    kind = "server.outage"
    since: datetime
    seconds: float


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


class OutagesFeature(Feature):
    folds = folds
    service = "oz_jupyter.features.outages.service:Heartbeat"

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "incidents" and len(outages := of.blocks.outage_s[of.blocks.outage_s > 0]):
            text = f"The server was down or asleep during {counted(len(outages), 'block')}"
            yield f"{text}, for {outages.sum():,.0f} s in all, which was added to their time."
