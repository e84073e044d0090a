"""A request for permission."""

import time

from pydantic import JsonValue

from oz_jupyter.analysis.frames.follower import Follower
from oz_jupyter.client.connection import Connection, deadline_after
from oz_jupyter.core.commands import Permit
from oz_jupyter.core.errors import OzTimeoutError
from oz_jupyter.core.events.agents import PermissionAsked
from oz_jupyter.core.views.work import request_ref
from oz_jupyter.features.activity.commands import AnswerRequest, Refer

_POLL_S = 0.05


class Permission:
    """A tool call that waits to be allowed or denied. `turn.wait_permission` and `turn.ask_permission` return it."""

    def __init__(self, connection: Connection, follower: Follower, session: str, asked: PermissionAsked) -> None:
        self._connection = connection
        self._follower = follower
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

    @property
    def decider(self) -> str:
        """Who is asked: "operator" or "participant". `allow` and `deny` act as that person."""
        return self._asked.decider

    def allow(self) -> None:
        """Let this one call run.

        Example:
            permission.allow()
        """
        self._answer(allow=True)

    def deny(self) -> None:
        """Refuse this call. The model is told so, and goes on without it.

        Example:
            permission.deny()
        """
        self._answer(allow=False)

    def pass_on(self) -> None:
        """Pass the request on to the participant, as the operator does at the level "review".

        Example:
            permission.pass_on()
        """
        self._connection.request(Refer, session=self._session, request=self._asked.request)

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until the request is answered or has run out of time, and return whether it was allowed.

        Args:
            timeout: The seconds to wait before a TimeoutError. With None, there is no limit.

        Example:
            permission.allow()
            assert permission.wait(60)
        """
        deadline = deadline_after(timeout)
        while True:
            with self._follower.now() as state:
                session = state.sessions[self._session]
                if self._asked.request not in session.requests.pending:
                    return bool(session.requests.verdicts.get(self._asked.request))
            if time.monotonic() >= deadline:
                raise OzTimeoutError(f"The {self.decider} has not answered the request after {timeout:g} s.")
            time.sleep(_POLL_S)

    def _answer(self, *, allow: bool) -> None:
        if self.decider == "operator":
            self._connection.request(Permit, session=self._session, request=self._asked.request, allow=allow)
            return
        with self._follower.now() as state:
            ref = request_ref(state.sessions[self._session], self._asked.request)
        self._connection.request(AnswerRequest, session=self._session, request=ref, allow=allow)
