"""What every harness agent does: start in a pane, take one message at a time, and say why when it cannot."""

import asyncio
import getpass
import logging
import os
import signal
import sys
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import JsonValue

from oz_jupyter.backends import envelope
from oz_jupyter.backends.contract import AgentGoneError, BackendError, Report, Setup
from oz_jupyter.backends.harness import gate
from oz_jupyter.backends.harness.access import Access, find_access
from oz_jupyter.backends.harness.drafting import Drafting
from oz_jupyter.backends.harness.releases import Release
from oz_jupyter.backends.rehearsal.server import RehearsalServer
from oz_jupyter.files.home import private_folder
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.handover import Prompt
from oz_jupyter.runner.pane import Launch, Pane
from oz_jupyter.runner.tmux import TmuxError, TmuxServer, find_tmux

T = TypeVar("T")

START_S = 60.0
ACCEPT_S = 15.0
HALT_S = 8.0
_CHARACTERS_PER_S = 2000
_EXIT_S = 1.0


class HarnessAgent(ABC):
    """An adapter fills in the abstract methods, and calls `_admit` and `_gate` from its hooks."""

    release: ClassVar[Release]
    drops_unanswered: ClassVar[bool] = False
    """Stopped before the model's first word, it takes the prompt back out of its conversation."""
    _pane: Pane
    _access: Access

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._workspace = setup.workspace.resolve()
        self._drafting: Drafting | None = None
        self._delivery: asyncio.Task[None] | None = None
        self._cleanup = AsyncExitStack()
        """Unwound on closing, after the program has ended."""
        self._death: asyncio.Task[str] | None = None
        self._broken = asyncio.Event()
        self._between_calls = False

    @abstractmethod
    async def _prepare(self, instructions: Path) -> tuple[list[str], dict[str, str]]:
        """Write the configuration and start listening. Returns the program's arguments and variables."""

    @abstractmethod
    async def _await_ready(self) -> None:
        """Return once a paste would be taken."""

    @abstractmethod
    async def _deliver(self, drafting: Drafting) -> None:
        """Halt the harness, paste into its emptied input box, and return once that is accepted."""

    @abstractmethod
    async def _await_end(self, drafting: Drafting) -> None:
        """Return once the turn has ended, in whatever way."""

    @abstractmethod
    async def _halt(self) -> None:
        """Stop whatever the harness is doing, and return once it is idle."""

    async def start(self) -> str | None:
        try:
            find_tmux()
            command = self.release.command()
            self._access = find_access(self.release, self._setup.backend, self._rehearsal_url())
            instructions = self._setup.folder / "instructions.md"
            instructions.write_text(f"{envelope.GUIDE}\n\n{self._setup.persona}", encoding="utf-8", errors="replace")
            arguments, variables = await self._prepare(instructions)
            self._pane = Pane(TmuxServer(self._setup.sockets), self._setup.name)
            self._cleanup.push_async_callback(self._pane.close)
            await self._pane.start(Launch([*command, *arguments], variables | self._environment(), self._workspace))
        except OzError as error:
            raise AgentGoneError(str(error)) from None
        except OSError as error:
            raise AgentGoneError(f"{self.release.title} could not be set up: {error}.") from None
        self._death = asyncio.create_task(self._await_death())
        with self._call():
            await self._while_alive(self._await_ready(), START_S, "was not ready")
        return self.release.version

    async def draft(self, prompt: Prompt, report: Report) -> str:
        drafting = Drafting(prompt, report)
        with self._call():
            self._drafting = drafting
            # Shielded, since half a delivery would leave the input box in a state that nobody knows.
            self._delivery = asyncio.create_task(self._deliver(drafting))
            try:
                allowed = ACCEPT_S + len(drafting.line) / _CHARACTERS_PER_S
                await self._while_alive(asyncio.shield(self._delivery), allowed, "had not taken the message")
                await self._while_alive(self._await_end(drafting))
            finally:
                drafting.abandoned = True
            return self._result(drafting)

    async def interrupt(self) -> bool:
        with self._call():
            if self._delivery:
                await self._while_alive(asyncio.shield(self._delivery), HALT_S, "had not taken the message")
            await self._while_alive(self._halt(), HALT_S, "had not stopped")
        return not self.drops_unanswered or bool(self._drafting and self._drafting.text)

    async def close(self) -> None:
        self._between_calls = False
        tasks = [task for task in (self._death, self._delivery) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        try:
            await asyncio.shield(self._cleanup.aclose())
        except Exception:
            logging.getLogger(__name__).exception("%s did not close cleanly", self.release.title)

    def _admit(self, submitted: str) -> str | None:
        """Why a prompt that was submitted in the terminal may not go to the model, or None if it may."""
        drafting = self._drafting
        if drafting is None or drafting.ended.is_set() or drafting.accept(submitted):
            return None
        return "Oz held this back, since a participant's turn is under way."

    def _gate(self, drafting: Drafting | None, call: str, tool: str, arguments: JsonValue) -> str | None:
        refusal = gate.refusal(self._workspace, tool, arguments)
        if drafting:
            drafting.start_tool(call, tool, arguments)
            if refusal:
                drafting.end_tool(call, "denied", refusal)
        return refusal

    def _result(self, drafting: Drafting) -> str:
        if drafting.interrupted:
            raise BackendError("The draft was interrupted in the agent's terminal. Ask for another, or reply by hand.")
        if drafting.failure is not None:
            raise BackendError(self._access.explain(self._access.redact(drafting.failure)))
        if not drafting.text.strip():
            raise BackendError("The model ended its turn without a word. Ask for another draft, or reply by hand.")
        return drafting.text

    def _rehearsal_url(self) -> str | None:
        if not self._setup.backend.rehearsal:
            return None
        server = RehearsalServer()
        self._cleanup.push_async_callback(server.close)
        return server.url

    def _environment(self) -> dict[str, str]:
        return {
            "HOME": str(private_folder(self._setup.folder / "home")),
            "TMPDIR": str(private_folder(self._setup.folder / "tmp")),
            "PATH": os.defpath,
            "USER": _user(),
            "SHELL": "/bin/sh",
            "TERM": "screen-256color",
            "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            # git then finds no repository: neither one above the workspace, nor one that the agent wrote in it.
            "GIT_DIR": os.devnull,
        }

    @contextmanager
    def _call(self) -> Iterator[None]:
        """A death during a call is raised by that call. At any other time it goes to `on_gone`."""
        self._between_calls, usable = False, True
        try:
            yield
        except AgentGoneError:
            usable = False
            raise
        finally:
            self._between_calls = usable

    async def _while_alive(self, work: Awaitable[T], seconds: float | None = None, late: str = "") -> T:
        assert self._death, "The agent has not started."
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait([task, self._death], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if task.done() and not self._death.done():
                try:
                    return task.result()
                except (TmuxError, OSError):
                    self._broken.set()
                    await asyncio.wait([self._death])
        finally:
            task.cancel()
        if self._death.done():
            raise AgentGoneError(self._death.result())
        raise AgentGoneError(await self._with_output(f"{late} after {seconds:.0f} s"))

    async def _await_death(self) -> str:
        broken = asyncio.create_task(self._broken.wait())
        try:
            signs: list[asyncio.Future[Any]] = [self._pane.ended, broken]
            await asyncio.wait(signs, return_when=asyncio.FIRST_COMPLETED)
        finally:
            broken.cancel()
        # A program that drops its connection is usually about to exit, and the code says more.
        await asyncio.wait([self._pane.ended], timeout=_EXIT_S)
        what = _ending(self._pane.ended.result()) if self._pane.ended.done() else "was reset or cut off from Oz"
        reason = await self._with_output(what)
        if self._between_calls:
            asyncio.get_running_loop().call_soon(self._setup.on_gone, reason)
        return reason

    async def _with_output(self, what: str) -> str:
        output = self._access.redact(await self._pane.last_output())
        reason = f"{self.release.title} {what}. The next draft starts a new agent."
        return f"{reason} Its last output:\n{output}" if output else reason


def _ending(code: int | None) -> str:
    if code is None:
        return "ended, because its tmux session was closed or killed"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(code - 128).name} (exit code {code})"
    return f"exited with code {code}"


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "oz"
