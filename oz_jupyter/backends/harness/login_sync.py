"""Copies Oz's login into an isolated place, and keeps renewed tokens in step both ways.

The folder itself is never shown there, since a harness on this computer would run what an agent had planted in it.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path, PurePosixPath

from pydantic import JsonValue

from oz_jupyter.backends.contract import BackendError
from oz_jupyter.backends.harness.login import login_file
from oz_jupyter.backends.harness.releases import Release
from oz_jupyter.files.home import write_private
from oz_jupyter.runner.environment import Environment

_COMPARE_S = 1.0
_RENEWABLE = re.compile(r"access|refresh|expires.*|.*token|.*ExpiresAt|last_refresh", re.IGNORECASE)
_TOKEN = re.compile(r"\w[\w.~+/=:-]{0,16000}", re.ASCII)


class _LoginSync:
    def __init__(self, original: Path, environment: Environment) -> None:
        self._original = original
        self._environment = environment
        self.copy = environment.runtime / "login" / original.name
        self._agreed: JsonValue = None
        """The login when both sides last had the same, which shows who has renewed it since."""
        self._agreed_there = environment.runtime / "login-as-lent"

    async def begin(self) -> None:
        if self._environment.adopted:
            self._agreed = json.loads(await self._environment.read(self._agreed_there))
        else:
            await self._agree(json.loads(self._original.read_bytes()), self.copy)

    async def compare(self) -> None:
        with suppress(OSError, ValueError, RecursionError):
            theirs = json.loads(await self._environment.read(self.copy))
            ours = json.loads(self._original.read_bytes())
            if ours != self._agreed:
                await self._agree(ours, self.copy)
            elif (ours := renewed(ours, theirs)) != self._agreed:
                write_private(self._original, json.dumps(ours))
                await self._agree(ours)

    async def _agree(self, login: JsonValue, *copies: PurePosixPath) -> None:
        for path in (*copies, self._agreed_there):
            await self._environment.write(path, json.dumps(login))
        self._agreed = login

    async def keep_comparing(self) -> None:
        while True:
            await self.compare()
            await asyncio.sleep(_COMPARE_S)


def renewed(ours: JsonValue, theirs: JsonValue, key: str = "") -> JsonValue:
    """Return our login with their tokens and dates. Nothing else is taken, since a login can also name a command."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return {name: renewed(value, theirs.get(name), name) for name, value in ours.items()}
    is_date = type(ours) in (int, float) and type(theirs) in (int, float)
    is_token = isinstance(ours, str) and isinstance(theirs, str) and _TOKEN.fullmatch(theirs)
    return theirs if _RENEWABLE.fullmatch(key) and (is_date or is_token) else ours


@asynccontextmanager
async def sync_login(release: Release, environment: Environment) -> AsyncIterator[PurePosixPath]:
    sync = _LoginSync(login_file(release), environment)
    try:
        await sync.begin()
    except (FileNotFoundError, ValueError):
        token = " `claude setup-token` makes a key from your plan." if release.name == "claude" else ""
        raise BackendError(
            f"{release.title} keeps its login in the keychain, which an isolated agent cannot use. "
            f"Name a key's variable in key_env.{token}"
        ) from None
    comparing = asyncio.create_task(sync.keep_comparing())
    try:
        yield sync.copy
    finally:
        comparing.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(sync.compare(), _COMPARE_S)
