"""Reads the files that new settings name, so that a mistake in one is refused before a participant meets it."""

import asyncio
from collections.abc import Callable, Collection
from pathlib import Path

from oz_jupyter.backends.script import read_script
from oz_jupyter.engine.casting import find_seed
from oz_jupyter.engine.file_versions import versions_of
from oz_jupyter.engine.interface import if_new, read_interface
from oz_jupyter.engine.toolbox import Toolbox
from oz_jupyter.files.canned import read_canned
from oz_jupyter.files.paths import path_in
from oz_jupyter.model.design.design import Design
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import CannedLoaded, Fact, ToolsOffered
from oz_jupyter.model.rules.file_versions import files_read
from oz_jupyter.model.rules.notebook_tools import CALLS
from oz_jupyter.model.settings.assistant import Settings
from oz_jupyter.model.settings.permissions import check_names
from oz_jupyter.model.state.session import SessionState

Loaded = Callable[[SessionState | None], list[Fact]]
"""What to log beside the settings, given the session as it is by then."""


async def load_files(
    study: Path,
    toolbox: Toolbox,
    design: Design,
    known: SessionState | None,
    after: Settings,
    keys: Collection[str] | None = None,
) -> Loaded:
    """Tools and the interface are read again whenever `keys` names them, which is how an edit takes effect."""
    before = known.settings if known else Settings()

    def named(*wanted: str) -> bool:
        return keys is None or any(key in keys for key in wanted)

    if after.workspace and after.workspace != before.workspace:
        _check_seed(study, design, after.workspace)
    for post in after.posts:
        if (file := after.at(post).file) and file != before.at(post).file:
            await asyncio.to_thread(read_script, study, file)
    if named("stages", "faults"):
        for check in filter(None, [*(each.check for each in after.stages), *(each.check for each in after.faults)]):
            if check.files:
                _check_seed(study, design, check.files)
    canned = after.canned if named("canned") else None
    replies = await asyncio.to_thread(read_canned, study, canned) if isinstance(canned, str) else canned
    interface = read_interface(study, after) if named("ui", "avatar") else None
    tools = None if not named("tools") else await toolbox.describe(after.tools) if after.tools else ()
    for name in {tool.name for tool in tools or ()} & CALLS.keys():
        raise OzError(f"Oz has a tool named {name} itself. Rename that function in {after.tools}.")
    if named("permissions", "tools"):
        offered = (known.tools if known else ()) if tools is None else tools
        check_names(after.permissions, [*CALLS, *(tool.name for tool in offered)])
    picture = after.avatar if after.avatar_is_file else None
    read = [*([after.ui, picture] if interface else []), after.tools if tools else None]
    versions = await versions_of(study, [*read, canned if isinstance(canned, str) else None])

    def loaded(session: SessionState | None) -> list[Fact]:
        changed = tools is not None and tools != (session.tools if session else ())
        facts = [Fact(ToolsOffered(tools=tools or ()), actor="owner")] if changed else []
        if replies is not None and replies != (session.canned if session else ()):
            facts.append(Fact(CannedLoaded(replies=replies), actor="owner"))
        facts += files_read(session if session and session.course.design is design else None, design, versions)
        return [*facts, *(if_new(session, interface) if interface else [])]

    return loaded


def _check_seed(study: Path, design: Design, folder: str) -> None:
    seed = find_seed(study, folder)
    for secret in (secret for task in design.tasks.values() for secret in task.secrets):
        if path_in(study, secret).resolve().is_relative_to(seed):
            raise OzError(
                f"{seed} holds {secret}, whose hidden tests or solution an agent could then read. Move it out."
            )
