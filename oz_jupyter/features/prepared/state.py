"""A session's prepared changes, and the one that the wizard has taken up."""

from dataclasses import dataclass, field

from oz_jupyter.core.events.base import Body, Content, Event
from oz_jupyter.core.parts import ChangePart, FileChange
from oz_jupyter.core.record import Record
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.tables import Folds
from oz_jupyter.features.prepared.settings import PreparedScript
from oz_jupyter.features.project.contents import Listing, ListingChange

folds = Folds()


class PreparedChange(Record):
    """One prepared change, with its files stored."""

    name: str
    script: PreparedScript
    files: Listing

    @property
    def listing(self) -> ListingChange:
        """The version that it gives each file."""
        return dict.fromkeys(self.script.remove) | self.files


class PreparedLoaded(Body):
    """The session's prepared changes from here on."""

    kind = "prepared.loaded"
    changes: Content[tuple[PreparedChange, ...]] = ()


class PreparedChosen(Body):
    """The operator has taken up a prepared change, which is merged with the project as it is now."""

    kind = "prepared.chosen"
    name: str
    change: Content[ChangePart | None] = None
    conflicts: Content[tuple[str, ...]] = ()


@dataclass(slots=True)
class PreparedChanges(Slice):
    """What a session knows of its prepared changes."""

    changes: dict[str, PreparedChange] = field(default_factory=dict)
    chosen: PreparedChosen | None = None
    made: set[FileChange] = field(default_factory=set)
    """What those that were chosen came to."""


@folds.on(PreparedLoaded)
def _loaded(session: SessionState, body: PreparedLoaded, event: Event) -> None:
    PreparedChanges.of(session).changes = {change.name: change for change in body.changes}
    session.changes.toolkit = event.seq


@folds.on(PreparedChosen)
def _chosen(session: SessionState, body: PreparedChosen, event: Event) -> None:
    prepared = PreparedChanges.of(session)
    prepared.chosen, session.changes.toolkit = body, event.seq
    prepared.made.update(body.change.files if body.change else ())
