"""From a backend's kind to an agent. Imports are late, so a missing program affects only the kind that needs it."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from oz_jupyter.backends.contract import Agent, Setup


def _rehearsal(setup: Setup) -> Agent:
    from oz_jupyter.backends.rehearsal.agent import RehearsalAgent

    return RehearsalAgent(setup)


def _pi(setup: Setup) -> Agent:
    from oz_jupyter.backends.harness.pi import PiAgent

    return PiAgent(setup)


def _claude(setup: Setup) -> Agent:
    from oz_jupyter.backends.harness.claude import ClaudeAgent

    return ClaudeAgent(setup)


_KINDS: dict[str, Callable[[Setup], Agent]] = {"rehearsal": _rehearsal, "pi": _pi, "claude": _claude}


def create_agent(setup: Setup) -> Agent:
    """An agent that has not started. Whatever is wrong with its set-up is raised by `start`."""
    return _KINDS[setup.backend.kind](setup)


async def clear_agents(sockets: Path) -> None:
    """End whatever still runs on a study's tmux server, and the server."""
    from oz_jupyter.runner.tmux import TmuxServer

    await asyncio.to_thread(TmuxServer(sockets).clear)
