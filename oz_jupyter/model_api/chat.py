"""OpenAI chat completions."""

import json
from collections.abc import Sequence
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
    arguments_in,
    attachments_in,
    images_in,
    refusal,
    server_event,
    texts_in,
)

_SYSTEM = ("system", "developer")


class _Function(BaseModel):
    name: str | None = None
    description: str | None = None
    parameters: JsonObject | None = None
    arguments: str | None = None


class _Use(BaseModel):
    """A tool that is offered, or a call of one."""

    id: str | None = None
    index: int | None = None
    function: _Function = _Function()


class _Message(BaseModel):
    role: str | None = None
    content: str | list[ContentBlock] | None = None
    tool_calls: list[_Use] | None = None
    tool_call_id: str | None = None
    refusal: str | None = None
    reasoning: JsonValue = None
    reasoning_content: JsonValue = None


class _Format(BaseModel):
    json_schema: JsonObject | None = None


class _Request(BaseModel):
    model: str = ""
    stream: bool | None = None
    messages: list[_Message]
    tools: list[_Use] | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    response_format: _Format | None = None


class _Details(BaseModel):
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None


class _Choice(BaseModel):
    index: int = 0
    delta: _Message | None = None
    message: _Message | None = None
    finish_reason: str | None = None


class _Chunk(BaseModel):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: ApiFailure | None = None


class ChatWriter(AnswerWriter):
    """Writes a chat completion."""

    def start(self) -> str:
        return self._chunk({"role": "assistant", "content": ""})

    def keep_alive(self) -> str:
        return self._chunk({"content": ""})

    def text(self, piece: str) -> str:
        self.written += piece
        return self._chunk({"content": piece})

    def finish(self, calls: Sequence[ApiCall]) -> str:
        chunks = [self._chunk({"tool_calls": [{"index": at, **_call(call)}]}) for at, call in enumerate(calls)]
        last = self._chunk({}, "tool_calls" if calls else "stop", usage=self._usage(calls))
        return "".join([*chunks, last, "data: [DONE]\n\n"])

    def fail(self, status: int, message: str) -> str:
        return server_event({"error": refusal(status, message)["error"]})

    def whole(self, calls: Sequence[ApiCall]) -> JsonObject:
        message: JsonObject = {"role": "assistant", "content": self.written}
        if calls:
            message |= {"content": self.written or None, "tool_calls": [_call(call) for call in calls]}
        choice: JsonObject = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
        return {**self._head("chat.completion"), "choices": [choice], "usage": self._usage(calls)}

    def _head(self, kind: str) -> JsonObject:
        return {"id": f"chatcmpl-{self.id}", "object": kind, "created": self.created, "model": self.model}

    def _chunk(self, delta: JsonObject, finish: str | None = None, **fields: JsonValue) -> str:
        choice: JsonObject = {"index": 0, "delta": delta, "finish_reason": finish}
        return server_event({**self._head("chat.completion.chunk"), "choices": [choice], **fields})

    def _usage(self, calls: Sequence[ApiCall]) -> JsonObject:
        read, written = self.input_tokens, self.output_tokens(calls)
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


class ChatApi(ModelApi):
    """OpenAI chat completions."""

    name, title, path, writer = "chat", "OpenAI chat completions", "/chat/completions", ChatWriter

    def read_request(self, body: JsonValue) -> ApiRequest:
        request = _Request.model_validate(body)
        functions = (use.function for use in request.tools or ())
        schema = ((request.response_format or _Format()).json_schema or {}).get("schema")
        return ApiRequest(
            model=request.model,
            stream=bool(request.stream),
            system=tuple(text for said in request.messages if said.role in _SYSTEM for text in texts_in(said.content)),
            messages=tuple(_read_message(said) for said in request.messages if said.role not in _SYSTEM),
            tools={
                tool.name: ApiTool(tool.name, tool.description or "", tool.parameters or {"type": "object"})
                for tool in functions
                if tool.name
            },
            max_tokens=request.max_completion_tokens or request.max_tokens,
            schema=schema if isinstance(schema, dict) else None,
        )

    def instructed(self, body: JsonObject, instruction: str) -> JsonObject:
        """Many chat templates take only one system message, at the start."""
        messages = cast(list[JsonObject], body["messages"])
        first = messages[0]
        if first.get("role") not in _SYSTEM:
            return body | {"messages": [{"role": "system", "content": instruction}, *messages]}
        content = "\n\n".join([*texts_in(_Message.model_validate(first).content), instruction])
        return body | {"messages": [first | {"content": content}, *messages[1:]]}

    def read_event(self, event: JsonValue, answer: ApiAnswer) -> None:
        chunk = _Chunk.model_validate(event)
        answer.model = chunk.model or answer.model
        if chunk.error:
            answer.error = chunk.error.message
        if usage := chunk.usage:
            answer.input_tokens, answer.output_tokens = usage.prompt_tokens, usage.completion_tokens
            answer.cached_tokens = (usage.prompt_tokens_details or _Details()).cached_tokens
            answer.reasoning_tokens = (usage.completion_tokens_details or _Details()).reasoning_tokens
        for choice in (choice for choice in chunk.choices or () if choice.index == 0):
            said = choice.delta or choice.message or _Message()
            answer.stop = choice.finish_reason or answer.stop
            answer.reasoned |= bool(said.reasoning or said.reasoning_content)
            answer.text += "".join(texts_in(said.content)) + (said.refusal or "")
            for use in said.tool_calls or ():
                # Some servers number every call 0, and some none at all. Only a call's first piece has its name.
                if use.function.name:
                    answer.calls.append((use.function.name, use.function.arguments or ""))
                elif answer.calls:
                    at = use.index if use.index and 0 < use.index < len(answer.calls) else -1
                    name, arguments = answer.calls[at]
                    answer.calls[at] = name, arguments + (use.function.arguments or "")

    def read_whole(self, body: JsonValue, answer: ApiAnswer) -> None:
        self.read_event(body, answer)


def _read_message(said: _Message) -> ApiMessage:
    texts, uses = texts_in(said.content), said.tool_calls or ()
    if said.role == "assistant":
        calls = (ApiCall(u.function.name or "", arguments_in(u.function.arguments or ""), u.id or "") for u in uses)
        return ApiMessage("assistant", texts, tuple(calls))
    if said.role == "user":
        return ApiMessage("user", texts, attachments=attachments_in(said.content), images=images_in(said.content))
    return ApiMessage("tool", texts, answers=said.tool_call_id or "")


def _call(call: ApiCall) -> JsonObject:
    function: JsonObject = {"name": call.name, "arguments": json.dumps(call.input)}
    return {"id": f"call_{call.id}", "type": "function", "function": function}
