"""What happens in the participant's notebook."""

from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.events.observed import Observed
from oz_jupyter.core.parts import Cell, Id
from oz_jupyter.core.views.curtain import EditStatus

Author = Literal["typing", "assistant", "completion", "code block", "undo", "interface", "file"]
"""`undo` takes back an edit of the assistant's, and `interface` is a researcher's own module."""
_Offset = Annotated[int, Field(ge=0, le=2**31)]


class Snapshot(Observed):
    """The whole notebook."""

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
    """Another cell is the active one."""

    kind, recorded_as = "cell.selected", "focus"
    type: Literal["select"] = "select"
    cell: Content[Id | None] = None


class CellRun(Observed):
    """A cell has begun to run."""

    kind, recorded_as = "cell.run", "runs"
    type: Literal["run"] = "run"
    by: Author
    cell: Content[str] = ""
    source: Content[str] = ""


class CellFinished(Observed):
    """A cell has run to its end."""

    kind, recorded_as = "cell.finished", "runs"
    type: Literal["finish"] = "finish"
    cell: Content[str] = ""
    output: Content[str] = ""


class CellFailed(Observed):
    """A cell's run has ended in an error."""

    kind, recorded_as = "cell.failed", "errors"
    type: Literal["fail"] = "fail"
    cell: Content[str] = ""
    error: Content[str] = ""
    output: Content[str] = ""
    cancelled: bool = Field(default=False, exclude=True)
    """It was cut short or skipped, which is no error in that cell. Not stored, since `error` says why."""


class EditSettled(Observed):
    """What the participant has done with an edit."""

    kind = "edit.settled"
    type: Literal["settle"] = "settle"
    edit: Id
    status: EditStatus


class CellRequested(Body):
    """The participant's notebook is asked to run a cell, if it still reads so."""

    kind = "cell.requested"
    cell: Content[str] = ""
    source: Content[str] = ""


class PanelSeated(Body):
    """The participant has a side panel or a page, so no panel in a cell speaks for them in this chat."""

    kind = "panel.seated"
