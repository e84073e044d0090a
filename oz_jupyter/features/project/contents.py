"""The contents of a session's files. Each is stored once, under its version, which is its SHA-256."""

import base64
import binascii
import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import ConfigDict

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record

Listing = dict[str, str]
"""The version of each file, by its path."""
ListingChange = dict[str, str | None]
"""The new version of each file that changes, or None for one that is deleted."""
_LONGEST_CHAIN = 32
_SMALLEST_BASE = 1000


class FileContent(Record):
    """A file's bytes in JSON: as text if they are UTF-8, so that people can search them, and else as base64."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    text: str | None = None
    base64: str | None = None

    @classmethod
    def of(cls, content: bytes) -> "FileContent":
        """Return the bytes in this form."""
        text = text_in(content)
        return cls.binary(content) if text is None else cls(text=text)

    @classmethod
    def binary(cls, content: bytes) -> "FileContent":
        """Return the bytes as base64, whatever they are."""
        return cls(base64=base64.b64encode(content).decode())

    def as_bytes(self) -> bytes:
        """Return the bytes."""
        try:
            return base64.b64decode(self.base64 or "", validate=True) if self.text is None else self.text.encode()
        except (binascii.Error, ValueError):
            raise OzError("A file's content is neither text nor base64.") from None


class StoredFile(FileContent):
    """One version in the log. With a `base`, the text goes between that version's first and last characters."""

    version: str
    base: str | None = None
    head: int = 0
    tail: int = 0


class _Splice(NamedTuple):
    stored: StoredFile
    size: int
    depth: int


@dataclass(slots=True)
class FileStore:
    """Every version of every file that one session has had or been offered."""

    size: int = 0
    """About how many bytes it takes."""
    _versions: dict[str, bytes | _Splice] = field(default_factory=dict)

    def __contains__(self, version: str | None) -> bool:
        return version in self._versions

    def read(self, version: str) -> bytes:
        """Return the content of a version."""
        found = self._versions[version]
        if isinstance(found, bytes):
            return found
        stored, base = found.stored, self.read(found.stored.base or "").decode()
        return (base[: stored.head] + (stored.text or "") + base[len(base) - stored.tail :]).encode()

    def read_or_none(self, version: str | None) -> bytes | None:
        """Return the content of a version, or None for a file that does not exist."""
        return None if version is None else self.read(version)

    def size_of(self, version: str) -> int:
        """Return the number of bytes in a version."""
        found = self._versions[version]
        return len(found) if isinstance(found, bytes) else found.size

    def add(self, stored: StoredFile) -> None:
        """Take in a version from the log."""
        if stored.version in self:
            return
        content = stored.as_bytes()
        self.size += len(content)
        if stored.base is None:
            self._versions[stored.version] = content
        else:
            self._versions[stored.version] = splice = _Splice(stored, 0, self._depth(stored.base) + 1)
            self._versions[stored.version] = splice._replace(size=len(self.read(stored.version)))

    def to_store(self, content: bytes, base: str | None = None) -> StoredFile:
        """Return what to log of a new version. A text is saved at every pause in typing, so only its change is."""
        whole = StoredFile(version=version_of(content), **dict(FileContent.of(content)))
        if base not in self or base is None or whole.text is None or self._depth(base) >= _LONGEST_CHAIN:
            return whole
        if (old := text_in(self.read(base))) is None:
            return whole
        from rapidfuzz.distance import Postfix, Prefix

        head = Prefix.similarity(old, whole.text)
        tail = Postfix.similarity(old[head:], whole.text[head:])
        middle = whole.text[head : len(whole.text) - tail]
        spliced = StoredFile(version=whole.version, text=middle, base=base, head=head, tail=tail)
        return spliced if head + tail >= _SMALLEST_BASE else whole

    def _depth(self, version: str) -> int:
        found = self._versions[version]
        return 0 if isinstance(found, bytes) else found.depth


def bytes_of(content: FileContent | None) -> bytes | None:
    """Return a file's bytes, or None for one that is deleted."""
    return None if content is None else content.as_bytes()


def version_of(content: bytes) -> str:
    """Return the version of a file with this content."""
    return hashlib.sha256(content).hexdigest()


def text_in(content: bytes) -> str | None:
    """Return a file's text, or None if it is binary. Only UTF-8 counts, since the same bytes must be written back."""
    try:
        return None if b"\0" in content else content.decode()
    except UnicodeDecodeError:
        return None


def changed(files: Listing, change: ListingChange) -> Listing:
    """Return the listing after a change."""
    after = files | {path: version for path, version in change.items() if version is not None}
    for path in (path for path, version in change.items() if version is None):
        after.pop(path, None)
    return after
