"""How imported sessions join the core."""

from collections.abc import Iterator

from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature
from oz_jupyter.core.report import Results, ResultTopic, gap, name_list, were
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.imports import events
from oz_jupyter.features.imports.messages import Import
from oz_jupyter.features.imports.state import fingerprint_of, folds


class ImportsFeature(Feature):
    facts = (fingerprint_of,)
    events = events
    folds = folds
    requests = (Import,)

    def leftovers(self, state: State, session: SessionState) -> CopiesListed | None:
        return CopiesListed(copies=("The file that it was imported from.",)) if session.start.imported else None

    def report(self, topic: ResultTopic, of: Results) -> Iterator[str]:
        if topic == "sources" and len(formats := of.sessions.imported.dropna()):
            source = gap("their source, the system that they ran on, and whether people really wrote the replies")
            yield f"{were(len(formats), 'session')} imported ({name_list(formats)}). {source}"
