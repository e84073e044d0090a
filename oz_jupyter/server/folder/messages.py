"""What a side panel asks of a project's folder. `docks/folderContract.ts` has the other end."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from oz_jupyter.core.record import Record
from oz_jupyter.features.project.contents import FileContent
from oz_jupyter.features.project.notebooks import WrittenCell


class ScanFolder(Record):
    """Looks for the participant's edits."""

    type: Literal["scan"]
    project: int
    have: list[str] = Field(default_factory=list)
    """The offers that this panel is sending already."""
    only: dict[str, str] | None = None
    """In a task's folder, the files that are handed in, each with the version that the task has."""
    since_s: float | None = None
    """How long ago the panel began to collect all edits, if it did. Even a file that is still changing is taken."""


class EditOffer(Record):
    """Edits for the panel to send to the study, under this id."""

    id: str
    files: dict[str, FileContent | None]
    bases: dict[str, str | None]
    age_s: float


class Scanned(Record):
    """The answer to a scan."""

    offers: list[EditOffer]
    problems: list[str]
    too_large: list[str]
    """The project's or the task's files whose changes are left out for their size."""
    files: int | None
    """How many the folder has of the project's. None if it is new, or a change could not be written."""


class Settle(Record):
    """The study's answer to an offer."""

    type: Literal["settle"]
    project: int
    offer: str
    revision: int = 0
    refusal: str | None = None


class Plan(Record):
    """Asks which of the project's files the folder needs."""

    type: Literal["plan"]
    project: int
    revision: int
    files: dict[str, str]


class Write(Record):
    """Brings those files."""

    type: Literal["write"]
    project: int
    revision: int
    files: dict[str, FileContent | None]


class Merge(Record):
    """Merges an open document with its file. A text is one cell."""

    type: Literal["merge"]
    base: list[WrittenCell]
    mine: list[WrittenCell]
    theirs: list[WrittenCell]


class Erase(Record):
    """Deletes the folder for good."""

    type: Literal["erase"]


FolderRequest = ScanFolder | Settle | Plan | Write | Merge | Erase
REQUESTS: TypeAdapter[FolderRequest] = TypeAdapter(Annotated[FolderRequest, Field(discriminator="type")])
