"""The researcher's own interface and avatar for the participant's panel."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field

from oz_jupyter.core.errors import wrong
from oz_jupyter.core.events.base import Body, Content, Event
from oz_jupyter.core.events.observed import Observed
from oz_jupyter.core.feature import Feature, Fields, SessionViewPart
from oz_jupyter.core.report import SetupTopic, distinct
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.settings.settings import FileName, Settings
from oz_jupyter.core.state.outline import SessionFact
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Folds

folds = Folds()
_LONGEST_EMOJI = 10
_PICTURE = re.compile(r".\.(a?png|jpe?g|gif|webp|svg|avif|bmp|heic|ico|pdf|tiff?)\Z", re.IGNORECASE)


class UiSettings(Settings):
    """Names the assistant's avatar, and the module that replaces the chat."""

    avatar: Annotated[FileName, Field(max_length=1000)] | None = None
    """The assistant's picture: an emoji, a letter or two, or an image file of up to 500 kB.

    By default it is a spark.
    """
    ui: FileName | None = None
    """A JavaScript file that draws your own interface in place of the chat.

    See [Your own interface](own-interface.md).
    """

    @property
    def avatar_file(self) -> str | None:
        """The avatar, if it names an image file."""
        return self.avatar if _PICTURE.search(self.avatar or "") else None

    @property
    def files(self) -> list[str]:
        return [*super().files, *filter(None, [self.ui, self.avatar_file])]

    def check(self) -> None:
        super().check()
        if self.avatar and not self.avatar_file and len(self.avatar) > _LONGEST_EMOJI:
            raise wrong("avatar", 'An avatar is an emoji, a letter or two, or an image file such as "avatar.png".')


class InterfaceLoaded(Body):
    """The files that `ui` and `avatar` name, as the participant gets them from here on."""

    kind = "interface.loaded"
    source: Content[str | None] = None
    avatar: Content[str | None] = None


class InterfaceFailed(Observed):
    """The researcher's module has raised an error in the participant's browser."""

    kind = "interface.failed"
    type: Literal["fault"] = "fault"
    message: Content[Annotated[str, Field(max_length=4000)]] = ""


@dataclass(slots=True)
class InterfaceState(Slice):
    """A session's module and avatar, and the module's last error."""

    source: str | None = None
    avatar: str | None = None
    fault: str | None = None


@folds.on(InterfaceLoaded)
def _loaded(session: SessionState, body: InterfaceLoaded, event: Event) -> None:
    session.slices[InterfaceState] = InterfaceState(body.source, body.avatar)
    session.changes.toolkit, session.cursor.profile_at = event.seq, session.cursor.advance()


@folds.on(InterfaceFailed)
def _failed(session: SessionState, body: InterfaceFailed, event: Event) -> None:
    InterfaceState.of(session).fault = body.message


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
