"""The edits that the participant was sent, and what became of them."""

from dataclasses import dataclass, field

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.sessions import SessionReset
from oz_jupyter.core.events.turns import PartShown, TurnAnswered
from oz_jupyter.core.folds.shared import touch_cursor
from oz_jupyter.core.parts import EditPart, only
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.core.views.curtain import EditStatus
from oz_jupyter.features.notebook.events import EditSettled, PanelSeated

folds = Folds()


@dataclass(slots=True)
class SentEdit:
    """One that the participant was sent."""

    turn: int
    part: EditPart
    status: EditStatus | None = None
    settled_in: int = 0
    """How many turns there were when its status last changed."""


@dataclass(slots=True)
class NotebookState(Slice):
    """What a session knows of its notebook in this chat."""

    kept = ("seated",)

    edits: dict[str, SentEdit] = field(default_factory=dict)
    seated: bool = False
    """The participant has a side panel or a page."""


def settled_edits(session: SessionState, turn: TurnState) -> dict[str, EditStatus]:
    """Return the status of each of a reply's edits that has one."""
    edits = (NotebookState.of(session).edits.get(part.id) for part in only(EditPart, turn.reply.shown))
    return {edit.part.id: edit.status for edit in edits if edit and edit.status}


@folds.on(PartShown, TurnAnswered)
def _shown(session: SessionState, body: PartShown | TurnAnswered, event: Event) -> None:
    for part in only(EditPart, body.parts):
        NotebookState.of(session).edits.setdefault(part.id, SentEdit(turn_of(session, event).number, part))


@folds.on(EditSettled)
def _settled(session: SessionState, body: EditSettled, event: Event) -> None:
    if edit := NotebookState.of(session).edits.get(body.edit):
        edit.status, edit.settled_in = body.status, session.last_turn
        touch_cursor(session, turn_of(session, event))


@folds.on(PanelSeated)
def _seated(session: SessionState, body: PanelSeated, event: Event) -> None:
    NotebookState.of(session).seated = True


@folds.on(SessionReset)
def _reset(session: SessionState, body: SessionReset, event: Event) -> None:
    session.slices.pop(NotebookState, None)
