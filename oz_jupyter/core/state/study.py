"""The whole study."""

from dataclasses import dataclass, field
from random import Random

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.names import Spellings
from oz_jupyter.core.settings.design import Design
from oz_jupyter.core.state.changes import Changes
from oz_jupyter.core.state.outline import is_managed, outline_of
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice


@dataclass(slots=True)
class State:
    """All that a study's log adds up to. Make one with `FeatureList.new_state`."""

    features: object
    """Read it with `features_of`, whose type depends on this one."""
    design: Design
    position: int = 0
    designs: list[Event] = field(default_factory=list)
    """The event of each design that it has had, for a session that is loaded later."""
    sessions: dict[str, SessionState] = field(default_factory=dict)
    changed: Changes[str] = field(default_factory=Changes)
    slices: dict[type[Slice], Slice] = field(default_factory=dict)
    private_paths: tuple[str, ...] = ()
    """The study's folder, and then Oz's own. Not from the log."""
    secret: bytes = b""
    """A key for hashes, which no copy of the study's folder has. Not from the log."""

    def loaded(self) -> list[SessionState]:
        """Return the sessions that are in memory. The others are at rest, and load when they are read."""
        return [session for session in self.sessions.values() if not outline_of(session)]

    def participants(self) -> Spellings:
        """Return how the study spells the id of everybody who has a session or is invited."""
        people = (session for session in self.sessions.values() if session.start.imported or not is_managed(session))
        return Spellings([*(session.participant for session in people), *(self.design.invited or ())])

    def random(self, session: SessionState, turn: int, purpose: str) -> Random:
        """Return a generator that is the same for the same seed, session, turn and purpose."""
        return Random(f"{self.design.seed} {session.id} {turn} {purpose}")
