"""A session's projects, with their histories, and the changes that its replies carried."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.sessions import SessionEnded
from oz_jupyter.core.events.turns import TurnAnswered
from oz_jupyter.core.folds.shared import touch_cursor
from oz_jupyter.core.parts import ChangePart, EditPart, Parts, only
from oz_jupyter.core.settings.design import Material
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.slices import Slice
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.core.tables import Folds, turn_of
from oz_jupyter.core.views.curtain import EditStatus, FileStatus
from oz_jupyter.features.notebook.events import EditSettled
from oz_jupyter.features.outages.feature import Outage
from oz_jupyter.features.project.contents import FileStore, Listing, ListingChange, changed
from oz_jupyter.features.project.events import ChangeSettled, FilesEdited, FilesStored, ProjectOpened
from oz_jupyter.features.project.settings import ProjectSettings

folds = Folds()
_LARGEST_COPIED = 1_000_000
"""A task's larger files are usually data, so they enter its project only if they are changed."""


class Revision(NamedTuple):
    """One change to a project."""

    seq: int
    time: datetime
    turn: int | None
    """The turn whose change this settled, or None for the participant's own edit."""
    status: FileStatus | None
    before: ListingChange
    after: ListingChange
    by_hand: tuple[str, ...] = ()


class CellVerdict(NamedTuple):
    """What the participant did with a reply's edit of a cell. The project learns of the result at their next save."""

    seq: int
    turn: int
    edit: EditPart
    status: EditStatus


@dataclass(slots=True, eq=False)
class Project:
    """One copy of a project."""

    number: int
    entry: int
    folder: str | None
    """None for a task's `files`, for which the page shows no tree."""
    opened: int
    """Sequence number of the event that opened it."""
    start: Listing
    files: Listing
    known: set[str]
    """The versions that the participant has had or been offered, which are all that they may read."""
    history: list[Revision] = field(default_factory=list)
    ended_at: datetime | None = None
    """When its block or session ended."""
    too_large: frozenset[str] = frozenset()
    """The files that the participant has changed, but that it cannot take."""
    cell_edits: list[CellVerdict] = field(default_factory=list)

    def files_at(self, seq: int) -> Listing:
        """Return the files as they were after that event."""
        later = (revision for revision in reversed(self.history) if revision.seq > seq)
        return changed(self.files, {path: version for revision in later for path, version in revision.before.items()})

    def changed_since(self, revision: int) -> ListingChange:
        """Return the files that have changed since the history was that long."""
        return {path: self.files.get(path) for later in self.history[revision:] for path in later.after}


@dataclass(slots=True)
class Projects(Slice):
    """A session's projects."""

    kept = ("named",)

    store: FileStore = field(default_factory=FileStore)
    copies: list[Project] = field(default_factory=list)
    named: list[int] = field(default_factory=list)
    """The numbers of those that a setting named, of which the participant's Jupyter may have a folder."""
    unapplied: list[int] = field(default_factory=list)
    """The turns whose change is to land at once, and has not yet."""


@dataclass(slots=True)
class SentChange(Slice):
    """What has become of the change in a turn's reply."""

    seq: int = 0
    """Sequence number of the event that delivered it."""
    statuses: dict[str, FileStatus] = field(default_factory=dict)
    decided_s: dict[str, float] = field(default_factory=dict)
    lost_s: float = 0
    """The time since it was delivered in which the session was paused or the server was away."""
    settled_in: int = 0
    """How many turns there were when a status last changed."""
    landed: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)
    """Each file's version before and after the change was put in, which is what an undo takes back."""


def source_of(session: SessionState) -> tuple[int, str | None] | None:
    """Return the step and the folder of the project that a session should have now, if any."""
    folder, phase = ProjectSettings.of(session.settings).project, session.phase
    return (phase.entry, folder) if phase.chatting and (folder or handed_in_files(session)) else None


def handed_in_files(session: SessionState) -> list[Material]:
    """Return the task's files that go to its hidden tests as the participant leaves them."""
    files = session.phase.task_files if session.phase.graded else ()
    return [file for file in files if not file.name.endswith(".ipynb")]


def copied_files(session: SessionState) -> list[Material]:
    """Return those of them that a task's project starts with."""
    return [file for file in handed_in_files(session) if file.size <= _LARGEST_COPIED]


def project_of(session: SessionState) -> Project | None:
    """Return the project that a session has now."""
    if not (copies := Projects.of(session).copies):
        return None
    source = source_of(session)
    return next((project for project in reversed(copies) if (project.entry, project.folder) == source), None)


def latest_project(session: SessionState) -> Project | None:
    """Return the project that a session has now, or else the last that it had."""
    return project_of(session) or next(reversed(Projects.of(session).copies), None)


def handed_in(session: SessionState, entry: int) -> Project | None:
    """Return the project that a block ended with."""
    return next((project for project in reversed(Projects.of(session).copies) if project.entry == entry), None)


def numbered(session: SessionState, number: int) -> Project | None:
    """Return one of a session's projects."""
    copies = Projects.of(session).copies
    return copies[number - 1] if 0 < number <= len(copies) else None


def shared_project(session: SessionState) -> Project | None:
    """Return the present project if the backstage may see it. A task's `files` are under `context`, as cells are."""
    project = project_of(session)
    return project if project and (project.folder or session.settings.notebook_context != "chat") else None


def store_of(session: SessionState) -> FileStore:
    """Return the contents of a session's files."""
    return Projects.of(session).store


def change_in(parts: Parts | None) -> ChangePart | None:
    """Return the change in a draft or a reply."""
    return next(iter(only(ChangePart, parts or ())), None)


def change_as_listing(change: ChangePart | None) -> ListingChange:
    """Return the version that a change gives each of its files."""
    return {file.path: file.new for file in change.files} if change else {}


def carried_change(turn: TurnState) -> ChangePart | None:
    """Return the change of the draft that a turn's stages are reviewing or revising."""
    return change_in(turn.pipeline.carry.draft) if turn.pipeline and turn.pipeline.carry else None


def jupyter_folder(session: SessionState, number: int) -> str:
    """Return the name of the folder in which the participant's Jupyter has a project."""
    return f"project-{session.token(f'project {number}')[:6]}"


def end_projects(session: SessionState, time: datetime) -> None:
    """Note that the block or the session is over. Only an edit that was on its way can still change its project."""
    for project in Projects.of(session).copies:
        project.ended_at = project.ended_at or time


def give_back(session: SessionState, since: datetime, until: datetime) -> None:
    """Take a pause or an outage out of the participant's time to decide on the changes that they have."""
    for turn in session.turns.values():
        if change_in(turn.reply.shown) and (sent_at := turn.reply.answered_at):
            SentChange.of(turn).lost_s += max((until - max(since, sent_at)).total_seconds(), 0)


@folds.on(Outage)
def _outage(session: SessionState, body: Outage, event: Event) -> None:
    if not session.phase.paused_at:
        give_back(session, body.since, body.since + timedelta(seconds=body.seconds))


@folds.on(SessionEnded)
def _ended(session: SessionState, body: SessionEnded, event: Event) -> None:
    end_projects(session, event.time)


@folds.on(FilesStored)
def _stored(session: SessionState, body: FilesStored, event: Event) -> None:
    for file in body.files:
        store_of(session).add(file)


@folds.on(ProjectOpened)
def _opened(session: SessionState, body: ProjectOpened, event: Event) -> None:
    projects, files = Projects.of(session), body.files
    number = len(projects.copies) + 1
    projects.copies.append(Project(number, body.entry, body.folder, event.seq, files, dict(files), set(files.values())))
    projects.named += [number] if body.folder else []
    session.cursor.advance()


@folds.on(FilesEdited)
def _edited(session: SessionState, body: FilesEdited, event: Event) -> None:
    if project := numbered(session, body.project):
        project.known.update(body.sent)
        _revise(project, body.files, event)
        project.too_large = project.too_large if body.too_large is None else frozenset(body.too_large)
        session.phase.touched = True
        session.cursor.advance()


@folds.on(EditSettled)
def _cell_settled(session: SessionState, body: EditSettled, event: Event) -> None:
    if event.turn and (project := latest_project(session)):
        edits = (edit for edit in only(EditPart, turn_of(session, event).reply.shown) if edit.id == body.edit)
        project.cell_edits += [CellVerdict(event.seq, event.turn, edit, body.status) for edit in edits]


@folds.on(TurnAnswered)
def _answered(session: SessionState, body: TurnAnswered, event: Event) -> None:
    if (change := change_in(body.parts)) and (project := numbered(session, change.project)):
        SentChange.of(turn_of(session, event)).seq = event.seq
        project.known.update(version for file in change.files for version in (file.old, file.new) if version)
        Projects.of(session).unapplied += [turn_of(session, event).number] if change.at_once else []


@folds.on(ChangeSettled)
def _settled(session: SessionState, body: ChangeSettled, event: Event) -> None:
    turn, projects = turn_of(session, event), Projects.of(session)
    projects.unapplied = [number for number in projects.unapplied if number != turn.number]
    touch_cursor(session, turn)
    if (change := change_in(turn.reply.shown)) and (project := numbered(session, change.project)):
        sent, until = SentChange.of(turn), session.phase.paused_at or event.time
        for path in body.paths:
            sent.statuses[path] = body.status
            if not change.at_once and (sent_at := turn.reply.answered_at):
                sent.decided_s.setdefault(path, max((until - sent_at).total_seconds() - sent.lost_s, 0))
            if body.status in ("applied", "accepted"):
                sent.landed[path] = (project.files.get(path), body.files.get(path, project.files.get(path)))
        sent.settled_in = session.last_turn
        _revise(project, body.files, event, body)


def _revise(project: Project, files: ListingChange, event: Event, settled: ChangeSettled | None = None) -> None:
    if not files:
        return
    before = {path: project.files.get(path) for path in files}
    status, by_hand = (settled.status, settled.by_hand) if settled else (None, ())
    project.history.append(Revision(event.seq, event.time, event.turn, status, before, files, by_hand))
    project.files, project.too_large = changed(project.files, files), project.too_large.difference(files)
    project.known.update(filter(None, files.values()))
