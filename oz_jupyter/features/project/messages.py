"""What a panel can ask about a project. A chat's frame names only its revision, so files are sent once, on demand."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from oz_jupyter.core.commands import Request, Role
from oz_jupyter.core.parts import ChangePart
from oz_jupyter.core.record import Record
from oz_jupyter.features.project.commands import FileContents
from oz_jupyter.features.project.contents import FileContent
from oz_jupyter.features.project.limits import MOST_FILES
from oz_jupyter.features.project.settings import ShellLine


class ProjectRequest(Request):
    """A request about one session's project."""

    roles: ClassVar[tuple[Role, ...]] = ("participant", "operator", "observer")
    session: str | None = None
    """A seat that belongs to one session may leave this out."""


class ListFiles(ProjectRequest):
    """The `Ack` has `project`, and as `files` all of them, or those that have changed `since` a revision."""

    type: Literal["list files"] = "list files"
    project: int
    since: int | None = None


class ReadFiles(ProjectRequest):
    """The `Ack` has as `contents` the first of these versions, and as many more as fit in a frame."""

    type: Literal["read files"] = "read files"
    versions: Annotated[tuple[str, ...], Field(min_length=1, max_length=MOST_FILES)]


class ShowConflict(ProjectRequest):
    """The `Ack` has the `conflict` between a file as it is now and a reply's change to it."""

    roles = ("participant",)
    type: Literal["show conflict"] = "show conflict"
    message: int
    path: str


class ConflictSides(Record):
    """A file with all merged that can be, and each conflict decided for the participant or for the reply."""

    seen: str | None
    """The file's present version."""
    mine: FileContent | None
    suggested: FileContent | None


class ComposeChange(ProjectRequest):
    """Stores the operator's files. The `Ack` has a `change` with them, to try or to send, unless nothing differs."""

    roles = ("operator",)
    type: Literal["compose change"] = "compose change"
    files: FileContents
    onto: ChangePart | None = None
    bases: dict[str, str | None] = Field(default_factory=dict)
    """The version that each file was changed from, if that is not the project's present one."""


class RunProject(ProjectRequest):
    """The Run or Test button. The `Ack` has the output as `text`, and an `error` if the command failed."""

    roles = ("participant",)
    type: Literal["run project"] = "run project"
    button: Literal["run", "test"]


class TryCommand(ProjectRequest):
    """Runs a command on a scratch copy of the project, with a change in it. The `Ack` is as for `RunProject`."""

    roles = ("operator",)
    type: Literal["try command"] = "try command"
    command: ShellLine
    change: ChangePart | None = None


class TryCells(ProjectRequest):
    """Runs cells in order, beside a scratch copy of any files. The `Ack` has what the last one showed."""

    roles = ("operator",)
    type: Literal["try cells"] = "try cells"
    cells: Annotated[tuple[str, ...], Field(min_length=1)]
    change: ChangePart | None = None
