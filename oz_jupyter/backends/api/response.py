"""Reads a model's response: whether it is whole, what it used, and which tools it asks for."""

import json

from pydantic import JsonValue
from pydantic_ai.messages import ModelResponse, ToolCallPart

from oz_jupyter.backends.contract import BackendError, Usage

BY_HAND = "Ask for another draft, or reply by hand."
# Servers keep inventing reasons for giving up, so only these count as a whole reply.
_FINISHED = {
    *("stop", "stop_sequence", "end", "end_turn", "eos", "eos_token", "complete", "completed"),
    *("tool_call", "tool_calls", "tool_use", "function_call", "pause_turn"),
}
_AT_LIMIT = ("length", "max_tokens", "max_output_tokens")
_TOO_LONG = "the conversation is too long for it. Use session.reset(), or switch backend."
_CAUSES = {
    **dict.fromkeys(_AT_LIMIT, "it reached its token limit. Raise that in the backend's options, or reply by hand."),
    **dict.fromkeys(("content_filter", "refusal"), f"the provider's filter stopped it. {BY_HAND}"),
    **dict.fromkeys(("model_context_window_exceeded", "model_length"), _TOO_LONG),
    "schema_enforcement_failed": f"what it wrote did not fit the schema. {BY_HAND}",
}


def stop_reason(response: ModelResponse) -> str | None:
    """Return why the model stopped, in the provider's word, or None if the provider never said."""
    details = response.provider_details or {}
    reason = "refusal" if details.get("refusal") else details.get("finish_reason")
    return None if reason in (None, "in_progress", "queued") else str(reason)


def check_finished(response: ModelResponse, *, may_end_at_limit: bool) -> None:
    """Raise if the provider cut the reply short. A tool call may never end at a limit, since its input could be cut."""
    check_reason(stop_reason(response) or "stop", may_end_at_limit=may_end_at_limit and not response.tool_calls)


def check_reason(reason: str, *, may_end_at_limit: bool) -> None:
    """Raise unless a provider's reason for stopping means that the reply is whole."""
    word = reason.partition(":")[0].lower()  # Gemini adds a detail, as in "content_filter: RECITATION".
    if word in _FINISHED or (word in _AT_LIMIT and may_end_at_limit):
        return
    cause = _CAUSES.get(word, f"the provider gave up. {BY_HAND}")
    raise BackendError(f"The model did not finish ({reason[:80]}): {cause}")


def usage_of(response: ModelResponse, *, ended: bool) -> Usage:
    """Return the tokens of one call. Those written are unknown unless the response `ended`."""
    usage, model = response.usage, response.model_name
    given = {name: count for name, count in vars(usage).items() if type(count) is int and count >= 0}
    # No request is empty, so 0 is how pydantic-ai and some servers say that they do not know.
    read = given.get("input_tokens") or None
    written = (given.get("output_tokens") or None) if ended else None
    reasoning = given.get("output_reasoning_tokens")
    # Gemini counts its reasoning only in the total.
    if read and written and (hidden := (response.provider_details or {}).get("total_tokens", 0) - read - written) > 0:
        written, reasoning = written + hidden, reasoning or hidden
    return Usage(
        read,
        written,
        model if isinstance(model, str) else None,
        cached_tokens=given.get("cache_read_tokens") if read else None,
        cache_write_tokens=given.get("cache_write_tokens") if read else None,
        reasoning_tokens=reasoning if written else None,
    )


def input_of(call: ToolCallPart) -> JsonValue:
    if not isinstance(call.args, str):
        return call.args or {}
    try:
        parsed: JsonValue = json.loads(call.args or "{}")
    except (ValueError, RecursionError):  # The tool's refusal tells the model, which can try again.
        return call.args
    return parsed
