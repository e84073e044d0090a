"""An agent outside a session's runtime. It gets no application tool, and no tool that needs permission."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from uuid import uuid4

from pydantic import JsonValue

from oz_jupyter.backends import contract as c
from oz_jupyter.backends.registry import load_kind
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.settings.backend import FUNCTION, Backend
from oz_jupyter.core.settings.design import Material
from oz_jupyter.core.settings.permissions import Action
from oz_jupyter.core.tools import Tool, ToolResult
from oz_jupyter.engine.agents.asking import start_agent
from oz_jupyter.engine.functions import FunctionAgent, Lenders
from oz_jupyter.engine.permission_gate import REFUSAL
from oz_jupyter.engine.workspaces import seed_workspace
from oz_jupyter.files.home import StudyHome, private_folder


async def _no_tool(name: str, arguments: JsonValue) -> ToolResult:
    return ToolResult("error", f"There is no tool named {name}.")


async def lone_agent(
    study: Path,
    session: str,
    backend: Backend,
    persona: str,
    lenders: Lenders,
    materials: Sequence[Material] = (),
    tools: tuple[Tool, ...] = (),
    call_tool: Callable[[str, JsonValue], Awaitable[ToolResult]] = _no_tool,
) -> c.Agent:
    """Return an agent that is not yet started. Its files are erased with that session's."""
    home, name = StudyHome.of(study), f"lone-{uuid4().hex[:8]}"
    own = home.agents(session) / name
    # Not on a thread, which a withdrawal could not stop.
    seed_workspace(study, None, materials, own / "workspace")
    setup = c.Setup(
        backend=backend,
        persona=persona,
        study=study,
        workspace=own / "workspace",
        folder=private_folder(own / "run-again"),
        tools=tools,
        call_tool=call_tool,
        on_gone=lambda reason: None,
        session=session,
        sockets=home.sockets(),
        name=name,
        permit=_only_harmless,
        notify=lambda notice: None,
    )
    if backend.kind == FUNCTION:
        return FunctionAgent(setup, lenders)
    return (await asyncio.to_thread(load_kind, backend.kind))(setup)


async def start_within(agent: c.Agent, backend: Backend, seconds: float) -> None:
    """Start an agent, or raise if that takes too long."""
    try:
        await asyncio.wait_for(start_agent(agent, backend), seconds)
    except TimeoutError:
        raise OzError(f"The backend {backend.name} did not start in time. Try it with `oz doctor`.") from None


async def _only_harmless(action: Action) -> str | None:
    return None if action.harmless else REFUSAL
