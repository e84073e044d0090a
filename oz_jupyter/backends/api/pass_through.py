"""Sends a product's own request to the backend's model, and reads the answer as a draft."""

import asyncio
import json
from collections.abc import AsyncIterator

import httpx2
from pydantic import JsonValue

from oz_jupyter.backends.api.models import RETRIES, Endpoint
from oz_jupyter.backends.api.response import BY_HAND, check_reason
from oz_jupyter.backends.contract import BackendError, ProductCall, Reasoning, Report, Setup, Text, Usage
from oz_jupyter.backends.keys import cure
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.storable import check_storable, well_formed
from oz_jupyter.model_api.api import ApiAnswer, JsonObject, ModelApi, arguments_in
from oz_jupyter.model_api.registry import APIS

_FIRST_WAIT_S = 0.5
_TRANSIENT = (408, 429, 500, 502, 503, 504, 529)


async def pass_through(
    http: httpx2.AsyncClient, endpoint: Endpoint, setup: Setup, prompt: Prompt, report: Report
) -> str:
    """Return the model's text, and report its calls. With no model in `endpoint`, the product's choice stands."""
    assert prompt.request
    api, answer, backend = APIS[prompt.request.api], ApiAnswer(), setup.backend
    body = api.sendable(prompt.request.body) | backend.options | ({"model": endpoint.model} if endpoint.model else {})
    if instruction := _instruction(setup.persona, prompt):
        body = api.instructed(body, instruction)
    headers = {"anthropic-version": "2023-06-01"} if api.name == "messages" else {}
    headers |= prompt.request.headers | {"content-type": "application/json"}
    headers |= (
        {"x-api-key": endpoint.key} if backend.kind == "anthropic" else {"authorization": f"Bearer {endpoint.key}"}
    )
    base = f"{endpoint.url.removesuffix('/v1')}/v1" if backend.kind == "anthropic" else endpoint.url
    try:
        failure = await _ask(http, api, base + api.path, headers, body, answer, report)
    except httpx2.HTTPError as error:
        failure = f"The connection failed: {error or type(error).__name__}"
    except (ValueError, RecursionError):
        failure = f"Its answer was not in the form of {api.title}, which the participant's product speaks."
    finally:
        if answer.text or answer.stop:
            report(_usage(answer))
    if failure:
        failure = failure.replace(endpoint.key, "[key]").strip()[:600]
        raise BackendError(
            f"The model at {endpoint.url} gave no answer: {failure}\n{cure(failure, base, backend.key_env)}"
        )
    check_reason(answer.stop or "stop", may_end_at_limit=bool(answer.text) and not answer.calls)
    for call in [_call(name, arguments) for name, arguments in answer.calls]:
        report(call)
    return answer.text


async def _ask(
    http: httpx2.AsyncClient,
    api: ModelApi,
    url: str,
    headers: dict[str, str],
    body: JsonObject,
    answer: ApiAnswer,
    report: Report,
) -> str | None:
    """Fill in the answer, or return why there is none."""
    for retry in range(RETRIES + 1):
        async with http.stream("POST", url, headers=headers, content=json.dumps(body)) as response:
            if response.status_code == 200:
                await _read(api, response, answer, report)
                return answer.error or (None if answer.stop else "The connection closed before the end of the reply.")
            reason = (await response.aread()).decode(errors="replace")
        if response.status_code not in _TRANSIENT or retry == RETRIES:
            break
        await asyncio.sleep(_FIRST_WAIT_S * 2**retry)
    hint = f"The product speaks {api.title}, which that server must too. " if response.status_code == 404 else ""
    return f"{hint}Status {response.status_code}: {reason}"


async def _read(api: ModelApi, response: httpx2.Response, answer: ApiAnswer, report: Report) -> None:
    if "event-stream" not in response.headers.get("content-type", ""):
        api.read_whole(json.loads(await response.aread()), answer)
        return
    async for event in _events(response):
        said, reasoned = len(answer.text), answer.reasoned
        api.read_event(event, answer)
        if answer.reasoned and not reasoned:
            report(Reasoning())
        if piece := answer.text[said:]:
            report(Text(piece))


async def _events(response: httpx2.Response) -> AsyncIterator[JsonValue]:
    async for event in httpx2.EventSource(response):
        if event.data.strip() not in ("", "[DONE]"):  # Reading to the end keeps the connection for the next round.
            yield json.loads(event.data)


def _instruction(persona: str, prompt: Prompt) -> str:
    rejected = prompt.rejected and f"This answer of yours was not sent. Write a different one.\n{prompt.rejected}"
    shown = prompt.shown and f"Your answer has begun as follows. Copy its last line, and carry on.\n{prompt.shown}"
    return "\n\n".join(filter(None, [persona, rejected, shown, prompt.note]))


def _call(name: str, arguments: str) -> ProductCall:
    given = arguments_in(well_formed(arguments))
    if not isinstance(given, dict) or len(name) > 200:
        raise BackendError(f"The model's call of {name[:80]!r} is not a JSON object. {BY_HAND}")
    check_storable(given)
    return ProductCall(name, given)


def _usage(answer: ApiAnswer) -> Usage:
    return Usage(
        answer.input_tokens,
        answer.output_tokens if answer.stop else None,
        answer.model,
        cached_tokens=answer.cached_tokens,
        reasoning_tokens=answer.reasoning_tokens,
        cache_write_tokens=answer.cache_write_tokens,
    )
