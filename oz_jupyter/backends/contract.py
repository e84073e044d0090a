"""What the engine asks of a backend, and what it gets back. The engine keeps the queue, the deadline and restarts."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from pydantic import JsonValue

from oz_jupyter.model.errors import OzError
from oz_jupyter.model.handover import Prompt
from oz_jupyter.model.settings import Backend


class BackendError(OzError):
    """No draft this time. The message is for the operator: the cause, then the cure. It never holds a key."""


class AgentGoneError(BackendError):
    """The agent is of no more use. The engine closes it, and starts another for the next attempt."""


@dataclass(frozen=True)
class Setup:
    backend: Backend
    persona: str
    workspace: Path
    """Exists, and outlives a restart of the agent. Its tools may touch nothing else."""
    folder: Path
    """Exists and is empty: for this agent's configuration and transcripts. Erased on withdrawal."""
    sockets: Path
    """A private folder with a short path, shared by the study's agents."""
    name: str
    """Safe as a file name and tmux target. No two running agents of a study have the same."""
    on_gone: Callable[[str], None]
    """To call, once and on the event loop, with the reason if the agent dies between drafts."""


@dataclass(frozen=True)
class Text:
    """More of the draft. The participant may see it at once, so the finished draft must begin with all of these."""

    delta: str


@dataclass(frozen=True)
class ToolStart:
    call: str
    name: str
    input: JsonValue


@dataclass(frozen=True)
class ToolEnd:
    call: str
    outcome: Literal["ok", "error", "denied"]
    output: str


@dataclass(frozen=True)
class Usage:
    """Tokens not yet reported; input counts cached ones too. The one report that may follow the finished draft."""

    input_tokens: int
    output_tokens: int
    model: str | None = None


Progress = Text | ToolStart | ToolEnd | Usage
Report = Callable[[Progress], None]


class Agent(Protocol):
    """One backend at work. Calls come one at a time on the engine's event loop, and must not block it."""

    async def start(self) -> str | None:
        """Get ready for a prompt, within a bounded time, and return the program's version. May be cancelled."""

    async def draft(self, prompt: Prompt, report: Report) -> str:
        """Write one draft: the Markdown of all that the model said in this turn. May be cancelled."""

    async def interrupt(self) -> bool:
        """Follows a cancelled `draft`. Return, within seconds, once ready for a prompt, or raise `AgentGoneError`.

        Returns whether the agent is sure to remember the cancelled prompt. If not, it is told again.
        """

    async def close(self) -> None:
        """Leave no process behind. Always called, also after a failed or cancelled `start`. Never raises."""
