"""A request for a completion as the operator is sent it."""

from datetime import datetime
from typing import Self

from oz_jupyter.core.feature import SessionViewPart
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.completions.rules import wanted_suggestion
from oz_jupyter.features.completions.settings import CompletionSettings
from oz_jupyter.features.completions.state import suggestion_of

_CODE_SHOWN = 1000


class SuggestionView(Record):
    """A request for a completion that is open."""

    number: int
    prefix: str
    suffix: str
    since: datetime
    draft: str | None
    reason: str | None
    drafting: bool


def suggestion_view(session: SessionState) -> SuggestionView | None:
    """Return the request that is open, if nothing has been sent for it."""
    suggestion = suggestion_of(session)
    if suggestion is None or suggestion.sent is not None:
        return None
    return SuggestionView(
        number=suggestion.asked.number,
        prefix=suggestion.asked.prefix[-_CODE_SHOWN:],
        suffix=suggestion.asked.suffix[:_CODE_SHOWN],
        since=suggestion.since,
        draft=suggestion.draft,
        reason=suggestion.reason,
        drafting=wanted_suggestion(session) is not None,
    )


class CompletionSessionView(SessionViewPart):
    """The request that is open."""

    suggestion: SuggestionView | None

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        return cls(suggestion=suggestion_view(session))


class CompletionToolkit(SessionViewPart):
    """The completions that the operator can pick."""

    prepared_completions: list[str]

    @classmethod
    def of(cls, state: State, session: SessionState, seat: Seat) -> Self:
        return cls(prepared_completions=list(CompletionSettings.of(session.settings).prepared_completions))
