"""The events of a planted fault."""

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.features.faults.settings import Fault


class FaultPlanned(Body):
    kind = "fault.planned"
    fault: Fault


class FaultDelivered(Body):
    kind = "fault.delivered"


class FaultTested(Body):
    kind = "fault.tested"
    fails: bool | None
    output: Content[str] = ""
