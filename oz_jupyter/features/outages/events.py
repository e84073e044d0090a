"""The event of an outage."""

from datetime import datetime

from oz_jupyter.core.events.base import Body


class Outage(Body):
    """The server was down, asleep or unable to write from `since` on. A running block gets that time back."""

    kind = "server.outage"
    since: datetime
    seconds: float
