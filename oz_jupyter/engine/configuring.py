"""Reads the files that new settings name, so that a mistake in one is refused before a participant meets it."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from oz_jupyter.backends.script import read_script
from oz_jupyter.engine.casting import find_seed
from oz_jupyter.engine.interface import if_new, read_interface
from oz_jupyter.engine.toolbox import Toolbox
from oz_jupyter.model import commands as c
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, SessionConfigured, ToolsOffered
from oz_jupyter.model.notebook_tools import CALLS
from oz_jupyter.model.permissions import check_names
from oz_jupyter.model.settings import EVERY_POST, Settings
from oz_jupyter.model.state import SessionState

Loaded = Callable[[SessionState | None], list[Fact]]
"""What to log beside the settings, given the session as it is by then."""


async def load_files(
    study: Path, toolbox: Toolbox, known: SessionState | None, command: c.Declare | c.Configure, facts: list[Fact]
) -> Loaded:
    """Tools and the interface are read again whenever the command names them, which is how an edit takes effect."""
    if known and known.status != "open":
        return lambda _: []
    before = known.settings if known else Settings()
    after = next((fact.body.settings for fact in facts if isinstance(fact.body, SessionConfigured)), before)

    def named(*keys: str) -> bool:
        return isinstance(command, c.Declare) or bool(command.settings.keys() & keys)

    if after.workspace and after.workspace != before.workspace:
        find_seed(study, after.workspace)
    for post in EVERY_POST:
        if (file := after.at(post).file) and file != before.at(post).file:
            await asyncio.to_thread(read_script, study, file)
    interface = read_interface(study, after) if named("ui", "avatar") else None
    tools = None if not named("tools") else await toolbox.describe(after.tools) if after.tools else ()
    for name in {tool.name for tool in tools or ()} & CALLS.keys():
        raise OzError(f"Oz has a tool named {name} itself. Rename that function in {after.tools}.")
    if named("permissions", "tools"):
        offered = (known.tools if known else ()) if tools is None else tools
        check_names(after.permissions, [*CALLS, *(tool.name for tool in offered)])

    def loaded(session: SessionState | None) -> list[Fact]:
        changed = tools is not None and tools != (session.tools if session else ())
        facts = [Fact(ToolsOffered(tools=tools or ()), actor="owner")] if changed else []
        return [*facts, *(if_new(session, interface) if interface else [])]

    return loaded
