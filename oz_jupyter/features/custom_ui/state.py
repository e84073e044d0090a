"""The files of a session's interface, as the participant gets them."""

from dataclasses import dataclass

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.custom_ui.events import InterfaceFailed, InterfaceLoaded

folds = Folds()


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
