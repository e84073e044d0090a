"""The event of a promotion."""

from oz_jupyter.core.events.base import Body
from oz_jupyter.core.settings.levels import Level


class KindMoved(Body):
    """A kind of request changes level for the whole study, on this evidence."""

    kind, study_wide = "kind.moved", True
    request: str
    before: Level
    level: Level
    operator: str
    unedited: int
    turns: int
    bound: float
    threshold: float
