"""Who counts: the one rule behind every frame, chart, widget, report and live statistic."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, get_args

from oz_jupyter.core.errors import unknown
from oz_jupyter.core.events.sessions import Purpose
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.procedure.design.procedure import PRACTICE
from oz_jupyter.features.procedure.facts import is_excluded
from oz_jupyter.features.procedure.state import TurnPlacement

Include = str | Iterable[str]
ALL_INCLUDED = (*get_args(Purpose), "withdrawn", "excluded", "repeated")
"""All that `include` can name."""


class SessionSummary(NamedTuple):
    """What the rule needs to know of a session."""

    participant: str
    purpose: str
    excluded: bool
    withdrawn: bool

    @classmethod
    def of(cls, session: SessionState) -> "SessionSummary":
        return cls(session.participant, session.purpose, is_excluded(session), session.status == "withdrawn")


@dataclass(frozen=True)
class Inclusion:
    """The rule, with the exceptions that a caller has named in `include`."""

    named: frozenset[str] = frozenset()

    @classmethod
    def of(cls, include: Include = ()) -> "Inclusion":
        named = list(include) if isinstance(include, Iterable) and not isinstance(include, str) else [include]
        for word in named:
            if word not in ALL_INCLUDED:
                raise unknown("thing to include:", word, ALL_INCLUDED)
        return cls(frozenset(named))

    def listing(self) -> "Inclusion":
        """Return the wider rule of `sessions()` and `events()`, which also show who was left out."""
        return Inclusion(self.named | {"pilot", "withdrawn", "excluded", "repeated"})

    def reasons(self, sessions: Mapping[str, SessionSummary]) -> dict[str, str]:
        """Return each session that is left out, with the word that `include` would need.

        Pilots count until the study has a participant. A withdrawal covers every sitting of that person.
        """
        begun = any(session.purpose == "study" and not session.excluded for session in sessions.values())
        withdrew = {session.participant for session in sessions.values() if session.withdrawn}
        wanted = self.named | ({"study"} if begun else {"study", "pilot"})
        found = {}
        for name, session in sessions.items():
            marks = (session.purpose, session.participant in withdrew and "withdrawn", session.excluded and "excluded")
            if reason := next((mark for mark in marks if mark and mark not in wanted), None):
                found[name] = reason
        return found

    def left_out(self, state: State) -> dict[str, str]:
        """Return `reasons` for a study's sessions."""
        return self.reasons({name: SessionSummary.of(session) for name, session in state.sessions.items()})

    def sessions(self, state: State) -> list[SessionState]:
        """Return the sessions that count."""
        left_out = self.left_out(state)
        return [session for name, session in state.sessions.items() if name not in left_out]

    def takes_block(self, number: int | None, *, counted: bool = True) -> bool:
        """Return whether a block counts. `counted` is False for an attempt that a later one has replaced."""
        return (number != PRACTICE or "practice" in self.named) and (counted or "repeated" in self.named)

    def turns(self, state: State) -> Iterator[tuple[SessionState, TurnState]]:
        """Yield the turns that count, session by session."""
        for session in self.sessions(state):
            for turn in session.turns.values():
                if self.takes_block(TurnPlacement.of(turn).block, counted=TurnPlacement.of(turn).counted):
                    yield session, turn
