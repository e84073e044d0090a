"""How examples join the core."""

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.examples import events
from oz_jupyter.features.examples.settings import ExampleSettings
from oz_jupyter.features.examples.state import Quoted, folds


class ExamplesFeature(Feature):
    settings = ExampleSettings
    events = events
    folds = folds
    service = "oz_jupyter.features.examples.service:ExamplesService"

    def stays_loaded(self, session: SessionState) -> bool:
        return ExampleSettings.of(session.settings).examples == "study" or bool(Quoted.of(session).sessions)


FEATURE = ExamplesFeature()
