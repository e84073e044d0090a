"""Receives Claude Code's hooks.

They are HTTP hooks, because starting even curl for each would add more to a turn than all the rest of Oz. Claude Code
sends those only over TCP, so this is a port on loopback with a secret path, and not a Unix socket.
"""

import asyncio
import hmac
import json
from collections.abc import Awaitable, Callable

from pydantic import BaseModel, JsonValue
from tornado.web import HTTPError

from oz_jupyter.backends.harness.gate import HOOK_S
from oz_jupyter.backends.loopback import CancellingHandler, LoopbackServer
from oz_jupyter.core.storable import well_formed

HookReply = dict[str, JsonValue]

_EVENTS = (
    *("UserPromptSubmit", "MessageDisplay", "Stop", "StopFailure"),
    *("PreToolUse", "PostToolUse", "PostToolBatch"),
)
_TIMEOUT_S = 30


class ToolUse(BaseModel):
    """One tool call, as a hook describes it."""

    tool_use_id: str = ""
    tool_name: str = ""
    tool_input: JsonValue = None
    tool_response: JsonValue = None


class Hook(ToolUse):
    """A hook's event, with the fields that Oz reads."""

    hook_event_name: str
    prompt_id: str = ""
    transcript_path: str = ""
    prompt: str = ""
    message_id: str = ""
    index: int = 0
    final: bool = False
    delta: str = ""
    last_assistant_message: str = ""
    error: str = ""
    tool_calls: list[ToolUse] = []


HookCallback = Callable[[Hook], Awaitable[HookReply]]


def listen(handle: HookCallback, secret: str) -> LoopbackServer:
    return LoopbackServer(("/(.*)", _HookHandler, {"secret": secret, "handle": handle}))


def settings(url: str) -> dict[str, JsonValue]:
    hook: HookReply = {"type": "http", "url": url, "timeout": _TIMEOUT_S}
    # By default a tool runs, and a prompt goes to the model, when its hook fails.
    special: dict[str, HookReply] = {
        "PreToolUse": {**hook, "onFailure": "block", "timeout": HOOK_S},
        "UserPromptSubmit": {**hook, "onFailure": "block"},
    }
    return {event: [{"hooks": [special.get(event, hook)]}] for event in _EVENTS}


class _HookHandler(CancellingHandler):
    def initialize(self, secret: str, handle: HookCallback) -> None:
        self._secret = secret
        self._handle = handle

    async def post(self, secret: str) -> None:
        if not hmac.compare_digest(secret.encode(), self._secret.encode()):
            raise HTTPError(404)
        # JavaScript lets half of a surrogate pair through, which nothing downstream could store.
        hook = Hook.model_validate_json(well_formed(json.dumps(json.loads(self.request.body), ensure_ascii=False)))
        if hook.hook_event_name != "PreToolUse":
            self.write(await self._handle(hook))
            return
        self.work = asyncio.ensure_future(self._handle(hook))  # Esc hangs up, which withdraws the request.
        await asyncio.wait([self.work])
        if self.work.cancelled():
            raise HTTPError(503)
        self.write(self.work.result())
