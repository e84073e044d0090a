"""Makes the agent for a backend's kind. Imports are late, so a missing program affects only its own kind."""

import asyncio
from collections.abc import Callable, Collection
from importlib.metadata import EntryPoint
from pathlib import Path

from oz_jupyter.backends.contract import Agent, AgentGoneError, Setup
from oz_jupyter.files.kinds import GROUP, added_kinds

_BUILT_IN = {
    "rehearsal": "rehearsal.agent:RehearsalAgent",
    "pi": "harness.pi.agent:PiAgent",
    "claude": "harness.claude.agent:ClaudeAgent",
    "codex": "harness.codex.agent:CodexAgent",
    "terminal": "harness.terminal.agent:TerminalAgent",
    "openai": "api.agent:ApiAgent",
    "anthropic": "api.agent:ApiAgent",
    "local": "local.agent:LocalAgent",
    "script": "script:ScriptAgent",
}


def load_kind(kind: str) -> Callable[[Setup], Agent]:
    """Import and return the class of a backend kind. Blocks."""
    if kind in _BUILT_IN:
        entry = EntryPoint(kind, f"oz_jupyter.backends.{_BUILT_IN[kind]}", GROUP)
    elif kind in added_kinds():
        entry = added_kinds()[kind]
    else:
        raise AgentGoneError(f"No installed package has the backend kind {kind!r}. Install it where Oz runs.")
    try:
        factory: Callable[[Setup], Agent] = entry.load()
    except Exception as error:  # Somebody else's code, which can raise anything.
        raise AgentGoneError(f"The kind {kind!r} ({entry.value}) could not be loaded: {error!r}.") from None
    return factory


async def running_agents(sockets: Path) -> list[str]:
    """Return the names of the agents that run on a study's tmux server."""
    from oz_jupyter.runner.tmux import TmuxServer

    return await asyncio.to_thread(TmuxServer(sockets).sessions)


async def clear_agents(sockets: Path, keep: Collection[str] = ()) -> None:
    """End whatever still runs on a study's tmux server, but for the agents of these names."""
    from oz_jupyter.runner.tmux import TmuxServer

    await asyncio.to_thread(TmuxServer(sockets).clear, keep)
