"""OpenAI Responses."""

import json
from collections.abc import Iterator, Sequence

from pydantic import BaseModel, JsonValue

from oz_jupyter.model_api.api import (
    AnswerWriter,
    ApiAnswer,
    ApiCall,
    ApiFailure,
    ApiMessage,
    ApiRequest,
    ApiTool,
    ContentBlock,
    JsonObject,
    ModelApi,
    arguments_in,
    attachments_in,
    full_name,
    images_in,
    refusal,
    server_event,
    texts_in,
)

_CALLS = ("function_call", "custom_tool_call")
_FREE_TEXT: JsonObject = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
_IN_TEXT: JsonObject = {"output_index": 0, "content_index": 0}


class _Tool(BaseModel):
    type: str
    name: str = ""
    description: str | None = None
    parameters: JsonObject | None = None
    tools: "list[_Tool]" = []


class _Item(BaseModel):
    type: str = "message"
    role: str = ""
    content: str | list[ContentBlock] | None = None
    output: str | list[ContentBlock] | JsonObject | None = None
    tools: list[_Tool] = []
    call_id: str | None = None
    name: str = ""
    namespace: str | None = None
    arguments: JsonValue = None
    input: str = ""

    @property
    def call(self) -> tuple[str, str]:
        arguments = json.dumps({"input": self.input}) if self.type == "custom_tool_call" else str(self.arguments or "")
        return full_name(self.namespace, self.name), arguments


class _Text(BaseModel):
    format: JsonObject | None = None


class _Request(BaseModel):
    model: str = ""
    stream: bool | None = None
    instructions: str | None = None
    input: str | list[_Item]
    tools: list[_Tool] | None = None
    max_output_tokens: int | None = None
    text: _Text | None = None


class _Details(BaseModel):
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    reason: str | None = None


class _Usage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_tokens_details: _Details | None = None
    output_tokens_details: _Details | None = None


class _Response(BaseModel):
    model: str | None = None
    status: str | None = None
    output: list[_Item] | None = None
    usage: _Usage | None = None
    error: ApiFailure | None = None
    incomplete_details: _Details | None = None


class _Event(BaseModel):
    type: str
    delta: JsonValue = None
    item: _Item | None = None
    response: _Response | None = None
    message: str | None = None
    error: ApiFailure | None = None


class ResponsesWriter(AnswerWriter):
    """Writes a response."""

    phase: str | None = None
    """Marks the text as "commentary" or the "final_answer", for a caller that knows before it begins."""
    _opened = False
    _events = 0

    def start(self) -> str:
        return self._event("created", response=self._response("in_progress")) + self.keep_alive()

    def keep_alive(self) -> str:
        return self._event("in_progress", response=self._response("in_progress"))

    def text(self, piece: str) -> str:
        events = []
        if not self._opened:
            empty: JsonObject = {**self._message(), "status": "in_progress", "content": []}
            events.append(self._event("output_item.added", output_index=0, item=empty))
            events.append(self._of_text("content_part.added", part=self._part()))
        self._opened, self.written = True, self.written + piece
        return "".join([*events, self._of_text("output_text.delta", delta=piece, logprobs=[])])

    def finish(self, calls: Sequence[ApiCall]) -> str:
        events = [] if self._opened or calls else [self.text("")]
        if self._opened:
            events.append(self._of_text("output_text.done", text=self.written, logprobs=[]))
            events.append(self._of_text("content_part.done", part=self._part()))
            events.append(self._event("output_item.done", output_index=0, item=self._message()))
        for index, item in enumerate(map(self._call, calls), int(self._opened)):
            kind, key = (
                ("custom_tool_call_input", "input") if "input" in item else ("function_call_arguments", "arguments")
            )
            where: JsonObject = {"output_index": index, "item_id": item["id"]}
            events += [
                self._event("output_item.added", output_index=index, item=item | {key: "", "status": "in_progress"}),
                self._event(f"{kind}.delta", **where, delta=item[key]),
                self._event(f"{kind}.done", **where, **{key: item[key]}),
                self._event("output_item.done", output_index=index, item=item),
            ]
        return "".join([*events, self._event("completed", response=self.whole(calls))])

    def fail(self, status: int, message: str) -> str:
        return self._event("failed", response=self._response("failed") | {"error": refusal(status, message)["error"]})

    def whole(self, calls: Sequence[ApiCall]) -> JsonObject:
        read, written = self.input_tokens, self.output_tokens(calls)
        usage: JsonObject = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
        output: list[JsonValue] = [self._message()] if self._opened or not calls else []
        output.extend(map(self._call, calls))
        return {**self._response("completed"), "output": output, "usage": usage}

    def _response(self, status: str) -> JsonObject:
        return {
            **{"id": f"resp_{self.id}", "object": "response", "created_at": self.created, "model": self.model},
            **{"status": status, "output": [], "tools": [], "tool_choice": "auto", "parallel_tool_calls": True},
        }

    def _message(self) -> JsonObject:
        message: JsonObject = {"id": f"msg_{self.id}", "type": "message", "role": "assistant", "status": "completed"}
        message["content"] = [self._part()]
        return {**message, "phase": self.phase} if self.phase else message

    def _part(self) -> JsonObject:
        return {"type": "output_text", "text": self.written, "annotations": []}

    def _call(self, call: ApiCall) -> JsonObject:
        tool = self.request.tools.get(call.name) or ApiTool(call.name)
        item: JsonObject = {"call_id": f"call_{call.id}", "name": tool.name, "status": "completed"}
        item |= {"namespace": tool.namespace} if tool.namespace else {}
        if tool.takes_text:
            text = call.input.get("input") if isinstance(call.input, dict) else call.input
            return item | {"id": f"ctc_{call.id}", "type": "custom_tool_call", "input": str(text)}
        return item | {"id": f"fc_{call.id}", "type": "function_call", "arguments": json.dumps(call.input)}

    def _of_text(self, kind: str, **fields: JsonValue) -> str:
        return self._event(kind, item_id=f"msg_{self.id}", **_IN_TEXT, **fields)

    def _event(self, kind: str, **fields: JsonValue) -> str:
        self._events += 1
        return server_event({"type": f"response.{kind}", "sequence_number": self._events - 1, **fields})


class ResponsesApi(ModelApi):
    """OpenAI Responses."""

    name, title, path, writer = "responses", "OpenAI Responses", "/responses", ResponsesWriter

    def read_request(self, body: JsonValue) -> ApiRequest:
        request = _Request.model_validate(body)
        items = [_Item(role="user", content=request.input)] if isinstance(request.input, str) else request.input
        system = [request.instructions, *(item.content for item in items if item.role in ("system", "developer"))]
        offered = [*(request.tools or ()), *(tool for item in items for tool in item.tools)]
        schema = ((request.text or _Text()).format or {}).get("schema")
        return ApiRequest(
            model=request.model,
            stream=bool(request.stream),
            system=tuple(text for content in system for text in texts_in(content)),
            messages=tuple(filter(None, map(_read_item, items))),
            tools={tool.full_name: tool for tool in _read_tools(offered, None)},
            max_tokens=request.max_output_tokens,
            schema=schema if isinstance(schema, dict) else None,
        )

    def instructed(self, body: JsonObject, instruction: str) -> JsonObject:
        own = body.get("instructions")
        return body | {"instructions": f"{own}\n\n{instruction}" if own else instruction}

    def read_event(self, event: JsonValue, answer: ApiAnswer) -> None:
        read = _Event.model_validate(event)
        if read.type == "error":
            answer.error = read.message or (read.error or ApiFailure()).message
        elif read.type in ("response.output_text.delta", "response.refusal.delta"):
            answer.text += str(read.delta)
        elif read.type == "response.output_item.added" and read.item:
            answer.reasoned |= read.item.type == "reasoning"
            answer.text += "\n\n" if read.item.type == "message" and answer.text else ""
        elif read.type == "response.output_item.done" and read.item and read.item.type in _CALLS:
            answer.calls.append(read.item.call)
        elif read.response:
            _add_ending(answer, read.response)

    def read_whole(self, body: JsonValue, answer: ApiAnswer) -> None:
        response = _Response.model_validate(body)
        items = response.output or []
        answer.text = "\n\n".join("".join(texts_in(item.content)) for item in items if item.type == "message")
        answer.calls = [item.call for item in items if item.type in _CALLS]
        answer.reasoned = any(item.type == "reasoning" for item in items)
        _add_ending(answer, response)


def _read_item(item: _Item) -> ApiMessage | None:
    if item.type.endswith("_call_output"):
        output = (json.dumps(item.output),) if isinstance(item.output, dict) else texts_in(item.output)
        return ApiMessage("tool", output, answers=item.call_id or "")
    if item.type.endswith("_call"):
        name, arguments = item.call
        return ApiMessage("assistant", calls=(ApiCall(name, arguments_in(arguments), item.call_id or ""),))
    if item.role == "assistant":
        return ApiMessage("assistant", texts_in(item.content))
    if item.role == "user":
        return ApiMessage(
            "user", texts_in(item.content), attachments=attachments_in(item.content), images=images_in(item.content)
        )
    return None


def _read_tools(tools: list[_Tool], namespace: str | None) -> Iterator[ApiTool]:
    for tool in tools:
        if tool.type == "namespace":
            yield from _read_tools(tool.tools, tool.name)
        else:
            schema = {"custom": _FREE_TEXT, "function": tool.parameters or {"type": "object"}}.get(tool.type)
            yield ApiTool(tool.name or tool.type, tool.description or "", schema, namespace, tool.type == "custom")


def _add_ending(answer: ApiAnswer, response: _Response) -> None:
    answer.model = response.model or answer.model
    if response.error:
        answer.error = response.error.message
    if response.status not in (None, "in_progress", "queued"):
        answer.stop = (response.incomplete_details or _Details()).reason or response.status
    if usage := response.usage:
        answer.input_tokens, answer.output_tokens = usage.input_tokens, usage.output_tokens
        answer.cached_tokens = (usage.input_tokens_details or _Details()).cached_tokens
        answer.reasoning_tokens = (usage.output_tokens_details or _Details()).reasoning_tokens
