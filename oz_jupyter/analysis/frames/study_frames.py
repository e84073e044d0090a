"""A study's frames, each current as of the call."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from oz_jupyter.analysis.frames.columns.blocks import BLOCKS, SCALES, AskedScale, scales_of, score_columns
from oz_jupyter.analysis.frames.columns.cells import CELLS, cell_rows
from oz_jupyter.analysis.frames.columns.events import CODE_EVENTS, EVENTS, OF_CODE, EventRun, code_runs
from oz_jupyter.analysis.frames.columns.project import FILE_CHANGES, FILE_LINES, RUNS
from oz_jupyter.analysis.frames.columns.sessions import SESSIONS
from oz_jupyter.analysis.frames.columns.tool_calls import TOOL_CALLS
from oz_jupyter.analysis.frames.columns.turns import DRAFTS, TURNS
from oz_jupyter.analysis.frames.dataframe import TEXT, frame, from_arrow
from oz_jupyter.analysis.frames.derived import DerivedRows
from oz_jupyter.analysis.frames.event_frames import event_frame
from oz_jupyter.analysis.frames.factor_columns import add_factors
from oz_jupyter.analysis.frames.follower import Follower
from oz_jupyter.analysis.frames.row_cache import COUNTED, lines_of
from oz_jupyter.core.columns import FrameTable
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.report import were
from oz_jupyter.features.activity.frames import PERMISSIONS
from oz_jupyter.features.annotation.feature import LABELS
from oz_jupyter.features.attachments.frames import ATTACHMENTS
from oz_jupyter.features.completions.frames import SUGGESTIONS
from oz_jupyter.features.procedure.design.counterbalance import plan_row
from oz_jupyter.features.procedure.design.procedure import PRACTICE
from oz_jupyter.features.procedure.design.study import StudyDesign, design_of
from oz_jupyter.features.procedure.frames import ANSWERS, PLAN, SCORES, PlanRow
from oz_jupyter.features.procedure.inclusion import Include, Inclusion, SessionSummary
from oz_jupyter.features.promotion.frames import AUTOMATION
from oz_jupyter.features.promotion.standings import leading, standings
from oz_jupyter.features.reruns.feature import RERUNS
from oz_jupyter.features.think_aloud.frames import RECORDINGS, TRANSCRIPT
from oz_jupyter.features.training.frames import DRILLS, attempts_of
from oz_jupyter.features.training.state import Training
from oz_jupyter.log.reading import OWN, LogReader
from oz_jupyter.progress import counted, notices


class Frames:
    """A study's DataFrames, with the rows that count. `include` adds "pilot", "withdrawn", "excluded" and so on."""

    def __init__(self, source: LogReader) -> None:
        self._follower = Follower(source)
        self._derived = DerivedRows(source)

    def turns(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each turn: a message, its draft and its reply.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.turns()[["participant", "prompt", "reply"]]
        """
        return self._frame(TURNS, include)

    def drafts(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each attempt at a draft, and for each review or check of a draft.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.drafts().query("sent")
        """
        return self._frame(DRAFTS, include)

    def tool_calls(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each call of a tool.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.tool_calls().tool.value_counts()
        """
        return self._frame(TOOL_CALLS, include)

    def permissions(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each request for permission, with its answer and the time taken to decide.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.permissions()
        """
        return self._frame(PERMISSIONS, include)

    def attachments(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each image or file that went with a message or a reply.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.attachments()[["session", "turn", "name", "type", "size"]]
        """
        return self._frame(ATTACHMENTS, include)

    def code_events(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each edit, run, result, copy and paste in a participant's notebook.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.code_events().kind.value_counts()
        """
        inclusion = Inclusion.of(include)

        def choose(runs: Iterable[EventRun]) -> Iterator[EventRun]:
            return (run for run in code_runs(runs) if inclusion.takes_block(run.span.block, counted=run.span.counted))

        with self._derived.now() as derived:
            return self._with_factors(event_frame(derived, CODE_EVENTS, self._counted(inclusion), OF_CODE, choose))

    def file_changes(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each file in each change to a project.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.file_changes()[["path", "by", "added", "removed"]]
        """
        return self._frame(FILE_CHANGES, include)

    def file_lines(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each line of the changed files in each final project, with who wrote it.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.file_lines()
        """
        return self._frame(FILE_LINES, include)

    def runs(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each command that was run on a project.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.runs()
        """
        return self._frame(RUNS, include)

    def recordings(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each take of the microphone or the screen, and for each gap in them.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.recordings().groupby(["source", "status"]).seconds.sum()
        """
        return self._frame(RECORDINGS, include)

    def transcript(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each thing that was said while thinking aloud, as far as `transcribe` has got.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.transcript()[["participant", "block_s", "speech"]]
        """
        if owed := (~self._frame(RECORDINGS, include).transcribed.dropna()).sum():
            print(f"{were(owed, 'take')} left out, with no transcript yet. Call study.transcribe().", file=notices())
        return self._frame(TRANSCRIPT, include)

    def suggestions(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each request for an inline completion.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.suggestions()
        """
        return self._frame(SUGGESTIONS, include)

    def labels(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each label that a coder gave a turn.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.labels().label.value_counts()
        """
        return self._frame(LABELS, include)

    def reruns(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each draft that `rerun` asked for, beside the real reply.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.reruns()
        """
        return self._frame(RERUNS, include).sort_values("run", kind="stable", ignore_index=True)

    def drills(self) -> pd.DataFrame:
        """Return a row for each finished attempt at a drill, and for each paired round of a class.

        Example:
            study.drills()
        """
        with self._follower.now() as state:
            return frame(DRILLS, attempts_of(Training.of(state)))

    def automation(self) -> pd.DataFrame:
        """Return a row for each kind of request, with its level and any change that Oz proposes.

        It goes by the settings of the latest session that has `promote`.

        Example:
            study.automation()
        """
        with self._follower.now() as state:
            latest = leading(state)
            return frame(AUTOMATION, standings(state, latest) if latest else [])

    def sessions(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each session. The column `left_out` marks those that the other frames leave out.

        Args:
            include: What else to list, such as "practice" or "bot".

        Example:
            study.sessions()[["participant", "status", "left_out"]]
        """
        inclusion = Inclusion.of(include)
        with self._derived.now() as derived:
            rows, left_out = self._chosen(derived.of(SESSIONS), inclusion.listing()), self._left_out(inclusion)
        reasons = pd.array(list(map(left_out.get, rows["session"].to_pylist())), TEXT)
        return self._with_factors(from_arrow(SESSIONS, rows, left_out=reasons))

    def blocks(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each block of each session, with a column for each questionnaire score.

        A score that is asked for once in a day or a session is repeated in each of its blocks.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.blocks()[["participant", "condition", "task", "success"]]
        """
        inclusion = Inclusion.of(include)
        with self._derived.now() as derived:
            rows, scores, scales = (self._chosen(derived.of(table), inclusion) for table in (BLOCKS, SCORES, SCALES))
            asked = [*scales_of(design_of(derived.study)), *map(AskedScale._make, _tuples(scales, "scale", "when"))]
        blocks, places = from_arrow(BLOCKS, rows), _tuples(rows, "session", "block", "day")
        given = {
            (scale, when, session, {"block": block, "day": day}.get(when)): score
            for scale, when, session, block, day, score in _tuples(
                scores, "scale", "when", "session", "block", "day", "score"
            )
        }
        for name, scale in score_columns(asked).items():
            keys = ((*scale, session, {"block": block, "day": day}.get(scale.when)) for session, block, day in places)
            blocks[name] = pd.Series(list(map(given.get, keys)), dtype="float64")
        return self._with_factors(blocks)

    def answers(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each item of each form that was sent. A skipped item has no value.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.answers()
        """
        return self._frame(ANSWERS, include)

    def scores(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each scale of each form that was sent.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.scores().groupby(["scale", "condition"]).score.mean()
        """
        return self._frame(SCORES, include)

    def plan(self, n: int) -> pd.DataFrame:
        """Return the conditions and tasks that the first participants get, with a row for each block.

        Args:
            n: The number of participants.

        Example:
            study.plan(4).pivot(index="row", columns="position", values="condition")
        """
        if isinstance(n, bool) or not isinstance(n, Integral) or not 0 <= int(n) <= 100_000:
            raise OzError(f"plan takes the number of participants, such as 24, and {n!r} is not one.")
        design = self._design()
        rows = (plan_row(design, number) for number in range(1, n + 1))
        blocks = (
            PlanRow(row, at, block, design.procedure.day_of(at))
            for row in rows
            for at, block in enumerate(row.blocks, 1)
        )
        return self._with_factors(frame(PLAN, blocks))

    def events(self, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each event in the log, also of the sessions and blocks that do not count.

        Args:
            include: What else to list, such as "practice" or "bot".

        Example:
            study.events().query("kind == 'turn.asked'")
        """
        with self._derived.now() as derived:
            sessions = [OWN, *self._counted(Inclusion.of(include).listing())]
            return self._with_factors(event_frame(derived, EVENTS, sessions))

    def cells(self, seq: int | None = None, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each cell of each block's notebook, rebuilt from the log.

        Args:
            seq: The number of an event in `events()`, to get the cells as they were then. By default it is the last.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.cells()
        """
        if not isinstance(seq, Integral | None):
            raise OzError(f"seq is the number of an event, from events(), and {seq!r} is not one.")
        inclusion = Inclusion.of(include)
        repeated = inclusion.takes_block(None, counted=False)
        if seq is None and not repeated:
            return self._frame(CELLS, inclusion.named)
        with self._derived.now() as derived:
            begun = [name for name in self._counted(inclusion) if seq is None or derived.heads[name].first <= seq]
            lines = {
                name: lines_of(CELLS, cell_rows(derived.record(name), seq, repeated=repeated), derived.heads[name])
                for name in counted(begun, "session")
            }
            return self._with_factors(from_arrow(CELLS, self._chosen(derived.parsed(CELLS, lines), inclusion)))

    def _design(self) -> StudyDesign:
        with self._derived.now() as derived:
            return design_of(derived.study)

    def _frame(self, table: FrameTable[Any], include: Include) -> pd.DataFrame:
        inclusion = Inclusion.of(include)
        with self._derived.now() as derived:
            return self._with_factors(from_arrow(table, self._chosen(derived.of(table), inclusion)))

    def _with_factors(self, rows: pd.DataFrame) -> pd.DataFrame:
        with self._derived.now() as derived:
            if (design := design_of(derived.study)).factors:
                add_factors(rows, design, dict(_tuples(derived.of(SESSIONS), "session", "group")))
        return rows

    def _left_out(self, inclusion: Inclusion) -> dict[str, str]:
        rows = _tuples(self._derived.of(SESSIONS), "session", "participant", "purpose", "excluded", "status")
        return inclusion.reasons(
            {row[0]: SessionSummary(row[1], row[2], row[3], row[4] == "withdrawn") for row in rows}
        )

    def _counted(self, inclusion: Inclusion) -> list[str]:
        left_out = self._left_out(inclusion)
        return [name for name in self._derived.heads if name not in left_out]

    def _chosen(self, rows: pa.Table, inclusion: Inclusion) -> pa.Table:
        unwanted = pc.is_in(rows["session"], pa.array(list(self._left_out(inclusion)), pa.large_string()))
        if "block" in rows.column_names and not inclusion.takes_block(PRACTICE):
            unwanted = pc.or_(unwanted, pc.equal(rows["block"], PRACTICE).fill_null(False))
        if not inclusion.takes_block(None, counted=False):
            unwanted = pc.or_(unwanted, pc.invert(rows[COUNTED]))
        return rows.filter(pc.invert(unwanted)) if pc.any(unwanted).as_py() else rows


def _tuples(rows: pa.Table, *columns: str) -> list[tuple[Any, ...]]:
    return list(zip(*(rows[name].to_pylist() for name in columns), strict=True))
