"""How outages join the core."""

from oz_jupyter.core.feature import Feature
from oz_jupyter.features.outages import events
from oz_jupyter.features.outages.state import folds


class OutagesFeature(Feature):
    events = events
    folds = folds
    service = "oz_jupyter.features.outages.service:Heartbeat"


FEATURE = OutagesFeature()
