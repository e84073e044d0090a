"""Knows the requests that a product makes for itself, and answers them the same way in every condition."""

import json
import re
from textwrap import shorten

from pydantic import JsonValue

from oz_jupyter.features.endpoint.compaction import summary_of
from oz_jupyter.features.endpoint.events import SideCall
from oz_jupyter.features.endpoint.incoming import Incoming
from oz_jupyter.model_api.api import ApiRequest, arguments_in
from oz_jupyter.model_api.words import asks_again, since_model_spoke, words_in

MAIN_MODEL, SIDE_MODEL = "assistant", "background"
"""A request for the second is never a turn."""
SIDE_HEADER = "x-background-task"
_BY_SYSTEM_PROMPT: dict[SideCall, re.Pattern[str]] = {
    "compaction": re.compile(
        r"You are a context summarization assistant"  # pi
        r"|You are an? [\w ]{0,40}(tasked with summarizing conversations|context summarization)"  # opencode
        r"|\*Briefly\* summarize this partial conversation"  # aider
    ),
    "title": re.compile(
        r"You are a title generator"  # opencode
        r"|You are an expert software engineer that generates concise, one-line Git commit"  # aider
    ),
}
_BY_MESSAGE: dict[SideCall, re.Pattern[str]] = {
    "compaction": re.compile(
        r"(CRITICAL: Respond with TEXT ONLY.{0,2000})?Your task is to create a detailed summary of"  # Claude Code
        r"|You are performing a CONTEXT CHECKPOINT COMPACTION",  # Codex
        re.DOTALL,
    ),
    "suggestion": re.compile(r"\[SUGGESTION MODE"),  # Claude Code
    "title": re.compile(r"Given the following\.* please reply with a title for the chat"),  # Continue
    "other": re.compile(
        r"### Task:\n(Generate|Suggest|Analyze the chat history|You are an autocompletion)"
    ),  # Open WebUI
}
_ANSWERS: dict[SideCall, str] = {
    "check": "OK",
    "sub-agent": "Sub-agents are not available. Do this work yourself.",
}
_BLANKS: dict[str, JsonValue] = {"array": [], "boolean": False, "integer": 0, "number": 0, "string": ""}
_LONGEST_TITLE = 36


def side_call(incoming: Incoming) -> SideCall | None:
    """Return what a request is for, or None if it is the participant's. What a product says of it counts first."""
    request, headers = incoming.request, incoming.headers
    codex = arguments_in(headers.get("x-codex-turn-metadata", ""))
    codex = codex if isinstance(codex, dict) else {}
    claude = headers.get("x-claude-code-request-class")
    if "compaction" in (claude, codex.get("request_kind")):
        return "compaction"
    if claude == "subagent" or "x-openai-subagent" in headers:
        return "sub-agent"
    if asks_again(request):  # Only a turn that was stopped ends with nothing.
        return "other"
    if claude == "main" or codex.get("thread_source") == "user":
        return None
    said_to_be = claude or codex.get("thread_source") == "thread_title" or headers.get(SIDE_HEADER)
    return _by_content(request) or ("other" if said_to_be or request.model == SIDE_MODEL else None)


def side_answer(purpose: SideCall, request: ApiRequest, prompt: str | None) -> str:
    """Return the answer to a side call. `prompt` is the participant's first message, if Oz has it yet."""
    if purpose == "compaction":
        return summary_of(request)
    words = prompt or _quoted(words_in(request, list(request.messages)) or "")
    title = shorten(words[:200], _LONGEST_TITLE, placeholder="…").removeprefix("…") or words[:_LONGEST_TITLE] or "Chat"
    if request.schema:
        return json.dumps(_blank(request.schema, title), ensure_ascii=False)
    return title if purpose == "title" else _ANSWERS.get(purpose, "")


def _by_content(request: ApiRequest) -> SideCall | None:
    words = words_in(request, since_model_spoke(request)) or ""
    for purpose, pattern in _BY_SYSTEM_PROMPT.items():
        if any(map(pattern.match, request.system)):
            return purpose
    for purpose, pattern in _BY_MESSAGE.items():
        if pattern.match(words):
            return purpose
    fields = (request.schema or {}).get("properties")
    if isinstance(fields, dict) and list(fields) == ["title"]:
        return "title"
    return "check" if request.max_tokens == 1 else None


def _quoted(text: str) -> str:
    """A request for a title quotes the participant's words, in tags or after its own."""
    tagged = re.match(r"<(\w+)>\s*(.*?)\s*</\1>", text, re.DOTALL)
    return tagged[2] if tagged else text.rpartition("User prompt:")[2].strip()


def _blank(schema: JsonValue, title: str, name: str = "") -> JsonValue:
    if not isinstance(schema, dict):
        return None
    if isinstance(fields := schema.get("properties"), dict):
        return {key: _blank(field, title, key) for key, field in fields.items()}
    if isinstance(options := schema.get("enum"), list) and options:
        return options[0]
    return title if name in ("title", "description") else _BLANKS.get(str(schema.get("type")))
