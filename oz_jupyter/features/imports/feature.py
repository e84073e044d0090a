"""How imported sessions join the core."""

from oz_jupyter.core.events.sessions import CopiesListed
from oz_jupyter.core.feature import Feature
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


FEATURE = ImportsFeature()
