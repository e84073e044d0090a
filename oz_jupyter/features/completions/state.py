"""The request for a completion that is open."""

from dataclasses import dataclass, field
from datetime import datetime

from oz_jupyter.core.events.base import Body, Event
from oz_jupyter.core.events.sessions import SessionConfigured, SessionEnded, SessionReset
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.completions.events import SuggestionAsked, SuggestionDrafted, SuggestionSent, SuggestionSettled
from oz_jupyter.features.completions.settings import completer_of
from oz_jupyter.features.procedure.events import BlockEnded

folds = Folds()


@dataclass(slots=True)
class Suggestion:
    """One request for a completion."""

    asked: SuggestionAsked
    since: datetime
    backend: str | None = None
    draft: str | None = None
    reason: str | None = None
    sent: str | None = None


@dataclass(slots=True)
class CompletionState(Slice):
    """A session's requests for completions."""

    kept = ("refs",)

    current: Suggestion | None = None
    refs: set[str] = field(default_factory=set)
    """The id of every request so far."""
    backends: list[Backend] = field(default_factory=list)
    """Those that were asked."""


def suggestion_of(session: SessionState) -> Suggestion | None:
    """Return the request that is open."""
    return CompletionState.of(session).current


@folds.on(SuggestionAsked)
def _asked(session: SessionState, body: SuggestionAsked, event: Event) -> None:
    completions = CompletionState.of(session)
    completions.current = Suggestion(body, event.time)
    completions.refs.add(body.ref)
    if (backend := completer_of(session.settings)) and backend not in completions.backends:
        completions.backends.append(backend)


@folds.on(SuggestionDrafted)
def _drafted(session: SessionState, body: SuggestionDrafted, event: Event) -> None:
    if suggestion := suggestion_of(session):
        suggestion.draft, suggestion.backend, suggestion.reason = body.text, body.backend, body.reason


@folds.on(SuggestionSent)
def _sent(session: SessionState, body: SuggestionSent, event: Event) -> None:
    if suggestion := suggestion_of(session):
        suggestion.sent = body.text
        session.cursor.advance()


@folds.on(SuggestionSettled)
def _settled(session: SessionState, body: SuggestionSettled, event: Event) -> None:
    if (suggestion := suggestion_of(session)) and suggestion.asked.ref == body.ref:
        CompletionState.of(session).current = None


@folds.on(SessionConfigured, SessionReset, SessionEnded, BlockEnded)
def _drop(session: SessionState, body: Body, event: Event) -> None:
    if not isinstance(body, SessionConfigured) or completer_of(session.settings) is None:
        CompletionState.of(session).current = None
