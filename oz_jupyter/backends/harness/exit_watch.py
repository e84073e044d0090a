"""Notices at once that a harness has exited, and says why."""

import asyncio
import signal
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from oz_jupyter.backends.contract import AgentGoneError, Setup
from oz_jupyter.backends.harness.access import ModelAccess
from oz_jupyter.runner.environment import Environment
from oz_jupyter.runner.pane import Pane
from oz_jupyter.runner.tmux import TmuxError

T = TypeVar("T")

_EXIT_S = 1.0


class DiedError(AgentGoneError):
    """The program ended, or was cut off."""


class ExitWatcher(ABC):
    """The part of a harness agent that notices when the program exits, and words the reason."""

    _environment: Environment
    _pane: Pane
    _access: ModelAccess

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._exit: asyncio.Task[str] | None = None
        self._broken = asyncio.Event()
        """For an adapter to set when the program no longer reports to it."""
        self._between_calls = False

    @property
    @abstractmethod
    def title(self) -> str:
        """The program's name, for the operator."""

    @contextmanager
    def _call(self) -> Iterator[None]:
        """Mark a call from the engine. An exit during one is raised by it, and any other goes to `on_gone`."""
        self._between_calls, usable = False, True
        try:
            yield
        except AgentGoneError:
            usable = False
            raise
        finally:
            self._between_calls = usable

    async def _while_alive(self, work: Awaitable[T], seconds: float | None = None, late: str = "") -> T:
        assert self._exit, "The agent has not started."
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait([task, self._exit], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if task.done() and not self._exit.done():
                try:
                    return task.result()
                except (TmuxError, ConnectionError):
                    self._broken.set()
                    await asyncio.wait([self._exit])
                except OSError as error:
                    raise AgentGoneError(await self._with_output(f"failed: {error}")) from None
        finally:
            task.cancel()
            task.add_done_callback(lambda _: task.cancelled() or task.exception())
        if self._exit.cancelled():
            raise AgentGoneError(f"{self.title} was closed.")
        if self._exit.done():
            raise DiedError(self._exit.result())
        raise AgentGoneError(await self._with_output(f"{late} after {seconds:.0f} s"))

    async def _await_exit(self) -> str:
        cut_off = [asyncio.create_task(sign.wait()) for sign in (self._broken, self._environment.lost)]
        server = self._access.source.server
        signs: list[asyncio.Future[Any]] = [self._pane.ended, *cut_off, *([server.ended] if server else [])]
        try:
            await asyncio.wait(signs, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in cut_off:
                task.cancel()
        # A program that drops its connection is usually about to exit, and the code says more.
        await asyncio.wait([self._pane.ended], timeout=_EXIT_S)
        if server and server.ended.done():
            reason = await server.explain("has ended")
        elif self._pane.ended.done():
            reason = await self._with_output(_ending(self._pane.ended.result()))
        else:
            reason = await self._with_output("was reset or cut off from Oz")
        if self._between_calls:
            asyncio.get_running_loop().call_soon(self._setup.on_gone, reason)
        return reason

    async def _with_output(self, what: str) -> str:
        output = self._access.redact(await self._pane.last_output())
        reason = f"{self.title} {what}. The next draft starts it again."
        return f"{reason} Its last output:\n{output}" if output else reason


def _ending(code: int | None) -> str:
    if code is None:
        return "ended, because its tmux session was closed or killed"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(code - 128).name} (exit code {code})"
    return f"exited with code {code}"
