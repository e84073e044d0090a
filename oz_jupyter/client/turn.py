"""A participant's message, and what becomes of it."""

import math
import time
from collections.abc import Iterable
from numbers import Real
from typing import get_args
from uuid import uuid4

from pydantic import JsonValue

from oz_jupyter.analysis.display.summaries import of_turn
from oz_jupyter.analysis.frames.follower import Follower
from oz_jupyter.client.connection import Connection, LostError
from oz_jupyter.client.project_files import GivenFiles, compose_change
from oz_jupyter.core.columns import text_or_none
from oz_jupyter.core.commands import Approve, Permit, Reject, Stop
from oz_jupyter.core.errors import OzError, OzTimeoutError, unknown
from oz_jupyter.core.events.agents import PermissionAsked
from oz_jupyter.core.parts import extras_of
from oz_jupyter.core.rules.waiting import NOUNS, Awaited, WaitResult, holdup, outcome
from oz_jupyter.features.project.changes import contents_of
from oz_jupyter.features.project.commands import SettleChange
from oz_jupyter.features.project.state import SentChange, change_as_listing, change_in
from oz_jupyter.features.stages.commands import Steer
from oz_jupyter.server.protocol import AwaitTurn


class Permission:
    """A tool call that waits to be allowed or denied. `turn.wait_permission` returns it."""

    def __init__(self, connection: Connection, session: str, asked: PermissionAsked) -> None:
        self._connection = connection
        self._session = session
        self._asked = asked

    def __repr__(self) -> str:
        return f"<Permission for {self.tool}: {', '.join(self._asked.subjects) or self.input}>"

    @property
    def tool(self) -> str:
        """The kind of tool: "shell", "read" or "write" on every harness, or else the tool's own name."""
        return self._asked.action if self._asked.action in ("shell", "read", "write") else self._asked.name

    @property
    def input(self) -> JsonValue:
        """The arguments, as the model wrote them."""
        return self._asked.input

    def allow(self) -> None:
        """Let this one call run."""
        self._connection.request(Permit, session=self._session, request=self._asked.request, allow=True)

    def deny(self) -> None:
        """Refuse this call. The model is told so, and goes on without it."""
        self._connection.request(Permit, session=self._session, request=self._asked.request, allow=False)


LONGEST_WAIT_S = 60
"""Of one request. A longer wait is several."""


def deadline_after(timeout: float | None) -> float:
    """Return when a wait of that many seconds ends, by `time.monotonic`."""
    if not isinstance(timeout, Real | None):
        raise OzError(f"The timeout is a number of seconds, and {timeout!r} is not one.")
    return time.monotonic() + (math.inf if timeout is None else timeout)


class Turn:
    """A participant's message, with its draft and reply. `session.send` returns it."""

    def __init__(self, connection: Connection, follower: Follower, session: str, number: int) -> None:
        self._connection = connection
        self._follower = follower
        self._session = session
        self._number = number
        self._seen: int | None = None

    def __repr__(self) -> str:
        with self._follower.now() as state:
            status = state.sessions[self._session].turns[self._number].status
        return f"<Turn {self._number} of {self._session}: {status}>"

    def _repr_html_(self) -> str:
        with self._follower.now() as state:
            session = state.sessions[self._session]
            return of_turn(session, session.turns[self._number])

    @property
    def number(self) -> int:
        """Counts from 1 through the session."""
        return self._number

    @property
    def prompt(self) -> str | None:
        """What the participant wrote, or None for an unprompted reply."""
        with self._follower.now() as state:
            return text_or_none(state.sessions[self._session].turns[self._number].prompt)

    def wait_reply(self, timeout: float | None = None) -> str:
        """Wait for the reply, and return it as the participant saw it. A merged turn gets the reply that covered it."""
        return self._wait("reply", timeout).text

    def wait_draft(self, timeout: float | None = None) -> str:
        """Wait for the backend's finished draft, and return it. It is never a rejected one."""
        draft = self._wait("draft", timeout)
        self._seen = draft.attempt
        return draft.text

    def wait_permission(self, timeout: float | None = None) -> Permission:
        """Wait for a tool call of this turn that needs the operator, and return the oldest."""
        asked = self._wait("permission", timeout).permission
        assert asked
        return Permission(self._connection, self._session, asked)

    def changes(self) -> dict[str, bytes | None]:
        """Return the change to the project in the reply, or else in the draft, as `session.edit` takes it."""
        with self._follower.now() as state:
            session = state.sessions[self._session]
            turn = session.turns[session.turns[self._number].reply.merged_into or self._number]
            settled = turn.reply.outgoing.decided.parts if turn.reply.outgoing else None
            draft = turn.offered.draft if turn.offered and turn.status == "open" else None
            parts = turn.reply.shown if turn.status == "answered" else settled or draft
            return contents_of(session, change_as_listing(change_in(parts)))

    def approve(self, text: str | None = None, *, files: GivenFiles | None = None) -> None:
        """Send the draft, or `text` as an edit of it. Refused if the draft that `wait_draft` gave is outdated.

        `files` takes the place of the draft's change. To drop a file, give `changes()` without it.
        """
        seen, extras = self._seen, None
        if files is not None:
            with self._follower.now() as state:
                draft = state.sessions[self._session].turns[self._number].offered
                seen, parts = seen or (draft.number if draft else None), (draft.draft or ()) if draft else ()
            drafted = change_in(parts)
            kept = tuple(file for file in drafted.files if file.path in files) if drafted else ()
            onto = drafted.model_copy(update={"files": kept}) if drafted and kept else None
            change = compose_change(self._connection, self._session, files, onto) if files else None
            extras = [*(part for part in extras_of(parts) if part is not drafted), *([change] if change else [])]
        self._connection.request(
            Approve, session=self._session, turn=self._number, attempt=seen, text=text, extras=extras
        )

    def accept(self, paths: Iterable[str] | None = None) -> list[str]:
        """As the participant, accept the reply's change or some of its files. Returns those that are in conflict."""
        self._settle("accept", paths)
        with self._follower.now() as state:
            session = state.sessions[self._session]
            turn = session.turns[session.turns[self._number].reply.merged_into or self._number]
            return [path for path, status in SentChange.of(turn).statuses.items() if status == "conflict"]

    def decline(self, paths: Iterable[str] | None = None) -> None:
        """As the participant, decline the reply's change or some of its files."""
        self._settle("decline", paths)

    def undo(self, paths: Iterable[str] | None = None) -> None:
        """As the participant, take the reply's change, or some of its files, out of the project again."""
        self._settle("undo", paths)

    def reject(self, note: str | None = None) -> None:
        """Ask the backend for another draft, or to try again after a failure."""
        self._connection.request(Reject, session=self._session, turn=self._number, note=note)

    def steer(self, action: str, text: str | None = None) -> None:
        """Step in at the current stage: "hold", "continue", "skip", "rerun", or with text "revise" or "edit"."""
        if action not in (actions := get_args(Steer.model_fields["action"].annotation)):
            raise unknown("action", action, actions)
        self._connection.request(Steer, session=self._session, turn=self._number, action=action, text=text)
        if action == "edit":
            self._seen = None

    def stop(self) -> None:
        """End the turn without a reply. What the participant has already seen stays."""
        self._connection.request(Stop, session=self._session, turn=self._number)

    def _settle(self, action: str, paths: Iterable[str] | None) -> None:
        listed = None if paths is None else [paths] if isinstance(paths, str) else list(paths)
        self._connection.request(SettleChange, session=self._session, turn=self._number, action=action, paths=listed)

    def _wait(self, awaited: Awaited, timeout: float | None) -> WaitResult:
        deadline = deadline_after(timeout)
        lost = None
        try:
            while (left := min(deadline - time.monotonic(), LONGEST_WAIT_S)) > 0:
                wait = AwaitTurn(
                    id=uuid4().hex, seconds=left, session=self._session, turn=self._number, awaited=awaited
                )
                answer = self._connection.attempt(wait, left)
                if answer and answer.text is not None:
                    return WaitResult(answer.text, answer.attempt, answer.permission)
        except LostError as error:
            lost = error
        # The log has the last word, also when there was no time or no engine to ask.
        with self._follower.now() as state:
            session = state.sessions[self._session]
            turn = session.turns[self._number]
            if found := outcome(session, turn, awaited):
                return found
            raise lost or OzTimeoutError(
                f"Turn {turn.number} has no {NOUNS[awaited]} after {timeout:g} s. {holdup(session, turn)}"
            )
