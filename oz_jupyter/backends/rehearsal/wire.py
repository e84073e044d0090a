"""Anthropic Messages and OpenAI chat completions: how each words a request, and how it streams an answer."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from uuid import uuid4

from pydantic import BaseModel, JsonValue

from oz_jupyter.backends.envelope import unseal
from oz_jupyter.backends.rehearsal.script import Answer, RehearsalRequest, count_tokens

# Harnesses put notes of their own beside the user's words.
_HARNESS_NOTES = ("<system-reminder>", "<environment_context>", "<turn_aborted>")


class _Block(BaseModel):
    type: str
    text: str = ""
    content: "str | list[_Block] | None" = None


class _ChatMessage(BaseModel):
    role: str
    content: str | list[_Block] | None = None


class _ChatTool(BaseModel):
    name: str = ""
    function: "_ChatTool | None" = None


class _ChatBody(BaseModel):
    """As much of either API's request as the script needs."""

    messages: list[_ChatMessage]
    system: str | list[_Block] | None = None
    tools: list[_ChatTool] = []


@dataclass
class Heard:
    """Gathers what a conversation has told the model since it last spoke, and since the user last did."""

    texts: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    asked: str = ""
    all_results: list[str] = field(default_factory=list)

    def model_spoke(self) -> None:
        self.texts, self.results = [], []

    def result(self, output: str) -> None:
        self.results.append(output)
        self.all_results.append(output)

    def user(self, texts: list[str]) -> None:
        self.texts += texts
        for text in (text for text in texts if not text.startswith(_HARNESS_NOTES)):
            self.asked, self.all_results = text, []


def parse_request(raw: bytes, key: str | None) -> RehearsalRequest:
    written = json.loads(raw)
    body = _ChatBody.model_validate(written)
    system, heard = _texts(body.system), Heard()
    for message in body.messages:
        if message.role == "assistant":
            heard.model_spoke()
        elif message.role == "tool":
            heard.result("\n".join(_texts(message.content)))
        elif message.role == "user":
            for block in message.content if isinstance(message.content, list) else []:
                if block.type == "tool_result":
                    heard.result("\n".join(_texts(block.content)))
            heard.user(_texts(message.content))
        else:
            system += _texts(message.content)
    tools = [(tool.function or tool).name for tool in body.tools]
    return compose(system, heard, tools, written, key)


def compose(system: list[str], heard: Heard, tools: list[str], body: JsonValue, key: str | None) -> RehearsalRequest:
    said = [text for text in heard.texts if not text.startswith(_HARNESS_NOTES)]
    words, background = unseal(said[-1] if said else "")
    rejected = background.get("rejected_draft")
    return RehearsalRequest(
        message=words,
        system="\n".join(system),
        rejected=None if rejected is None else str(rejected),
        shown=str(background.get("already_shown", "")),
        # A new message after a stopped tool call is not that call's result.
        results=() if said else tuple(heard.results),
        tools=tuple(tools),
        texts=tuple(heard.texts),
        asked=unseal(heard.asked)[0],
        all_results=tuple(heard.all_results),
        body=body,
        key=key,
    )


def _texts(content: str | list[_Block] | None) -> list[str]:
    return [content] if isinstance(content, str) else [block.text for block in content or [] if block.type == "text"]


def refusal(status: int, message: str) -> dict[str, JsonValue]:
    """Return an error body that every API's client understands."""
    kinds = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
    return {"type": "error", "error": {"type": kinds.get(status, "api_error"), "message": message}}


async def anthropic_messages(request: RehearsalRequest, answer: Answer, input_tokens: int) -> AsyncIterator[str]:
    def event(kind: str, **fields: JsonValue) -> str:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    message: dict[str, JsonValue] = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant"}
    usage: JsonValue = {"input_tokens": input_tokens, "output_tokens": 0}
    yield event("message_start", message={**message, "model": answer.model, "content": [], "usage": usage})
    yield event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    async for piece in answer.stream():
        yield event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
    yield event("content_block_stop", index=0)
    if call := answer.call:
        name = request.offered(call.name) or call.name
        block: JsonValue = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}
        yield event("content_block_start", index=1, content_block=block)
        arguments: JsonValue = {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
        yield event("content_block_delta", index=1, delta=arguments)
        yield event("content_block_stop", index=1)
    ending: JsonValue = {"stop_reason": "tool_use" if call else "end_turn"}
    yield event("message_delta", delta=ending, usage={"output_tokens": count_tokens(answer.text)})
    yield event("message_stop")


async def chat_completions(request: RehearsalRequest, answer: Answer, input_tokens: int) -> AsyncIterator[str]:
    head = {"id": f"chatcmpl-{uuid4().hex}", "object": "chat.completion.chunk", "model": answer.model}

    def chunk(delta: JsonValue, finish: str | None = None, **fields: JsonValue) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return f"data: {json.dumps({**head, 'choices': [choice], **fields})}\n\n"

    async for piece in answer.stream():
        yield chunk({"role": "assistant", "content": piece})
    if call := answer.call:
        name = request.offered(call.name) or call.name
        function: JsonValue = {"name": name, "arguments": json.dumps(call.input)}
        called: JsonValue = {"index": 0, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
        yield chunk({"tool_calls": [called]})
    spent = count_tokens(answer.text)
    usage: JsonValue = {"prompt_tokens": input_tokens, "completion_tokens": spent, "total_tokens": input_tokens + spent}
    yield chunk({}, "tool_calls" if call else "stop", usage=usage)
    yield "data: [DONE]\n\n"
