"""A study's frames, each current as of the call."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from numbers import Integral

import pandas as pd

from oz_jupyter.analysis.frames.authorship import OF_AUTHORSHIP, authorship
from oz_jupyter.analysis.frames.columns import activity, procedure
from oz_jupyter.analysis.frames.columns.blocks import BLOCKS, BlockRow, blocks_of, score_columns
from oz_jupyter.analysis.frames.columns.column import Placement, place_at
from oz_jupyter.analysis.frames.columns.sessions import (
    AUTOMATION,
    CELLS,
    EVENTS,
    SESSIONS,
    CellRow,
    EventRow,
    SessionRow,
)
from oz_jupyter.analysis.frames.columns.training import DRILLS, attempts_of
from oz_jupyter.analysis.frames.columns.turns import DRAFTS, DraftRow, TurnRow, turn_row
from oz_jupyter.analysis.frames.dataframe import frame
from oz_jupyter.analysis.frames.follower import Follower
from oz_jupyter.analysis.frames.turn_cache import TurnCache
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import Body
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.annotation.state import TurnLabels
from oz_jupyter.features.notebook.mirror import NOTEBOOK_EVENTS, replay
from oz_jupyter.features.procedure.design.counterbalance import plan_row
from oz_jupyter.features.procedure.design.study import StudyDesign, design_of
from oz_jupyter.features.procedure.inclusion import Include, Inclusion
from oz_jupyter.features.procedure.state import TurnPlacement, progress_of
from oz_jupyter.features.promotion.standings import leading, standings
from oz_jupyter.features.reruns.state import TurnReruns
from oz_jupyter.features.telemetry.settings import RecordSettings
from oz_jupyter.features.training.state import Training
from oz_jupyter.log.reading import LogReader


class Frames:
    """A study's DataFrames, with the rows that count. `include` adds "pilot", "withdrawn", "excluded" and so on."""

    def __init__(self, source: LogReader) -> None:
        self._follower = Follower(source)
        self._turn_cache = TurnCache(self._follower)

    def turns(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each turn, in order."""
        return self._turn_cache.frame(Inclusion.of(include))

    def drafts(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each attempt at a draft, and for each review or check of one."""
        with self._follower.now() as state:
            turns = turn_rows(state, Inclusion.of(include))
            return frame(DRAFTS, (DraftRow(place, turn, attempt) for place, turn in turns for attempt in turn.attempts))

    def tool_calls(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each call of a tool."""
        return frame(activity.TOOL_CALLS, activity.calls_of(self._rows(Inclusion.of(include), activity.OF_CALLS)))

    def code_events(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each edit, run, result, copy and paste."""
        return frame(activity.CODE_EVENTS, self._rows(Inclusion.of(include), activity.OF_CODE))

    def suggestions(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each request for an inline completion."""
        rows = self._rows(Inclusion.of(include), activity.OF_SUGGESTIONS)
        return frame(activity.SUGGESTIONS, activity.suggestions_of(rows))

    def labels(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each coder's label for each turn."""
        with self._follower.now() as state:
            turns = turn_rows(state, Inclusion.of(include))
            rows = (
                activity.LabelRow(at, turn.number, *key, label)
                for at, turn in turns
                for key, label in TurnLabels.of(turn).labels.items()
            )
            return frame(activity.LABELS, rows)

    def reruns(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each draft that `rerun` has had written, beside the real reply."""
        with self._follower.now() as state:
            turns = turn_rows(state, Inclusion.of(include))
            rows = [
                activity.RerunRow(place, turn, rerun) for place, turn in turns for rerun in TurnReruns.of(turn).reruns
            ]
            return frame(activity.RERUNS, sorted(rows, key=lambda row: row.rerun.run))

    def drills(self) -> pd.DataFrame:
        """Return one row for each finished attempt at a drill, and for each paired round."""
        with self._follower.now() as state:
            return frame(DRILLS, attempts_of(Training.of(state)))

    def automation(self) -> pd.DataFrame:
        """Return one row for each kind of request, by the settings of the latest session that has `promote`."""
        with self._follower.now() as state:
            latest = leading(state)
            return frame(AUTOMATION, standings(state, latest) if latest else [])

    def sessions(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each session. `left_out` marks those that the other frames leave out."""
        inclusion = Inclusion.of(include)
        with self._follower.now() as state:
            left_out = inclusion.left_out(state)
            return frame(
                SESSIONS,
                (SessionRow(session, left_out.get(session.id)) for session in inclusion.listing().sessions(state)),
            )

    def blocks(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each block of each session, with a column for each scale. A session's score repeats."""
        inclusion, events = Inclusion.of(include), defaultdict[str | None, list[EventRow]](list)
        for row in self._rows(inclusion, (*OF_AUTHORSHIP, *activity.OF_SUGGESTIONS)):
            events[row.event.session].append(row)
        with self._follower.now() as state:
            sessions = inclusion.sessions(state)
            rows = [row for session in sessions for row in _block_rows(session, events[session.id])]
            rows = [row for row in rows if inclusion.takes_block(row.block.number)]
            blocks, scores = frame(BLOCKS, rows), [row for session in sessions for row in procedure.scores_of(session)]
            designs = (design_of(state), *(progress_of(session).design for session in sessions))
            for name, (scale, when) in score_columns(designs).items():
                own = (row for row in scores if (row.scale, row.answered.step.when) == (scale, when))
                found = {(id(row.place.session), when == "block" and row.place.block): row.score for row in own}
                column = [found.get((id(row.place.session), when == "block" and row.place.block)) for row in rows]
                blocks[name] = pd.Series(column, dtype="float64")
            return blocks

    def answers(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each item of each form that was sent. A skipped item has no value."""
        with self._follower.now() as state:
            sessions = Inclusion.of(include).sessions(state)
            return frame(procedure.ANSWERS, (row for session in sessions for row in procedure.answers_of(session)))

    def scores(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each scale of each form that was sent."""
        with self._follower.now() as state:
            sessions = Inclusion.of(include).sessions(state)
            return frame(procedure.SCORES, (row for session in sessions for row in procedure.scores_of(session)))

    def plan(self, n: int) -> pd.DataFrame:
        """Return the first `n` rows of the allocation, with a line for each block."""
        if isinstance(n, bool) or not isinstance(n, Integral) or not 0 <= int(n) <= 100_000:
            raise OzError(f"plan takes the number of participants, such as 24, and {n!r} is not one.")
        design = self._design()
        rows = (plan_row(design, number) for number in range(1, n + 1))
        return frame(
            procedure.PLAN,
            (procedure.PlanRow(row, at, block) for row in rows for at, block in enumerate(row.blocks, 1)),
        )

    def events(self, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each event in the log, also of the sessions and blocks that do not count."""
        return frame(EVENTS, self._rows(Inclusion.of(include).listing(), None))

    def cells(self, seq: int | None = None, *, include: Include = ()) -> pd.DataFrame:
        """Return one row for each cell of each block's notebook, replayed from the log, or as far as event `seq`."""
        if not isinstance(seq, Integral | None):
            raise OzError(f"seq is the number of an event, from events(), and {seq!r} is not one.")
        blocks = defaultdict[tuple[str | None, int | None], list[EventRow]](list)
        for row in self._rows(Inclusion.of(include), NOTEBOOK_EVENTS):
            if seq is None or row.event.seq <= seq:
                blocks[row.event.session, row.place.block].append(row)
        notebooks = (
            (rows[-1].place, notebook)
            for rows in blocks.values()
            for notebook in replay(r.event for r in rows).values()
        )
        return frame(
            CELLS,
            (
                CellRow(place, notebook.name, at, cell)
                for place, notebook in notebooks
                for at, cell in enumerate(notebook.cells.values(), 1)
            ),
        )

    def _design(self) -> StudyDesign:
        with self._follower.now() as state:
            return design_of(state)

    def _rows(self, inclusion: Inclusion, bodies: Iterable[type[Body]] | None) -> Iterator[EventRow]:
        """Yield the events of these types that count. With None, yield every event, the study's own included."""
        with self._follower.now() as state:
            sessions, last = {session.id: session for session in inclusion.sessions(state)}, state.position
        kinds = None if bodies is None else [body.kind for body in bodies]
        for event in self._follower.source.events(0, last, only=kinds):
            if event.session is None or event.session in sessions:
                place = place_at(sessions.get(event.session or ""), event.seq)
                if bodies is None or inclusion.takes_block(place.block, counted=place.counted):
                    yield EventRow(place, event)


def turn_rows(state: State, inclusion: Inclusion) -> list[TurnRow]:
    return sorted((turn_row(*pair) for pair in inclusion.turns(state)), key=lambda row: row.turn.seq)


def _block_rows(session: SessionState, events: list[EventRow]) -> Iterator[BlockRow]:
    for block in blocks_of(session):
        turns = [
            turn
            for turn in session.turns.values()
            if TurnPlacement.of(turn).block == block.number and turn.seq > block.entered
        ]
        own = [row for row in events if row.place.block == block.number and row.event.seq > block.entered]
        traced = (
            session.status != "withdrawn"
            and "edits" in RecordSettings.of(turns[-1].settings if turns else session.settings).record
        )
        yield BlockRow(
            Placement(session, block.number, block.condition, block.task_name),
            block,
            [attempt for attempt in progress_of(session).blocks if attempt.number == block.number] or [block],
            turns,
            authorship(row.event.body for row in own) if traced else None,
            [suggestion.status for suggestion in activity.suggestions_of(own)],
        )
