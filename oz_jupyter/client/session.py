"""One participant's sitting."""

import time
from collections.abc import Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Unpack, get_args
from uuid import uuid4

import pandas as pd

from oz_jupyter.analysis.display.summaries import of_session
from oz_jupyter.analysis.frames.columns.turns import TURNS
from oz_jupyter.analysis.frames.dataframe import frame
from oz_jupyter.client.attachments import GivenAttachments, upload
from oz_jupyter.client.connected_study import ConnectedStudy
from oz_jupyter.client.connection import deadline_after
from oz_jupyter.client.endpoint import ProductEndpoint
from oz_jupyter.client.link import Link
from oz_jupyter.client.project_files import GivenFiles, compose_change, in_batches
from oz_jupyter.client.setting_keywords import SettingKeywords
from oz_jupyter.client.settings_view import SettingsView
from oz_jupyter.client.takes_settings import takes_settings
from oz_jupyter.client.turn import LONGEST_WAIT_S, Turn
from oz_jupyter.core.commands import Configure, End, Note, Reply, Request, Reset, Send, Withdraw
from oz_jupyter.core.errors import OzError, OzTimeoutError, unknown
from oz_jupyter.core.report import counted
from oz_jupyter.core.rules.waiting import oldest_message
from oz_jupyter.features.annotation.feature import Label
from oz_jupyter.features.endpoint.messages import GetEndpoint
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
    """One participant's visit, in which you can act as the participant or the operator. `study.session` returns it."""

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
        """The session's status: "open", "completed", "abandoned" or "withdrawn"."""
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
        """The settings as they are now. Read one as `session.settings.level` or `session.settings["level"]`."""
        with self._study._follower.now() as state:
            return SettingsView(state.sessions[self._id].settings)

    def assistant(self) -> "DOMWidget":
        """Return the participant's chat, as a widget.

        Example:
            session.assistant()
        """
        return self._study._panel("assistant", self._id)

    def operator(self) -> "DOMWidget":
        """Return the operator's panel for this session, as a widget.

        Example:
            session.operator()
        """
        return self._study._panel("operator", self._id)

    def link(self, role: str = "participant", *, app: str | None = None) -> Link:
        """Return a link that opens this session with no login.

        Args:
            role: Whom the link is for: "participant", "operator" or "observer".
            app: The address of [your own web app](embedding.md), for a participant's link to open.

        Example:
            session.link()
        """
        return self._study._link(self._id, role, app=app)

    def endpoint(self) -> ProductEndpoint:
        """Return an address and a key with which any product that takes a model's address has this session behind it.

        Example:
            endpoint = session.endpoint()
            endpoint.url, endpoint.key
        """
        given = self._request(GetEndpoint)
        assert given.url and given.text
        return ProductEndpoint(given.url, given.text, self._study._revoke)

    def send(self, text: str, data: object = None, *, attachments: GivenAttachments | None = None) -> Turn:
        """Send a message as the participant, and return its turn. It does not wait for the reply.

        Args:
            text: The message, of at most 200,000 characters.
            data: Any JSON value to send with the message, up to 4 MB in all.
            attachments: The paths of images or other files to attach. It needs features = ["attachments"].

        Example:
            turn = session.send("How do I sort a table?")
        """
        files = upload(self._study._connection, self._id, attachments)
        number = self._request(Send, text=text, data=data, attachments=files).turn
        assert number is not None
        return self._turn(number)

    def reply(
        self,
        text: str,
        data: object = None,
        *,
        merge: bool = False,
        files: GivenFiles | None = None,
        attachments: GivenAttachments | None = None,
    ) -> None:
        """Answer the oldest open turn as the operator. If no turn is open, the assistant speaks first.

        Args:
            text: The reply, in Markdown.
            data: Any JSON value to send with the reply, for your own interface.
            merge: True answers every open turn with this one reply.
            files: A change to the project that goes with the reply, in the form that `edit` takes.
            attachments: The paths of images or other files to put under the reply.

        Example:
            session.reply("Use `sort_values`.")
        """
        change = compose_change(self._study._connection, self._id, files) if files else None
        attached = upload(self._study._connection, self._id, attachments)
        self._request(Reply, text=text, data=data, merge=merge, extras=[*filter(None, [change]), *attached])

    def turn(self, number: int) -> Turn:
        """Return a turn by its number. Its message may have been typed in a browser.

        Args:
            number: The turn's number, counted from 1.

        Example:
            session.turn(1).prompt
        """
        with self._study._follower.now() as state:
            turns = state.sessions[self._id].turns
            if isinstance(number, bool) or not isinstance(number, Integral) or int(number) not in turns:
                raise OzError(f"Session {self._id!r} has {counted(len(turns), 'turn')}, and none is number {number!r}.")
        return self._turn(int(number))

    def wait_turn(self, timeout: float | None = None) -> Turn:
        """Return the oldest turn that has no reply. If there is none, wait for the participant's next message.

        Args:
            timeout: The seconds to wait before a TimeoutError. With None, there is no limit.

        Example:
            turn = session.wait_turn(60)
        """
        deadline = deadline_after(timeout)
        while True:
            with self._study._follower.now() as state:
                session = state.sessions[self._id]
                if asked := oldest_message(session):
                    return self._turn(asked)
                if session.status != "open":
                    raise OzError(f"Session {self._id!r} has ended, so no more turns will come.")
            if (left := min(deadline - time.monotonic(), LONGEST_WAIT_S)) <= 0:
                raise OzTimeoutError(f"No message came in session {self._id!r} within {timeout:g} s.")
            wait = AwaitMessage(id=uuid4().hex, seconds=left, session=self._id)
            if (answer := self._study._connection.attempt(wait, left)) and answer.turn:
                return self._turn(answer.turn)

    def files(self, turn: int | None = None) -> dict[str, bytes]:
        """Return the participant's project, as a dict from each file's path to its bytes.

        Args:
            turn: Gives the project as it was after this turn, or with 0 before the first. By default it is the latest.

        Example:
            session.files()["main.py"].decode()
        """
        with self._study._follower.now() as state:
            session = state.sessions[self._id]
            return whole(session, files_after(session, turn))

    def edit(self, files: GivenFiles) -> None:
        """Change the project as the participant.

        Args:
            files: A dict from a path to text, to bytes, or to None to delete the file.

        Example:
            session.edit({"notes.md": "My notes", "main.py": None})
        """
        for batch in in_batches(files):
            self._request(EditFiles, files=batch)

    @takes_settings
    def set(self, **settings: Unpack[SettingKeywords]) -> None:
        """Change this session's settings at once, even in the middle of a turn.

        Args:
            **settings: The settings to change.

        Example:
            session.set(level="auto", persona="Explain each step.")
        """
        with self._study._sendable(self._id, dict(settings)) as sendable:
            self._request(Configure, settings=sendable)

    def reset(self) -> None:
        """Start an empty chat and a new agent in the same panels. The log keeps the earlier turns.

        Example:
            session.reset()
        """
        self._request(Reset)

    def proceed(self, answers: Mapping[str, object] | None = None, *, code: str | None = None) -> None:
        """Finish the current step as the participant: give consent, send a form, or submit a task.

        Args:
            answers: For a form, each item's answer by the item's name.
            code: For a task, the code to submit.

        Example:
            session.proceed()  # Agrees to the consent text.
            session.proceed(code="rows.sort()")
            session.proceed({"useful": 4})
        """
        self._request(Proceed, page=None, answers=answers or {}, cells=None if code is None else [code])

    def direct(self, action: str, *, minutes: float | None = None, reason: str | None = None) -> None:
        """Depart from the study's design for this participant. The log records it as a deviation.

        Args:
            action: "pause", "resume", "extend", "skip", "repeat", "back" or "stop".
            minutes: For "extend", the time to add to the block.
            reason: Your reason, for the record.

        Example:
            session.direct("pause", reason="Fire alarm")
        """
        if action not in get_args(Direction):
            raise unknown("action", action, get_args(Direction))
        self._request(Direct, action=action, minutes=minutes, reason=reason)

    def tell(self, text: str) -> None:
        """Write to the participant as the researcher, apart from the assistant's chat.

        Args:
            text: Your message.

        Example:
            session.tell("Five minutes are left.")
        """
        self._request(Tell, text=text)

    def end(self, status: str = "completed") -> None:
        """End the session and its agent, once any reply that is on its way has been sent.

        Args:
            status: "completed", or "abandoned" to give this row of the plan to the next participant.

        Example:
            session.end()
        """
        if status not in ("completed", "abandoned"):
            raise unknown("status", status, ("completed", "abandoned"))
        self._request(End, status=status)

    def exclude(self, reason: str | None) -> None:
        """Leave the session out of the results, and give its row of the plan to the next participant.

        Args:
            reason: Your reason, for the record. None takes the exclusion back.

        Example:
            session.exclude("Did not follow the task")
        """
        if reason is not None and not (isinstance(reason, str) and reason.strip()):
            raise OzError('Give the reason, as in session.exclude("did not follow the task"), or None to take it back.')
        self._request(Exclude, reason=reason)

    @progress("Erasing")
    def withdraw(self) -> list[str]:
        """End every session of this participant and erase their content. This cannot be undone.

        Returns a list of the copies that Oz cannot erase.

        Example:
            copies = session.withdraw()
        """
        self._request(Withdraw)
        with self._study._follower.now() as state:
            return list(state.sessions[self._id].erasure.copies)

    def log(self, kind: str, /, **data: object) -> None:
        """Add an event of your own to the log.

        Args:
            kind: A name for the event. It is logged as `user.KIND`.
            **data: Any JSON values to store with the event.

        Example:
            session.log("observation", note="Read the reply aloud")
        """
        self._request(Note, kind=kind, data=data)

    def label(self, turn: int, label: str | None, *, coder: str, scheme: str = "label") -> None:
        """Give a turn a coder's label, in place of that coder's last label in the same scheme.

        Args:
            turn: The turn's number.
            label: The label. None removes it.
            coder: The coder's name.
            scheme: A name for this set of labels, if the study has several.

        Example:
            session.label(1, "question", coder="coder 1")
        """
        self._request(Label, turn=turn, label=None if label is None else str(label), coder=coder, scheme=scheme)

    def replay(self, turn: int | None = None) -> "DOMWidget":
        """Return a widget that replays what the participant saw, what the operator did, and the code.

        Args:
            turn: The turn to open at. By default it opens at the start.

        Example:
            session.replay()
        """
        return self._study.replay(self._id, turn)

    def turns(self) -> pd.DataFrame:
        """Return a row for each turn of this session, whether or not the session counts in the results.

        Example:
            session.turns()[["prompt", "reply"]]
        """
        with self._study._follower.now() as state:
            session = state.sessions[self._id]
            return frame(TURNS, (turn_row(session, turn) for turn in session.turns.values()))

    def _turn(self, number: int) -> Turn:
        return Turn(self._study._connection, self._study._follower, self._id, number)

    def _request(self, request: type[Request], /, **fields: object) -> Ack:
        return self._study._connection.request(request, session=self._id, **fields)
