"""The events of a planted fault."""

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.features.faults.settings import Fault


class FaultPlanned(Body):
    """A turn is to have this fault."""

    kind = "fault.planned"
    fault: Fault


class FaultDelivered(Body):
    """A turn's fault has gone out."""

    kind = "fault.delivered"


class FaultTested(Body):
    """The fault's check was run on the reply. `fails` is None if that tells nothing."""

    kind = "fault.tested"
    fails: bool | None
    output: Content[str] = ""
