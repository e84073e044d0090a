"""Puts a reply's change into the project, or takes it out again. Neither ever overwrites what has changed since."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Actor, PendingEvent
from oz_jupyter.core.parts import ChangePart
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.views.curtain import FileStatus
from oz_jupyter.features.language.words import phrase
from oz_jupyter.features.project.changes import Contents, NewVersions
from oz_jupyter.features.project.contents import Listing, ListingChange, changed
from oz_jupyter.features.project.events import ChangeSettled
from oz_jupyter.features.project.limits import LARGEST_FILE, clashes
from oz_jupyter.features.project.notebooks import merge_file
from oz_jupyter.features.project.state import Project, SentChange, change_in, store_of

Steps = Mapping[str, tuple[str | None, str | None]]
"""For each file, the version that a change goes from and the one that it goes to."""


class MergeOutcome(NamedTuple):
    """What a change comes to in the project as it is now."""

    contents: dict[str, bytes | None]
    conflicts: list[str]


def steps_of(change: ChangePart, paths: Collection[str] | None = None) -> Steps:
    """Return the steps of a change, or of some of its files."""
    return {file.path: (file.old, file.new) for file in change.files if paths is None or file.path in paths}


def merged(session: SessionState, files: Listing, steps: Steps, resolved: Contents | None = None) -> MergeOutcome:
    """Return each file with its step merged in, and those for which that cannot be done."""
    read, contents, conflicts = store_of(session).read_or_none, dict(resolved or {}), []
    for path, (old, new) in steps.items():
        if path not in contents:
            content, clean = merge_file(path, read(old), read(files.get(path)), read(new))
            if clean and len(content or b"") <= LARGEST_FILE:
                contents[path] = content
            else:
                conflicts.append(path)
    kept = (path for path in files if contents.get(path, b"") is not None)
    for path in clashes(kept, (path for path in contents if contents[path] is not None and path not in files)):
        del contents[path]
        conflicts.append(path)
    return MergeOutcome(contents, conflicts)


def as_it_would_be(session: SessionState, project: Project, change: ChangePart | None) -> dict[str, bytes]:
    """Return the project's files with a change in them. Where that conflicts, it has the change's own version."""
    store, steps = store_of(session), steps_of(change) if change else {}
    contents, conflicts = merged(session, project.files, steps)
    files = changed(project.files, {path: steps[path][1] for path in conflicts if path in project.files})
    everything = {path: store.read(version) for path, version in files.items()} | contents
    return {path: content for path, content in everything.items() if content is not None}


def land(
    session: SessionState,
    project: Project,
    turn: int,
    steps: Steps,
    status: Literal["applied", "accepted", "undone"],
    resolved: Contents | None = None,
) -> list[PendingEvent]:
    """Return the events that take these steps. A file that conflicts is left as it is, and stops a whole undo."""
    contents, conflicts = merged(session, project.files, steps, resolved)
    if conflicts and status == "undone":
        raise OzError(phrase("undo_conflict", file=conflicts[0]))
    actor: Actor = "oz" if status == "applied" else "participant"
    versions = NewVersions(session)
    try:
        made = {path: versions.add(path, content, project.files.get(path)) for path, content in contents.items()}
        files: ListingChange = {path: version for path, version in made.items() if version != project.files.get(path)}
        versions.check(project.files, files)
    except OzError:  # The project has grown since. The reply is on its way all the same.
        if status != "applied":
            raise
        return [PendingEvent(ChangeSettled(status="conflict", paths=tuple(steps)), turn, actor)]
    settled = [
        ChangeSettled(status=status, paths=tuple(contents), files=files, by_hand=tuple(resolved or ())),
        ChangeSettled(status="conflict", paths=tuple(conflicts)),
    ]
    return [*versions.events(actor), *(PendingEvent(body, turn, actor) for body in settled if body.paths)]


def undone_in_editor(session: SessionState, project: Project, path: str, version: str) -> list[PendingEvent]:
    """Return the verdicts that an edit amounts to, if it puts a file back as it was before a change or its undo."""
    history = [revision for revision in project.history if revision.turn and path in revision.after]
    start = max((at for at, revision in enumerate(history) if revision.before[path] == version), default=len(history))
    was_out = {revision.turn: revision.status == "undone" for revision in reversed(history[start:]) if revision.turn}
    verdicts: list[tuple[int, FileStatus]] = []
    for number in sorted(was_out, key=was_out.__getitem__):  # A redo comes last, since it needs the file's versions.
        turn = session.turns[number]
        if (SentChange.of(turn).statuses[path] == "undone") == was_out[number]:
            at_once = (change := change_in(turn.reply.shown)) and change.at_once
            verdicts.append((number, "undone" if not was_out[number] else "applied" if at_once else "accepted"))
    return [
        PendingEvent(
            ChangeSettled(status=status, paths=(path,), files={path: version} if at == len(verdicts) else {}),
            number,
            "participant",
        )
        for at, (number, status) in enumerate(verdicts, 1)
    ]
