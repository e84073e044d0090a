"""A study: a folder with one design and one log."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack, get_args

import pandas as pd

from oz_jupyter.client.callbacks import Callback, Subscription
from oz_jupyter.client.classroom import Classroom, drill_name, roster_of
from oz_jupyter.client.connected_study import ConnectedStudy
from oz_jupyter.client.connection import plain
from oz_jupyter.client.link import Link, show_qr
from oz_jupyter.client.session import Session
from oz_jupyter.client.setting_keywords import SettingKeywords
from oz_jupyter.client.takes_settings import takes_settings
from oz_jupyter.core.commands import Declare
from oz_jupyter.core.errors import OzError, unknown
from oz_jupyter.core.events.sessions import Purpose
from oz_jupyter.core.record import build
from oz_jupyter.core.rules.session_setup import overridden
from oz_jupyter.core.settings.levels import BY_HAND, UNREVIEWED
from oz_jupyter.features.grading.feature import Grade
from oz_jupyter.features.imports.feature import Import, Options
from oz_jupyter.features.procedure.inclusion import Include, Inclusion
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.promotion.commands import Move
from oz_jupyter.features.promotion.standings import leading
from oz_jupyter.features.routing.feature import RoutingSettings
from oz_jupyter.features.think_aloud.messages import TranscribeTakes
from oz_jupyter.features.training.messages import Enlist, StartDrill
from oz_jupyter.features.training.state import Training
from oz_jupyter.files.paths import path_in
from oz_jupyter.progress import counted, progress
from oz_jupyter.server.protocol import GetAddress, Share

if TYPE_CHECKING:
    from ipywidgets import DOMWidget


class _Default(str):
    """A default value that can be told from the same text when a caller passes it."""


_STUDY = _Default("study")


class Study(ConnectedStudy):
    """Open a study, to run sessions and read their data.

    In JupyterLab the study runs in the Jupyter server, so its sessions go on while a cell runs or the kernel restarts.
    If the study is running already, this connects to it. Otherwise it runs in this process.

    Args:
        folder: The study's folder, which is made if it is missing.

    Example:
        study = oz.Study("pilot")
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
        """Disconnect from the study. The frames can still be read.

        If this object started the study, the study and its agents stop too. A `with` block calls this at its end.

        Example:
            study.close()
        """
        self._connection.close()
        self._function_host.close()
        if self._host:
            self._host.stop()

    @takes_settings
    def session(
        self, participant: str, *, sitting: int = 1, purpose: str = _STUDY, **settings: Unpack[SettingKeywords]
    ) -> Session:
        """Start a participant's session, or return it if it exists.

        Calling it again applies only the settings that changed in the call, so a cell is safe to run twice.

        Args:
            participant: The participant's id, such as "P01".
            sitting: 2 for the same person's second visit, and so on.
            purpose: "study", "pilot", "practice" or "bot". Only the first counts in the results, though pilots count
                until the study has a participant. It cannot be changed later.
            **settings: Settings for this session, on top of those in study.toml.

        Example:
            session = study.session("P02", backend="rehearsal", level="review", persona="Be brief.")
        """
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
        with self._sendable(session, dict(settings)) as sendable:
            said = None if purpose is _STUDY else purpose
            self._connection.request(Declare, participant=participant, sitting=sitting, purpose=said, settings=sendable)
        with self._follower.now() as state:
            status, settled = state.sessions[session].status, state.sessions[session].settings
            unasked = (
                settled.level == "manual"
                and settled.backend.kind != "human"
                and not progress_of(state.sessions[session]).keys
            )
            ruled = [rule.kind for rule in RoutingSettings.of(settled).rules if rule.level in UNREVIEWED]
            differences = overridden(state, state.sessions[session], plain(sendable))
            pilot = state.sessions[session].purpose == "pilot" and said is None
            withdrew = Inclusion().left_out(state).get(session) == "withdrawn"
        if status == "open" and pilot:
            print(f"Session {session} is a pilot. For a real participant, use another id.")
        elif status == "open" and withdrew:
            print(f"{participant} has withdrawn, so this session is left out too. If they rejoin, use another id.")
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

    @takes_settings
    def set(self, **settings: Unpack[SettingKeywords]) -> None:
        """Change settings in every open session, at once.

        Args:
            **settings: The settings to change.

        Example:
            study.set(level="manual")
        """
        with self._follower.now() as state:
            sessions = [session.id for session in state.sessions.values() if session.status == "open"]
        for session in sessions:
            try:
                Session(self, session).set(**settings)
            except OzError as error:
                raise OzError(f"Session {session} and those after it were not changed. {error}") from None

    def promote(self, kind: str) -> None:
        """Confirm the change of level, up or down, that `automation()` proposes for a kind of request.

        Args:
            kind: The kind of request, as it is named in `rules`.

        Example:
            study.promote("greeting")
        """
        with self._follower.now() as state:
            session = leading(state)
        if session is None:
            raise OzError("No session has the promote setting, so nothing is proposed.")
        self._connection.request(Move, session=session.id, kind=kind)

    def link(self, role: str = "participant", *, purpose: str = "study", app: str | None = None) -> Link:
        """Return a link to the whole study. Whoever has the link needs no login.

        Args:
            role: "participant" for the open link, which gives a session to everybody who consents. An "operator" or
                "observer" link shows every session.
            purpose: "study", or "pilot" for an open link whose sessions are pilots.
            app: The address of [your own web app](embedding.md), for a participant's link to open.

        Example:
            study.link("observer")
        """
        if purpose not in ("study", "pilot"):
            raise unknown("purpose", purpose, ("study", "pilot"))
        self._design()  # A mistake in it must show before the link is handed out.
        return self._link(None, role, pilot=purpose == "pilot", app=app)

    def embed_url(self) -> str:
        """Return the address of this study's embed.js, for the script tag of [your own web app](embedding.md).

        It is no secret. It changes with `share`, as links do.

        Example:
            study.embed_url()
        """
        return f"{self._connection.request(GetAddress).url}/embed.js"

    @progress("Running tests")
    def grade(self) -> None:
        """Wait until all hidden tests and drills' checks have run. Any that could not run are tried again.

        Example:
            study.grade()
        """
        self._connection.request(Grade)

    @progress("Transcribing")
    def transcribe(self, model: str | None = None, *, include: Include = ()) -> pd.DataFrame:
        """Write down what participants said while thinking aloud, and return `transcript()`.

        What is transcribed already stays as it is, so you can stop this and call it again.

        Args:
            model: A Whisper model to run on this computer, such as "large-v3". By default it is the study's `speech`.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.transcribe()
        """
        self._connection.require()
        takes, failure = self.recordings(include=include), None
        for session in counted(takes.session[~takes.transcribed.fillna(True)].unique(), "session"):
            try:
                self._connection.request(TranscribeTakes, session=session, model=model)
            except OzError as error:
                failure = error
        if failure:
            raise failure
        return self.transcript(include=include)

    @progress("Rehearsing")
    def rehearse(self, n: int | None = None) -> pd.DataFrame:
        """Run bots through the whole study, and return a row for each problem that they find.

        The bots use your real backends, at their real cost. Their data is left out of the results.

        Args:
            n: The number of bots. By default there are enough for every condition and task.

        Example:
            study.rehearse(1)
        """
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
        """Add sessions from a transcript, or from another tool's log.

        Importing a file twice adds nothing, and nor does a file with a mistake.

        Args:
            path: The file or folder to import.
            format: "transcript" for a table with the columns speaker and text, or "star" or "realhumaneval".
            dates: How to read a time with two meanings: "dmy" or "mdy" for 3/4/2025, and "hm" or "ms" for 12:30.
            timezone: The zone of times that name none, such as "Europe/Berlin". By default it is UTC.
            speakers: The role of each speaker that Oz does not know: "participant", "wizard", "model" or "note".
            prefix: Text to put before each id, if the ids are taken.

        Example:
            study.import_log("interview.csv", "transcript", speakers={"Ann": "participant"})
        """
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
        """Have another backend draft replies to logged messages, and return them beside the real replies.

        This sends participants' words to that backend, so check that their consent covers it.

        Args:
            backend: The backend to try, written like the setting `backend`.
            turns: Rows of `turns()` to use. By default it is all of them.
            persona: Instructions for the backend, in place of each session's own.
            deadline_s: The seconds that each draft may take.

        Example:
            study.rerun("rehearsal", study.turns().head(3), persona="Answer in one line.")
        """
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
        """Return a widget in which a coder labels turns, without seeing the condition or other coders' labels.

        Args:
            coder: The coder's name.
            labels: The labels to choose from.
            turns: Rows of `turns()` or of `transcript()` to label. By default it is all turns.
            scheme: A name for this set of labels, if the study has several.
            replies: False hides the replies, in case their style shows the condition.

        Example:
            study.coding("coder 1", ["question", "request", "other"])
        """
        from oz_jupyter.client.coding import Coding

        return Coding(self, coder, labels, turns, scheme, replies)

    def drill(self, trainee: str, drill: str | PathLike[str], *, seed: int = 1, speed: float = 1) -> Link:
        """Give a trainee operator a drill with a simulated participant, and return the link to their page.

        Args:
            trainee: The trainee's name.
            drill: The name of a drill, a scenario's .toml file, or the id of a session to replay.
            seed: Picks which turns have a fault.
            speed: 2 halves the pauses between messages.

        Example:
            study.drill("Student 1", "review-python")
        """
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
        """Put a class of students in rooms, and return the classroom.

        Calling it again keeps everybody's link, and adds whoever is new.

        Args:
            roster: A CSV or xlsx file with a column of names, or a list of names.
            size: 2 for pairs, which is the default, or 3 to add an observer.
            agents: The most harnesses that run at once. By default it is 8.
            token_budget: The most tokens that each student may use.

        Example:
            classroom = study.classroom(["Student 1", "Student 2"])
        """
        limits = {"size": size, "agents": agents, "token_budget": token_budget}
        students = roster_of(roster, self._folder)
        self._connection.request(Enlist, roster=students, **limits)
        with self._follower.now() as state:
            seated = sum(bool(student.room and not student.absent) for student in Training.of(state).students.values())
        if 0 < len(students) < seated:
            print(f"The class has {seated} students and this roster {len(students)}. Mark those who have left absent.")
        return Classroom(self)

    def operator(self) -> "DOMWidget":
        """Return the operator's panel for every session, as a widget.

        Example:
            study.operator()
        """
        return self._panel("operator", None)

    def on(self, kind: str, callback: Callback) -> Subscription:
        """Call a function for each new event of one kind, on a background thread. Returns a handle with `close()`.

        A later function with the same name replaces the first, so a cell is safe to run twice.

        Args:
            kind: The kind of event, such as "turn.asked" or "turn.answered".
            callback: A function of one argument, the event, which has the columns of `events()` as attributes.

        Example:
            seen = []
            subscription = study.on("turn.asked", seen.append)
        """
        self._connection.require()
        return Subscription(self._connection, self._follower, kind, callback)

    def share(self, url: str | None = None) -> None:
        """Let other devices open this study's links, and print the address.

        Traffic on the local network is encrypted, unless `url` is this computer's own address with `http://`.

        Args:
            url: The address of your tunnel or proxy. By default the study is shared on the local network.

        Example:
            study.share("https://study.example.org")
        """
        shared = self._connection.request(Share, url=url)
        assert shared.url is not None
        print(shared.text)
        show_qr(shared.url)

    def unshare(self) -> None:
        """Make the links work on this computer only. A tunnel works for as long as it runs, so stop that too.

        Example:
            study.unshare()
        """
        self._connection.request(Share, on=False)
