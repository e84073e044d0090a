"""What a feature can run beside one session."""

from collections.abc import Awaitable, Callable, Iterable, Sequence

from pydantic import JsonValue

from oz_jupyter.backends.contract import Agent
from oz_jupyter.core.commands import SessionCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.feature import Timer
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.state.agents import Work
from oz_jupyter.core.tools import ToolResult
from oz_jupyter.runner.workspace import Workspace

Rest = Callable[[], Awaitable[None]]


class SessionService:
    """One feature's I/O for one session. Each method has a default that does nothing."""

    @property
    def busy(self) -> bool:
        """Whether it has work under way that a draft must wait for, and that keeps the session from resting."""
        return False

    @property
    def restores(self) -> bool:
        """Whether it can `restore` an agent's workspace, so that no checkpoint of that is needed."""
        return False

    def notice(self) -> None:
        """React to a change of state, or of who is connected."""

    def attend(self, *, arrived: bool) -> None:
        """React to one of the participant's panels connecting or going."""

    def timers(self) -> Iterable[Timer]:
        """Return what is due by things that the log does not hold."""
        return ()

    async def ready(self) -> None:
        """Return once the session can take a message."""

    def check(self, command: SessionCommand) -> None:
        """Refuse a command that the rules allow, but that cannot be carried out just now."""

    async def after(self, events: Sequence[PendingEvent]) -> None:
        """Carry out what a command's events ask for, now that they are logged."""

    async def settle(self) -> None:
        """Return once it is no longer `busy`."""

    async def amend_prompt(self, agent: Agent, work: Work, prompt: Prompt) -> Prompt:
        """Return the prompt with whatever must be logged before the agent has it."""
        return prompt

    async def before_draft(self, work: Work, workspace: Workspace | None) -> Rest | None:
        """Get an attempt's files ready, and return what can wait for its first tool. Some agents use no folder."""
        return None

    async def after_draft(self, work: Work, *, wrote: bool) -> None:
        """Add to a finished draft what else its agent did. `wrote` is whether that may have changed its workspace."""

    async def restore(self, workspace: Workspace, backend: Backend) -> None:
        """Take out of a workspace all that a draft which never went out has left there."""

    async def call_tool(self, work: Work | None, name: str, arguments: JsonValue) -> ToolResult | None:
        """Run an agent's call, or return None if the tool is not this service's."""
        return None

    async def rest(self) -> None:
        """End its processes until they are next needed."""

    async def close(self) -> None:
        """End for good. The context's `closing` is set by now."""
