"""How examples join the core."""

from collections.abc import Iterator, Sequence

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.report import SetupTopic
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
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

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "sent" and any(ExampleSettings.of(settings).examples == "study" for settings in used):
            yield "One participant's messages may be given to the model as examples in another's session."
