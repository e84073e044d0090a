"""Blocks, each with its outcome and what went on in it."""

from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from oz_jupyter.analysis.frames.authorship import OF_AUTHORSHIP, Authorship, authorship
from oz_jupyter.core.columns import Column, FrameTable, SessionRecord, between, token_columns
from oz_jupyter.core.events.base import known
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.tokens import total
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.completions.frames import suggestion_rows
from oz_jupyter.features.procedure.columns import DAY, GROUP
from oz_jupyter.features.procedure.design.procedure import When
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.procedure.design.tasks import Task
from oz_jupyter.features.procedure.placement import SESSION, Placement, keys, placed_events
from oz_jupyter.features.procedure.state import Block, TurnPlacement, day_of, progress_of
from oz_jupyter.features.project.history import ProjectCounts, project_counts
from oz_jupyter.features.project.state import handed_in
from oz_jupyter.features.telemetry.settings import RecordSettings
from oz_jupyter.features.waits.feature import TurnWait

_FIRST_NAMED: tuple[When, ...] = ("block", "day", "after", "before")
"""Of a scale that is asked at several times, the first has the plain name."""


class BlockRow(NamedTuple):
    """A row of `blocks()`."""

    place: Placement
    block: Block
    goes: list[Block]
    turns: list[TurnState]
    code: Authorship | None
    suggestions: list[str]
    """The status of each."""
    project: ProjectCounts | None


class AskedScale(NamedTuple):
    """A scale that a design has, and when it is asked."""

    name: str
    when: When


def _block_rows(record: SessionRecord) -> Iterator[BlockRow]:
    session, events, suggestions = record.session, list(placed_events(record, OF_AUTHORSHIP)), suggestion_rows(record)
    for block in _blocks_of(session):
        number, entered = block.number, block.entered
        turns = [t for t in session.turns.values() if TurnPlacement.of(t).block == number and t.seq > entered]
        recorded = RecordSettings.of(turns[-1].settings if turns else session.settings).record
        own = (event.body for place, event in events if place.block == number and event.seq > entered)
        project = handed_in(session, block.entry)
        # Characters are traced through one notebook, which would be only a part of a project.
        traced = session.status != "withdrawn" and "edits" in recorded and not (project and project.folder)
        yield BlockRow(
            Placement(session, number, block.condition, block.task_name),
            block,
            [attempt for attempt in progress_of(session).blocks if attempt.number == number] or [block],
            turns,
            authorship(own) if traced else None,
            [row.status for row in suggestions if row.place.block == number and row.seq > entered],
            project_counts(session, project) if project and project.folder else None,
        )


def _blocks_of(session: SessionState) -> list[Block]:
    """Return the last attempt at each block. A session with no design is one block, from its first message on."""
    if progress_of(session).steps or progress_of(session).blocks:
        return progress_of(session).counted
    task = Task(name=session.settings.task) if session.settings.task else None
    block = Block(1, 0, 0, None, task, None, frozenset(), outcome="ended" if session.ended_at else None)
    block.started_at = next((turn.asked_at for turn in session.turns.values() if turn.asked_at), None)
    block.ended_at = session.ended_at and known(session.ended_at)
    return [block]


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _median_wait(turns: list[TurnState]) -> float | None:
    turns = [turn for turn in turns if not (TurnWait.of(turn).paused or TurnWait.of(turn).outage_s)]
    waits = [each for turn in turns if (each := between(turn.asked_at, turn.reply.answered_at)) is not None]
    return median(waits) if waits else None


def _seen(row: BlockRow) -> int:
    return sum(status in ("shown", "accepted", "dismissed") for status in row.suggestions)


BLOCKS = FrameTable[BlockRow](
    "blocks",
    "the last go at a block. Each scale adds a column, and one that was asked once for the day or session repeats",
    (
        *keys(),
        Column("position", "int", "Its place in the participant's order, as in `plan()`", lambda r: r.block.number),
        Column("group", "text", GROUP, lambda r: r.place.session and progress_of(r.place.session).group),
        Column("day", "int", DAY, lambda r: r.place.session and day_of(r.place.session, r.block.number)),
        Column(
            "outcome",
            "text",
            "`submitted`, `timed out`, `skipped`, `repeated`, or `ended` with the session. Missing while it runs",
            lambda r: r.block.outcome,
        ),
        Column(
            "success",
            "bool?",
            "The code passed every hidden test. Missing if they have not been run",
            lambda r: r.block.tests and r.block.tests.success,
        ),
        Column("tests_passed", "int?", "How many it passed", lambda r: r.block.tests and r.block.tests.passed),
        Column("tests_total", "int?", "Out of how many", lambda r: r.block.tests and r.block.tests.total),
        Column("time_s", "float", "From start to end, less pauses. At a time-out, the limit", lambda r: r.block.time_s),
        Column(
            "timed_out", "bool", "The time ran out, so `time_s` is censored", lambda r: r.block.outcome == "timed out"
        ),
        Column("limit_s", "float", "The time limit, with extensions", lambda r: r.block.limit_s),
        Column(
            "paused_s", "float", "How long its clock was stopped, by a pause or an outage", lambda r: r.block.paused_s
        ),
        Column("outage_s", "float", "How long the server was down or asleep during it", lambda r: r.block.outage_s),
        Column(
            "tries",
            "int",
            "More than 1 if it was started more than once",
            lambda r: max(sum(bool(attempt.started_at) for attempt in r.goes), 1),
        ),
        Column(
            "deviations",
            "int",
            "Departures from the design, in every attempt",
            lambda r: sum(b.deviations for b in r.goes),
        ),
        Column(
            "messages",
            "int",
            "Messages that the participant sent",
            lambda r: sum(t.prompt is not None for t in r.turns),
        ),
        Column(
            "median_latency_s",
            "float",
            "Over its answered messages, less those with a pause or an outage in the wait",
            lambda r: _median_wait(r.turns),
        ),
        *token_columns(BlockRow, "in its turns", lambda r: total(turn.usage for turn in r.turns)),
        Column("suggestions_shown", "int", "Inline completions that they saw", _seen),
        Column(
            "suggestion_acceptance",
            "float",
            "Those accepted, out of `suggestions_shown`",
            lambda r: _share(r.suggestions.count("accepted"), _seen(r)),
        ),
        Column(
            "code_chars",
            "int?",
            "Characters in the final code cells, less white space. Needs `snapshots` and `edits` in `record`, "
            "and no project",
            lambda r: r.code and r.code.total,
        ),
        Column(
            "inserted_chars",
            "int?",
            "Characters that came from the assistant: by its edits, completions and code blocks, or pasted from it",
            lambda r: r.code and r.code.inserted,
        ),
        Column("surviving_chars", "int?", "Those of them that are in the final code", lambda r: r.code and r.code.kept),
        Column(
            "assistant_share",
            "float",
            "`surviving_chars` out of `code_chars`, which include the starter's",
            lambda r: r.code and _share(r.code.kept, r.code.total),
        ),
        Column(
            "survival",
            "float",
            "`surviving_chars` out of `inserted_chars`",
            lambda r: r.code and _share(r.code.kept, r.code.inserted),
        ),
        Column(
            "files_proposed",
            "int?",
            "With a project, the files in the changes that were proposed",
            lambda r: r.project and r.project.proposed,
        ),
        Column(
            "files_accepted",
            "int?",
            "Those that they accepted, and did not undo",
            lambda r: r.project and r.project.accepted,
        ),
        Column(
            "assistant_lines",
            "int?",
            "Lines of the final project that the assistant wrote, as in `file_lines()`, less blank ones",
            lambda r: r.project and r.project.assistant_lines,
        ),
        Column(
            "participant_lines",
            "int?",
            "The same for the participant",
            lambda r: r.project and r.project.participant_lines,
        ),
        Column("started_at", "time", "When they pressed Start, or first wrote", lambda r: r.block.started_at),
        Column("ended_at", "time", "When it ended", lambda r: r.block.ended_at and known(r.block.ended_at)),
        Column("code", "text", "What was handed in", lambda r: r.block.code and "\n\n".join(r.block.code.cells)),
        Column(
            "code_from",
            "text",
            "`participant`; `log` if it was rebuilt; or `late` if their browser was cut off and sent it afterwards",
            lambda r: r.block.code and r.block.code.source,
        ),
        Column(
            "test_output",
            "text",
            "What failed, or why the tests could not be run",
            lambda r: r.block.tests and r.block.tests.output,
        ),
    ),
    _block_rows,
)


def scales_of(design: StudyDesign) -> Iterator[AskedScale]:
    """Yield the scales that a design asks for."""
    procedure = design.procedure
    lists = (procedure.after_block, procedure.days.forms, procedure.after, procedure.before)
    for when, forms in zip(_FIRST_NAMED, lists, strict=True):
        yield from (AskedScale(scale.name, when) for form in forms for scale in design.forms[form].scales)


def score_columns(scales: Iterable[AskedScale]) -> dict[str, AskedScale]:
    """Return each scale by the name of its column."""
    columns, taken = dict[str, AskedScale](), {column.name for column in BLOCKS.columns}
    for scale in sorted(dict.fromkeys(scales), key=lambda scale: _FIRST_NAMED.index(scale.when)):
        name = f"{scale.name}_score" if scale.name in taken else scale.name
        columns[f"{name}_{scale.when}" if name in columns else name] = scale
    return columns


SCALES = FrameTable[tuple[str, AskedScale]](
    "scales",
    "a scale in a session's own design",
    (
        Column("session", "text", SESSION, lambda r: r[0]),
        Column("scale", "text", "Its name", lambda r: r[1].name),
        Column("when", "text", "When it is asked", lambda r: r[1].when),
    ),
    lambda record: ((record.session.id, scale) for scale in scales_of(progress_of(record.session).design)),
)
