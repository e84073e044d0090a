"""The events of canned replies."""

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.features.canned.settings import Canned


class CannedLoaded(Body):
    kind = "canned.loaded"
    replies: Content[tuple[Canned, ...]] = ()


class CannedSaved(Body):
    kind, study_wide = "canned.saved", True
    operator: str
    replies: Content[tuple[Canned, ...]] = ()
