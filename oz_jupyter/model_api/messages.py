"""Anthropic Messages."""

import json
from collections.abc import Iterator, Sequence
from typing import cast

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
    attachments_in,
    images_in,
    refusal,
    server_event,
    texts_in,
)


class _Block(ContentBlock):
    id: str = ""
    name: str = ""
    input: JsonValue = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: str | list[ContentBlock] | JsonObject | None = None


class _Message(BaseModel):
    role: str
    content: str | list[_Block]


class _Tool(BaseModel):
    name: str = ""
    description: str | None = None
    input_schema: JsonObject | None = None


class _OutputConfig(BaseModel):
    format: JsonObject | None = None


class _Request(BaseModel):
    model: str = ""
    stream: bool | None = None
    system: str | list[ContentBlock] | None = None
    messages: list[_Message]
    tools: list[_Tool] | None = None
    max_tokens: int | None = None
    output_config: _OutputConfig | None = None


class _Usage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Answer(BaseModel):
    model: str | None = None
    content: list[_Block] = []
    stop_reason: str | None = None
    usage: _Usage | None = None


class _Delta(BaseModel):
    text: str = ""
    partial_json: str = ""
    stop_reason: str | None = None


class _Event(BaseModel):
    type: str
    message: _Answer | None = None
    content_block: _Block | None = None
    delta: _Delta = _Delta()
    usage: _Usage | None = None
    error: ApiFailure | None = None


class MessagesWriter(AnswerWriter):
    """Writes a message. Its block of text is opened late, since a model refuses to be sent an empty one back."""

    _opened = False

    def start(self) -> str:
        return _event("message_start", message=self._message([], None, 0))

    def keep_alive(self) -> str:
        return self.text("")

    def text(self, piece: str) -> str:
        opening = "" if self._opened else _event("content_block_start", index=0, content_block=_text(""))
        self._opened, self.written = True, self.written + piece
        return opening + _event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})

    def finish(self, calls: Sequence[ApiCall]) -> str:
        events = [] if self._opened or calls else [self.text("")]
        events += [_event("content_block_stop", index=0)] if self._opened else []
        for index, call in enumerate(calls, int(self._opened)):
            arguments: JsonObject = {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
            events += [
                _event("content_block_start", index=index, content_block=_call(call) | {"input": {}}),
                _event("content_block_delta", index=index, delta=arguments),
                _event("content_block_stop", index=index),
            ]
        ending: JsonObject = {"stop_reason": _stop_reason(calls), "stop_sequence": None}
        events.append(_event("message_delta", delta=ending, usage={"output_tokens": self.output_tokens(calls)}))
        return "".join([*events, _event("message_stop")])

    def fail(self, status: int, message: str) -> str:
        return server_event(refusal(status, message))

    def whole(self, calls: Sequence[ApiCall]) -> JsonObject:
        texts = [_text(self.written)] if self.written or not calls else []
        return self._message([*texts, *map(_call, calls)], _stop_reason(calls), self.output_tokens(calls))

    def _message(self, content: list[JsonValue], stop_reason: str | None, output_tokens: int) -> JsonObject:
        return {
            **{"id": f"msg_{self.id}", "type": "message", "role": "assistant", "model": self.model},
            **{"content": content, "stop_reason": stop_reason, "stop_sequence": None},
            "usage": {"input_tokens": self.input_tokens, "output_tokens": output_tokens},
        }


class MessagesApi(ModelApi):
    """Anthropic Messages."""

    name, title, path, writer = "messages", "Anthropic Messages", "/messages", MessagesWriter

    def read_request(self, body: JsonValue) -> ApiRequest:
        request = _Request.model_validate(body)
        system = [request.system, *(said.content for said in request.messages if said.role == "system")]
        schema = ((request.output_config or _OutputConfig()).format or {}).get("schema")
        return ApiRequest(
            model=request.model,
            stream=bool(request.stream),
            system=tuple(text for content in system for text in texts_in(content)),
            messages=tuple(message for said in request.messages for message in _read_message(said)),
            tools={t.name: ApiTool(t.name, t.description or "", t.input_schema) for t in request.tools or ()},
            max_tokens=request.max_tokens,
            schema=schema if isinstance(schema, dict) else None,
        )

    def instructed(self, body: JsonObject, instruction: str) -> JsonObject:
        if isinstance(system := body.get("system"), list):
            return body | {"system": [*system, _text(instruction)]}
        return body | {"system": f"{system}\n\n{instruction}" if system else instruction}

    def sendable(self, body: JsonObject) -> JsonObject:
        def trimmed(message: JsonObject) -> JsonObject:
            if message["role"] != "assistant" or not isinstance(blocks := message["content"], list):
                return message
            kept = [block for block in blocks if not (isinstance(block, dict) and block.get("text") == "")]
            return {**message, "content": kept or blocks}

        return {**body, "messages": [trimmed(message) for message in cast(list[JsonObject], body["messages"])]}

    def read_event(self, event: JsonValue, answer: ApiAnswer) -> None:
        read = _Event.model_validate(event)
        if read.error:
            answer.error = read.error.message
        if read.message:
            _add(answer, read.message)
        _add(answer, _Answer(content=[read.content_block] if read.content_block else [], usage=read.usage))
        answer.text += read.delta.text
        answer.stop = read.delta.stop_reason or answer.stop
        if read.content_block and read.content_block.type.endswith("_tool_use"):
            answer.calls.append(("", ""))  # The server runs this one itself. Its arguments follow all the same.
        if read.delta.partial_json and answer.calls:
            name, arguments = answer.calls[-1]
            answer.calls[-1] = name, arguments + read.delta.partial_json
        if read.type == "content_block_stop":
            answer.calls[:] = [call for call in answer.calls if call[0]]

    def read_whole(self, body: JsonValue, answer: ApiAnswer) -> None:
        _add(answer, _Answer.model_validate(body))


def _read_message(said: _Message) -> Iterator[ApiMessage]:
    blocks, texts = [] if isinstance(said.content, str) else said.content, texts_in(said.content)
    if said.role == "assistant":
        calls = (ApiCall(block.name, block.input, block.id) for block in blocks if block.type == "tool_use")
        yield ApiMessage("assistant", texts, tuple(calls))
    elif said.role == "user":
        for result in (block for block in blocks if block.type == "tool_result"):
            output = () if isinstance(result.content, dict) else texts_in(result.content)
            yield ApiMessage("tool", output, answers=result.tool_use_id, failed=bool(result.is_error))
        if (attachments := attachments_in(said.content)) or texts:
            yield ApiMessage("user", texts, attachments=attachments, images=images_in(said.content))


def _add(answer: ApiAnswer, more: _Answer) -> None:
    answer.model, answer.stop = more.model or answer.model, more.stop_reason or answer.stop
    answer.text += "".join(texts_in(more.content))
    answer.reasoned |= any("thinking" in block.type for block in more.content)
    uses = (block for block in more.content if block.type == "tool_use")
    answer.calls += [(block.name, json.dumps(block.input) if block.input else "") for block in uses]
    if (usage := more.usage) and usage.input_tokens:
        answer.cached_tokens = usage.cache_read_input_tokens
        answer.cache_write_tokens = usage.cache_creation_input_tokens
        answer.input_tokens = usage.input_tokens + (answer.cached_tokens or 0) + (answer.cache_write_tokens or 0)
    if usage:
        answer.output_tokens = usage.output_tokens


def _event(kind: str, **fields: JsonValue) -> str:
    return server_event({"type": kind, **fields})


def _text(text: str) -> JsonObject:
    return {"type": "text", "text": text}


def _call(call: ApiCall) -> JsonObject:
    return {"type": "tool_use", "id": f"toolu_{call.id}", "name": call.name, "input": call.input}


def _stop_reason(calls: Sequence[ApiCall]) -> str:
    return "tool_use" if calls else "end_turn"
