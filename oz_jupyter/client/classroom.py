"""A class of students in rooms."""

import html
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import pandas as pd
import segno

from oz_jupyter.analysis.frames import export
from oz_jupyter.analysis.frames.dataframe import typed
from oz_jupyter.analysis.frames.gradebook import gradebook, marks
from oz_jupyter.client.connected_study import ConnectedStudy
from oz_jupyter.client.setting_keywords import SettingKeywords
from oz_jupyter.client.takes_settings import takes_settings
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.links import split_link
from oz_jupyter.features.training.classroom import next_roles, rooms_now
from oz_jupyter.features.training.events import Student
from oz_jupyter.features.training.messages import Enlist, Manage, Regrade, StartDrill, StartRound
from oz_jupyter.features.training.service.roster import read_roster, student_of, tidy
from oz_jupyter.features.training.state import Training
from oz_jupyter.files.paths import path_in
from oz_jupyter.server.addresses import LOOPBACK

if TYPE_CHECKING:
    from ipywidgets import DOMWidget

_STYLE = """
body { display: grid; grid-template-columns: 1fr 1fr; font: 14px/1.4 system-ui, sans-serif }
section { display: flex; gap: 12px; padding: 12px; border: 1px dashed #888; break-inside: avoid; min-width: 0 }
img { width: 120px; height: 120px } h2 { margin: 0; font-size: 18px } p { margin: 4px 0 }
a { color: inherit; font: 12px monospace; word-break: break-all }
"""


def roster_of(roster: object, folder: Path) -> list[Student]:
    if isinstance(roster, str | PathLike):
        path = path_in(Path(), roster)
        return read_roster(folder / path if not path.exists() and (folder / path).exists() else path)
    names = list(roster) if isinstance(roster, Iterable) and not isinstance(roster, pd.DataFrame) else [None]
    if not all(isinstance(name, str) for name in names):
        raise OzError('A roster is a file with a column of names, or a list such as ["Ada", "Grace"].')
    return [student_of(tidy(str(name))) for name in names]


def drill_name(drill: object, folder: Path) -> str:
    if not isinstance(drill, str | PathLike):
        raise OzError(f"A drill is a name, a .toml file or a session's id, and {drill!r} is none of them.")
    # In a notebook, a path may as well start from the notebook's own folder.
    own = str(drill).lower().endswith(".toml") and not (folder / drill).exists()
    return str(path_in(Path(), drill).resolve() if own else drill)


def _hint(link: str) -> str:
    if (parts := split_link(link)) and parts.pin:
        return "<p>In a browser, stop typing at the last dash. It warns once: choose Advanced, then proceed.</p>"
    return ""


class Classroom:
    """A class of students in rooms, with its drills, rounds and marks. `study.classroom` returns it."""

    def __init__(self, study: ConnectedStudy) -> None:
        self._study = study
        self._request = study._connection.request

    def __repr__(self) -> str:
        with self._study._follower.now() as state:
            rooms = [student.room for student in Training.of(state).students.values() if student.room]
            return f"<Classroom: {len(rooms)} students in {len(set(rooms))} rooms, round {Training.of(state).round}>"

    def seats(self) -> pd.DataFrame:
        """Return a row for each student: their private link, and their room and role in this round or the next.

        Example:
            classroom.seats()
        """
        links = self._request(Enlist, roster=[]).links or {}
        with self._study._follower.now() as state:
            training = Training.of(state)
            roles = {name: role for room in next_roles(training).values() for name, role in room.items()}
            for name in training.students:
                if (run := training.current(name)) and run.terms.room:
                    roles[name] = run.terms.seats[name]
            rooms = rooms_now(training).items()
            rows = [(name, room, roles.get(name), links[name]) for name, room in rooms if room and name in links]
        return typed(rows, name="text", room="int", role="text", link="text")

    def handout(self, path: str | PathLike[str]) -> Path:
        """Write a page to print and cut up, with each student's link and its QR code. Returns its path.

        Args:
            path: The file to write, which ends in .html. Keep it private.

        Example:
            classroom.handout("seats.html")
        """
        target, seats = export.file_path(path, (".html", ".htm")), self.seats()
        with self._study._follower.now() as state:
            students = Training.of(state).students.values()
            ids = {who.name: " · ".join(filter(None, (who.id, who.email, who.username))) for who in students}
        cards = "".join(
            f'<section><img alt="QR code" src="{segno.make_qr(link).svg_data_uri(scale=4, light="white")}"><div>'
            f"<h2>{html.escape(name)}</h2><p>{html.escape(ids[name])}</p>"
            f"<p>Room {room}, unless your page says otherwise. This link is yours alone.</p>"
            f'<a href="{html.escape(link)}">{html.escape(link)}</a>{_hint(link)}</div></section>'
            for name, room, link in zip(seats.name, seats.room, seats.link, strict=True)
        )
        with export.output_file(target, private=True) as partial:
            page = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Seats</title><style>{_STYLE}</style>'
            partial.write_text(page + cards, encoding="utf-8")
        if seats.link.str.contains(f"//{LOOPBACK}:", regex=False).any():
            print("These links work on this computer only. Share the study, and write the handout again.")
        return target

    def board(self) -> "DOMWidget":
        """Return the instructor's board, as a widget.

        Example:
            classroom.board()
        """
        return self._study._panel("board", None)

    def start(self, drill: str | PathLike[str], *, seed: int = 1, speed: float = 1) -> None:
        """Give everybody who is present the same drill, in place of what they were doing.

        Args:
            drill: The name of a drill, a scenario's .toml file, or the id of a session to replay.
            seed: Picks which turns have a fault.
            speed: 2 halves the pauses between messages.

        Example:
            classroom.start("first-replies")
        """
        self._request(StartDrill, drill=drill_name(drill, self._study._folder), seed=seed, speed=speed)

    @takes_settings
    def next_round(self, brief: str = "", **settings: Unpack[SettingKeywords]) -> None:
        """End what is under way, and start a round in which students play participant and operator for each other.

        Each role goes to whoever has had it least.

        Args:
            brief: Instructions for the students.
            **settings: Settings for this round, on top of those in study.toml. The level is "manual" unless you set it.

        Example:
            classroom.next_round("Ask for help with a bug.", level="review")
        """
        self._request(StartRound, brief=brief, settings=settings)

    def end(self) -> None:
        """End the drill or round, so that everybody gets their feedback.

        Example:
            classroom.end()
        """
        self._request(Manage, action="end")

    def absent(self, name: str, absent: bool = True) -> None:
        """Leave a student out of later drills and rounds.

        Args:
            name: The student's name, as in `seats()`.
            absent: False takes the student back.

        Example:
            classroom.absent("Student 2")
        """
        self._request(Manage, action="absent" if absent else "present", text=name)

    def marks(self) -> pd.DataFrame:
        """Return a row for each turn of each finished attempt. `right` is missing until the turn is judged.

        Example:
            classroom.marks()
        """
        with self._study._follower.now() as state:
            return marks(Training.of(state))

    def judge(self, session: str, turn: int, right: bool, note: str = "") -> None:
        """Set or change the mark of a turn in `marks()`.

        Args:
            session: The row's session.
            turn: The row's turn.
            right: Whether the reply was right.
            note: Feedback, which the student sees.

        Example:
            row = classroom.marks().iloc[0]
            classroom.judge(row.session, row.turn, False, "The reply came too late.")
        """
        self._request(Regrade, session=session, turn=turn, right=right, note=note)

    def gradebook(self, path: str | PathLike[str] | None = None) -> pd.DataFrame:
        """Return a row for each student, with their first and best score at each drill.

        Args:
            path: A file to write it to as well, such as a .csv or .xlsx.

        Example:
            classroom.gradebook("gradebook.xlsx")
        """
        with self._study._follower.now() as state:
            book = gradebook(Training.of(state))
        if path is not None:
            export.write(book, export.file_path(path, export.SUFFIXES))
        return book
