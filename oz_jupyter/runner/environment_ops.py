"""File, port and process operations in an agent's place, all carried out by its supervisor."""

import asyncio
import base64
import secrets
import shlex
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from pydantic import JsonValue, TypeAdapter

from oz_jupyter.core.storable import well_formed
from oz_jupyter.runner.places.plan import PlaceError
from oz_jupyter.runner.supervisor.files import PIECE
from oz_jupyter.runner.supervisor_link import StreamHandler, Streams, SupervisorLink, join

T = TypeVar("T")

_LARGEST_FILE = 2**28
_CONNECT_S = 10


class Resolved(NamedTuple):
    """A path with its links followed, and whether it exists."""

    real: str
    exists: bool


_TEXT = TypeAdapter(str)
_PORT = TypeAdapter(int)
_PATHS = TypeAdapter(list[str])
_RESOLVED = TypeAdapter(list[Resolved])
_RAN = TypeAdapter(tuple[int, str])


class EnvironmentOps:
    """The operations of an `Environment`. Each raises `OSError` if it fails there, or if the link is lost.

    Oz never opens a path that an agent can touch by itself, since the agent could have made it a link to anywhere.
    """

    _link: SupervisorLink
    runtime: PurePosixPath
    """A short path for sockets, which is removed when the agent ends."""

    async def write(self, path: PurePosixPath, text: str, *, executable: bool = False) -> None:
        await self._link.ask("write", str(path), well_formed(text), executable)

    async def symlink(self, path: PurePosixPath, target: PurePosixPath) -> None:
        await self._link.ask("symlink", str(path), str(target))

    async def make_folder(self, path: PurePosixPath) -> None:
        await self._link.ask("make_folder", str(path))

    async def remove(self, folder: PurePosixPath, pattern: str) -> None:
        await self._link.ask("remove", str(folder), pattern)

    async def read(self, path: PurePosixPath, offset: int = 0) -> bytes:
        """Return a file's bytes from `offset`, or none if there is no such file."""
        content = bytearray()
        while len(content) < _LARGEST_FILE:
            piece = base64.b64decode(await self._ask(_TEXT, "read", str(path), offset + len(content)))
            content += piece
            if len(piece) < PIECE:
                break
        return bytes(content)

    async def glob(self, folder: PurePosixPath, pattern: str) -> list[PurePosixPath]:
        return [PurePosixPath(path) for path in await self._ask(_PATHS, "glob", str(folder), pattern)]

    async def resolve(self, paths: Iterable[str]) -> list[Resolved]:
        return await self._ask(_RESOLVED, "resolve", list(paths))

    async def listen(self, name: str, handler: StreamHandler) -> int:
        """Serve a loopback port in the place, and return it. It survives adoption. Other users there can call it."""
        self._link.handlers[name] = handler
        return await self._ask(_PORT, "listen", name, None)

    async def listen_unix(self, name: str, handler: StreamHandler) -> PurePosixPath:
        self._link.handlers[name] = handler
        await self._link.ask("listen", name, str(path := self.runtime / f"{name}.sock"))
        return path

    async def answer_shell(self, name: str, answer: Callable[[bytes], Awaitable[bytes]], seconds: float) -> str:
        """Return a shell command for the place, which prints the line that `answer` makes of its input, or fails."""

        async def handle(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            writer.write(await answer(await reader.readexactly(int(await reader.readline()))) + b"\n")
            await writer.drain()

        self._link.handlers[name] = handle
        await self._link.ask("answer_shell", name, str(self.runtime / name), seconds)
        folder = shlex.quote(str(self.runtime / name))
        mkfifo, cat = await self._command_for("mkfifo"), await self._command_for("cat")
        out, back = f"{folder}/$$", f"{folder}/$$.answer"
        asking = f"{mkfifo} -m 600 {out} {back} && echo $$ >>{folder}/calls && {cat} >>{out}"
        return f"""{asking} && IFS= read -r line <{back} && printf '%s\\n' "$line\""""

    async def forward(self, name: str, port: int) -> int:
        """Return a loopback port in the place that leads to this computer's `port`."""

        async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            await join((reader, writer), await asyncio.open_connection("127.0.0.1", port))

        return await self.listen(name, carry)

    async def connect(self, address: PurePosixPath | int) -> Streams:
        """Return a connection to a Unix socket or a loopback port in the place."""
        name = secrets.token_hex(8)
        called: asyncio.Future[Streams] = asyncio.get_running_loop().create_future()

        async def hand_over(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            if not called.done():
                called.set_result((reader, writer))
                await writer.wait_closed()

        self._link.handlers[name] = hand_over
        try:
            await self._link.ask("connect", name, address if isinstance(address, int) else str(address))
            return await asyncio.wait_for(called, _CONNECT_S)
        finally:
            del self._link.handlers[name]

    async def spawn(self, command: Sequence[str], variables: Mapping[str, str], *, foreground: bool = False) -> None:
        """Start a program in the workspace. When it exits, everything there is ended, with its exit code."""
        await self._link.ask("start", list(command), dict(variables), foreground)

    async def run(self, command: Sequence[str], variables: Mapping[str, str]) -> tuple[int, str]:
        """Run a short command, and return its exit code and output."""
        return await self._ask(_RAN, "run", list(command), dict(variables))

    async def _ask(self, shape: TypeAdapter[T], verb: str, *arguments: JsonValue) -> T:
        try:
            return shape.validate_python(await self._link.ask(verb, *arguments))
        except ValueError:
            raise OSError(f"the supervisor's answer to {verb} makes no sense") from None

    async def _command_for(self, program: str) -> str:
        if found := await self._link.ask("which", program):
            return shlex.quote(str(found))
        raise PlaceError(f"The agent needs {program}, which is not on the PATH where it runs. Install coreutils there.")
