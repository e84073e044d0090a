"""The frames of a project: each file of each change, each line at the end, and each command that was run on it."""

from collections.abc import Iterator
from typing import NamedTuple

from oz_jupyter.core.columns import Column, FrameTable, SessionRecord
from oz_jupyter.core.events.base import Event
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.procedure.placement import Placement, keys, place_at, placed_events
from oz_jupyter.features.project.events import ProjectRan
from oz_jupyter.features.project.history import AuthoredLine, ChangedFile, authored_lines, changed_files
from oz_jupyter.features.project.merging import count_lines, unified_diff
from oz_jupyter.features.project.state import Projects, handed_in, numbered


class FileChangeRow(NamedTuple):
    """A row of `file_changes()`."""

    place: Placement
    file: ChangedFile
    counts: tuple[int | None, int | None]
    diff: str | None


class LineRow(NamedTuple):
    """A row of `file_lines()`."""

    place: Placement
    line: AuthoredLine
    turn: TurnState | None


class RunRow(NamedTuple):
    """A row of `runs()`."""

    place: Placement
    event: Event
    ran: ProjectRan


def _change_rows(record: SessionRecord) -> Iterator[FileChangeRow]:
    session = record.session
    for file in sorted(changed_files(session), key=lambda file: file.seq):
        old, new = file.old, file.new
        yield FileChangeRow(
            _place(session, file.project), file, count_lines(old, new), unified_diff(file.path, old, new)
        )


def _line_rows(record: SessionRecord) -> Iterator[LineRow]:
    session = record.session
    for project in (copy for copy in Projects.of(session).copies if copy is handed_in(session, copy.entry)):
        place = _place(session, project.number)
        for line in authored_lines(session, project):
            yield LineRow(place, line, session.turns.get(line.author.turn or 0))


def _run_rows(record: SessionRecord) -> Iterator[RunRow]:
    for _, event in placed_events(record, (ProjectRan,)):
        if isinstance(event.body, ProjectRan):
            yield RunRow(_place(record.session, event.body.project), event, event.body)


def _place(session: SessionState, number: int) -> Placement:
    """Return the block of a project. An edit that came late, or a run that ended late, is still of that block."""
    project = numbered(session, number)
    return place_at(session, project.opened if project else 0)


_SOURCE = "For the assistant, who really wrote the reply, as in `turns()`"

FILE_CHANGES = FrameTable[FileChangeRow](
    "file_changes",
    "a file in a change to a [project](projects.md): in a reply's, or in one save by the participant",
    (
        *keys("int?"),
        Column(
            "turn",
            "int?",
            "The turn whose reply had it. Missing for the participant's own",
            lambda r: r.file.turn and r.file.turn.number,
        ),
        Column(
            "path", "text", "From the top of the project. A rename is a deletion and an addition", lambda r: r.file.path
        ),
        Column("by", "text", "`participant` or `assistant`", lambda r: "assistant" if r.file.turn else "participant"),
        Column("source", "text", _SOURCE, lambda r: r.file.turn and r.file.turn.reply.source),
        Column(
            "status",
            "text",
            "`applied` without asking, or still `proposed`, or `accepted`, `declined`, `undone` or left in `conflict`",
            lambda r: r.file.status,
        ),
        Column(
            "type",
            "text",
            "`added`, `modified` or `deleted`",
            lambda r: "added" if r.file.old is None else "deleted" if r.file.new is None else "modified",
        ),
        Column("added", "int?", "Lines added. Missing for a binary file", lambda r: r.counts[0]),
        Column("removed", "int?", "Lines removed", lambda r: r.counts[1]),
        Column("diff", "text", "A unified diff, from the version that its writer began with", lambda r: r.diff),
        Column("time", "time", "When it was saved, or reached the participant", lambda r: r.file.time),
        Column(
            "decided_s",
            "float",
            "From then until a proposal was first accepted or declined, less pauses and outages",
            lambda r: r.file.decided_s,
        ),
    ),
    _change_rows,
    lambda r: r.file.seq,
)

FILE_LINES = FrameTable[LineRow](
    "file_lines",
    "a line of a block's final project, in the text files that differ from the starter's",
    (
        *keys("int?"),
        Column("path", "text", "From the top of the project", lambda r: r.line.path),
        Column("line", "int", "Counts from 1 in each file", lambda r: r.line.number),
        Column("text", "text", "The line", lambda r: r.line.text),
        Column(
            "by",
            "text",
            "Who last changed it: `starter`, `participant` or `assistant`. Moving a line, or an undo, does not count",
            lambda r: r.line.author.by,
        ),
        Column("turn", "int?", "For the assistant, the turn whose reply had it", lambda r: r.line.author.turn),
        Column("source", "text", _SOURCE, lambda r: r.turn and r.turn.reply.source),
    ),
    _line_rows,
)

RUNS = FrameTable[RunRow](
    "runs",
    "a command that was run on a project, by a button or as the operator's trial",
    (
        *keys("int?"),
        Column("by", "text", "`participant` or `operator`", lambda r: r.event.actor),
        Column("button", "text", "`run` or `test`. Missing for the operator", lambda r: r.ran.button),
        Column("command", "text", "The command", lambda r: r.ran.command),
        Column("exit_code", "int", "0 if it succeeded, and 124 if its time ran out", lambda r: r.ran.exit_code),
        Column("output", "text", "What it printed", lambda r: r.ran.output),
        Column("time", "time", "When it ended", lambda r: r.event.time),
        Column("duration_s", "float", "How long it took, with the start of its sandbox", lambda r: r.ran.seconds),
    ),
    _run_rows,
    lambda r: r.event.seq,
)
