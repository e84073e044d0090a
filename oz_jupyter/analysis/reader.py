"""`Analysis`: all that can be done with a study's log and no engine."""

from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from oz_jupyter.analysis.display.summaries import of_study
from oz_jupyter.analysis.frames.export import write_folder
from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.analysis.report.statement import Markdown, statement
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.hints import did_you_mean
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.procedure.design.study import design_of
from oz_jupyter.features.procedure.inclusion import ALL_INCLUDED, Include, Inclusion
from oz_jupyter.features.project.changes import whole
from oz_jupyter.features.project.history import files_after
from oz_jupyter.log.reading import LogReader
from oz_jupyter.progress import progress

if TYPE_CHECKING:
    from oz_jupyter.analysis.charts.plots import Chart
    from oz_jupyter.analysis.report.html_report import ReportFiles

_CHARTS = ("latency", "automation", "scores", "learning", "timeline")
EXPORTS = (
    *("turns", "drafts", "tool_calls", "code_events", "suggestions", "cells", "blocks", "answers", "scores"),
    *("sessions", "events", "file_changes", "file_lines", "runs", "permissions"),
    *("labels", "reruns", "drills", "codebook"),
)


class Analysis(Frames):
    """A study's frames, statistics, charts and reports. SciPy and Altair are slow to load, so imports are late."""

    def __init__(self, source: LogReader) -> None:
        super().__init__(source)
        self._results: tuple[int, dict[str, pd.DataFrame]] = (0, {})

    def __repr__(self) -> str:
        return f"<Study {self._follower.source.folder.name}, read only>"

    def _repr_html_(self) -> str:
        with self._derived.now() as derived:
            everybody, left_out = self.sessions(include=ALL_INCLUDED), self._left_out(Inclusion())
            sessions = everybody.assign(left_out=everybody.session.map(left_out))
            return of_study(derived.log.folder.name, design_of(derived.study), sessions, self.turns())

    def codebook(self) -> pd.DataFrame:
        """Return a row for each column of each frame, with its type and meaning.

        Example:
            study.codebook().query("frame == 'turns'")
        """
        from oz_jupyter.analysis.codebook import codebook

        with self._derived.now() as derived:
            return codebook(design_of(derived.study))

    @progress("Reading the study")
    def statement(self) -> Markdown:
        """Return a text for an ethics board, on what this study records and where it sends data.

        Example:
            study.statement()
        """
        design = self._design()
        with self._follower.now() as state:
            return Markdown(statement(design, state))

    def measures(self, by: str | None = "condition", *, include: Include = ()) -> pd.DataFrame:
        """Return summary figures, such as waits and success rates, each with the number that it is based on.

        Args:
            by: What to split by: "condition", "group", "task", "participant", "session", "block" or None.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.measures(by="task")
        """
        from oz_jupyter.analysis.stats.measures import measures

        named = sorted(Inclusion.of(include).named)

        def make() -> pd.DataFrame:
            turns, drafts, blocks = (frame(include=named) for frame in (self.turns, self.drafts, self.blocks))
            return measures(turns, drafts, blocks, by)

        return self._remembered(make, "measures", by, named)

    @progress("Testing")
    def compare(
        self,
        measures: str | Iterable[str],
        data: pd.DataFrame | None = None,
        *,
        by: str = "condition",
        test: str = "t",
        include: Include = (),
    ) -> pd.DataFrame:
        """Test each pair of conditions, and return a row for each measure and pair.

        The tests use each participant's mean, and are paired where the design is. Holm's correction covers the table.

        Args:
            measures: One or more numeric columns of `blocks()` or `turns()`, or of `data`.
            data: Your own table, with the columns participant and condition.
            by: The column that holds what is compared. In a mixed design, "group" compares the `between` conditions.
            test: "t" for t tests, or "rank" for Wilcoxon and Mann-Whitney tests.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.compare("latency_s")
        """
        from oz_jupyter.analysis.stats.compare import compare

        names = list(measures) if isinstance(measures, Iterable) and not isinstance(measures, str) else measures
        named = sorted(Inclusion.of(include).named)
        make = partial(compare, self, names, data, by, test, named)
        return self._remembered(make, "compare", names, by, test, named) if data is None else make()

    @progress("Testing")
    def detectability(self, *, include: Include = ()) -> pd.DataFrame:
        """Test whether a reply's wait or length shows that it was written by hand, reviewed or automatic.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.detectability()
        """
        from oz_jupyter.analysis.stats.detectability import detectability

        return detectability(self.turns(include=include))

    @progress("Testing")
    def readiness(self, threshold: float = 0.8, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each kind of request, with how often its drafts were good enough to send unedited.

        Args:
            threshold: The share of unedited drafts that the lower 95% bound must reach, for the kind to be ready.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.readiness(threshold=0.9)
        """
        from oz_jupyter.analysis.stats.readiness import readiness

        return readiness(self.turns(include=include), self.drafts(include=include), threshold)

    @progress("Testing")
    def agreement(self, level: str = "nominal", *, include: Include = ()) -> pd.DataFrame:
        """Return Cohen's kappa for each pair of coders and Krippendorff's alpha for all, for each scheme of labels.

        Args:
            level: The labels' level of measurement: "nominal", "ordinal", "interval" or "ratio".
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.agreement()
        """
        from oz_jupyter.analysis.stats.agreement import agreement

        return agreement(self.labels(include=include), level)

    @progress("Drawing")
    def chart(self, name: str, session: str | None = None, *, include: Include = ()) -> "Chart":
        """Return an Altair chart. Its `save("figure.svg")` writes it to a file.

        Args:
            name: "latency", "automation", "scores", trainees' "learning", or one session's "timeline".
            session: The id of the one session to draw. A timeline needs it.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.chart("timeline", "P01")
        """
        from oz_jupyter.analysis.charts import plots, timeline

        if name not in _CHARTS:
            raise unknown("chart", name, _CHARTS)
        if name == "learning":
            return plots.learning(self.drills())
        if name == "timeline":
            with self._follower.now() as state:
                known, kinds = self._session(state, session), [body.kind for body in timeline.OF_LANES]
                events = self._follower.source.events(0, state.position, only=kinds, session=known.id)
                return plots.timeline(timeline.marks(known, events), known.id)
        if session is not None:  # A session that is asked for by name has its rows, whether or not it counts.
            with self._follower.now() as state:
                known = self._session(state, session)
            include = Inclusion.of(include).named | {known.purpose, "withdrawn", "excluded"}
        rows = (self.scores if name == "scores" else self.turns)(include=include)
        draw = {"latency": plots.latency, "automation": plots.automation, "scores": plots.scores}[name]
        return draw(rows if session is None else rows[rows.session == str(session)])

    @progress("Writing the report")
    def report(self, path: str | PathLike[str] | None = None, *, include: Include = ()) -> "ReportFiles":
        """Write a report as one HTML file, and a draft of the method section in Markdown. Returns both paths.

        Args:
            path: The file to write, which ends in .html. By default it is named after the study.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.report("report.html")
        """
        from oz_jupyter.analysis.frames.export import file_path
        from oz_jupyter.analysis.report.html_report import report

        named = f"{self._follower.source.folder.name}-report.html" if path is None else path
        return report(self, file_path(named, (".html", ".htm")), include)

    def export(
        self,
        path: str | PathLike[str],
        frame: str = "turns",
        *,
        shareable: bool = False,
        names: Iterable[str] = (),
        include: Include = (),
    ) -> Path:
        """Write a frame to a file, and return its path.

        Args:
            path: The file to write, which ends in .parquet, .csv, .xlsx or .jsonl.
            frame: The name of the frame, such as "blocks", or "codebook".
            shareable: True replaces ids and masks e-mail addresses. Free text can still identify somebody.
            names: People's names to mask. Giving any also does all that `shareable` does.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.export("blocks.csv", "blocks", shareable=True)
        """
        from oz_jupyter.analysis.frames import export, masking

        target = export.file_path(path, export.SUFFIXES)
        if frame not in EXPORTS:
            raise unknown("frame", frame, EXPORTS)
        names = masking.listed(names)
        with progress(f"Writing {target.name}"):
            table = getattr(self, frame)(**{} if frame in ("codebook", "drills") else {"include": include})
            masker = masking.Masker(self, names) if shareable or names else None
            export.write(masker.frame(table) if masker else table, target)
        if masker:
            print(masking.NOTICE)
        return target

    def write_project(self, session: str, folder: str | PathLike[str], turn: int | None = None) -> Path:
        """Write a session's project to a new folder, and return its path.

        Args:
            session: The session's id.
            folder: The folder to make.
            turn: Writes the project as it was after this turn, or with 0 before the first. By default it is the latest.

        Example:
            study.write_project("P01", "P01-at-the-start", turn=0)
        """
        with self._follower.now() as state:
            known = self._session(state, session)
            files = whole(known, files_after(known, turn))
        return write_folder(folder, files)

    def _remembered(self, make: Callable[[], pd.DataFrame], *question: object) -> pd.DataFrame:
        """Return a copy of the last answer to this question, if nothing has been logged since."""
        with self._derived.now() as derived:
            if self._results[0] != derived.study.position:
                self._results = (derived.study.position, {})
            answers, key = self._results[1], repr(question)
            if key not in answers:
                answers[key] = make()
            return answers[key].copy()

    @staticmethod
    def _session(state: State, name: object) -> SessionState:
        if name is None:
            raise OzError('Name the session, as in chart("timeline", "P01").')
        if str(name) not in state.sessions:
            raise OzError(f"There is no session {name!r}.{did_you_mean(name, state.sessions)} See sessions().")
        return state.sessions[str(name)]
