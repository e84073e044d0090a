"""How canned replies join the core."""

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.canned import events
from oz_jupyter.features.canned.commands import commands
from oz_jupyter.features.canned.settings import CannedSettings
from oz_jupyter.features.canned.state import canned_for, folds
from oz_jupyter.features.canned.view import CannedToolkit

_ONLY_CANNED = "This study allows only its canned replies, so nothing was sent."


class CannedFeature(Feature):
    settings = CannedSettings
    events = events
    folds = folds
    commands = commands
    toolkit = CannedToolkit
    service = "oz_jupyter.features.canned.service:CannedService"

    def is_prepared(self, state: State, session: SessionState, text: str, *, picked: bool) -> bool:
        loosely = picked and not CannedSettings.of(session.settings).canned_only
        return any(reply.fits(text, picked=loosely) for reply in canned_for(state, session))

    def forbids_own_words(self, session: SessionState) -> str | None:
        return _ONLY_CANNED if CannedSettings.of(session.settings).canned_only else None


FEATURE = CannedFeature()
