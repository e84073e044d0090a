"""What Oz asks of Codex's server: to put its hooks in force, to open the conversation, and to take a message."""

from collections.abc import Sequence

from pydantic import JsonValue

from oz_jupyter.backends.contract import AgentGoneError
from oz_jupyter.backends.harness.attachments import PromptImage
from oz_jupyter.backends.harness.codex.server import AppServer, RefusedError
from oz_jupyter.backends.harness.codex.turns import CodexRecord, CodexTurn, Thread, TurnTracker
from oz_jupyter.backends.harness.exit_watch import DiedError
from oz_jupyter.core.storable import well_formed
from oz_jupyter.core.tools import Tool
from oz_jupyter.runner.environment import Environment

NAME = "Oz agent"
"""The terminal UI shows it once it has joined. A conversation without a name costs a call to the model for a title."""


class _ListedHook(CodexRecord):
    key: str
    event_name: str
    source: str
    enabled: bool
    current_hash: str
    trust_status: str


class _Hooks(CodexRecord):
    hooks: list[_ListedHook]


class _Listing(CodexRecord):
    data: list[_Hooks]


class _Page(CodexRecord):
    data: list[CodexTurn]


class _Opened(CodexRecord):
    thread: Thread
    model: str
    initial_turns_page: _Page | None = None


async def trust_hooks(server: AppServer, environment: Environment) -> None:
    """Mark Oz's hooks as trusted, since Codex skips a hook that nobody has reviewed."""
    hooks = await _own_hooks(server, cwds=[str(environment.workspace)])
    trusted: JsonValue = {hook.key: {"trusted_hash": hook.current_hash} for hook in hooks}
    edit: JsonValue = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": trusted}
    await server.call("config/batchWrite", edits=[edit], reloadUserConfig=True)
    await check_hooks(server, cwds=[str(environment.workspace)])


async def check_hooks(server: AppServer, **where: JsonValue) -> None:
    """Raise unless Oz's hooks are on: those loaded by the conversation `threadId`, or those on disk for `cwds`."""
    hooks = await _own_hooks(server, **where)
    working = {hook.event_name for hook in hooks if hook.enabled and hook.trust_status == "trusted"}
    if not working >= {"preToolUse", "userPromptSubmit"}:
        raise AgentGoneError(
            "Oz's hooks are switched off in Codex, so its tools would run unasked. The next draft starts it again. "
            "If this persists, ask whoever manages Codex on this computer to allow hooks."
        )


async def _own_hooks(server: AppServer, **where: JsonValue) -> list[_ListedHook]:
    listing = _Listing.model_validate(await server.call("hooks/list", **where))
    return [hook for group in listing.data for hook in group.hooks if hook.source == "user"]


async def start(server: AppServer, turns: TurnTracker, environment: Environment, tools: Sequence[Tool]) -> None:
    """Start a conversation. Codex remembers `tools` with it, and asks Oz to run them."""
    offered: JsonValue = [
        {
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "inputSchema": {"type": "object", **tool.parameters},
        }
        for tool in tools
    ]
    _follow(turns, await server.call("thread/start", cwd=str(environment.workspace), dynamicTools=offered))
    # This also saves it, without which the terminal UI could not join.
    await server.call("thread/name/set", threadId=turns.thread, name=NAME)


async def resume(server: AppServer, turns: TurnTracker, thread: str) -> None:
    turns.thread = thread
    try:
        opened = await server.call("thread/resume", threadId=thread, excludeTurns=True, initialTurnsPage={"limit": 1})
    except RefusedError as error:
        raise DiedError(str(error)) from None  # Which has a new conversation started in its place.
    _follow(turns, opened)


async def instruct(server: AppServer, turns: TurnTracker, instructions: str) -> None:
    """Replace the instructions of a resumed conversation, which ignores those in the configuration."""
    text = well_formed(f"These instructions replace the earlier ones.\n\n{instructions}")
    item: JsonValue = {"type": "message", "role": "developer", "content": [{"type": "input_text", "text": text}]}
    await server.call("thread/inject_items", threadId=turns.thread, items=[item])


async def say(server: AppServer, turns: TurnTracker, line: str, images: Sequence[PromptImage] = ()) -> None:
    """Send a message. The policy goes with it, since somebody at the terminal may have chosen a looser one."""
    policy: dict[str, JsonValue] = {
        "approvalPolicy": "on-request",
        "approvalsReviewer": "user",
        "sandboxPolicy": {"type": "dangerFullAccess"},
    }
    pictures: list[JsonValue] = [{"type": "localImage", "path": str(image.path)} for image in images]
    await server.call("turn/start", threadId=turns.thread, input=[*pictures, {"type": "text", "text": line}], **policy)


def _follow(turns: TurnTracker, answer: JsonValue) -> None:
    opened = _Opened.model_validate(answer)
    turns.thread, turns.model = opened.thread.id, opened.model
    for turn in opened.initial_turns_page.data if opened.initial_turns_page else ():
        if turn.status == "inProgress":
            turns.begin(turn.id)
