"""The events of canned replies."""

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.features.canned.settings import Canned


class CannedLoaded(Body):
    """The canned replies that the settings give, from here on."""

    kind = "canned.loaded"
    replies: Content[tuple[Canned, ...]] = ()


class CannedSaved(Body):
    """An operator has added canned replies."""

    kind, study_wide = "canned.saved", True
    operator: str
    replies: Content[tuple[Canned, ...]] = ()
