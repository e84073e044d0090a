"""How examples join the core."""

from oz_jupyter.core.feature import Feature
from oz_jupyter.features.examples import events
from oz_jupyter.features.examples.settings import ExampleSettings
from oz_jupyter.features.examples.state import folds


class ExamplesFeature(Feature):
    settings = ExampleSettings
    events = events
    folds = folds
    service = "oz_jupyter.features.examples.service:ExamplesService"


FEATURE = ExamplesFeature()
