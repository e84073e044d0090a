"""The whole study."""

import hmac
from dataclasses import dataclass, field

from oz_jupyter.model.design.design import Design
from oz_jupyter.model.events import (
    TurnRouted,
)
from oz_jupyter.model.names import Spellings, name_key
from oz_jupyter.model.state.changes import Changes
from oz_jupyter.model.state.session import SessionState
from oz_jupyter.model.state.training import Training


@dataclass(slots=True)
class State:
    position: int = 0
    design: Design = field(default_factory=Design)
    sessions: dict[str, SessionState] = field(default_factory=dict)
    changed: Changes[str] = field(default_factory=Changes)
    kinds: dict[str, TurnRouted] = field(default_factory=dict)
    """Where each kind of request has been moved to."""
    evidence_at: int = 0
    ungraded: dict[str, None] = field(default_factory=dict)
    """The sessions that may have a block whose hidden tests are still to be run."""
    training: Training = field(default_factory=Training)
    private_paths: tuple[str, ...] = ()
    """What the leak check takes for this computer's backstage. Not from the log."""
    secret: bytes = b""
    """The key of `recruiter_hash`. Not from the log."""

    def recruiter_hash(self, recruiter_id: str) -> str:
        """Return a keyed hash of the id, since an id can be short enough to guess from a plain hash."""
        return hmac.new(self.secret, name_key(recruiter_id).encode(), "sha256").hexdigest()[:32]

    def participants(self) -> Spellings:
        """Return how the study spells the id of everybody who has a session or is invited."""
        known = (each.participant for each in self.sessions.values() if not each.practice)
        return Spellings([*known, *(self.design.procedure.participants or ())])
