"""The tools through which a backend reaches the participant's notebook and panel, and the settings that offer each."""

from functools import cache

from pydantic import ConfigDict, Field

from oz_jupyter.core.parts import CellType
from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.tools import Tool

_CELL = "A cell's id. Leave it out for the cell that the user is in."


class ReadNotebook(Record):
    """The user's notebook as it is now, as far as they share it: each cell's id, source and output."""


class EditCell(Record):
    """Replace the whole source of a cell that came with this message, or that you have just read."""

    source: str
    cell: str = Field("", description=_CELL)


class InsertCell(Record):
    """Add a cell to the user's notebook. Returns its id."""

    source: str
    after: str = Field("", description=_CELL)
    type: CellType = "code"


class RunCellArguments(Record):
    """Run a cell in the user's own kernel, and get its output."""

    model_config = ConfigDict(title="RunCell")

    cell: str = Field("", description=_CELL)


class ShowProgress(Record):
    """Tell the user, in a few plain words, which step of a long job you are on."""

    step: str = Field(min_length=1, max_length=200)
    percent: float | None = Field(None, ge=0, le=100)


class OfferChoices(Record):
    """Put buttons under your reply. The one that the user presses comes back as their next message."""

    options: list[str] = Field(min_length=1, max_length=8)


class ShowImage(Record):
    """Put a picture under your reply."""

    image: str = Field(description="SVG markup, or a base64 data URI of a PNG, JPEG, GIF or WebP.")
    description: str


NOTEBOOK_TOOLS: dict[str, type[Record]] = {
    "read_notebook": ReadNotebook,
    "edit_cell": EditCell,
    "insert_cell": InsertCell,
    "run_cell": RunCellArguments,
    "show_progress": ShowProgress,
    "offer_choices": OfferChoices,
    "show_image": ShowImage,
}
_BY_FEATURE = {"steps": "show_progress", "choices": "offer_choices", "images": "show_image"}


def notebook_tools(settings: Settings) -> tuple[Tool, ...]:
    """Return the notebook's tools that these settings offer."""
    names = [] if settings.notebook_context == "chat" else ["read_notebook"]
    if settings.notebook_context != "chat" and settings.edits != "off":
        names += ["edit_cell", "insert_cell", "run_cell"]
    names += [_BY_FEATURE[feature] for feature in settings.features if feature in _BY_FEATURE]
    return tuple(map(_tool, names))


@cache
def _tool(name: str) -> Tool:
    schema = NOTEBOOK_TOOLS[name].model_json_schema()
    return Tool(name=name, description=schema.pop("description"), parameters=schema, read_only=name == "read_notebook")
