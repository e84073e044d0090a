"""The tools that a session's web page has offered."""

from dataclasses import dataclass

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.sessions import SessionConfigured
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.features.embedding.events import PageCallHeld, PageToolsOffered
from oz_jupyter.features.embedding.settings import EmbedSettings
from oz_jupyter.features.tools.feature import OfferedTools

folds = Folds()


@dataclass(slots=True)
class LastOffer(Slice):
    """A page's last offer of tools. The tools themselves are in `OfferedTools`."""

    entry: int = 0
    """The step at which it was made."""
    refused: str | None = None


@folds.on(PageToolsOffered)
def _offered(session: SessionState, body: PageToolsOffered, event: Event) -> None:
    session.slices[LastOffer] = LastOffer(session.phase.entry, body.refused)
    OfferedTools.of(session).in_page, session.changes.toolkit = body.tools, event.seq


@folds.on(SessionConfigured)
def _configured(session: SessionState, body: SessionConfigured, event: Event) -> None:
    if not EmbedSettings.of(body.settings).embed:
        OfferedTools.of(session).in_page, LastOffer.of(session).refused = (), None


@folds.on(PageCallHeld)
def _held(session: SessionState, body: PageCallHeld, event: Event) -> None:
    if body.attempt:  # The wait is Oz's own, so it does not count against the draft's deadline.
        turn_of(session, event).attempts[body.attempt - 1].excused_s += body.seconds
