"""A participant's message, and what becomes of it."""

from collections.abc import Callable

from oz_jupyter.analysis.reader import Follower
from oz_jupyter.client.connection import Connection
from oz_jupyter.model.commands import Approve, Reject, Stop
from oz_jupyter.model.errors import OzError, OzTimeoutError
from oz_jupyter.model.parts import text_of
from oz_jupyter.model.state import SessionState, TurnState


class Turn:
    """What `session.send` returns."""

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

    def wait_reply(self, timeout: float | None = None) -> str:
        """The reply as the participant saw it, or the one that covered this turn if it was merged."""

        def reply(session: SessionState, turn: TurnState) -> str | None:
            covering = session.turns[turn.merged_into or turn.number]
            return text_of(covering.shown) if covering.status == "answered" else None

        return self._wait("reply", reply, timeout)

    def wait_draft(self, timeout: float | None = None) -> str:
        """The backend's finished draft, never a rejected one."""

        def draft(session: SessionState, turn: TurnState) -> str | None:
            attempt = turn.attempt("ready")
            if attempt is None:
                return None
            self._seen = attempt.number
            return text_of(attempt.draft or ())

        return self._wait("draft", draft, timeout)

    def approve(self, text: str | None = None) -> None:
        """Send the draft, or `text` as an edit of it. Refused if the draft that `wait_draft` gave is outdated."""
        self._connection.request(Approve, session=self._session, turn=self._number, attempt=self._seen, text=text)

    def reject(self, note: str | None = None) -> None:
        """Ask the backend for another draft, or to try again after a failure."""
        self._connection.request(Reject, session=self._session, turn=self._number, note=note)

    def stop(self) -> None:
        """End the turn without a reply. What the participant has already seen stays."""
        self._connection.request(Stop, session=self._session, turn=self._number)

    def _wait(self, what: str, find: Callable[[SessionState, TurnState], str | None], timeout: float | None) -> str:
        for _ in self._connection.changes(timeout):
            with self._follower.now() as state:
                session = state.sessions[self._session]
                turn = session.turns[self._number]
                if session.status == "withdrawn":
                    raise OzError(f"Session {self._session!r} was withdrawn, and its content erased.")
                if (found := find(session, turn)) is not None:
                    return found
                if turn.status != "open":
                    raise OzError(f"Turn {self._number} ended without a {what}: it is {turn.status}.")
                why = _holdup(session, turn)
            self._connection.require()
        raise OzTimeoutError(f"Turn {self._number} has no {what} after {timeout:g} s. {why}")


def _holdup(session: SessionState, turn: TurnState) -> str:
    if failed := turn.attempt("failed"):
        return f"The backend failed, so it waits for the operator: {failed.reason}"
    if turn.attempt("ready"):
        return "Its draft waits for the operator: use the operator panel or turn.approve()."
    if session.settings.acting_level == "manual":
        return "No backend is asked at level manual: use the operator panel or session.reply()."
    return "The backend is still at work." if turn.attempt("drafting") else "It is queued behind an earlier turn."
