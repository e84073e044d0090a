"""What a participant can do to their project: edit it, and accept, decline or undo a reply's change."""

from datetime import timedelta
from itertools import chain
from typing import Annotated, Literal

from pydantic import Field

from oz_jupyter.core.commands import SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.observed import ClientTime
from oz_jupyter.core.record import Record
from oz_jupyter.core.rules.refusals import session_ended
from oz_jupyter.core.seats import UNAVAILABLE, Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Commands
from oz_jupyter.features.language.words import phrase
from oz_jupyter.features.project.changes import NewVersions
from oz_jupyter.features.project.contents import FileContent, ListingChange, bytes_of, text_in, version_of
from oz_jupyter.features.project.events import ChangeSettled, FilesEdited
from oz_jupyter.features.project.landing import land, steps_of, undone_in_editor
from oz_jupyter.features.project.limits import MOST_FILES, check_path
from oz_jupyter.features.project.notebooks import merge_file
from oz_jupyter.features.project.state import Project, SentChange, change_in, numbered, project_of, store_of

commands = Commands()
FileContents = Annotated[dict[str, FileContent | None], Field(max_length=2 * MOST_FILES)]
"""By path. None deletes the file."""
_CLOCK_ERROR = timedelta(seconds=2)
_LANDED = ("applied", "accepted")


class EditFiles(SessionCommand):
    """Changes the project as the participant."""

    roles, after_end, automatic = ("participant",), "decide", True
    type: Literal["edit files"] = "edit files"
    project: int | None = None
    """The one that was edited. An edit that waited out a cut must not land in the next block's."""
    files: FileContents
    bases: dict[str, str | None] = Field(default_factory=dict)
    """The version that each was changed from, or None for a new file. What has changed since is merged in."""
    typed_at: ClientTime | None = None
    too_large: Annotated[tuple[Annotated[str, Field(max_length=400)], ...], Field(max_length=50)] | None = None
    """All the files that they have changed in their Jupyter, but that the project cannot take for their size."""


class Resolution(Record):
    """The participant's own version of a file that conflicts."""

    content: FileContent | None
    seen: str | None
    """The project's version that they were shown."""


class SettleChange(SessionCommand):
    """The participant's verdict on a reply's change, or on some of its files."""

    roles = ("participant",)
    type: Literal["settle change"] = "settle change"
    message: int | None = None
    """The id of the reply. An owner names its `turn` instead."""
    turn: int | None = None
    action: Literal["accept", "decline", "undo"]
    paths: tuple[str, ...] | None = None
    resolved: dict[str, Resolution] = Field(default_factory=dict)


def open_project(session: SessionState, seat: Seat) -> Project:
    """Return the project that a seat can work on now, or refuse."""
    if (project := project_of(session)) and (session.phase.working or seat.role != "participant"):
        return project
    raise no_project(session, seat)


def no_project(session: SessionState, seat: Seat) -> OzError:
    """Return the error for a session that has no project just now."""
    cure = 'Give it one with project = "FOLDER".' if session.phase.chatting else "It is not in a block."
    return OzError(UNAVAILABLE if seat.role == "participant" else f"Session {session.id!r} has no project. {cure}")


@commands.on(EditFiles)
def _edit(state: State, session: SessionState, seat: Seat, command: EditFiles) -> list[PendingEvent]:
    project = numbered(session, command.project) if command.project else None
    if session.status == "withdrawn" or (session.status != "open" and not project):
        raise OzError(UNAVAILABLE) if seat.role == "participant" else session_ended(session)
    if project is None or (project is project_of(session) and not project.ended_at):
        project = open_project(session, seat)
    if project.ended_at and not (command.typed_at and command.typed_at <= project.ended_at + _CLOCK_ERROR):
        raise OzError(phrase("change_too_late"))
    versions, files, sent = NewVersions(session), ListingChange(), list[str]()
    for path, written in command.files.items():
        check_path(path)
        content, now = bytes_of(written), project.files.get(path)
        base = command.bases.get(path, now)
        if base is None and now and not project.folder:  # The side panel has copied it from the task.
            base = project.start.get(path)
        theirs = versions.add(path, content, base if base in project.known else now)
        if base != now and theirs != now:
            sent += filter(None, [theirs])
            for name, kept in _reconciled(session, project, path, base, content).items():
                files[name] = versions.add(name, kept, now)
        else:
            files[path] = theirs
    files = {path: version for path, version in files.items() if version != project.files.get(path)}
    versions.check(project.files, files)
    if not (files or sent or command.too_large is not None):
        return []
    # A deletion may be half of a rename, so it is never an undo.
    undone = {path: undone_in_editor(session, project, path, version) for path, version in files.items() if version}
    own = {path: version for path, version in files.items() if not undone.get(path)}
    edited = FilesEdited(project=project.number, files=own, sent=tuple(sent), too_large=command.too_large)
    return [*versions.events("participant"), *chain(*undone.values()), PendingEvent(edited, actor="participant")]


def _reconciled(
    session: SessionState, project: Project, path: str, base: str | None, content: bytes | None
) -> dict[str, bytes | None]:
    """Return the files that keep both an edit and what has changed since its base. Nobody is there to be asked."""
    read = store_of(session).read_or_none
    now = read(project.files.get(path))
    merged, clean = merge_file(path, read(base) if base in project.known else None, content, now)
    if clean or now is None:
        return {path: merged}
    if content is None:
        return {}
    if text_in(content) is not None and merged != content:
        return {path: merged}
    folder, slash, name = path.rpartition("/")
    return {path: content, f"{folder}{slash}conflict-{version_of(now)[:6]}-{name}": now}


@commands.on(SettleChange)
def _settle(state: State, session: SessionState, seat: Seat, command: SettleChange) -> list[PendingEvent]:
    turn, project = _replied(session, seat, command), open_project(session, seat)
    if (change := change_in(turn.reply.shown)) is None:
        raise OzError("That reply has no change to the project.")
    if change.project != project.number:
        raise OzError(phrase("change_closed"))
    for path in {*(command.paths or ()), *command.resolved} - steps_of(change).keys():
        raise OzError(f"{path!r} is not one of the files in that change.")
    sent, chosen = SentChange.of(turn), steps_of(change, command.paths)
    landed = [path for path in chosen if sent.statuses.get(path) in _LANDED]
    if command.action == "decline":
        if landed and len(landed) == len(chosen):
            raise OzError(phrase("change_landed"))
        paths = tuple(path for path in chosen if sent.statuses.get(path) in (None, "conflict"))
        declined = ChangeSettled(status="declined", paths=paths)
        return [PendingEvent(declined, turn.number, "participant")] if paths else []
    if command.action == "undo":
        steps = {path: (sent.landed[path][1], sent.landed[path][0]) for path in landed}
    else:
        # "Accept all" leaves out a file that they have turned down, unless nothing else is left.
        waiting = [path for path in chosen if sent.statuses.get(path) in (None, "conflict")]
        again = [path for path in chosen if path not in landed]
        steps = {path: chosen[path] for path in (again if command.paths or not waiting else waiting)}
    resolved = {path: resolution for path, resolution in command.resolved.items() if path in steps}
    for path in (path for path, resolution in resolved.items() if resolution.seen != project.files.get(path)):
        raise OzError(phrase("changed_meanwhile", file=path))
    contents = {path: bytes_of(resolution.content) for path, resolution in resolved.items()}
    return land(session, project, turn.number, steps, "undone" if command.action == "undo" else "accepted", contents)


def _replied(session: SessionState, seat: Seat, command: SettleChange) -> TurnState:
    named = command.turn if seat.role == "owner" and command.turn else session.cursor.replies.get(command.message or 0)
    turn = session.turns.get(named or 0)
    if turn is None or turn.status not in ("answered", "merged"):
        raise OzError(UNAVAILABLE if seat.role == "participant" else f"Turn {named} has no reply, so it has no change.")
    return session.turns[turn.reply.merged_into or turn.number]
