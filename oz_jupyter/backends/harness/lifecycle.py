"""Starts and closes a harness: adopts a running one, resumes its conversation, or starts a new one."""

import asyncio
import getpass
import logging
import os
import re
from abc import abstractmethod
from contextlib import AsyncExitStack, suppress
from pathlib import PurePosixPath
from typing import Any, ClassVar

from oz_jupyter.backends import envelope
from oz_jupyter.backends.contract import AgentGoneError, Setup, Waiting
from oz_jupyter.backends.harness.access import ModelAccess, ModelSource, connect_model, find_source
from oz_jupyter.backends.harness.conversation import ConversationRecord
from oz_jupyter.backends.harness.exit_watch import DiedError, ExitWatcher
from oz_jupyter.backends.harness.forwarded_tools import ForwardedTools
from oz_jupyter.backends.harness.releases import Release
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.agents import Origin
from oz_jupyter.core.version import VERSION
from oz_jupyter.files.home import digest
from oz_jupyter.runner.environment import Environment
from oz_jupyter.runner.places.plan import Program, Requirements
from oz_jupyter.runner.tmux import TmuxServer, find_tmux
from oz_jupyter.runner.workspace import Workspace

NOTICE_S = 10.0
START_S = 600.0
HALT_S = 8.0


class HarnessLifecycle(ExitWatcher):
    """The part of a harness agent that adopts, resumes or starts the program, and closes it."""

    release: ClassVar[Release | None] = None
    """Without one, override `title` and `_program`."""
    _conversation: ConversationRecord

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

    async def _transcripts(self) -> list[PurePosixPath]:
        """Return the files in which the harness has saved the conversation, as lines of JSON."""
        return []

    async def _can_resume(self) -> bool:
        saved = [await self._environment.read(path) for path in await self._transcripts()]
        return await asyncio.to_thread(self._conversation.is_in, b"\n".join(saved))

    async def start(self) -> str | None:
        # If this fails before it gets to adopting, closing must still end what an earlier Oz left running.
        self._ending.push_async_callback(asyncio.to_thread, self._end_orphan)
        try:
            find_tmux()
            program = self._program()
            source = await find_source(self._setup, self.release, self._serving)
            with self._call():
                await self._adopt_resume_or_start(program, source)
        except OzError as error:
            raise AgentGoneError(str(error)) from None
        except OSError as error:
            raise AgentGoneError(f"{self.title} could not be set up: {error}.") from None
        return self._version

    async def close(self) -> None:
        self._between_calls = False
        await self._unwind(self._cleanup, self._ending, self._serving)

    def reach_workspace(self) -> Workspace:
        """Return the way to its workspace, once it has started."""
        return self._environment.reach_workspace()

    async def _serve_tools(self) -> str | None:
        """Serve the application's tools, and return their address in the harness's place."""
        self._tools = ForwardedTools(self._setup, self._environment)
        return await self._tools.serve(self._cleanup)

    def _end_orphan(self) -> None:
        TmuxServer(self._setup.sockets).end_session(self._setup.name)

    async def _adopt_resume_or_start(self, program: Program, source: ModelSource) -> None:
        self._ending = AsyncExitStack()
        if earlier := ConversationRecord.load(self._setup.folder):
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

    async def _launch(
        self, origin: Origin, program: Program, source: ModelSource, earlier: ConversationRecord | None
    ) -> None:
        self.origin, setup, adopting = origin, self._setup, origin == "adopted"
        instructions = f"{envelope.GUIDE}\n{envelope.FILES_GUIDE}\n\n{setup.persona}"
        given = (setup.folder, setup.backend, setup.tools, source.model, None if source.url else source.key)
        identity = digest(ascii([VERSION, program, instructions, *given]))
        self._environment = environment = Environment(setup.sockets, setup.name)
        self._pane, self._broken = environment.pane, asyncio.Event()
        self._access = ModelAccess(self.title, self.release, source, setup.backend.key_env, source.url, source.key)
        self._ending.push_async_callback(environment.close)
        if adopting and not await environment.adopt(identity):
            raise AgentGoneError("There is nothing to adopt.")
        waiting = Waiting(f"{self.title} is waiting for setup, or slow to start. If its terminal asks, answer there.")
        notice = asyncio.get_running_loop().call_later(NOTICE_S, setup.notify, waiting)
        try:
            if not adopting:
                await self._open(program, source)
            self._exit = asyncio.create_task(self._await_exit())
            self._conversation = await self._choose(earlier)
            await self._while_alive(self._run(instructions), 2 * HALT_S if adopting else START_S, "was not ready")
        finally:
            notice.cancel()
        if adopting and self._conversation.incomplete:
            self.origin = "new"
        self._conversation.save(setup.folder)
        environment.keep(identity)

    async def _open(self, program: Program, source: ModelSource) -> None:
        setup = self._setup
        requirements = Requirements(
            setup.backend.runs_in, program, setup.workspace, setup.folder, (setup.study,), not source.url
        )
        try:
            await asyncio.wait_for(self._environment.open(requirements), START_S)
        except TimeoutError:
            raise AgentGoneError(
                await self._with_output(f"had no environment to run in after {START_S:.0f} s")
            ) from None

    async def _choose(self, earlier: ConversationRecord | None) -> ConversationRecord:
        if earlier and self.origin != "new":
            self._conversation = earlier.model_copy()
            if self.origin == "adopted" or (earlier.last_line and await self._can_resume()):
                return self._conversation
        self.origin = "new"
        return ConversationRecord(incomplete=bool(earlier and (earlier.last_line or earlier.incomplete)))

    async def _run(self, instructions: str) -> None:
        environment = self._environment
        for name in ("home", "tmp"):
            await environment.make_folder(environment.folder / name)
        self._access = await connect_model(self._access, self._setup, environment, self._cleanup)
        self._version = await self._find_version()
        arguments, variables = await self._prepare(instructions)
        if not environment.adopted:
            await environment.spawn([*environment.command, *arguments], variables | self._variables(), foreground=True)
        await self._await_ready()
        if environment.adopted:
            await self._halt()

    async def _find_version(self) -> str | None:
        if not self._environment.found:
            return self.release.chosen if self.release else None
        _, said = await self._environment.run([*self._environment.command, "--version"], self._variables())
        return next(iter(re.findall(r"(?<!\d)\d+\.\d+\.\d+[\w.+-]*", said)), None)

    async def _unwind(self, *stacks: AsyncExitStack) -> None:
        """Close the stacks, after any closing that is under way. This finishes even if the caller is cancelled."""

        async def unwind(before: list[asyncio.Task[Any]]) -> None:
            await asyncio.gather(*before, return_exceptions=True)
            for stack in stacks:
                try:
                    await stack.aclose()
                except Exception:
                    logging.getLogger(__name__).exception("%s did not close cleanly", self.title)

        if self._exit:
            self._exit.cancel()
        self._unwinding = asyncio.create_task(unwind([task for task in (self._exit, self._unwinding) if task]))
        await asyncio.shield(self._unwinding)

    def _variables(self) -> dict[str, str]:
        """Return the variables that every harness starts with. It gets none of the researcher's."""
        environment, place = self._environment, self._setup.backend.runs_in
        return {
            "HOME": str(environment.folder / "home"),
            "TMPDIR": str(environment.folder / "tmp"),
            "PATH": environment.path,
            "USER": _user() if place.kind in ("local", "wrapper") else "oz",
            "SHELL": "/bin/sh",
            "TERM": "screen-256color",
            "LANG": "en_US.UTF-8" if environment.system == "darwin" else "C.UTF-8",
            # git then finds no repository: neither one above the workspace, nor one that the agent wrote in it.
            "GIT_DIR": os.devnull,
            # An allowed command runs without that. It finds only a repository in a hidden folder of the workspace.
            "GIT_CEILING_DIRECTORIES": str(environment.workspace.parent),
            **{"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.bareRepository", "GIT_CONFIG_VALUE_0": "explicit"},
        }


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "oz"
