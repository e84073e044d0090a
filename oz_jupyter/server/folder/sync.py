"""Keeps one folder in step with its project. A file is written only if it is as the two last agreed."""

import secrets
import time
from collections.abc import Iterator
from pathlib import Path

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.project.contents import FileContent, bytes_of, version_of
from oz_jupyter.features.project.limits import LARGEST_PROJECT, check_path
from oz_jupyter.features.project.notebooks import with_local_parts
from oz_jupyter.server.folder.disk import read_file, write_file
from oz_jupyter.server.folder.edits import EditFinder, FolderChanges, Versions
from oz_jupyter.server.folder.messages import EditOffer, Plan, ScanFolder, Scanned, Settle, Write
from oz_jupyter.server.folder.record import FileEdit, FolderRecord, RecordStore

_SETTLING_S = 0.15
_OFFER_BYTES = 500_000
_MOST_PROBLEMS = 50


class SyncedFolder:
    """One project's folder. Its methods must be called one at a time."""

    def __init__(self, root: Path, project: int) -> None:
        self._root, self._store = root, RecordStore(root, project)
        self._finder = EditFinder(root, self._store)
        self._refused: dict[str, tuple[str | None, str]] = {}
        """The version of each file that the study would not take, and why."""
        self._unwritten: dict[str, str | None] = {}
        """The project's changes that are not on the disk, each with the error if there was one."""

    def scan(self, request: ScanFolder) -> Scanned:
        """Turn what has changed into offers, and return those that the panel does not have."""
        latest = time.time() - request.since_s if request.since_s is not None else None
        record = self._store.load()
        if latest:
            self._refused.clear()
        changes = self._finder.find(record.latest(), request.only)
        if self._edits(changes):
            changes = self._offer(record, changes, request.only, latest)
        refused = [
            why for path, (_, why) in self._refused.items() if path in changes.contents or path in changes.missing
        ]
        problems = [*changes.problems.values(), *refused, *filter(None, self._unwritten.values())][:_MOST_PROBLEMS]
        return Scanned(
            offers=[self._as_sent(name, edits) for name, edits in record.offers.items() if name not in request.have],
            problems=[why.encode(errors="replace").decode() for why in dict.fromkeys(problems)],
            too_large=sorted(changes.too_large)[:_MOST_PROBLEMS],
            files=len(record.agreed) if self._store.exists() and not self._unwritten else None,
        )

    def settle(self, request: Settle) -> None:
        """Take in the study's answer to an offer."""
        record = self._store.load()
        if (edits := record.offers.pop(request.offer, None)) is None:
            return
        if request.refusal is None:
            for path, edit in edits.items():
                _agree(record, path, edit.version)
            record.revision = max(record.revision, request.revision)
        elif len(edits) > 1:  # Each by itself, so that one file holds up no other.
            later = {path for offer in record.offers.values() for path in offer}
            record.offers |= {_new_id(): {path: edit} for path, edit in edits.items() if path not in later}
        else:
            self._refused |= {path: (edit.version, f"{path}: {request.refusal}") for path, edit in edits.items()}
        self._store.save(record)

    def plan(self, request: Plan) -> Versions:
        """Return the files that the project has changed, with deletions first."""
        record = self._store.load()
        self._unwritten.clear()
        if request.revision < record.revision:
            return {}
        gone: Versions = dict.fromkeys(record.agreed.keys() - request.files.keys())
        return gone | {path: version for path, version in request.files.items() if record.agreed.get(path) != version}

    def write(self, request: Write) -> list[str]:
        """Write the project's changes, and return the paths that were deleted."""
        record, deleted = self._store.load(), []
        if request.revision < record.revision:
            return []
        offered = {path for offer in record.offers.values() for path in offer}
        for path, written in request.files.items():
            check_path(path)
            try:
                if path not in offered and self._replace(record, path, bytes_of(written)) and written is None:
                    deleted.append(path)
            except (OzError, OSError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                self._unwritten[path] = f"{path} could not be written: {cause}"
        record.revision = request.revision
        self._store.save(record)
        return deleted

    def _replace(self, record: FolderRecord, path: str, content: bytes | None) -> bool:
        base, version = record.agreed.get(path), _version(content)
        present = _version(self._finder.read(path, base))
        if present not in (base, version):
            # Their edit goes first, and the study merges it. Named here, it does so even if it is ignored.
            record.agreed.setdefault(path, None)
            self._unwritten[path] = None
            return False
        if version and content and path.endswith(".ipynb"):
            self._store.keep(version, content)
            saved = read_file(self._root, path, LARGEST_PROJECT) or b""
            content = with_local_parts(content, self._store.content(base), saved)
        if present != version:
            write_file(self._root, path, content)
        _agree(record, path, version)
        return True

    def _edits(self, changes: FolderChanges) -> dict[str, bytes | None]:
        edits: dict[str, bytes | None] = {**dict.fromkeys(changes.missing), **changes.contents}
        return {
            path: content
            for path, content in edits.items()
            if path not in self._refused or self._refused[path][0] != _version(content)
        }

    def _offer(
        self, record: FolderRecord, first: FolderChanges, only: dict[str, str] | None, latest: float | None
    ) -> FolderChanges:
        """Offer what a second look finds the same, since a file may be half written, or the folder half deleted."""
        bases = record.latest()
        if first.missing or not latest:
            time.sleep(_SETTLING_S)
            changes = self._finder.find(bases, only)
        else:
            changes = first
        if self._store.vanished():
            return changes
        edits, shown = self._edits(changes), {path for path in bases if not path.startswith(".")}
        if changes.missing != first.missing:
            return changes
        if len(shown) > 1 and shown <= changes.missing and not changes.contents:
            # A folder that was emptied is filled again, as one that was deleted is.
            record.agreed, edits = {}, {}
        stamps, now = changes.found.files, latest or time.time()
        still = {path: edits[path] for path in edits if latest or stamps.get(path) == first.found.files.get(path)}
        for batch in _batches(still):
            offer = record.offers[_new_id()] = {}
            for path, content in batch.items():
                saved = min(now, stamps[path].changed_ns / 1e9) if path in stamps else now
                offer[path] = FileEdit(base=bases.get(path), version=_version(content), time=saved)
                if content is not None:
                    self._store.keep(version_of(content), content)
        self._store.save(record)
        return changes

    def _as_sent(self, name: str, edits: dict[str, FileEdit]) -> EditOffer:
        files: dict[str, FileContent | None] = {}
        for path, edit in edits.items():
            content = self._store.content(edit.version)
            if content is not None or edit.version is None:
                files[path] = None if content is None else FileContent.of(content)
        age_s = time.time() - max(edit.time for edit in edits.values())
        return EditOffer(id=name, files=files, bases={path: edits[path].base for path in files}, age_s=age_s)


def _batches(edits: dict[str, bytes | None]) -> Iterator[dict[str, bytes | None]]:
    batch, size = dict[str, bytes | None](), 0
    for path, content in edits.items():
        weight = len(content or b"") + 300
        if batch and size + weight > _OFFER_BYTES:
            yield batch
            batch, size = {}, 0
        batch[path], size = content, size + weight
    if batch:
        yield batch


def _agree(record: FolderRecord, path: str, version: str | None) -> None:
    if version:
        record.agreed[path] = version
    else:
        record.agreed.pop(path, None)


def _version(content: bytes | None) -> str | None:
    return None if content is None else version_of(content)


def _new_id() -> str:
    return secrets.token_hex(12)
