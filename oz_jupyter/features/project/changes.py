"""Makes a change to a project out of files' contents, and checks it against the limits."""

from collections.abc import Mapping

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Actor, PendingEvent
from oz_jupyter.core.parts import ChangePart, FileChange, Parts
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.language.words import phrase
from oz_jupyter.features.project.contents import Listing, ListingChange, StoredFile, changed, version_of
from oz_jupyter.features.project.events import FilesStored
from oz_jupyter.features.project.limits import LARGEST_HISTORY, check_clashes, check_path, check_size, check_totals
from oz_jupyter.features.project.merging import added_lines, count_lines, unified_diff
from oz_jupyter.features.project.state import Project, change_in, shared_project, store_of

Contents = Mapping[str, bytes | None]
"""The new content of each file that changes, or None for one that is deleted."""


class NewVersions:
    """Gathers the versions that a rule makes, until it logs them."""

    def __init__(self, session: SessionState) -> None:
        self._store = store_of(session)
        self._contents: dict[str, bytes] = {}
        self._stored: list[StoredFile] = []

    def add(self, path: str, content: bytes | None, base: str | None = None) -> str | None:
        """Return the version of a file's content. `base` is a version that it is probably close to."""
        if content is None:
            return None
        check_path(path)
        check_size(path, len(content))
        if (version := version_of(content)) not in self._store and version not in self._contents:
            if self._store.size > LARGEST_HISTORY:
                raise OzError(phrase("history_full", limit=LARGEST_HISTORY // 10**6))
            self._contents[version] = content
            self._stored.append(self._store.to_store(content, base))
        return version

    def check(self, files: Listing, change: ListingChange) -> None:
        """Refuse a change after which a project would be past its limits."""
        check_clashes(files, change)
        after = changed(files, change).values()
        if len(after) > len(files) or sum(map(self._size, change.values())) > self._sizes(files, change):
            check_totals(len(after), sum(map(self._size, after)))

    def events(self, actor: Actor) -> list[PendingEvent]:
        """Return the event that stores them. It belongs to no turn, which a draft's may not have any more."""
        return [PendingEvent(FilesStored(files=tuple(self._stored)), actor=actor)] if self._stored else []

    def _sizes(self, files: Listing, change: ListingChange) -> int:
        return sum(self._size(files.get(path)) for path in change)

    def _size(self, version: str | None) -> int:
        if version is None:
            return 0
        return len(self._contents[version]) if version in self._contents else self._store.size_of(version)


def compose(
    session: SessionState,
    project: Project,
    contents: Contents,
    actor: Actor,
    onto: ChangePart | None = None,
    bases: Mapping[str, str | None] | None = None,
) -> tuple[list[PendingEvent], ChangePart | None]:
    """Return the event that stores these contents, and a change that has them, or None if nothing would change.

    `onto` is a change to add them to. `bases` has the versions that their writer began from, if not the present ones.
    """
    store, versions = store_of(session), NewVersions(session)
    files = {file.path: file for file in onto.files} if onto else {}
    for path, content in contents.items():
        old = files[path].old if path in files else (bases or {}).get(path, project.files.get(path))
        if old is not None and old not in store:
            raise OzError(phrase("version_unknown", file=path))
        added, removed = count_lines(store.read_or_none(old), content)
        files[path] = FileChange(path=path, old=old, new=versions.add(path, content, old), added=added, removed=removed)
    kept = tuple(files[path] for path in sorted(files) if files[path].old != files[path].new)
    versions.check(project.files, {file.path: file.new for file in kept})
    return versions.events(actor), ChangePart(project=project.number, files=kept) if kept else None


def check_change(session: SessionState, change: ChangePart) -> None:
    """Refuse a change from an operator that `compose` could not have made for the present project."""
    project, store = shared_project(session), store_of(session)
    if project is None or project.number != change.project:
        raise OzError("That change is for a project which this session does not have now, so nothing was done.")
    for file in change.files:
        check_path(file.path)
        if file.old == file.new or any(version and version not in store for version in (file.old, file.new)):
            raise OzError(f"The change to {file.path} is not one that this session has stored. Make it again.")
        if (file.added, file.removed) != count_lines(store.read_or_none(file.old), store.read_or_none(file.new)):
            raise OzError(f"The change to {file.path} has wrong counts of lines. Make it again.")
    if len(listing := {file.path: file.new for file in change.files}) < len(change.files):
        raise OzError("That change names a file twice.")
    NewVersions(session).check(project.files, listing)


def contents_of(session: SessionState, files: Mapping[str, str | None]) -> dict[str, bytes | None]:
    """Return the content of each of these versions, by its path."""
    return {path: store_of(session).read_or_none(version) for path, version in files.items()}


def whole(session: SessionState, files: Listing) -> dict[str, bytes]:
    """Return the content of every file in a listing, in the order of their paths."""
    return {path: store_of(session).read(files[path]) for path in sorted(files)}


def written_in(session: SessionState, parts: Parts) -> list[str]:
    """Return all that is new in the change among these parts: the paths of new files, and the added lines."""
    read, written = store_of(session).read_or_none, []
    for file in change.files if (change := change_in(parts)) else ():
        written += [file.path] if file.old is None else []
        written.append("".join(added_lines(read(file.old), read(file.new))))
    return written


def diff_of(session: SessionState, change: ChangePart | None) -> str | None:
    """Return a whole change as a unified diff."""
    read = store_of(session).read_or_none
    return "".join(file_diff(file.path, read(file.old), read(file.new)) for file in change.files) if change else None


def file_diff(path: str, old: bytes | None, new: bytes | None) -> str:
    """Return one file's part of a unified diff."""
    return unified_diff(path, old, new) or f"The binary file {path} differs.\n"
