"""Gets a larger context window from Ollama, which by default silently drops all but 4,096 tokens.

Its OpenAI-style routes take no context size. So Oz asks for a second name for the model, which has the same weights
and a larger context, as Ollama's manual advises.
"""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from oz_jupyter.backends.contract import AgentGoneError, BackendError
from oz_jupyter.backends.local.llama import CONTEXT
from oz_jupyter.backends.network import get_json, http_client
from oz_jupyter.backends.prices import provider_at
from oz_jupyter.core.settings.backend import is_cloud_model
from oz_jupyter.core.storable import well_formed
from oz_jupyter.core.tools import Tool

PORT = 11434
SUFFIX = "-oz"
"""Ends the second name."""
SMALLEST_CONTEXT = 2048
_DEFAULT_CONTEXT = 4096
_FOR_THE_REPLY = 512
# Bytes for each token: in code and in most languages, in English, and more than in any text.
_DENSE, _USUAL, _SPARSE = 3, 4, 8
_LOAD_S = 300

PlainMessage = dict[str, str]


@dataclass(frozen=True)
class ContextWindow:
    """A model of an Ollama server, and how many tokens it holds."""

    root: str
    key: str = field(repr=False)
    original: str
    model: str
    """The name to call it by."""
    context: int

    async def check(self, messages: list[PlainMessage], tools: Sequence[Tool]) -> None:
        """Raise if the conversation does not fit, with a reply."""
        size = size_of(messages, tools)
        if size + _FOR_THE_REPLY <= self.context:  # No token is shorter than a byte.
            return
        # Only Ollama can count the tokens. It keeps what it has read, so the real call does not read it again.
        question = {"messages": messages, "tools": _tools(tools), "options": {"num_predict": 1}}
        answer = await _post(self.root, self.key, "chat", model=self.model, truncate=False, shift=False, **question)
        count = answer.get("prompt_eval_count")
        # An old Ollama cuts the conversation all the same, and counts what is left.
        needed = count if isinstance(count, int) and count >= size // _SPARSE else size // _DENSE
        if "context" in str(answer.get("error")) or needed + _FOR_THE_REPLY > self.context:
            raise AgentGoneError(self.too_long)  # The next agent sees whether there is more room.

    def overflows(self, request: bytes) -> bool:
        """Return whether a harness's request is too long, going by its length."""
        return len(request) // _USUAL > self.context

    @property
    def too_long(self) -> str:
        return (
            f"The conversation exceeds the context window of {self.context:,} tokens that Ollama has for "
            f"{self.original}, and Ollama would drop its start. Use session.reset(), or switch backend. For more room, "
            "raise OLLAMA_CONTEXT_LENGTH, or num_ctx in the model's Modelfile, if the model allows it."
        )


def is_usual_port(url: str) -> bool:
    return urlsplit(url).port == PORT


def size_of(messages: list[PlainMessage], tools: Sequence[Tool]) -> int:
    """Return the conversation's length in bytes."""
    return len(well_formed(json.dumps([messages, _tools(tools)], ensure_ascii=False)).encode())


def remote_models(url: str, key: str | None) -> set[str]:
    """Return the models that an Ollama at `url` passes on to another host, whatever their names. Blocks."""
    match get_json(f"{url.removesuffix('/v1')}/api/tags", key):
        case {"models": list(models)}:
            return {str(model.get("name")) for model in models if isinstance(model, dict) and model.get("remote_host")}
    return set()


async def widen_context(url: str, model: str, key: str) -> ContextWindow | None:
    """Return the model's context window, after asking for a larger one. None for another server, or a cloud model."""
    root = url.removesuffix("/v1")
    if is_cloud_model(model) or not url.endswith("/v1"):
        return None
    if url.startswith("https:") and await asyncio.to_thread(provider_at, url) is not None:
        return None
    match await asyncio.to_thread(get_json, f"{root}/api/version", key):
        case {"version": str()}:
            shown = await _post(root, key, "show", model=model)
        case _:
            return None
    if shown.get("remote_host"):
        raise BackendError(
            f"Ollama sends {model} on to {shown['remote_host']}, though its name does not say so, and the ethics "
            "statement would be untrue. Use a model that runs here, or that model's own name, which ends in cloud."
        )
    if chosen := re.search(r"^num_ctx\s+(\d+)", str(shown.get("parameters")), re.M):
        return ContextWindow(root, key, model, model, min(int(chosen[1]), _longest(shown) or int(chosen[1])))
    context = await _loaded_context(root, key, model) or _DEFAULT_CONTEXT
    if context < (wanted := min(CONTEXT, _longest(shown) or CONTEXT)):
        name = f"{_tagged(model)}{SUFFIX}"
        made = await _post(root, key, "create", model=name, parameters={"num_ctx": wanted}, **{"from": model})
        if made.get("status") == "success":
            return ContextWindow(root, key, model, name, wanted)
    return ContextWindow(root, key, model, model, context)


async def _loaded_context(root: str, key: str, model: str) -> int | None:
    """Return the context that the server gives the model by itself. Only a loaded model tells."""

    async def loaded(name: str) -> int | None:
        match await asyncio.to_thread(get_json, f"{root}/api/ps", key):
            case {"models": list(models)}:
                for entry in models:
                    match entry:
                        case {"name": str(found), "context_length": int(context)} if _tagged(found) == name:
                            return context
        return None

    if await loaded(_tagged(model) + SUFFIX):  # Loading the original would push out the one that others are using.
        return None
    await _post(root, key, "generate", model=model)
    return await loaded(_tagged(model))


def _tagged(model: str) -> str:
    return model if ":" in model.rpartition("/")[2] else f"{model}:latest"


def _longest(shown: dict[str, Any]) -> int | None:
    """Return the context that the model was trained for, which Ollama never exceeds."""
    info = shown.get("model_info")
    longest = info.get(f"{info.get('general.architecture')}.context_length") if isinstance(info, dict) else None
    return longest if isinstance(longest, int) else None


def _tools(tools: Sequence[Tool]) -> list[dict[str, object]]:
    described = ({"name": tool.name, "description": tool.description, "parameters": tool.parameters} for tool in tools)
    return [{"type": "function", "function": function} for function in described]


async def _post(root: str, key: str, route: str, **body: object) -> dict[str, Any]:
    """Return Ollama's answer, which may be an error, or nothing if there is none. The real call will say why."""
    async with await asyncio.to_thread(http_client, root) as http:
        import httpx2

        try:
            content, headers = json.dumps({**body, "stream": False}), {"authorization": f"Bearer {key}"}
            answer = (await http.post(f"{root}/api/{route}", content=content, headers=headers, timeout=_LOAD_S)).json()
        except (httpx2.HTTPError, ValueError):
            return {}
    return answer if isinstance(answer, dict) else {}
