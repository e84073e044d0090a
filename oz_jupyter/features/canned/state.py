"""The canned replies that a session has."""

from collections.abc import Iterable
from dataclasses import dataclass

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.state.outline import SessionFact
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.study import State
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.canned.events import CannedLoaded, CannedSaved
from oz_jupyter.features.canned.settings import Canned, CannedSettings
from oz_jupyter.features.examples.feature import shares_words

folds = Folds()


@dataclass(slots=True)
class CannedReplies(Slice):
    """A session's canned replies: those that its settings give, and those that an operator saved in it."""

    loaded: tuple[Canned, ...] = ()
    saved: tuple[Canned, ...] = ()


shared_replies = SessionFact(
    "saved_replies",
    lambda session: [reply.model_dump() for reply in CannedReplies.of(session).saved] if shares_words(session) else [],
)


def canned_for(state: State, session: SessionState) -> list[Canned]:
    """Return the replies on offer. A saved one may quote a participant, so it spreads only where the study opts in."""
    saved: Iterable[Canned] = CannedReplies.of(session).saved
    if CannedSettings.of(session.settings).canned_only:
        saved = ()
    elif shares_words(session):
        saved = (Canned.model_validate(row) for other in state.sessions.values() for row in shared_replies(other))
    return [reply for reply in (*CannedReplies.of(session).loaded, *saved) if reply.is_for(session.settings.task)]


@folds.on(CannedLoaded)
def _loaded(session: SessionState, body: CannedLoaded, event: Event) -> None:
    CannedReplies.of(session).loaded, session.changes.toolkit = body.replies, event.seq


@folds.on(CannedSaved)
def _saved(session: SessionState, body: CannedSaved, event: Event) -> None:
    CannedReplies.of(session).saved += body.replies
    session.changes.toolkit = event.seq
