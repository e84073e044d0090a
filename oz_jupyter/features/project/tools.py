"""The file tools of a backend that has none of its own."""

from functools import cache

from pydantic import Field

from oz_jupyter.core.record import Record
from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.core.tools import Tool

_PATH = 'From the top of the project, such as "src/app.py".'


class ListFilesCall(Record):
    """List every file in the project."""

    path: str = Field(".", description="A folder, to list only what is in it.")


class ReadFileCall(Record):
    """Read a text file of the project."""

    path: str = Field(description=_PATH)


class WriteFileCall(Record):
    """Make a file in the project, or replace the whole of one."""

    path: str = Field(description=_PATH)
    content: str


class EditFileCall(Record):
    """Replace one passage of a file. `old` must be in the file exactly once."""

    path: str = Field(description=_PATH)
    old: str
    new: str


class MoveFileCall(Record):
    """Rename or move a file."""

    path: str = Field(description=_PATH)
    to: str


class DeleteFileCall(Record):
    """Delete a file from the project."""

    path: str = Field(description=_PATH)


READING: dict[str, type[Record]] = {"list_files": ListFilesCall, "read_file": ReadFileCall}
FILE_TOOLS: dict[str, type[Record]] = {
    **READING,
    "write_file": WriteFileCall,
    "edit_file": EditFileCall,
    "move_file": MoveFileCall,
    "delete_file": DeleteFileCall,
}


def file_tools(settings: Settings) -> tuple[Tool, ...]:
    """Return the file tools that these settings offer."""
    return tuple(map(_tool, READING if settings.edits == "off" else FILE_TOOLS))


@cache
def _tool(name: str) -> Tool:
    schema = FILE_TOOLS[name].model_json_schema() | {"title": name}
    return Tool(name=name, description=schema.pop("description"), parameters=schema, read_only=name in READING)
