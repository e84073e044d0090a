"""A tool call that waits for the operator."""

from pydantic import JsonValue

from oz_jupyter.client.connection import Connection
from oz_jupyter.core.commands import Permit
from oz_jupyter.core.events.agents import PermissionAsked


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
