"""How canned replies join the core."""

from collections.abc import Iterator, Sequence

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.report import SetupTopic, gap, name_list
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.canned import events
from oz_jupyter.features.canned.commands import commands
from oz_jupyter.features.canned.settings import CannedSettings
from oz_jupyter.features.canned.state import canned_for, folds, shared_replies
from oz_jupyter.features.canned.view import CannedToolkit

_ONLY_CANNED = "This study allows only its canned replies, so nothing was sent."


class CannedFeature(Feature):
    settings = CannedSettings
    events = events
    folds = folds
    commands = commands
    toolkit = CannedToolkit
    facts = (shared_replies,)
    service = "oz_jupyter.features.canned.service:CannedService"

    def is_prepared(self, state: State, session: SessionState, text: str, *, picked: bool) -> bool:
        loosely = picked and not CannedSettings.of(session.settings).canned_only
        return any(reply.fits(text, picked=loosely) for reply in canned_for(state, session))

    def forbids_own_words(self, session: SessionState) -> str | None:
        return _ONLY_CANNED if CannedSettings.of(session.settings).canned_only else None

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        if topic == "wizards' freedom":
            own = list(map(CannedSettings.of, used))
            said = ("were held to canned replies" if settings.canned_only else "wrote freely" for settings in own)
            yield f"Operators {' or, in some turns, '.join(dict.fromkeys(said))}."
            guidelines = name_list((f'"{line}"' for settings in own for line in settings.guidelines), most=100)
            yield f"Their guidelines were: {guidelines}." if guidelines else gap("their instructions")
