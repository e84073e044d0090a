"""Follows one turn of Claude Code through its hooks."""

import json

from pydantic import JsonValue

from oz_jupyter.backends.harness.claude.hooks import Hook
from oz_jupyter.backends.harness.claude.text import DisplayedText
from oz_jupyter.backends.harness.draft_builder import DraftBuilder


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
