"""What a participant's browser reports. Each is at once a message's item and an event in the log's format."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import AwareDatetime, Field

from oz_jupyter.model.events import Body, Content
from oz_jupyter.model.parts import Cell, Id
from oz_jupyter.model.settings.interface import Recorded

Author = Literal["typing", "assistant", "completion", "code block", "undo", "interface"]
"""`undo` takes back an edit of the assistant's, and `interface` is a researcher's own module."""
ClientTime = Annotated[
    AwareDatetime, Field(ge=datetime.fromisoformat("1970-01-02T00:00Z"), le=datetime.fromisoformat("2200-01-01T00:00Z"))
]
_Offset = Annotated[int, Field(ge=0, le=2**31)]


class Observed(Body):
    recorded_as: ClassVar[Recorded | None] = None
    """The kind in `record` that it falls under. With None it is part of the conversation, and always logged."""
    client_time: ClientTime
    view: Annotated[str, Field(pattern="^[0-9a-f]{1,32}$")]
    """Stands for one open panel, so that the changes from two tabs are never mixed."""


class Snapshot(Observed):
    kind, recorded_as = "notebook.snapshot", "snapshots"
    type: Literal["snapshot"] = "snapshot"
    notebook: Content[str] = ""
    cells: Content[tuple[Cell, ...]] = ()
    active: Content[Id | None] = None
    continues: bool = False
    """A large notebook comes in several. A cell that the one before ended with goes on with the rest of its source."""


class CellEdited(Observed):
    """`text` replaces the characters from `start` up to `end`, counted in code points."""

    kind, recorded_as = "cell.edited", "edits"
    type: Literal["edit"] = "edit"
    by: Author
    start: _Offset
    end: _Offset
    cell: Content[str] = ""
    text: Content[str] = ""


class CellsChanged(Observed):
    """Cells were added, removed, moved or given another type."""

    kind, recorded_as = "cells.changed", "edits"
    type: Literal["cells"] = "cells"
    by: Author
    order: Content[tuple[Id, ...]] = ()
    added: Content[tuple[Cell, ...]] = ()


class CellSelected(Observed):
    kind, recorded_as = "cell.selected", "focus"
    type: Literal["select"] = "select"
    cell: Content[Id | None] = None


class CellRun(Observed):
    kind, recorded_as = "cell.run", "runs"
    type: Literal["run"] = "run"
    by: Author
    cell: Content[str] = ""
    source: Content[str] = ""


class CellFinished(Observed):
    kind, recorded_as = "cell.finished", "runs"
    type: Literal["finish"] = "finish"
    cell: Content[str] = ""
    output: Content[str] = ""


class CellFailed(Observed):
    kind, recorded_as = "cell.failed", "errors"
    type: Literal["fail"] = "fail"
    cell: Content[str] = ""
    error: Content[str] = ""
    output: Content[str] = ""


class Copied(Observed):
    kind, recorded_as = "clipboard.copied", "clipboard"
    type: Literal["copy"] = "copy"
    place: Literal["notebook", "chat"]
    text: Content[str] = ""


class Pasted(Observed):
    kind, recorded_as = "clipboard.pasted", "clipboard"
    type: Literal["paste"] = "paste"
    place: Literal["notebook", "chat"]
    text: Content[str] = ""


class FocusMoved(Observed):
    kind, recorded_as = "focus.moved", "focus"
    type: Literal["focus"] = "focus"
    place: Literal["notebook", "chat", "elsewhere", "away"]
    """`elsewhere` is another part of the same window."""


class IdleChanged(Observed):
    kind, recorded_as = "idle.changed", "idle"
    type: Literal["idle"] = "idle"
    idle: bool


class ReplyDisplayed(Observed):
    """It was drawn, in view, in a window that was visible."""

    kind, recorded_as = "reply.displayed", "display"
    type: Literal["display"] = "display"
    message: int
    whole: bool


class ReplyRated(Observed):
    kind = "reply.rated"
    type: Literal["rate"] = "rate"
    message: int
    rating: Literal["up", "down"] | None


EditStatus = Literal["applied", "accepted", "rejected", "undone", "conflict"]


class EditSettled(Observed):
    kind = "edit.settled"
    type: Literal["settle"] = "settle"
    edit: Id
    status: EditStatus


class SuggestionSettled(Observed):
    """`dropped` is one that was never shown, since the participant had moved on."""

    kind = "suggestion.settled"
    type: Literal["completion"] = "completion"
    ref: Id
    status: Literal["shown", "accepted", "dismissed", "dropped"]
    typed: bool = False
    """It was accepted by typing all of it out."""


class InterfaceFailed(Observed):
    kind = "interface.failed"
    type: Literal["fault"] = "fault"
    message: Content[Annotated[str, Field(max_length=4000)]] = ""


Observation = Annotated[
    Snapshot
    | CellEdited
    | CellsChanged
    | CellSelected
    | CellRun
    | CellFinished
    | CellFailed
    | Copied
    | Pasted
    | FocusMoved
    | IdleChanged
    | ReplyDisplayed
    | ReplyRated
    | EditSettled
    | SuggestionSettled
    | InterfaceFailed,
    Field(discriminator="type"),
]
