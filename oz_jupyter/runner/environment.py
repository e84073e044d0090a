"""An agent's environment: a tmux pane, the place's command, a supervisor, and one socket back to Oz."""

import asyncio
import secrets
import shlex
import zipfile
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel

from oz_jupyter.files.home import private_folder, read_json, write_private
from oz_jupyter.runner.environment_ops import EnvironmentOps
from oz_jupyter.runner.pane import Launch, Pane
from oz_jupyter.runner.places import container, local, sandbox, ssh
from oz_jupyter.runner.places.plan import SUPERVISOR, PlaceError, Requirements
from oz_jupyter.runner.supervisor_link import SupervisorLink, join
from oz_jupyter.runner.tmux import TmuxServer, find_tmux
from oz_jupyter.runner.workspace import Workspace

ABSENCE_S = 3600.0
"""How long a supervisor keeps its program running without a word from Oz."""
_CALL_BACK_S = 3.0
_END_S = 4.0
_PLANS = {
    "local": local.plan,
    "wrapper": local.plan,
    "sandbox": sandbox.plan,
    "podman": container.plan,
    "docker": container.plan,
    "ssh": ssh.plan,
}


class _AdoptionRecord(BaseModel):
    """What a later process needs to adopt the environment. The agent cannot see it."""

    identity: str = ""
    secret: str
    workspace: str
    folder: str
    runtime: str
    command: list[str]
    found: bool
    known_as: str | None


class Environment(EnvironmentOps):
    """The running place of one agent or job. Call `open` or `adopt` once, and always `close`."""

    workspace: PurePosixPath
    folder: PurePosixPath
    """Lasts between starts."""
    command: list[str]
    found: bool
    """The program is the place's own, so its version may be any."""
    secret: str
    """For guarding ports. The same after adoption."""
    python: str
    path: str
    system: str

    def __init__(self, sockets: Path, name: str) -> None:
        self._server = TmuxServer(sockets)
        self._name = name
        self._link = SupervisorLink(self._server.file(name, "link"))
        self._keeping_alive: asyncio.Task[None] | None = None
        self._clearing: asyncio.Future[None] | None = None
        self.pane = Pane(self._server, name)
        self.lost = self._link.lost
        self.adopted = False

    async def open(self, requirements: Requirements) -> None:
        """Start the place, and wait for its supervisor. That may include fetching an image or copying a harness."""
        find_tmux()
        self._clearing = asyncio.ensure_future(asyncio.to_thread(self._server.end_session, self._name))
        await asyncio.shield(self._clearing)
        link = private_folder(self._server.file(self._name, "link"))
        _pack_supervisor(link / SUPERVISOR)
        private_folder(requirements.inside)
        plan = await _PLANS[requirements.place.kind](requirements, link)
        await self._link.open(plan.known_as)
        arguments = [shlex.quote(word) if plan.through_shell else word for word in plan.arguments]
        launch = Launch([*plan.python, *arguments], plan.variables, Path("/"), plan.afterwards)
        await self.pane.start(launch, cleared=True)
        if not await self._await_supervisor(None):
            output = await self.pane.last_output() or "It ended without a word."
            raise PlaceError(f'runs_in = "{requirements.place.kind}" did not start:\n{output}\n{plan.cure}'.strip())
        self._record = _AdoptionRecord(
            secret=secrets.token_hex(16),
            workspace=plan.workspace,
            folder=plan.folder,
            runtime=plan.runtime,
            command=list(plan.command or [await self._find(requirements)]),
            found=plan.command is None,
            known_as=plan.known_as,
        )
        self._load_record()

    async def adopt(self, identity: str) -> bool:
        """Take over the environment that was kept under this identity, and return whether it still runs."""
        record = await self.pane.adopt() and read_json(_AdoptionRecord, self._server.file(self._name, "mark"))
        if record and record.identity == identity:
            self._record = record
            await self._link.open(self._record.known_as)
            self.adopted = await self._await_supervisor(_CALL_BACK_S)
            self._load_record()
        return self.adopted

    def keep(self, identity: str) -> None:
        """Record the environment under this identity, so that a later process can adopt it."""
        self._record.identity = identity
        write_private(self._server.file(self._name, "mark"), self._record.model_dump_json())

    def reach_workspace(self) -> Workspace:
        """Return the way to list, read and write the workspace."""
        return Workspace(self._link.ask, self.workspace, self.folder)

    async def forward_in(self, name: str, address: PurePosixPath | int) -> Path:
        """Return a private Unix socket on this computer that leads to a socket or a port in the place."""

        async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            await join((reader, writer), await self.connect(address))

        path = private_folder(self._server.file(self._name, "run")) / f"{name}.in"
        await self._link.serve(path, carry)
        return path

    async def close(self) -> None:
        """End everything that runs in the place, and remove its sockets."""
        if self._keeping_alive:
            self._keeping_alive.cancel()
        # Asked, since a signal would reach the place's command first, and give the program no time to save.
        with suppress(OSError):
            async with asyncio.timeout(_END_S):
                await self._link.ask("end")
                await asyncio.wait([self.pane.ended])
        await self.pane.close()
        await self._link.close()
        if self._clearing:
            await self._clearing
            await asyncio.to_thread(self._server.remove_files, self._name)

    async def _await_supervisor(self, seconds: float | None) -> bool:
        signs: list[asyncio.Future[Any]] = [self._link.about, self.pane.ended]
        await asyncio.wait(signs, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if self._link.about.done():
            about = self._link.about.result()
            self.python, self.path, self.system = about.python, about.path, about.system
            self._keeping_alive = asyncio.create_task(self._keep_alive())
        return self._link.about.done()

    async def _keep_alive(self) -> None:
        with suppress(OSError):
            while True:
                await self._link.ask("stay", ABSENCE_S)
                await asyncio.sleep(ABSENCE_S / 60)

    async def _find(self, requirements: Requirements) -> str:
        if found := await self._link.ask("which", requirements.program.name):
            return str(found)
        where = requirements.place.host or f"the image {requirements.place.image}"
        raise PlaceError(
            f"This computer's {requirements.program.name} cannot run on another kind of system, and {where} has none "
            f"on its PATH ({self.path}). Install it there: see `oz docs isolation`."
        )

    def _load_record(self) -> None:
        record = self._record
        self.workspace, self.folder, self.runtime = map(
            PurePosixPath, (record.workspace, record.folder, record.runtime)
        )
        self.command, self.found, self.secret = record.command, record.found, record.secret


def _pack_supervisor(path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("__main__.py", "from supervisor.main import main\nmain()\n")
        for source in Path(__file__).with_name("supervisor").glob("*.py"):
            archive.writestr(f"supervisor/{source.name}", source.read_bytes())
