"""Describes the Claude Code tool calls that the permission gate would otherwise misread."""

from dataclasses import replace
from pathlib import PurePosixPath

from oz_jupyter.backends.harness import gate
from oz_jupyter.backends.harness.claude.hooks import Hook
from oz_jupyter.core.settings.permissions import Action
from oz_jupyter.runner.environment import Environment

_SET_ASIDE = "tool-results"


async def describe(environment: Environment, hook: Hook) -> Action | None:
    """Return what a call really does, or None if the gate's usual reading of it is right."""
    tool, given = hook.tool_name, hook.tool_input
    if not isinstance(given, dict):
        return None
    if tool == "NotebookEdit":
        return await gate.on_files(environment, "write", tool, given, [given.get("notebook_path")])
    if tool in ("Read", "Grep") and _SET_ASIDE in str(given.get("file_path", given.get("path"))):
        # The model is shown only the start of a long result, and is told to read the rest beside the transcript.
        action, transcript = await gate.describe(environment, tool, given), PurePosixPath(hook.transcript_path)
        (project,) = await environment.resolve([str(transcript.parent)])
        folder = PurePosixPath(project.real, transcript.stem, _SET_ASIDE)
        own = bool(action.subjects) and all(PurePosixPath(path).is_relative_to(folder) for path in action.subjects)
        return replace(action, harmless=action.harmless or own)
    return None
