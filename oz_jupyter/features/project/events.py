"""The events of a project. Paths and versions are content, since a participant chooses them."""

from typing import Literal

from pydantic import Field, JsonValue

from oz_jupyter.core.events.base import Body, Content
from oz_jupyter.core.views.curtain import FileStatus
from oz_jupyter.features.project.contents import Listing, ListingChange, StoredFile


class FilesStored(Body):
    """The contents of versions that later events name."""

    kind = "project.stored"
    files: Content[tuple[StoredFile, ...]] = ()

    def plain(self) -> dict[str, JsonValue]:
        return {"versions": [file.version for file in self.files]}


class ProjectOpened(Body):
    """A session or a block has its own copy of a project."""

    kind = "project.opened"
    entry: int
    folder: str | None
    """The `project` setting. None for a task's `files`, which are kept so that they can be handed in."""
    files: Content[Listing] = Field(default_factory=dict)

    def plain(self) -> dict[str, JsonValue]:
        return {"folder": self.folder, "files": len(self.files)}


class FilesEdited(Body):
    """The participant has changed the project."""

    kind = "project.edited"
    project: int
    files: Content[ListingChange] = Field(default_factory=dict)
    sent: Content[tuple[str, ...]] = ()
    """The versions that their editor has, where those had to be merged."""
    too_large: Content[tuple[str, ...] | None] = None
    """The files whose changes the project lacks from now on, for their size. None if that is as it was."""


class ChangeSettled(Body):
    """Some files of a reply's change have a new status. `files` is what that does to the project."""

    kind = "change.settled"
    status: FileStatus
    paths: Content[tuple[str, ...]] = ()
    files: Content[ListingChange] = Field(default_factory=dict)
    by_hand: Content[tuple[str, ...]] = ()
    """The paths whose conflict the participant resolved."""


class ProjectRan(Body):
    """A command has run on a scratch copy of the project."""

    kind = "project.ran"
    project: int
    button: Literal["run", "test"] | None
    """None for a command that the operator tried."""
    exit_code: int
    seconds: float
    command: Content[str] = ""
    output: Content[str] = ""
