"""What the engine asks of a backend, and what it gets back. The engine keeps the queue, the deadline and restarts."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from pydantic import JsonValue

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.agents import Origin
from oz_jupyter.core.parts import AttachmentPart, Rendition
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.settings.permissions import Action
from oz_jupyter.core.tools import Outcome, Tool, ToolResult
from oz_jupyter.log.session_files import SessionFiles

if TYPE_CHECKING:
    from oz_jupyter.runner.workspace import Workspace


class BackendError(OzError):
    """A draft failed. The message tells the operator the cause, then the cure. It never holds a key."""


class AgentGoneError(BackendError):
    """The agent can no longer be used. The engine closes it, and starts another for the next attempt."""


class DraftInterruptedError(BackendError):
    """Somebody stopped the draft in the agent's terminal. They meant to, so no fallback takes the turn."""


@dataclass(frozen=True)
class Text:
    """The next piece of a draft. The participant may see it at once, so the draft must begin with all such pieces."""

    delta: str


@dataclass(frozen=True)
class ToolStart:
    """Reports that the agent has begun to call one of its own tools."""

    call: str
    name: str
    input: JsonValue


@dataclass(frozen=True)
class ToolEnd:
    """Reports how a call that `ToolStart` announced has ended."""

    call: str
    outcome: Outcome
    output: str


@dataclass(frozen=True)
class Usage:
    """Reports tokens not yet reported, with None for an unknown count. Only this may follow the finished draft."""

    input_tokens: int | None
    output_tokens: int | None
    model: str | None = None
    cached_tokens: int | None = None
    """Of the input, those read from the provider's cache."""
    reasoning_tokens: int | None = None
    """Of the output."""
    cache_write_tokens: int | None = None
    """Of the input. Some providers charge more for them."""


@dataclass(frozen=True)
class Reasoning:
    """Reports that the server sends the model's reasoning separately, so the text does not begin in mid-thought."""


@dataclass(frozen=True)
class Data:
    """The reply's `data`, for a researcher's own interface."""

    value: JsonValue


@dataclass(frozen=True)
class ProductCall:
    """A call of a tool that `Prompt.request` offers. It is part of the draft, and the product runs it."""

    name: str
    input: dict[str, JsonValue]


@dataclass(frozen=True)
class Attached:
    """A file that is stored already, to go with the reply."""

    file: AttachmentPart


@dataclass(frozen=True)
class Unseen:
    """Tells the operator that the model did not get these of the prompt's attachments."""

    files: tuple[AttachmentPart, ...]


Progress = Text | Reasoning | Data | ProductCall | Attached | Unseen | ToolStart | ToolEnd | Usage
Report = Callable[[Progress], None]


@dataclass(frozen=True)
class TypedPrompt:
    """A prompt that somebody submitted in the agent's terminal."""

    text: str
    held_back: bool = False
    """It never reached the model, since a participant's turn was under way."""


@dataclass(frozen=True)
class TypedReply:
    """The agent's answer to a `TypedPrompt`. No participant sees it."""

    text: str


@dataclass(frozen=True)
class Waiting:
    """Tells the operator that `start` is held up by something slow, or by a screen that needs a person."""

    reason: str


@dataclass(frozen=True)
class Dropped:
    """Names in the backend's `options` that are not sent, since the model refuses them."""

    options: tuple[str, ...]


AgentNotice = TypedPrompt | TypedReply | Waiting | Dropped | ToolStart | ToolEnd | Usage
"""What an agent reports outside any draft."""


@dataclass(frozen=True)
class Setup:
    """All that an agent is given when it is made: its settings, folders, tools and callbacks."""

    backend: Backend
    persona: str
    study: Path
    """The study's folder, from which the relative paths in a backend's keys start."""
    workspace: Path
    """Exists, is seeded, and outlives a restart of the agent. With a project, it is the agent's copy of that."""
    folder: Path
    """For configuration and transcripts. The same for each start of this agent, and erased on withdrawal."""
    tools: tuple[Tool, ...]
    """The application's tools, to offer to the model."""
    call_tool: Callable[[str, JsonValue], Awaitable[ToolResult]]
    """Gates, runs and logs a call of one of `tools`, so the agent reports no `ToolStart` or `ToolEnd` for it."""
    on_gone: Callable[[str], None]
    """To call, once and on the event loop, with the reason if the agent dies between drafts."""

    # The rest serves the kinds that Oz ships, and is no part of the public contract.
    session: str
    sockets: Path
    """A private folder with a short path, shared by the study's agents."""
    name: str
    """Safe as a file name and tmux target. No two running agents of a study have the same."""
    permit: Callable[[Action], Awaitable[str | None]]
    """Why one of the agent's own tools may not run, worded for the model, or None if it may.

    It can take up to `LONGEST_WAIT_S`. Cancelling it withdraws the request.
    """
    notify: Callable[[AgentNotice], None]

    async def read_attachment(self, file: AttachmentPart | Rendition) -> bytes:
        """Return the bytes of one of a prompt's attachments, or of its rendition."""
        return await asyncio.to_thread(SessionFiles(self.study, self.session).read, file.sha256)


class Agent(Protocol):
    """A running backend. Calls come one at a time on the engine's event loop, and must not block it."""

    async def start(self) -> str | None:
        """Get ready for a prompt, within a bounded time, and return the program's version. May be cancelled."""

    async def draft(self, prompt: Prompt, report: Report) -> str:
        """Write one draft: the Markdown of all that the model said in this turn. May be cancelled."""

    async def interrupt(self) -> bool:
        """Get ready for a prompt after a cancelled `draft`, within seconds, or raise `AgentGoneError`.

        Returns whether the agent is sure to remember the cancelled prompt. If not, it is told again.
        """

    async def close(self) -> None:
        """Leave no process behind. Always called, also after a failed or cancelled `start`. Never raises."""


@runtime_checkable
class NamesModel(Protocol):
    """An agent that finds a model if its backend names none."""

    @property
    def model_name(self) -> str | None:
        """Known after `start`."""


@runtime_checkable
class TakesAttachments(Protocol):
    """An agent that reads `Prompt.attachments`. Of any other, the operator is told that it could not see them."""

    takes_attachments: bool


@runtime_checkable
class InPlace(Protocol):
    """An agent whose workspace is in a place of its own, which may be on another computer."""

    def reach_workspace(self) -> "Workspace":
        """Return the way to its workspace, once it has started."""


@runtime_checkable
class Resumable(Protocol):
    """An agent that keeps its conversation in `Setup.folder`. Any other is told all of it after each start."""

    origin: Origin
    """Set by `start`. Unless it is "new", the agent remembers every draft that it finished in that folder."""
