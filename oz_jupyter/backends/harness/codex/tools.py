"""Codex's tool calls in the gate's terms, and the file tools that Oz adds, since Codex reads only by shell."""

import json
import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from uuid import uuid4

from pydantic import JsonValue

from oz_jupyter.backends.harness import gate
from oz_jupyter.core.settings.permissions import Action
from oz_jupyter.core.tools import Tool, ToolResult
from oz_jupyter.runner.environment import Environment

GUIDE = """\
Each shell command waits for a person's approval and may be refused. To read, list, search and change files in the \
working directory, use `read`, `ls`, `grep`, `write` and `edit`, which need none."""

# They touch nothing: the model's own speech, the time, and the resources that Oz's MCP server does not have.
_INERT = re.compile(r"send_message_to_user_async|update_plan|(clock_*)?curr_time|(list|read)_mcp_resource\w*")
# Wider than Codex's own parser, so that no path is missed. A line that is added or removed is never a header.
_PATCHED = re.compile(r"^(?![+-])[^\n]*?\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\n]*?)\r?$", re.MULTILINE)


def _tool(name: str, description: str, required: Sequence[str], optional: Sequence[str] = ()) -> Tool:
    properties: JsonValue = {key: {"type": "integer" if key == "line" else "string"} for key in (*required, *optional)}
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return Tool(name=name, description=description, parameters=parameters, read_only=name not in ("write", "edit"))


FILE_TOOLS = (
    _tool("read", "Read a text file, from its start or from the given line.", ["path"], ["line"]),
    _tool("ls", "List a folder.", [], ["path"]),
    _tool("grep", "Find the lines that match a regular expression, in a file or a folder.", ["pattern"], ["path"]),
    _tool("write", "Make or replace a text file.", ["path", "content"]),
    _tool("edit", "Replace a passage that a text file holds exactly once.", ["path", "old", "new"]),
)


async def describe(environment: Environment, tool: str, arguments: JsonValue, directory: str) -> Action:
    given = arguments if isinstance(arguments, dict) else {}
    command = given.get("command")
    if tool == "Bash" and isinstance(command, str):
        here, there = await environment.resolve([str(environment.workspace), directory])
        # The call names a folder apart from its command, and a rule or the operator must see both.
        whole = command if here.real == there.real else f"cd {shlex.quote(directory)} && {command}"
        return Action("shell", tool, {"command": whole}, (whole,))
    if tool == "apply_patch" and isinstance(command, str):
        return await gate.on_files(
            environment, "write", tool, arguments, _meanings(directory, _PATCHED.findall(command))
        )
    if tool == "view_image" and isinstance(path := given.get("path"), str):
        return await gate.on_files(environment, "read", tool, arguments, _meanings(directory, [path]))
    return Action("other", tool, arguments, harmless=bool(_INERT.fullmatch(tool)))


def _meanings(directory: str, paths: Sequence[str]) -> list[str]:
    """Return every path that these may mean. Unlike the gate, Codex may not expand `~` or start from the workspace."""
    return [*paths, *(posixpath.join(directory, spelling) for path in paths for spelling in (path, path.strip()))]


def check_file_call(name: str, arguments: Mapping[str, JsonValue]) -> dict[str, JsonValue] | str:
    """Return only the arguments that the tool takes, so that the gate judges no others. A string says what is wrong."""
    schema = next((tool.parameters for tool in FILE_TOOLS if tool.name == name), None)
    if schema is None:
        return f"There is no tool named {name}."
    taken, required = schema["properties"], schema["required"]
    assert isinstance(taken, dict) and isinstance(required, list)
    given: dict[str, JsonValue] = {key: arguments[key] for key in taken if arguments.get(key) is not None}
    typed = all(type(value) is (int if key == "line" else str) for key, value in given.items())
    return given if typed and all(key in given for key in required) else f"{name} takes: {json.dumps(schema)}"


async def use_file_tool(
    environment: Environment,
    script: Sequence[str],
    variables: Mapping[str, str],
    name: str,
    arguments: dict[str, JsonValue],
) -> ToolResult:
    request = environment.runtime / f"{uuid4().hex}.json"
    await environment.write(request, json.dumps({"path": ".", **arguments}, ensure_ascii=False))
    code, output = await environment.run([*script, name, str(request)], variables)
    return ToolResult("error", output or "It took too long.") if code else ToolResult("ok", output)
