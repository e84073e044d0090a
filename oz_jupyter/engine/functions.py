"""The function backend: a function that a Python client keeps in its own process, and lends to a session."""

import asyncio
from contextlib import suppress
from typing import Protocol

from oz_jupyter.backends.contract import BackendError, Report, Setup
from oz_jupyter.core.prompt import Prompt

# After a restart of the server, a kernel that is still there is back within this.
_RECONNECT_S = 3.0


class Lender(Protocol):
    """A Python client that has a function backend."""

    async def draft(self, setup: Setup, prompt: Prompt, report: Report) -> str: ...


class Lenders:
    """Who has each session's functions. The last to lend one of that name wins."""

    def __init__(self) -> None:
        self._lent: dict[tuple[str, str], Lender] = {}
        self._arrived = asyncio.Event()

    def add(self, session: str, name: str, lender: Lender) -> None:
        self._lent[session, name] = lender
        self._arrived.set()

    def remove(self, lender: Lender) -> None:
        self._lent = {key: other for key, other in self._lent.items() if other is not lender}

    async def find(self, session: str, name: str) -> Lender:
        with suppress(TimeoutError):
            async with asyncio.timeout(_RECONNECT_S):
                while (session, name) not in self._lent:
                    self._arrived.clear()
                    await self._arrived.wait()
        if lender := self._lent.get((session, name)):
            return lender
        raise gone(name)


def gone(name: str) -> BackendError:
    """Return the error for a function whose kernel has gone."""
    return BackendError(f"The kernel that had the function {name} is gone. Run its cell and the session's again.")


class FunctionAgent:
    """An agent that passes each draft to a client's function."""

    takes_attachments = True

    def __init__(self, setup: Setup, lenders: Lenders) -> None:
        self._setup = setup
        self._lenders = lenders

    async def start(self) -> str | None:
        return None

    async def draft(self, prompt: Prompt, report: Report) -> str:
        lender = await self._lenders.find(self._setup.session, self._setup.backend.name)
        return await lender.draft(self._setup, prompt, report)

    async def interrupt(self) -> bool:
        return True

    async def close(self) -> None:
        """The function is its kernel's to keep."""
