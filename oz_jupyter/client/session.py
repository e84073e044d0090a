"""One participant's sitting."""

import time
from collections.abc import Mapping
from numbers import Integral
from typing import TYPE_CHECKING, get_args
from uuid import uuid4

import pandas as pd

from oz_jupyter.analysis.display.summaries import of_session
from oz_jupyter.analysis.frames.columns.turns import TURNS
from oz_jupyter.analysis.frames.dataframe import frame
from oz_jupyter.client.connected_study import ConnectedStudy
from oz_jupyter.client.connection import deadline_after
from oz_jupyter.client.link import Link
from oz_jupyter.client.project_files import GivenFiles, compose_change, in_batches
from oz_jupyter.client.settings_view import SettingsView
from oz_jupyter.client.turn import LONGEST_WAIT_S, Turn
from oz_jupyter.core.commands import Configure, End, Note, Reply, Request, Reset, Send, Withdraw
from oz_jupyter.core.errors import OzError, OzTimeoutError, unknown
from oz_jupyter.core.report import counted
from oz_jupyter.features.annotation.feature import Label
from oz_jupyter.features.procedure.commands import Direct, Exclude, Proceed, Tell
from oz_jupyter.features.procedure.events import Direction
from oz_jupyter.features.procedure.placement import turn_row
from oz_jupyter.features.procedure.state import progress_of
from oz_jupyter.features.project.changes import whole
from oz_jupyter.features.project.commands import EditFiles
from oz_jupyter.features.project.history import files_after
from oz_jupyter.progress import progress
from oz_jupyter.server.protocol import Ack, AwaitMessage

if TYPE_CHECKING:
    from ipywidgets import DOMWidget


class Session:
    """One participant's sitting, to drive as participant or operator. `study.session` returns it."""

    def __init__(self, study: ConnectedStudy, session: str) -> None:
        self._study = study
        self._id = session

    def __repr__(self) -> str:
        with self._study._follower.now() as state:
            session = state.sessions[self._id]
            backend, level = session.settings.backend.label, session.settings.level
            step = f" at {reached.label}" if (reached := progress_of(session).step) else ""
            return f"<Session {self._id}: {session.status}{step}, {backend} at {level}, {len(session.turns)} turns>"

    def _repr_html_(self) -> str:
        with self._study._follower.now() as state:
            return of_session(state.sessions[self._id])

    @property
    def id(self) -> str:
        """The session's id: the participant's, with `#2` added for sitting 2."""
        return self._id

    @property
    def status(self) -> str:
        """It is "open", or has ended as "completed", "abandoned" or "withdrawn"."""
        with self._study._follower.now() as state:
            return state.sessions[self._id].status

    @property
    def condition(self) -> str | None:
        """The present block's condition. Outside a block, the participant's group, if the design has groups."""
        with self._study._follower.now() as state:
            progress = progress_of(state.sessions[self._id])
            return progress.block.condition if progress.block else progress.group

    @property
    def settings(self) -> SettingsView:
        """The settings as they are now, to read by key or as attributes."""
        with self._study._follower.now() as state:
            return SettingsView(state.sessions[self._id].settings)

    def assistant(self) -> "DOMWidget":
        """Return the participant's panel, as a widget."""
        return self._study._panel("assistant", self._id)

    def operator(self) -> "DOMWidget":
        """Return the operator's panel for this session, as a widget."""
        return self._study._panel("operator", self._id)

    def link(self, role: str = "participant") -> Link:
        """Return a URL that opens this session with no login, for a "participant", "operator" or "observer"."""
        return self._study._link(self._id, role)

    def send(self, text: str, data: object = None) -> Turn:
        """Speak as the participant. Returns once the message is logged."""
        number = self._request(Send, text=text, data=data).turn
        assert number is not None
        return self._turn(number)

    def reply(self, text: str, data: object = None, *, merge: bool = False, files: GivenFiles | None = None) -> None:
        """Speak as the operator: answer the oldest open turn, all of them with `merge`, or unprompted if none is.

        `files` is a change to the project that goes with the reply, in the form that `edit` takes.
        """
        change = compose_change(self._study._connection, self._id, files) if files else None
        self._request(Reply, text=text, data=data, merge=merge, extras=[change] if change else [])

    def turn(self, number: int) -> Turn:
        """Return a turn by its number, which counts from 1. It may have been typed in a browser."""
        with self._study._follower.now() as state:
            turns = state.sessions[self._id].turns
            if isinstance(number, bool) or not isinstance(number, Integral) or int(number) not in turns:
                raise OzError(f"Session {self._id!r} has {counted(len(turns), 'turn')}, and none is number {number!r}.")
        return self._turn(int(number))

    def wait_turn(self, timeout: float | None = None) -> Turn:
        """Return the oldest turn that waits for a reply. If there is none, wait for the participant's next message."""
        deadline = deadline_after(timeout)
        while True:
            with self._study._follower.now() as state:
                session = state.sessions[self._id]
                if asked := next((turn for turn in session.waiting if turn.prompt is not None), None):
                    return self._turn(asked.number)
                if session.status != "open":
                    raise OzError(f"Session {self._id!r} has ended, so no more turns will come.")
            if (left := min(deadline - time.monotonic(), LONGEST_WAIT_S)) <= 0:
                raise OzTimeoutError(f"No message came in session {self._id!r} within {timeout:g} s.")
            wait = AwaitMessage(id=uuid4().hex, seconds=left, session=self._id)
            if (answer := self._study._connection.attempt(wait, left)) and answer.turn:
                return self._turn(answer.turn)

    def files(self, turn: int | None = None) -> dict[str, bytes]:
        """Return the participant's project: each file's bytes, by its path. With `turn`, as it was after that."""
        with self._study._follower.now() as state:
            session = state.sessions[self._id]
            return whole(session, files_after(session, turn))

    def edit(self, files: GivenFiles) -> None:
        """Change the project as the participant. `files` maps a path to text, to bytes, or to None to delete it."""
        for batch in in_batches(files):
            self._request(EditFiles, files=batch)

    def set(self, **settings: object) -> None:
        """Change settings live, mid-turn included."""
        with self._study._sendable(self._id, settings) as sendable:
            self._request(Configure, settings=sendable)

    def reset(self) -> None:
        """Start a fresh chat and agent in the same panels. The log keeps the earlier turns."""
        self._request(Reset)

    def proceed(self, answers: Mapping[str, object] | None = None, *, code: str | None = None) -> None:
        """Act as the participant on the current step: agree, send `answers` to a form, or submit `code` for a task."""
        self._request(Proceed, page=None, answers=answers or {}, cells=None if code is None else [code])

    def direct(self, action: str, *, minutes: float | None = None, reason: str | None = None) -> None:
        """Depart from the design, on the record: "pause", "resume", "extend", "skip", "repeat", "back" or "stop"."""
        if action not in get_args(Direction):
            raise unknown("action", action, get_args(Direction))
        self._request(Direct, action=action, minutes=minutes, reason=reason)

    def tell(self, text: str) -> None:
        """Write to the participant as the researcher, apart from the assistant's chat."""
        self._request(Tell, text=text)

    def end(self, status: str = "completed") -> None:
        """End the session and its agent. As "abandoned", it frees its row of the plan for a replacement."""
        if status not in ("completed", "abandoned"):
            raise unknown("status", status, ("completed", "abandoned"))
        self._request(End, status=status)

    def exclude(self, reason: str | None) -> None:
        """Leave it out of analysis and free its row of the plan, or with None take that back."""
        if reason is not None and not (isinstance(reason, str) and reason.strip()):
            raise OzError('Give the reason, as in session.exclude("did not follow the task"), or None to take it back.')
        self._request(Exclude, reason=reason)

    @progress("Erasing")
    def withdraw(self) -> list[str]:
        """End and erase every sitting of this participant, for good. Returns the copies that are out of reach."""
        self._request(Withdraw)
        with self._study._follower.now() as state:
            return list(state.sessions[self._id].erasure.copies)

    def log(self, kind: str, /, **data: object) -> None:
        """Add an event of your own, as `user.KIND`."""
        self._request(Note, kind=kind, data=data)

    def label(self, turn: int, label: str | None, *, coder: str, scheme: str = "label") -> None:
        """Give a turn a coder's label, in place of their last one in that scheme, or with None take that back."""
        self._request(Label, turn=turn, label=None if label is None else str(label), coder=coder, scheme=scheme)

    def replay(self, turn: int | None = None) -> "DOMWidget":
        """Scrub through front stage, backstage and code, from the start or from that turn."""
        return self._study.replay(self._id, turn)

    def turns(self) -> pd.DataFrame:
        """Return a row for each turn of this session."""
        with self._study._follower.now() as state:
            session = state.sessions[self._id]
            return frame(TURNS, (turn_row(session, turn) for turn in session.turns.values()))

    def _turn(self, number: int) -> Turn:
        return Turn(self._study._connection, self._study._follower, self._id, number)

    def _request(self, request: type[Request], /, **fields: object) -> Ack:
        return self._study._connection.request(request, session=self._id, **fields)
