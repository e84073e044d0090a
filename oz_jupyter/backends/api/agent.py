"""The `openai` and `anthropic` kinds, which send the conversation and run tools until the model has answered."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace

import httpx2
from pydantic_ai import exceptions as errors
from pydantic_ai import messages as m
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from oz_jupyter.backends.api.attachments import SentAttachments
from oz_jupyter.backends.api.chat import ChatModel, StreamTail
from oz_jupyter.backends.api.conversation import conversation
from oz_jupyter.backends.api.models import LIMITS, RETRIES, SAMPLING, Endpoint, anthropic_model, openai_model
from oz_jupyter.backends.api.pass_through import pass_through
from oz_jupyter.backends.api.response import BY_HAND, check_finished, input_of, stop_reason, usage_of
from oz_jupyter.backends.contract import AgentGoneError, BackendError, Dropped, Reasoning, Report, Setup, Text, Unseen
from oz_jupyter.backends.keys import DUMMY_KEY, cure, read_key
from oz_jupyter.backends.local import ollama
from oz_jupyter.backends.local.discovery import first_model
from oz_jupyter.backends.network import http_client
from oz_jupyter.backends.rehearsal.server import RehearsalServer
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.settings.backend import LOCAL, REHEARSAL

_ROUNDS = 25
_FIRST_WAIT_S = 0.5
_VENDOR_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com/v1"}
_TRANSIENT = (errors.ModelUnavailableError, errors.ModelServerError, errors.ModelRateLimitError)
_CUT_OFF = "The connection closed before the end of the reply, or that server does not speak this API."
_MISSHAPEN = "A piece of the reply was not in the form that this API has, so that server may not speak it."
# The vendors' SDKs add headers from variables such as OPENAI_ORG_ID, which the settings did not name.
_OWN_HEADERS = re.compile(
    r"host|accept(-encoding)?|connection|content-(type|length)|user-agent|anthropic-(version|beta)"
)


class _NoAnswerError(Exception):
    """What came was not a whole response in this API's form."""


class ApiAgent:
    """An agent that calls a model's API directly, and runs the tools that the model asks for."""

    takes_attachments = True
    _endpoint: Endpoint
    _http: httpx2.AsyncClient
    _bare_http: httpx2.AsyncClient
    """With none of the hooks that the SDKs need."""
    _model: Model

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._cleanup = AsyncExitStack()
        self._tail: StreamTail | None = None
        self._window: ollama.ContextWindow | None = None
        self._widened = False
        self._dropped: tuple[str, ...] = ()
        self._said = ""
        self._refused: set[str] = set()
        """The hashes of the attachments that the model does not take."""

    @property
    def model_name(self) -> str:
        return self._endpoint.model

    async def start(self) -> str | None:
        self._endpoint = await self._find_endpoint()
        self._http = await asyncio.to_thread(http_client, self._endpoint.url)
        self._http.event_hooks = {"request": [self._on_request], "response": [self._on_response]}
        self._cleanup.push_async_callback(self._http.aclose)
        self._bare_http = await self._cleanup.enter_async_context(
            await asyncio.to_thread(http_client, self._endpoint.url)
        )
        await self._connect()
        if self._setup.backend.kind == LOCAL or ollama.is_usual_port(self._endpoint.url):
            await self._widen_context()
        return None

    async def draft(self, prompt: Prompt, report: Report) -> str:
        if prompt.request:
            return await self._pass_through(prompt, report)
        setup, gap, self._said = self._setup, "", ""
        chose_limit = any(name in setup.backend.options for name in LIMITS)

        def say(piece: str) -> None:
            nonlocal gap
            if piece:
                report(Text(gap + piece))
                self._said, gap = self._said + gap + piece, ""

        messages, response = await self._ask_first(prompt, say, report)
        for called in range(_ROUNDS):
            if called:
                response = await self._ask(messages, say, report)
            check_finished(response, may_end_at_limit=chose_limit and bool(self._said))
            messages.append(response)
            if response.tool_calls:
                messages.append(m.ModelRequest([await self._run(call) for call in response.tool_calls]))
                gap = "\n\n" if self._said else ""
            elif stop_reason(response) != "pause_turn":
                return self._said
        raise BackendError(f"The model called tools {_ROUNDS} times in a row. {BY_HAND}")

    async def interrupt(self) -> bool:
        return True

    async def close(self) -> None:
        await self._cleanup.aclose()

    async def _pass_through(self, prompt: Prompt, report: Report) -> str:
        backend = self._setup.backend
        model = self._window.model if self._window else self._endpoint.model
        # A server that serves many gets the product's own choice, if the backend names none.
        endpoint = replace(self._endpoint, model=model if backend.model or backend.kind == LOCAL else "")
        return await pass_through(self._bare_http, endpoint, self._setup, prompt, report)

    async def _find_endpoint(self) -> Endpoint:
        backend = self._setup.backend
        if backend.rehearsal:
            server = RehearsalServer()
            self._cleanup.push_async_callback(server.close)
            return Endpoint(server.url, REHEARSAL, DUMMY_KEY)
        if not backend.url and not (backend.key_env and backend.model):
            raise AgentGoneError(
                f"The {backend.kind} backend needs a model, and in key_env the variable that holds your key. "
                'Or give it a url, or try it with model = "rehearsal".'
            )
        url = (backend.url or _VENDOR_URLS[backend.kind]).rstrip("/")
        key = read_key(backend.key_env) if backend.key_env else DUMMY_KEY
        return Endpoint(url, backend.model or await asyncio.to_thread(first_model, url, key) or "default", key)

    async def _connect(self, *, responses: bool = False) -> None:
        """Make the model in a thread, since that imports a great deal."""
        backend, tools = self._setup.backend, bool(self._setup.tools)
        endpoint = replace(self._endpoint, model=self._window.model) if self._window else self._endpoint
        if backend.kind == "anthropic":
            self._model = await asyncio.to_thread(anthropic_model, endpoint, self._http, backend.options)
        else:
            self._model = await asyncio.to_thread(
                openai_model, endpoint, self._http, backend.options, tools=tools, responses=responses
            )

    async def _widen_context(self) -> None:
        if not self._widened and not self._setup.backend.rehearsal:
            self._window = await ollama.widen_context(self._endpoint.url, self._endpoint.model, self._endpoint.key)
            if self._window:
                await self._connect()
        self._widened = True

    async def _check_fit(self, messages: list[m.ModelMessage]) -> None:
        """Raise if Ollama would drop some of the conversation. At an unusual address, only now is it looked for."""
        chat, tools = _plain(messages), self._setup.tools
        if ollama.size_of(chat, tools) > ollama.SMALLEST_CONTEXT:
            await self._widen_context()
        if self._window:
            await self._window.check(chat, tools)

    async def _run(self, call: m.ToolCallPart) -> m.ToolReturnPart:
        result = await self._setup.call_tool(call.tool_name, input_of(call))
        failed = result.outcome != "ok" and self._setup.backend.kind == "anthropic"  # Only its API has a flag for that.
        return m.ToolReturnPart(
            call.tool_name, result.output, call.tool_call_id, outcome="failed" if failed else "success"
        )

    async def _ask_first(
        self, prompt: Prompt, say: Callable[[str], None], report: Report
    ) -> tuple[list[m.ModelMessage], m.ModelResponse]:
        """Send the conversation. No server says beforehand what its model can see, so files that it refuses go."""
        setup, refused = self._setup, set(self._refused)
        while True:
            sent = await SentAttachments.load(setup, prompt, refused)
            messages = conversation(prompt, setup.persona, {tool.name for tool in setup.tools}, self._model, sent)
            try:
                response = await self._ask(messages, say, report)
            except BackendError as error:
                if self._said or not (suspects := sent.suspects(error.__context__)):
                    raise
                refused |= suspects
            else:
                self._refused = refused
                if unseen := tuple(file for file in prompt.attachments if not sent.has(file)):
                    report(Unseen(unseen))
                return messages, response

    async def _ask(self, messages: list[m.ModelMessage], say: Callable[[str], None], report: Report) -> m.ModelResponse:
        """Call the model. The SDK tries again after an error status, and this after an error inside a 200."""
        await self._check_fit(messages)
        retries, before = 0, self._said
        while True:
            try:
                return await self._stream(messages, say, report)
            except (errors.AgentRunError, errors.UserError, _NoAnswerError) as error:
                transient = isinstance(error, _TRANSIENT) and error.in_stream
                if transient and retries < RETRIES and self._said == before:  # Shown text is never taken back.
                    await asyncio.sleep(_FIRST_WAIT_S * 2**retries)
                    retries += 1
                elif isinstance(self._model, ChatModel) and "v1/responses" in str(error):
                    await self._connect(responses=True)  # A gateway's name for a model can hide what the model is.
                else:
                    raise await self._explain(error) from None

    async def _stream(
        self, messages: list[m.ModelMessage], say: Callable[[str], None], report: Report
    ) -> m.ModelResponse:
        tools = [
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=dict(tool.parameters), strict=False
            )
            for tool in self._setup.tools
        ]
        parameters, ended = ModelRequestParameters(function_tools=tools), False
        try:
            async with model_request_stream(
                self._model, messages, model_request_parameters=parameters, instrument=False
            ) as stream:
                try:
                    async for event in stream:
                        _pass_on(event, say, report)
                    ended = bool(stop_reason(stream.get()) or (self._tail and self._tail.done))
                finally:
                    response = stream.get()
                    if ended or response.parts:
                        usage = usage_of(response, ended=ended)
                        report(replace(usage, model=self._window.original) if self._window else usage)
        except errors.ModelEmptyResponseError:
            raise _NoAnswerError(_CUT_OFF) from None
        except (errors.AgentRunError, errors.UserError):
            raise
        except (AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError, ArithmeticError):
            # The SDKs pass on whatever came, without checking its shape or its order.
            raise _NoAnswerError(_MISSHAPEN) from None
        if not ended:
            raise _NoAnswerError(_CUT_OFF)
        if not all(isinstance(call.tool_name, str) for call in response.tool_calls):
            raise _NoAnswerError(_MISSHAPEN)
        return response

    async def _explain(self, error: Exception) -> BackendError:
        url, failure = self._endpoint.url, str(error)
        if isinstance(error, errors.ModelHTTPError):
            failure = f"Status {error.status_code}: {error.body or 'no reason given'}"
        elif isinstance(error, errors.ModelConnectionError):
            failure = f"The connection failed: {(error.__cause__ and error.__cause__.__cause__) or error.message}"
        elif (status := getattr(error.__cause__, "status_code", 200)) != 200:
            failure = f"Status {status}: {failure}"
        failure = failure.replace(self._endpoint.key, "[key]").strip()[:600]
        advice = cure(failure, url, self._setup.backend.key_env)
        return BackendError(f"The model at {url} gave no answer: {failure}\n{advice}")

    async def _on_request(self, request: httpx2.Request) -> None:
        backend, key = self._setup.backend, self._endpoint.key
        for name in [name for name in request.headers if not _OWN_HEADERS.fullmatch(name)]:
            del request.headers[name]
        request.headers.update(
            {"x-api-key": key} if backend.kind == "anthropic" else {"authorization": f"Bearer {key}"}
        )
        if chosen := [name for name in SAMPLING if name in backend.options]:
            sent = json.loads(await request.aread())
            if (dropped := tuple(name for name in chosen if name not in sent)) != self._dropped:
                self._dropped = dropped
                self._setup.notify(Dropped(dropped))

    async def _on_response(self, response: httpx2.Response) -> None:
        self._tail = StreamTail(response)


def _pass_on(event: m.ModelResponseStreamEvent, say: Callable[[str], None], report: Report) -> None:
    match event:
        case (
            m.PartStartEvent(part=m.TextPart(content=text))
            | m.PartDeltaEvent(delta=m.TextPartDelta(content_delta=text))
        ):
            say(text)
        case m.PartStartEvent(part=m.ThinkingPart()):
            report(Reasoning())


def _plain(messages: list[m.ModelMessage]) -> list[ollama.PlainMessage]:
    """Return the conversation as roles and text, for measuring it."""
    roles = {"system-prompt": "system", "user-prompt": "user", "tool-return": "tool"}
    return [
        {
            "role": roles.get(part.part_kind, "assistant"),
            "content": f"{part.tool_name} {part.args}"
            if isinstance(part, m.ToolCallPart)
            else _text_in(getattr(part, "content", "")),
        }
        for message in messages
        for part in message.parts
    ]


def _text_in(content: object) -> str:
    return (
        "\n".join(piece for piece in content if isinstance(piece, str)) if isinstance(content, list) else str(content)
    )
