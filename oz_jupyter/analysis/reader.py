"""`Analysis`: all that can be done with a study's log and no engine."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from oz_jupyter.analysis.display.summaries import of_study
from oz_jupyter.analysis.frames.export import write_folder
from oz_jupyter.analysis.report.statement import Markdown, statement
from oz_jupyter.analysis.statistics import Statistics
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.hints import did_you_mean
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.study import State
from oz_jupyter.features.procedure.design.study import design_of
from oz_jupyter.features.procedure.inclusion import ALL_INCLUDED, Include, Inclusion
from oz_jupyter.features.project.changes import whole
from oz_jupyter.features.project.history import files_after
from oz_jupyter.log.session_files import SessionFiles
from oz_jupyter.log.session_folder import folder_name
from oz_jupyter.log.takes import read_take
from oz_jupyter.progress import counted, progress

if TYPE_CHECKING:
    from oz_jupyter.analysis.charts.drawing import Chart
    from oz_jupyter.analysis.report.html_report import ReportFiles

_CHARTS = ("latency", "automation", "scores", "likert", "interaction", "success", "flow", "learning", "timeline")
EXPORTS = (
    *("turns", "drafts", "tool_calls", "code_events", "suggestions", "cells", "blocks", "answers", "scores"),
    *("sessions", "events", "file_changes", "file_lines", "runs", "permissions", "attachments"),
    *("recordings", "transcript", "labels", "reruns", "drills", "codebook"),
)


class Analysis(Statistics):
    """A study's frames, statistics, charts and reports. Altair is slow to load, so imports are late."""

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

    @progress("Drawing")
    def chart(
        self, name: str, session: str | None = None, *, include: Include = (), measure: str = "time_s"
    ) -> "Chart":
        """Return an Altair chart. Its `save("figure.svg")` writes it to a file.

        Args:
            name: "latency", "automation", "scores", "likert", "interaction", "success", "flow", "learning", "timeline".
            session: The id of the one session to draw. A timeline needs it.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].
            measure: For "interaction", the column to draw.

        Example:
            study.chart("timeline", "P01")
        """
        from oz_jupyter.analysis.charts import plots, results, timeline
        from oz_jupyter.analysis.stats.flow import flow
        from oz_jupyter.analysis.stats.samples import Samples

        if name not in _CHARTS:
            raise unknown("chart", name, _CHARTS)
        if name == "learning":
            return plots.learning(self.drills())
        if name in ("interaction", "success", "flow"):
            if session is not None:
                raise OzError(f"The chart {name!r} is of all sessions. To choose a column, write measure={session!r}.")
            if name == "flow":
                return results.flow(flow(self, include))
            samples = Samples(self, [measure, "time_s"], None, include)
            return results.success(samples) if name == "success" else results.interaction(samples, measure)
        if name == "timeline":
            with self._follower.now() as state:
                known, kinds = self._session(state, session), [body.kind for body in timeline.OF_LANES]
                events = self._follower.source.events(0, state.position, only=kinds, session=known.id)
                return plots.timeline(timeline.marks(known, events), known.id)
        if session is not None:  # A session that is asked for by name has its rows, whether or not it counts.
            with self._follower.now() as state:
                known = self._session(state, session)
            include = Inclusion.of(include).named | {known.purpose, "withdrawn", "excluded"}
        rows = {"scores": self.scores, "likert": self.answers}.get(name, self.turns)(include=include)
        rows = rows if session is None else rows[rows.session == str(session)]
        if name == "likert":
            return results.likert(self._design(), rows)
        return {"latency": plots.latency, "automation": plots.automation, "scores": plots.scores}[name](rows)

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
        """Write a frame to a file, or all of them to a folder, and return its path.

        Args:
            path: The file to write, which ends in .parquet, .csv, .xlsx or .jsonl. For "all", a new folder.
            frame: The name of the frame, such as "blocks". "all" writes each as CSV, with a script for R.
            shareable: True replaces ids and masks e-mail addresses. Free text can still identify somebody.
            names: People's names to mask. Giving any also does all that `shareable` does.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.export("blocks.csv", "blocks", shareable=True)
        """
        from oz_jupyter.analysis.frames import export, masking
        from oz_jupyter.analysis.frames.r_script import r_script

        target = export.new_folder(path) if frame == "all" else export.file_path(path, export.SUFFIXES)
        if frame not in (*EXPORTS, "all"):
            raise unknown("frame", frame, (*EXPORTS, "all"))
        files = {name: target / f"{name}.csv" for name in EXPORTS} if frame == "all" else {frame: target}
        names = masking.listed(names)
        with progress(f"Writing {target.name}"):
            masker = masking.Masker(self, names) if shareable or names else None
            for name, file in files.items():
                table = getattr(self, name)(**{} if name in ("codebook", "drills") else {"include": include})
                # Masking the codebook would garble the names of columns.
                export.write(masker.frame(table) if masker and name != "codebook" else table, file)
            if frame == "all":  # Last, so that a folder which has it has the rest.
                with export.output_file(target / "load.R") as script:
                    script.write_text(r_script(self._design()), encoding="utf-8")
        if masker:
            print(masking.NOTICE)
        return target

    def attachment(self, row: object) -> bytes:
        """Return the bytes of an attachment.

        Args:
            row: One row of `attachments()`.

        Example:
            contents = [study.attachment(row) for row in study.attachments().itertuples()]
        """
        row = row.iloc[0] if isinstance(row, pd.DataFrame) and len(row) == 1 else row
        session, sha256 = (getattr(row, key, None) for key in ("session", "sha256"))
        if not isinstance(session, str) or not isinstance(sha256, str):
            raise OzError("Give one row of attachments(), such as study.attachments().iloc[0].")
        return SessionFiles(self._follower.source.folder, session).read(sha256)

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

    def write_recordings(self, folder: str | PathLike[str], *, include: Include = ()) -> Path:
        """Write each take of the microphone or the screen to a new folder, and return its path.

        Args:
            folder: The folder to make. Each file is named by its session, its block and when it began.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.write_recordings("recordings")
        """
        from oz_jupyter.analysis.frames import export

        target, takes = export.new_folder(folder), self.recordings(include=include).dropna(subset="take")
        with progress(f"Writing {target.name}"):
            for take in counted(takes.to_dict("records"), "take"):
                began = f"{take['started_at']:%Y%m%dT%H%M%S.%f}"[:-3]
                name = f"block{take['block']}-{began}Z-{take['source']}.{take['type'].partition('/')[2]}"
                with export.output_file(target / folder_name(take["session"]) / name, private=True) as file:
                    file.write_bytes(read_take(self._follower.source.folder, take["session"], take["take"]))
        return target

    @staticmethod
    def _session(state: State, name: object) -> SessionState:
        if name is None:
            raise OzError('Name the session, as in chart("timeline", "P01").')
        if str(name) not in state.sessions:
            raise OzError(f"There is no session {name!r}.{did_you_mean(name, state.sessions)} See sessions().")
        return state.sessions[str(name)]
