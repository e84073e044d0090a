"""How the researcher's own interface joins the core."""

from collections.abc import Iterator, Sequence
from typing import Self

from oz_jupyter.core.feature import Feature, Fields, SessionViewPart
from oz_jupyter.core.report import SetupTopic, distinct
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.state.outline import SessionFact
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.custom_ui import events
from oz_jupyter.features.custom_ui.settings import UiSettings
from oz_jupyter.features.custom_ui.state import InterfaceState, folds

has_ui = SessionFact("ui", lambda session: bool(UiSettings.of(session.settings).ui))


class UiSessionView(SessionViewPart):
    fault: str | None
    """The last error of the study's own interface."""

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        return cls(fault=InterfaceState.of(session).fault if UiSettings.of(session.settings).ui else None)


class CustomUiFeature(Feature):
    facts = (has_ui,)
    settings = UiSettings
    events = events
    folds = folds
    session_view = UiSessionView
    service = "oz_jupyter.features.custom_ui.service:UiService"

    def profile_fields(self, session: SessionState) -> Fields:
        settings, loaded = UiSettings.of(session.settings), InterfaceState.of(session)
        # It stays on show after the end, as the chat does.
        on_show = session.phase.chatting or (session.status != "open" and session.phase.has_chatted)
        return {
            "avatar": loaded.avatar if settings.avatar_file else settings.avatar,
            "module": loaded.source if settings.ui and on_show else None,
        }

    def describe(self, topic: SetupTopic, design: Design, used: Sequence[Settings]) -> Iterator[str]:
        ui = distinct(filter(None, (UiSettings.of(settings).ui for settings in used)))
        if topic == "other records" and ui:
            yield "Whatever the study's own interface logs."
        if topic == "sent" and ui:
            yield f"The study's own interface, {ui}, can reach other sites from the browser."
