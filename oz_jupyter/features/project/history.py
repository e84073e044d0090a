"""What a project's history comes to: its files at a turn, each file of each change, and who wrote each line."""

from collections import Counter, deque
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.project.contents import Listing
from oz_jupyter.features.project.merging import lines_of, same_lines
from oz_jupyter.features.project.notebooks import bare_line, with_cell_edit
from oz_jupyter.features.project.state import (
    CellVerdict,
    Project,
    Projects,
    Revision,
    SentChange,
    change_in,
    latest_project,
    store_of,
)

_SHORTEST_MOVED = 12
"""A shorter line, such as a closing brace, is more likely typed again than moved."""


class _Step(NamedTuple):
    revision: Revision
    files: dict[str, tuple[bytes | None, bytes | None]]
    cell: CellVerdict | None = None


class ChangedFile(NamedTuple):
    """One file in a participant's edit, or in a reply's change."""

    project: int
    seq: int
    time: datetime | None
    turn: TurnState | None
    path: str
    status: str
    old: bytes | None
    new: bytes | None
    decided_s: float | None = None


class Author(NamedTuple):
    """Who wrote a line."""

    by: str
    turn: int | None = None


class AuthoredLine(NamedTuple):
    """One line of a project's file."""

    path: str
    number: int
    text: str
    author: Author


class ProjectCounts(NamedTuple):
    """How much of a block's project came from each side."""

    proposed: int
    accepted: int
    assistant_lines: int
    participant_lines: int


def project_counts(session: SessionState, project: Project) -> ProjectCounts:
    """Return the counts of proposed files, and of the lines in the final project that are not blank."""
    proposed = [
        SentChange.of(turn).statuses.get(file.path)
        for turn in session.turns.values()
        if (change := change_in(turn.reply.shown)) and change.project == project.number and not change.at_once
        for file in change.files
    ]
    writers = Counter(line.author.by for line in authored_lines(session, project) if line.text.strip())
    return ProjectCounts(len(proposed), proposed.count("accepted"), writers["assistant"], writers["participant"])


def files_after(session: SessionState, turn: int | None) -> Listing:
    """Return the project as it was after a turn, when the next one opened. With 0, before the first; with None, now."""
    if session.status == "withdrawn":
        raise OzError(f"Session {session.id!r} was withdrawn, and its content erased.")
    if turn and turn not in session.turns:
        raise OzError(f"Session {session.id!r} has no turn {turn}.")
    copies, following = Projects.of(session).copies, session.turns.get((turn or 0) + 1)
    own = session.turns.get(turn or 1)
    earlier = [project for project in copies if own and project.opened < own.seq]
    project = latest_project(session) if turn is None else earlier[-1] if earlier else next(iter(copies), None)
    if project is None:
        raise OzError(f'Session {session.id!r} has no project. Give it one with project = "FOLDER".')
    return project.files_at(following.seq) if following and turn is not None else project.files


def changed_files(session: SessionState) -> Iterator[ChangedFile]:
    """Yield each file of each edit, and of each change that the participant was sent."""
    read = store_of(session).read_or_none
    for project in Projects.of(session).copies:
        latest = {verdict.edit.id: verdict.status for verdict in project.cell_edits}
        for step in _steps(session, project):
            revision, turn = step.revision, session.turns[step.cell.turn] if step.cell else None
            status: str = "applied" if step.cell is None else step.cell.status
            status = "undone" if step.cell and latest[step.cell.edit.id] == "undone" else status
            for path, (old, new) in step.files.items() if revision.turn is None else ():
                yield ChangedFile(project.number, revision.seq, revision.time, turn, path, status, old, new)
    for turn in session.turns.values():
        sent = SentChange.of(turn)
        if change := change_in(turn.reply.shown):
            reply = (change.project, sent.seq, turn.reply.answered_at, turn)
            for file in change.files:
                status, contents = sent.statuses.get(file.path, "proposed"), (read(file.old), read(file.new))
                yield ChangedFile(*reply, file.path, status, *contents, sent.decided_s.get(file.path))


def authored_lines(session: SessionState, project: Project) -> Iterator[AuthoredLine]:
    """Yield each line of the text files that differ from the starter's."""
    authors: dict[str, list[Author]] = {}
    removed: dict[str, Author] = {}
    """A line that comes back, by an undo or a move, is still its first writer's."""
    for step in _steps(session, project):
        revision = step.revision
        pairs = {path: (lines_of(old) or [], lines_of(new) or []) for path, (old, new) in step.files.items()}
        kept = {path: same_lines(*(_compared(path, lines) for lines in pair)) for path, pair in pairs.items()}
        before = {path: authors.get(path) or [Author("starter")] * len(old) for path, (old, _) in pairs.items()}
        for path, (old, _) in pairs.items():
            removed |= {line: before[path][at] for at, line in enumerate(old) if at not in kept[path]}
        for path, (_, new) in pairs.items():
            known = {at: before[path][was] for was, at in kept[path].items()}
            returning = revision.status == "undone" or revision.after[path] in revision.before.values()
            writers = _writers(session, step, path, new)
            authors[path] = [
                known.get(at) or ((returning or len(line.strip()) >= _SHORTEST_MOVED) and removed.get(line)) or writer
                for at, (line, writer) in enumerate(zip(new, writers, strict=True))
            ]
    for path in sorted(path for path in authors if project.files.get(path) != project.start.get(path)):
        lines = lines_of(store_of(session).read_or_none(project.files.get(path))) or []
        for number, (line, author) in enumerate(zip(lines, authors[path], strict=True), 1):
            yield AuthoredLine(path, number, line.rstrip("\r\n"), author)


def _steps(session: SessionState, project: Project) -> Iterator[_Step]:
    """Yield each revision. A save of a notebook is split, so that the cell edits in it come first, each by itself."""
    read, verdicts = store_of(session).read_or_none, deque(project.cell_edits)
    unsaved: dict[str, CellVerdict] = {}
    for revision in project.history:
        while verdicts and verdicts[0].seq < revision.seq:
            unsaved.pop((verdict := verdicts.popleft()).edit.id, None)
            unsaved |= {verdict.edit.id: verdict} if verdict.status in ("applied", "accepted") else {}
        files = {path: (read(revision.before[path]), read(new)) for path, new in revision.after.items()}
        for path in (path for path in files if revision.turn is None and path.endswith(".ipynb")):
            for verdict in list(unsaved.values()):
                old, saved = files[path]
                if edited := with_cell_edit(old, saved, verdict.edit):
                    yield _Step(revision, {path: (old, edited)}, unsaved.pop(verdict.edit.id))
                    files[path] = (edited, saved)
        yield _Step(revision, {path: pair for path, pair in files.items() if pair[0] != pair[1]})


def _compared(path: str, lines: list[str]) -> list[str]:
    return list(map(bare_line, lines)) if path.endswith(".ipynb") else lines


def _writers(session: SessionState, step: _Step, path: str, lines: list[str]) -> list[Author]:
    """Return who each line is by, if the step added it."""
    revision = step.revision
    participant, assistant = Author("participant"), Author("assistant", revision.turn)
    if step.cell:
        return [Author("assistant", step.cell.turn)] * len(lines)
    if revision.turn is None or revision.status == "undone":
        return [participant] * len(lines)
    if path not in revision.by_hand:
        return [assistant] * len(lines)
    change = change_in(session.turns[revision.turn].reply.shown)
    version = next((file.new for file in change.files if file.path == path), None) if change else None
    offered = set(lines_of(store_of(session).read_or_none(version)) or ())
    return [assistant if line in offered else participant for line in lines]
