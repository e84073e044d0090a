"""One participant's sitting."""

from functools import partial
from typing import TYPE_CHECKING, get_args

import pandas as pd

from oz_jupyter.analysis.reader import turns_frame
from oz_jupyter.client.link import Link
from oz_jupyter.client.turn import Turn
from oz_jupyter.model import commands as c
from oz_jupyter.model.errors import unknown
from oz_jupyter.server.protocol import Ack, GetLink, LinkRole

if TYPE_CHECKING:
    from ipywidgets import DOMWidget

    from oz_jupyter.client.study import Study


class Session:
    """What `study.session` returns."""

    def __init__(self, study: "Study", session: str) -> None:
        self._study = study
        self._id = session

    def __repr__(self) -> str:
        with self._study._follower.now() as state:
            session = state.sessions[self._id]
            backend, level = session.settings.backend.label, session.settings.level
            return f"<Session {self._id}: {session.status}, {backend} at {level}, {len(session.turns)} turns>"

    def assistant(self) -> "DOMWidget":
        """The participant's panel."""
        return self._study._panel("assistant", self._id)

    def operator(self) -> "DOMWidget":
        """The operator's panel for this session."""
        return self._study._panel("operator", self._id)

    def link(self, role: str = "participant") -> Link:
        """A URL that opens this session with no Jupyter login, for a "participant", "operator" or "observer"."""
        if role not in get_args(LinkRole):
            raise unknown("role", role, get_args(LinkRole))
        url = self._request(GetLink, role=role).url
        assert url is not None
        return Link(url, partial(self._study._panel, "link", self._id, role))

    def send(self, text: str, data: object = None) -> Turn:
        """Speak as the participant. Returns once the message is logged."""
        number = self._request(c.Send, text=text, data=data).turn
        assert number is not None
        return Turn(self._study._connection, self._study._follower, self._id, number)

    def reply(self, text: str, data: object = None, *, merge: bool = False) -> None:
        """Speak as the operator: answer the oldest open turn, all of them with `merge`, or unprompted if none is."""
        self._request(c.Reply, text=text, data=data, merge=merge)

    def set(self, **settings: object) -> None:
        """Change settings live, mid-turn included."""
        with self._study._sendable(self._id, settings) as sendable:
            self._request(c.Configure, settings=sendable)

    def reset(self) -> None:
        """Start a fresh chat and agent in the same panels. The log keeps the earlier turns."""
        self._request(c.Reset)

    def end(self) -> None:
        """End the session and its agent. Open turns become unanswered."""
        self._request(c.End)

    def withdraw(self) -> None:
        """End the session and erase its content from the log and from its agents' folders. This cannot be undone."""
        self._request(c.Withdraw)

    def log(self, kind: str, /, **data: object) -> None:
        """Add an event of your own, as `user.KIND`."""
        self._request(c.Note, kind=kind, data=data)

    def turns(self) -> pd.DataFrame:
        """One row for each turn of this session."""
        with self._study._follower.now() as state:
            return turns_frame([state.sessions[self._id]])

    def _request(self, request: type[c.Request], /, **fields: object) -> Ack:
        return self._study._connection.request(request, session=self._id, **fields)
