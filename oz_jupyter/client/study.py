"""A study: a folder with one design and one log."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, get_args

import pandas as pd

from oz_jupyter.client.callbacks import Callback, Subscription
from oz_jupyter.client.classroom import Classroom, drill_name, roster_of
from oz_jupyter.client.connected_study import ConnectedStudy
from oz_jupyter.client.connection import plain
from oz_jupyter.client.link import Link, show_qr
from oz_jupyter.client.session import Session
from oz_jupyter.core.commands import Declare
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.events.sessions import Purpose
from oz_jupyter.core.record import build
from oz_jupyter.core.rules.session_setup import overridden
from oz_jupyter.core.settings.levels import BY_HAND, UNREVIEWED
from oz_jupyter.features.grading.feature import Grade
from oz_jupyter.features.imports.feature import Import, Options
from oz_jupyter.features.procedure.inclusion import Inclusion
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.promotion.commands import Move
from oz_jupyter.features.promotion.standings import leading
from oz_jupyter.features.routing.feature import RoutingSettings
from oz_jupyter.features.training.messages import Enlist, StartDrill
from oz_jupyter.features.training.state import Training
from oz_jupyter.files.paths import path_in
from oz_jupyter.progress import progress
from oz_jupyter.server.protocol import Share

if TYPE_CHECKING:
    from ipywidgets import DOMWidget


class _Default(str):
    """A default value that can be told from the same text when a caller passes it."""


_STUDY = _Default("study")


class Study(ConnectedStudy):
    """Opens the study in `folder`, which is made if it is missing.

    It attaches to the engine that owns the folder, else to this kernel's Jupyter server, else runs one in this process.
    """

    def __repr__(self) -> str:
        with self._derived.now() as derived:
            sessions, turns = len(self._counted(Inclusion())), len(self.turns())
            others = f", and {len(derived.heads) - sessions} sessions left out" * (sessions < len(derived.heads))
        return f"<Study {self._folder.name}: {sessions} sessions, {turns} turns{others}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @progress("Closing the study")
    def close(self) -> None:
        """Disconnect, and stop the engine and its agents if this object started them. The frames still work."""
        self._connection.close()
        self._function_host.close()
        if self._host:
            self._host.stop()

    def session(self, participant: str, *, sitting: int = 1, purpose: str = _STUDY, **settings: object) -> Session:
        """Start that session, or return it. Called again, it applies only the settings that changed in the call."""
        if purpose not in get_args(Purpose):
            raise unknown("purpose", purpose, get_args(Purpose))
        if not isinstance(participant, Integral | str):
            raise OzError(f'A participant id is text, such as "P01", and {participant!r} is not.')
        with self._follower.now() as state:
            typed, participant = str(participant), state.participants().of(str(participant))
        if participant not in (typed, unicodedata.normalize("NFC", typed), unicodedata.normalize("NFD", typed)):
            print(f"{typed} is taken for {participant}. For another person, use an id that differs by more than case.")
        session = build(
            Declare, {"id": "-", **plain({"participant": participant, "sitting": sitting}), "settings": {}}
        ).session
        with self._sendable(session, settings) as settings:
            said = None if purpose is _STUDY else purpose
            self._connection.request(Declare, participant=participant, sitting=sitting, purpose=said, settings=settings)
        with self._follower.now() as state:
            status, settled = state.sessions[session].status, state.sessions[session].settings
            unasked = (
                settled.level == "manual"
                and settled.backend.kind != "human"
                and not progress_of(state.sessions[session]).keys
            )
            ruled = [rule.kind for rule in RoutingSettings.of(settled).rules if rule.level in UNREVIEWED]
            differences = overridden(state, state.sessions[session], plain(settings))
            pilot = state.sessions[session].purpose == "pilot" and said is None
            withdrew = Inclusion().left_out(state).get(session) == "withdrawn"
        if status == "open" and pilot:
            print(f"Session {session} is a pilot. For a real participant, use another id.")
        elif status == "open" and withdrew:
            print(f"{participant} has withdrawn, so this sitting is left out too. If they rejoin, use another id.")
        if status != "open":
            print(f"Session {session} is {status}. To start another, pass a new participant id or sitting.")
        elif differences:
            live = ", ".join(f"{key}={value!r}" for key, value in differences.items())
            print(f"Session {session} keeps live settings that differ from this call: {live}. See session.set().")
        elif settings.keys() & {"backend", "level"} == {"backend"} and unasked:
            print(f'Session {session} is at level="manual", so its backend is not asked. Add level="review" or "auto".')
        elif ruled and settings.get("level") in BY_HAND and "rules" not in settings:
            print(f"Rules still answer {', '.join(ruled)} in session {session} unreviewed. Add rules=[] to stop that.")
        return Session(self, session)

    def set(self, **settings: object) -> None:
        """Change settings live in every session that is open."""
        with self._follower.now() as state:
            sessions = [session.id for session in state.sessions.values() if session.status == "open"]
        for session in sessions:
            try:
                Session(self, session).set(**settings)
            except OzError as error:
                raise OzError(f"Session {session} and those after it were not changed. {error}") from None

    def promote(self, kind: str) -> None:
        """Confirm the step, up or down, that `automation()` proposes for a kind of request."""
        with self._follower.now() as state:
            session = leading(state)
        if session is None:
            raise OzError("No session has the promote setting, so nothing is proposed.")
        self._connection.request(Move, session=session.id, kind=kind)

    def link(self, role: str = "participant", *, purpose: str = "study") -> Link:
        """Return the open link, which enrols whoever agrees. An "operator" or "observer" link opens every session."""
        if purpose not in ("study", "pilot"):
            raise unknown("purpose", purpose, ("study", "pilot"))
        self._design()  # A mistake in it must show before the link is handed out.
        return self._link(None, role, pilot=purpose == "pilot")

    @progress("Running tests")
    def grade(self) -> None:
        """Wait until all hidden tests and drills' checks have been run, trying again those that could not be."""
        self._connection.request(Grade)

    @progress("Rehearsing")
    def rehearse(self, n: int | None = None) -> pd.DataFrame:
        """Run `n` scripted participants and a scripted operator through the design. One row for each finding."""
        from oz_jupyter.client.rehearsal import rehearse

        return rehearse(self, n, partial(self.session, purpose="bot"))

    def import_log(
        self,
        path: str | PathLike[str],
        format: str,
        *,
        dates: str | None = None,
        timezone: str | None = None,
        speakers: Mapping[str, str] | None = None,
        prefix: str = "",
    ) -> None:
        """Add a "star", "realhumaneval" or "transcript" file. A second time adds nothing, and nor does a bad file."""
        if not isinstance(path, str | PathLike) or not str(path).isprintable():
            raise OzError(f"Give the path of the file to import. {path!r} is not one.")
        file = path_in(Path(), path)
        file = self._folder / file if not file.exists() and (self._folder / file).exists() else file.absolute()
        options = build(Options, {"dates": dates, "timezone": timezone, "speakers": speakers or {}, "prefix": prefix})
        with progress(f"Importing {file.name}"):
            said = self._connection.request(Import, path=file, format=format, options=options).text
        print(said)

    def rerun(
        self, backend: object, turns: pd.DataFrame | None = None, *, persona: str | None = None, deadline_s: float = 180
    ) -> pd.DataFrame:
        """Have another backend draft a reply to each logged message, or to those in `turns`. One row for each."""
        from oz_jupyter.client.rerun import rerun

        told = {} if persona is None else {"persona": persona}
        return rerun(self, {"backend": backend, "deadline_s": deadline_s, **told}, turns)

    def coding(
        self,
        coder: str,
        labels: Iterable[object],
        turns: pd.DataFrame | None = None,
        *,
        scheme: str = "label",
        replies: bool = True,
    ) -> "DOMWidget":
        """Return a widget to label every turn, or those in `turns`, blind to condition and to other coders."""
        from oz_jupyter.client.coding import Coding

        return Coding(self, coder, labels, turns, scheme, replies)

    def drill(self, trainee: str, drill: str | PathLike[str], *, seed: int = 1, speed: float = 1) -> Link:
        """Give one trainee a drill: one by name, a scenario file, or a session's id. Returns the link to their page."""
        student, name = roster_of([trainee], self._folder)[0], drill_name(drill, self._folder)
        url = self._connection.request(StartDrill, drill=name, trainee=student, seed=seed, speed=speed).url or ""
        return Link(url, partial(self._panel, "link", student.name, "trainee"), self._revoke)

    def classroom(
        self,
        roster: str | PathLike[str] | Iterable[str] = (),
        *,
        size: int | None = None,
        agents: int | None = None,
        token_budget: int | None = None,
    ) -> Classroom:
        """Seat a class in rooms of 2 or 3. Called again, it keeps every seat and adds whoever is new."""
        limits = {"size": size, "agents": agents, "token_budget": token_budget}
        students = roster_of(roster, self._folder)
        self._connection.request(Enlist, roster=students, **limits)
        with self._follower.now() as state:
            seated = sum(bool(student.room and not student.absent) for student in Training.of(state).students.values())
        if 0 < len(students) < seated:
            print(f"The class has {seated} students and this roster {len(students)}. Mark those who have left absent.")
        return Classroom(self)

    def operator(self) -> "DOMWidget":
        """Return the operator's panel with every session, as a widget."""
        return self._panel("operator", None)

    def on(self, kind: str, callback: Callback) -> Subscription:
        """Call `callback(event)` on a background thread for each new event of that kind, until the handle is closed.

        A later callback of the same name replaces it, so a cell can be re-run.
        """
        self._connection.require()
        return Subscription(self._connection, self._follower, kind, callback)

    def share(self, url: str | None = None) -> None:
        """Let other devices open this study's links: over the local network, or through the tunnel at `url`.

        The network's traffic is encrypted, unless `url` is this computer's own address with `http://`.
        """
        shared = self._connection.request(Share, url=url)
        assert shared.url is not None
        print(shared.text)
        show_qr(shared.url)

    def unshare(self) -> None:
        """Make links local again. A tunnel works for as long as it runs, so stop that too."""
        self._connection.request(Share, on=False)
