"""What a folder and its project last agreed on.

The record is inside the folder. So every tab shares it, it outlasts restarts, and a folder that is deleted or moved
takes it along, which leaves nothing to say that the files were deleted.
"""

from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from oz_jupyter.features.project.limits import LARGEST_PROJECT
from oz_jupyter.server.folder.disk import read_file, write_file


class FileEdit(BaseModel):
    """A change to one file on the disk. None is a file that does not exist."""

    base: str | None
    version: str | None
    time: float


class FolderRecord(BaseModel):
    """One folder's record."""

    revision: int = 0
    """A listing of the project from before this is out of date."""
    agreed: dict[str, str | None] = Field(default_factory=dict)
    """The version that each file on the disk goes on from. None where both sides have made the file."""
    offers: dict[str, dict[str, FileEdit]] = Field(default_factory=dict)
    """The edits that the study has yet to take, in order, by the id of their request. It takes an id only once."""

    def latest(self) -> dict[str, str | None]:
        """Return `agreed` as it will be once every offer is taken."""
        return self.agreed | {path: edit.version for offer in self.offers.values() for path, edit in offer.items()}


class RecordStore:
    """Keeps a record, with the contents of its offers and of the notebooks that it names."""

    def __init__(self, root: Path, project: int) -> None:
        self._root, self._place = root, f".oz/project-{project}"
        self._existed = False

    def exists(self) -> bool:
        """Return whether there is a record."""
        return (self._root / self._place / "record.json").is_file()

    def vanished(self) -> bool:
        """Return whether the folder has gone since the record was loaded."""
        return self._existed and not self.exists()

    def load(self) -> FolderRecord:
        """Return the record, or an empty one, with which nothing is deleted or written over."""
        self._existed = self.exists()
        try:
            return FolderRecord.model_validate_json(self.content("record.json") or b"")
        except ValidationError:
            return FolderRecord()

    def save(self, record: FolderRecord) -> None:
        """Write the record, and drop the contents that it no longer needs."""
        if self.vanished():
            return
        self.keep("record.json", record.model_dump_json().encode())
        write_file(self._root, ".oz/.gitignore", b"*\n")
        offered = (edit.version for offer in record.offers.values() for edit in offer.values())
        needed = {"record.json", *offered, *record.agreed.values()}
        for file in (self._root / self._place).iterdir():
            if file.name not in needed:
                file.unlink()

    def content(self, version: str | None) -> bytes | None:
        """Return a content that was kept."""
        return read_file(self._root, f"{self._place}/{version}", LARGEST_PROJECT) if version else None

    def keep(self, version: str, content: bytes) -> None:
        """Keep a content for as long as the record names it."""
        write_file(self._root, f"{self._place}/{version}", content)
