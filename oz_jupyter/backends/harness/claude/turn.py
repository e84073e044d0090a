"""Follows one turn of Claude Code through its hooks, and rebuilds the model's exact text from them."""

import json
from dataclasses import dataclass, field

from pydantic import JsonValue

from oz_jupyter.backends.harness.claude.hooks import Hook
from oz_jupyter.backends.harness.draft_builder import DraftBuilder


@dataclass
class _DisplayedMessage:
    waiting: dict[int, Hook] = field(default_factory=dict)
    next_index: int = 0
    done: bool = False


class DisplayedText:
    """Hands `MessageDisplay` pieces to a draft, in order. `Stop` has only a trimmed message, and may come first."""

    def __init__(self, builder: DraftBuilder) -> None:
        self._builder = builder
        self._messages: dict[str, _DisplayedMessage] = {}
        self._before_last_tool = 0

    def add(self, piece: Hook) -> None:
        self._messages.setdefault(piece.message_id, _DisplayedMessage()).waiting[piece.index] = piece
        for message in self._messages.values():
            self._drain(message)
            if not message.done:
                break

    def tools_ended(self) -> None:
        self._before_last_tool = len(self._messages)

    def has_reached(self, last_message: str) -> bool:
        if not all(message.done for message in self._messages.values()):
            return False
        return not last_message or (self._spoke_since_tools() and last_message in self._builder.message)

    def finish(self, last_message: str) -> None:
        """Make do with what came. A message that the model broke off and began again never gets its final piece."""
        for message in self._messages.values():
            self._drain(message)
        so_far = self._builder.message.lstrip() if self._spoke_since_tools() else ""
        # A whole message that still differs had some markup of Claude Code's own taken out for display.
        if last_message in so_far or (so_far and list(self._messages.values())[-1].done):
            return
        if so_far and last_message.startswith(so_far):
            self._builder.add(last_message[len(so_far) :])
        else:
            self._builder.begin_message()
            self._builder.add(last_message)

    def _spoke_since_tools(self) -> bool:
        return len(self._messages) > self._before_last_tool

    def _drain(self, message: _DisplayedMessage) -> None:
        while piece := message.waiting.pop(message.next_index, None):
            if piece.index == 0:
                self._builder.begin_message()
            self._builder.add(piece.delta)
            message.next_index += 1
            message.done = piece.final


class ClaudeTurn:
    """Passes the hooks of one turn on to its draft, and ends the draft when the text is complete."""

    def __init__(self, builder: DraftBuilder, earlier_prompts: set[str]) -> None:
        self.builder = builder
        self.earlier_prompts = earlier_prompts
        self.text = DisplayedText(builder)
        self.last_message: str | None = None
        self.succeeded_calls: set[str] = set()

    def record(self, hook: Hook) -> None:
        match hook.hook_event_name:
            case "MessageDisplay":
                self.text.add(hook)
            case "PostToolUse":
                self.succeeded_calls.add(hook.tool_use_id)
            case "PostToolBatch":
                # Only this hook has each result as the model gets it.
                for call in hook.tool_calls:
                    # Claude Code turns some calls down before any hook has heard of them.
                    self.builder.start_tool(call.tool_use_id, call.tool_name, call.tool_input)
                    worked = call.tool_use_id in self.succeeded_calls
                    self.builder.end_tool(call.tool_use_id, "ok" if worked else "error", _as_text(call.tool_response))
                self.text.tools_ended()
            case "Stop":
                self.last_message = hook.last_assistant_message
            case "StopFailure":
                self.builder.failure = f"{hook.last_assistant_message} ({hook.error})"
                self.builder.end()
        if self.last_message is not None and self.text.has_reached(self.last_message):
            self.builder.end()


def _as_text(response: JsonValue) -> str:
    """Return a tool's result as text. Images and PDFs are only named, to keep their bytes out of the log."""
    match response:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case {"type": str(kind), "source": _}:
            return f"[{kind}]"
        case list(blocks):
            return "\n".join(map(_as_text, blocks))
        case _:
            return json.dumps(response, ensure_ascii=False)
