"""What a participant sees of the work on one turn."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from oz_jupyter.core.parts import CardPart, WorkPart, work_key
from oz_jupyter.core.state.slices import Erasable

RequestStatus = Literal["asked", "allowed", "denied", "unanswered"]


@dataclass(slots=True)
class ShownRequest:
    """A request for permission that was put to the participant."""

    number: int
    shown_at: datetime
    status: RequestStatus | None = "asked"
    """None if it was taken away before they answered."""
    decision_s: float | None = None


@dataclass(slots=True)
class TurnWork(Erasable):
    """A turn's plan and cards, each by its `work_key`."""

    kept = ("requests",)

    shown: dict[str, WorkPart] = field(default_factory=dict)
    held: dict[str, WorkPart] = field(default_factory=dict)
    """The operator's, which wait for the reply."""
    ahead: dict[str, int] = field(default_factory=dict)
    """For those that were shown before their draft was sent, the number of its attempt."""
    requests: dict[str, ShownRequest] = field(default_factory=dict)
    """By the id of the card that asks."""
    count: int = 0
    """Goes up with each part, so that a new card gets an id of its own."""

    def is_news(self, part: WorkPart) -> bool:
        """Return whether showing a part would change the chat. A card that has finished is never changed."""
        known = self.shown.get(work_key(part))
        return known != part and not (isinstance(known, CardPart) and known.status != "running")
