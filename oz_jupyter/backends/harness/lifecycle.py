"""A harness from start to close: adopted, resumed or new in its place."""

import asyncio
import logging
import re
from abc import abstractmethod
from contextlib import AsyncExitStack, suppress
from typing import Any, ClassVar

from oz_jupyter.backends import envelope
from oz_jupyter.backends.contract import AgentGoneError, Origin, Setup, Waiting
from oz_jupyter.backends.harness.access import Access, Source, carry_in, find_source
from oz_jupyter.backends.harness.conversation import Conversation
from oz_jupyter.backends.harness.exit_watch import DiedError, Watched
from oz_jupyter.backends.harness.forwarded_tools import CarriedTools
from oz_jupyter.backends.harness.releases import Release
from oz_jupyter.backends.harness.variables import environment
from oz_jupyter.files.home import digest
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.version import VERSION
from oz_jupyter.runner.environment import Site
from oz_jupyter.runner.places.plan import Needs, Program
from oz_jupyter.runner.tmux import TmuxServer, find_tmux

NOTICE_S = 10.0
START_S = 600.0
HALT_S = 8.0


class HarnessLife(Watched):
    release: ClassVar[Release | None] = None
    """Without one, override `title` and `_program`."""
    _conversation: Conversation

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.origin: Origin = "new"
        self._version: str | None = None
        self._cleanup = AsyncExitStack()
        """Unwound on closing and after a launch that failed, before the program is ended."""
        self._ending = AsyncExitStack()
        """Ends the program."""
        self._serving = AsyncExitStack()
        """Ends a model that Oz started, which outlasts a launch that failed."""
        self._unwinding: asyncio.Task[None] | None = None

    @property
    def title(self) -> str:
        assert self.release
        return self.release.title

    def _program(self) -> Program:
        assert self.release
        return Program(self.release.name, tuple(self.release.command()), self.release.folder)

    @abstractmethod
    async def _prepare(self, instructions: str) -> tuple[list[str], dict[str, str]]:
        """Write the configuration and start listening. Returns the program's arguments and variables.

        Runs for each `origin` that is tried, so whatever belongs to one launch is set here.
        """

    @abstractmethod
    async def _await_ready(self) -> None:
        """Return once a paste would be taken."""

    @abstractmethod
    async def _halt(self) -> None:
        """Stop whatever the harness is doing, and return once it is idle."""

    async def _transcript(self) -> bytes:
        """The conversation as the harness has saved it, in lines of JSON."""
        return b""

    async def _can_resume(self) -> bool:
        return await asyncio.to_thread(self._conversation.is_in, await self._transcript())

    async def start(self) -> str | None:
        # If this fails before it gets to adopting, closing must still end what an earlier Oz left running.
        self._ending.push_async_callback(asyncio.to_thread, self._end_orphan)
        try:
            find_tmux()
            program = self._program()
            source = await find_source(self._setup, self.release, self._serving)
            with self._call():
                await self._start_by_any_means(program, source)
        except OzError as error:
            raise AgentGoneError(str(error)) from None
        except OSError as error:
            raise AgentGoneError(f"{self.title} could not be set up: {error}.") from None
        return self._version

    async def close(self) -> None:
        self._between_calls = False
        await self._unwind(self._cleanup, self._ending, self._serving)

    async def _serve_tools(self) -> str | None:
        """The address, in the place, of the application's tools."""
        self._tools = CarriedTools(self._setup, self._site)
        return await self._tools.serve(self._cleanup)

    def _end_orphan(self) -> None:
        TmuxServer(self._setup.sockets).end_session(self._setup.name)

    async def _start_by_any_means(self, program: Program, source: Source) -> None:
        self._ending = AsyncExitStack()
        if earlier := Conversation.load(self._setup.folder):
            with suppress(OzError, OSError):
                return await self._launch("adopted", program, source, earlier)
            await self._unwind(self._cleanup, self._ending)
            try:
                return await self._launch("resumed", program, source, earlier)
            except DiedError:
                if self.origin == "new":
                    raise
            await self._unwind(self._cleanup, self._ending)
        return await self._launch("new", program, source, earlier)

    async def _launch(self, origin: Origin, program: Program, source: Source, earlier: Conversation | None) -> None:
        self.origin, setup, adopting = origin, self._setup, origin == "adopted"
        instructions = f"{envelope.GUIDE}\n\n{setup.persona}"
        given = (setup.folder, setup.backend, setup.tools, source.model, None if source.url else source.key)
        identity = digest(ascii([VERSION, program, instructions, *given]))
        self._site = site = Site(setup.sockets, setup.name)
        self._pane, self._broken = site.pane, asyncio.Event()
        self._access = Access(self.title, self.release, source, setup.backend.key_env, source.url, source.key)
        self._ending.push_async_callback(site.close)
        if adopting and not await site.adopt(identity):
            raise AgentGoneError("There is nothing to adopt.")
        waiting = Waiting(f"{self.title} is waiting for setup, or slow to start. If its terminal asks, answer there.")
        notice = asyncio.get_running_loop().call_later(NOTICE_S, setup.aside, waiting)
        try:
            if not adopting:
                await self._open(program, source)
            self._death = asyncio.create_task(self._await_death())
            self._conversation = await self._choose(earlier)
            await self._while_alive(self._run(instructions), 2 * HALT_S if adopting else START_S, "was not ready")
        finally:
            notice.cancel()
        if adopting and self._conversation.incomplete:
            self.origin = "new"
        self._conversation.save(setup.folder)
        site.keep(identity)

    async def _open(self, program: Program, source: Source) -> None:
        setup = self._setup
        needs = Needs(setup.backend.runs_in, program, setup.workspace, setup.folder, (setup.study,), not source.url)
        try:
            await asyncio.wait_for(self._site.open(needs), START_S)
        except TimeoutError:
            raise AgentGoneError(await self._with_output(f"had no place to run after {START_S:.0f} s")) from None

    async def _choose(self, earlier: Conversation | None) -> Conversation:
        if earlier and self.origin != "new":
            self._conversation = earlier.model_copy()
            if self.origin == "adopted" or (earlier.last_line and await self._can_resume()):
                return self._conversation
        self.origin = "new"
        return Conversation(incomplete=bool(earlier and (earlier.last_line or earlier.incomplete)))

    async def _run(self, instructions: str) -> None:
        site = self._site
        for name in ("home", "tmp"):
            await site.make_folder(site.folder / name)
        self._access = await carry_in(self._access, self._setup, site, self._cleanup)
        self._version = await self._find_version()
        arguments, variables = await self._prepare(instructions)
        if not site.adopted:
            await site.spawn([*site.command, *arguments], variables | self._environment(), foreground=True)
        await self._await_ready()
        if site.adopted:
            await self._halt()

    async def _find_version(self) -> str | None:
        if not self._site.found:
            return self.release.chosen if self.release else None
        _, said = await self._site.run([*self._site.command, "--version"], self._environment())
        return next(iter(re.findall(r"(?<!\d)\d+\.\d+\.\d+[\w.+-]*", said)), None)

    async def _unwind(self, *stacks: AsyncExitStack) -> None:
        """Runs to its end even if the caller is cancelled, and after any that is already under way."""

        async def unwind(before: list[asyncio.Task[Any]]) -> None:
            await asyncio.gather(*before, return_exceptions=True)
            for stack in stacks:
                try:
                    await stack.aclose()
                except Exception:
                    logging.getLogger(__name__).exception("%s did not close cleanly", self.title)

        if self._death:
            self._death.cancel()
        self._unwinding = asyncio.create_task(unwind([task for task in (self._death, self._unwinding) if task]))
        await asyncio.shield(self._unwinding)

    def _environment(self) -> dict[str, str]:
        return environment(self._site, self._setup.backend.runs_in)
