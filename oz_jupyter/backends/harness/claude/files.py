"""Reads Claude Code's status file and transcript, for whether it is busy and how many tokens it used."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from pydantic import BaseModel, Field

from oz_jupyter.backends.contract import Report, Usage
from oz_jupyter.runner.environment import Environment

# The transcript is written about a tenth of a second late.
_READ_AFTER_S = (0.02, 0.1, 0.1, 0.3, 1.0, 3.0)


@dataclass(frozen=True)
class Status:
    """Whether Claude Code is idle, since when, and in which conversation."""

    idle: bool
    since: float
    """By the place's clock, so only to be compared with another of these."""
    conversation: str


class StatusFile:
    """Reads Claude Code's status file, which is the only sign that somebody pressed Esc."""

    def __init__(self, environment: Environment, config: PurePosixPath) -> None:
        self._environment = environment
        self._folder = config / "sessions"
        self._path: PurePosixPath | None = None

    async def remove_stale(self) -> None:
        await self._environment.remove(self._folder, "*.json")

    async def read(self) -> Status | None:
        """Return the status, or None before the file exists and while it is being rewritten."""
        self._path = self._path or next(iter(await self._environment.glob(self._folder, "*.json")), None)
        if self._path:
            with suppress(ValueError, KeyError, TypeError):
                written = json.loads(await self._environment.read(self._path))
                return Status(written["status"] == "idle", written["statusUpdatedAt"], written["sessionId"])
        return None


class _TranscriptTokens(BaseModel):
    input_tokens: int = 0
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int = 0

    @property
    def all_input(self) -> int:
        return self.input_tokens + (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)


class _TranscriptMessage(BaseModel):
    id: str = ""
    model: str | None = None
    usage: _TranscriptTokens | None = None


class _Line(BaseModel):
    prompt_id: str | None = Field(None, alias="promptId")
    message: _TranscriptMessage | None = None


class UsageReader:
    """Follows the transcript for a while after each turn, and reports tokens to the draft that they were spent on."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._path: PurePosixPath | None = None
        self._offset = 0
        self._reports: dict[str, Report] = {}
        self._prompt = ""
        self._counted: tuple[str, _TranscriptTokens] = ("", _TranscriptTokens())
        self._following: asyncio.Task[None] | None = None

    def expect(self, transcript: str, prompt_id: str, report: Report) -> None:
        self._path = PurePosixPath(transcript)
        self._reports[prompt_id] = report

    def follow(self) -> None:
        if self._following:
            self._following.cancel()
        self._following = asyncio.create_task(self._follow())

    async def close(self) -> None:
        if self._following and not self._following.done():
            await asyncio.wait([self._following], timeout=sum(_READ_AFTER_S[:3]))
        if self._following:
            self._following.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._catch_up(), _READ_AFTER_S[-2])

    async def _follow(self) -> None:
        for delay in _READ_AFTER_S:
            await asyncio.sleep(delay)
            await self._catch_up()

    async def _catch_up(self) -> None:
        for line in await self._read():
            if line.prompt_id and line.prompt_id != self._prompt:
                self._reports.pop(self._prompt, None)
                self._prompt = line.prompt_id
            if line.message and line.message.usage:
                self._count(line.message, line.message.usage)

    async def _read(self) -> list[_Line]:
        lines = []
        if self._path:
            with suppress(OSError):
                for line in (await self._environment.read(self._path, self._offset)).split(b"\n")[:-1]:
                    self._offset += len(line) + 1
                    with suppress(ValueError):
                        lines.append(_Line.model_validate(json.loads(line)))
        return lines

    def _count(self, message: _TranscriptMessage, tokens: _TranscriptTokens) -> None:
        # Each block of a message repeats the message's figures so far.
        before = self._counted[1] if self._counted[0] == message.id else _TranscriptTokens()
        self._counted = (message.id, tokens)
        more = (max(tokens.all_input - before.all_input, 0), max(tokens.output_tokens - before.output_tokens, 0))
        if any(more) and (report := self._reports.get(self._prompt)):
            cached = _more(tokens.cache_read_input_tokens, before.cache_read_input_tokens)
            stored = _more(tokens.cache_creation_input_tokens, before.cache_creation_input_tokens)
            report(Usage(*more, message.model, cached_tokens=cached, cache_write_tokens=stored))


def _more(now: int | None, before: int | None) -> int | None:
    return None if now is None else max(now - (before or 0), 0)
