"""One session's application tools: the process that they run in, started when needed and ended when idle."""

import asyncio
import hashlib
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record
from oz_jupyter.core.tools import Tool, ToolResult
from oz_jupyter.files.home import JUPYTER_LINK
from oz_jupyter.files.paths import path_in

_LOAD_S = 60.0
_LONGEST_LINE = 2**24


class _Answer(Record):
    tools: tuple[Tool, ...] = ()
    output: str = ""
    error: str | None = None


class Toolbox:
    """Runs one session's tools. Calls run one at a time, and share the file's variables while the process lasts."""

    def __init__(self, study: Path, session: str) -> None:
        self._study = study
        self._session = session
        self._process: asyncio.subprocess.Process | None = None
        self._loaded: tuple[Path, bytes] | None = None
        self._tools: tuple[Tool, ...] = ()
        self._lock = asyncio.Lock()

    @property
    def version(self) -> str | None:
        """The hash of the file as it was last loaded."""
        return hashlib.sha256(self._loaded[1]).hexdigest() if self._loaded else None

    async def describe(self, file: str) -> tuple[Tool, ...]:
        """Return the tools as the file has them now. A mistake in it leaves those that were loaded before running."""
        path = path_in(self._study, file)
        try:
            source = (path, await asyncio.to_thread(path.read_bytes))
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise OzError(f"Cannot read the tools file {path}: {cause}. Paths start from the study's folder.") from None
        if source != self._loaded:
            async with self._lock:
                await self._load(*source)
        return self._tools

    async def call(self, file: str, name: str, arguments: JsonValue, limit_s: float) -> ToolResult:
        """Run a tool and return its result. Never cancel this: the effect would still happen, and nobody would know."""
        if not isinstance(arguments, dict):
            return ToolResult("error", "The arguments must be a JSON object.")
        try:
            if self._process is None or self._process.returncode is not None or self._loaded is None:
                self._loaded = None
                await self.describe(file)
            async with self._lock:
                if name not in [tool.name for tool in self._tools] or self._process is None:
                    return ToolResult("error", f"The tool {name} is not available.")
                answer = await _exchange(self._process, {"name": name, "input": arguments}, limit_s)
        except OzError as error:
            return ToolResult("error", str(error))
        return ToolResult("ok", answer.output) if answer.error is None else ToolResult("error", answer.error)

    async def close(self) -> None:
        process, self._process = self._process, None
        if process:
            await _end(process)

    async def _load(self, path: Path, source: bytes) -> None:
        if (path, source) == self._loaded:
            return
        environment = {name: value for name, value in os.environ.items() if name != JUPYTER_LINK}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-B", "-m", "oz_jupyter.features.tools.service.process", str(path)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            cwd=path.parent,
            env=environment | {"OZ_SESSION": self._session},
            limit=_LONGEST_LINE,
            start_new_session=True,
        )
        try:
            answer = await _exchange(process, None, _LOAD_S)
            if answer.error or not answer.tools:
                raise OzError(answer.error or "It defines no function whose name does not start with an underscore.")
        except BaseException as error:
            await _end(process)
            if isinstance(error, OzError):
                raise OzError(f"Cannot load the tools in {path}. {error}") from None
            raise
        await self.close()
        self._process, self._loaded, self._tools = process, (path, source), answer.tools


# Not MCP: over stdio its SDK took 1.1 s to start this process and 1.7 ms for a call, against 0.35 s and 0.45 ms
# (medians of 5 starts, with mcp 2.4). Each session pays for the start, and again when it wakes from idling.
async def _exchange(process: asyncio.subprocess.Process, request: JsonValue, limit_s: float) -> _Answer:
    assert process.stdin and process.stdout
    try:
        async with asyncio.timeout(limit_s):
            if request:
                process.stdin.write(json.dumps(request).encode() + b"\n")
            return _Answer.model_validate(json.loads(await process.stdout.readline()))
    except TimeoutError:
        await _end(process)
        raise OzError(f"It had not returned after {limit_s:g} s, and was ended.") from None
    except ValueError:
        await _end(process)
        raise OzError(f"The tools' process ended, with exit code {process.returncode}.") from None


async def _end(process: asyncio.subprocess.Process) -> None:
    assert process.stdin
    process.stdin.close()  # On which it ends itself, and whatever it started.
    with suppress(TimeoutError):
        await asyncio.wait_for(process.wait(), 1)
    if process.returncode is None:
        process.kill()
        await process.wait()
