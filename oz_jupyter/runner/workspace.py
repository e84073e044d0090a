"""An agent's workspace, as Oz reaches it: through the supervisor where there is one, so from inside the place."""

import asyncio
import base64
import hashlib
import secrets
from collections.abc import Awaitable, Callable, Collection, Mapping
from pathlib import Path, PurePath
from typing import NamedTuple, TypeVar

from pydantic import JsonValue, TypeAdapter

from oz_jupyter.runner.supervisor import tree

T = TypeVar("T")
Ask = Callable[..., Awaitable[object]]
CHECKPOINT = "checkpoint"
_AT_ONCE = 2**20


class Scan(NamedTuple):
    """What is in a workspace."""

    files: dict[str, str]
    """The SHA-256 of each file, or "" for one that is too large."""
    others: list[str]
    """Links, devices, and with a slash at the end the folders that were not entered."""


_SCAN = TypeAdapter(tuple[dict[str, str], list[str], list[str] | None])
_FILES = TypeAdapter(dict[str, str])


class Workspace:
    """Each call raises `OSError` if it fails. Whatever it returns may have been made up by the agent."""

    def __init__(self, ask: Ask, root: PurePath, folder: PurePath) -> None:
        """`folder` is the agent's own, and holds the checkpoint."""
        self.last_seen: dict[str, str] | None = None
        """Its files at the last scan, with what Oz has written since. The agent may have changed them."""
        self._last_scan: tuple[str, dict[str, str]] = ("", {})
        self._ask = ask
        self._root = str(root)
        self._checkpoint = str(folder / CHECKPOINT)

    @classmethod
    def here(cls, root: Path, folder: Path) -> "Workspace":
        """Return the workspace of an agent that runs in this process."""

        async def ask(verb: str, *arguments: JsonValue) -> object:
            # A thread cannot be cancelled, and a withdrawal must find the folder at rest.
            call = asyncio.ensure_future(asyncio.to_thread(getattr(tree, verb), *arguments))
            try:
                return await asyncio.shield(call)
            finally:
                await asyncio.wait([call])

        return cls(ask, root, folder)

    async def scan(self, folders: Collection[str], largest: int) -> Scan:
        """Return what is at the top, and in those folders."""
        name, (since, before) = secrets.token_hex(8), self._last_scan
        files, others, gone = _checked(_SCAN, await self._ask("scan", self._root, list(folders), largest, name, since))
        files = files if gone is None else before | files
        for path in gone or ():
            files.pop(path, None)
        self._last_scan, self.last_seen = (name, files), dict(files)
        return Scan(files, others)

    async def read(self, paths: Collection[str], largest: int, most: int) -> dict[str, bytes]:
        """Return these files, each cut one byte past `largest`. It stops early once they are past `most` together."""
        found: dict[str, bytes] = {}
        while (left := [path for path in paths if path not in found]) and sum(map(len, found.values())) <= most:
            some = _checked(_FILES, await self._ask("fetch", self._root, left, largest, _AT_ONCE))
            try:
                found |= {path: base64.b64decode(some[path]) for path in left[: max(len(some), 1)]}
            except (KeyError, ValueError):
                raise OSError("the supervisor sent other files than it was asked for") from None
        return found

    async def write(self, files: Mapping[str, bytes | None]) -> None:
        """Write files, and first delete whatever is at each path that has None."""
        batch, size = dict[str, str | None](), 0
        for path, content in sorted(files.items(), key=lambda item: item[1] is not None):
            if self.last_seen is not None:
                self.last_seen.pop(path, None)
                self.last_seen |= {} if content is None else {path: hashlib.sha256(content).hexdigest()}
            batch[path] = None if content is None else base64.b64encode(content).decode()
            if (size := size + len(content or b"")) >= _AT_ONCE:
                await self._ask("put", self._root, batch)
                batch, size = {}, 0
        if batch:
            await self._ask("put", self._root, batch)

    async def keep_only(self, paths: Collection[str]) -> None:
        """Delete all but these files."""
        await self._ask("keep_only", self._root, list(paths))

    async def checkpoint(self) -> None:
        """Keep a copy of it as it is now."""
        await self._ask("checkpoint", self._root, self._checkpoint)

    async def rollback(self) -> None:
        """Put it back as it was at the last checkpoint."""
        await self._ask("rollback", self._root, self._checkpoint)


def _checked(shape: TypeAdapter[T], answer: object) -> T:
    try:
        return shape.validate_python(answer)
    except ValueError:
        raise OSError("the supervisor's answer about the workspace makes no sense") from None
