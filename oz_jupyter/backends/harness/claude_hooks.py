"""Where Claude Code's hooks report.

They are HTTP hooks, because starting even curl for each would add more to a turn than all the rest of Oz. Claude Code
sends those only over TCP, so this is a port on loopback with a secret path, and not a Unix socket.
"""

import hmac
import json
import secrets
from collections.abc import Callable

from pydantic import BaseModel, JsonValue
from tornado.web import HTTPError, RequestHandler

from oz_jupyter.backends.loopback import LoopbackServer

Reply = dict[str, JsonValue]

_EVENTS = (
    *("UserPromptSubmit", "MessageDisplay", "Stop", "StopFailure"),
    *("PreToolUse", "PostToolUse", "PostToolBatch"),
)
_TIMEOUT_S = 30


class ToolUse(BaseModel):
    tool_use_id: str = ""
    tool_name: str = ""
    tool_input: JsonValue = None
    tool_response: JsonValue = None


class Hook(ToolUse):
    """The fields that Oz reads, of every event."""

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


class HookListener:
    def __init__(self, handle: Callable[[Hook], Reply]) -> None:
        secret = secrets.token_urlsafe()
        self._http = LoopbackServer(("/(.*)", _Handler, {"secret": secret, "handle": handle}))
        self._url = f"{self._http.url}/{secret}"

    def settings(self) -> dict[str, JsonValue]:
        hook: Reply = {"type": "http", "url": self._url, "timeout": _TIMEOUT_S}
        # By default a tool runs when its hook fails.
        gate: Reply = {**hook, "onFailure": "block"}
        return {event: [{"hooks": [gate if event == "PreToolUse" else hook]}] for event in _EVENTS}

    async def close(self) -> None:
        await self._http.close()


class _Handler(RequestHandler):
    def initialize(self, secret: str, handle: Callable[[Hook], Reply]) -> None:
        self._secret = secret
        self._handle = handle

    def post(self, secret: str) -> None:
        if not hmac.compare_digest(secret.encode(), self._secret.encode()):
            raise HTTPError(404)
        # JavaScript lets half of a surrogate pair through, which nothing downstream could store.
        whole = json.dumps(json.loads(self.request.body), ensure_ascii=False).encode(errors="replace")
        self.write(self._handle(Hook.model_validate_json(whole)))
