"""OpenAI Responses, which Codex speaks: how it words a request, and how it streams an answer."""

import json
from collections.abc import AsyncIterator
from itertools import count
from uuid import uuid4

from pydantic import BaseModel, JsonValue

from oz_jupyter.backends.rehearsal.editing import ScriptedCall
from oz_jupyter.backends.rehearsal.script import Answer, RehearsalRequest, count_tokens
from oz_jupyter.backends.rehearsal.wire import Heard, compose


class _Part(BaseModel):
    text: str | None = None


class _ResponsesTool(BaseModel):
    type: str
    name: str = ""
    tools: "list[_ResponsesTool]" = []


class _InputItem(BaseModel):
    type: str = "message"
    role: str = ""
    content: str | list[_Part] | None = None
    output: str | list[_Part] | None = None
    tools: list[_ResponsesTool] = []


class _ResponsesBody(BaseModel):
    input: str | list[_InputItem]
    instructions: str | None = None
    tools: list[_ResponsesTool] = []

    @property
    def items(self) -> list[_InputItem]:
        return [_InputItem(role="user", content=self.input)] if isinstance(self.input, str) else self.input

    @property
    def offered(self) -> dict[str, tuple[str | None, _ResponsesTool]]:
        """Each tool by its full name, with its namespace."""
        found: dict[str, tuple[str | None, _ResponsesTool]] = {}
        for tool in [*self.tools, *(tool for item in self.items for tool in item.tools)]:
            if tool.type == "namespace":
                found |= {f"{tool.name.rstrip('_')}__{inner.name}": (tool.name, inner) for inner in tool.tools}
            else:
                found[tool.name or tool.type] = (None, tool)
        return found


def parse_request(raw: bytes, key: str | None) -> RehearsalRequest:
    written = json.loads(raw)
    body = _ResponsesBody.model_validate(written)
    system, heard = _texts(body.instructions), Heard()
    for item in body.items:
        if item.role == "assistant" or item.type.endswith("_call"):
            heard.model_spoke()
        elif item.type.endswith("_call_output"):
            heard.result("\n".join(_texts(item.output)))
        elif item.role == "user":
            heard.user(_texts(item.content))
        else:
            system += _texts(item.content)
    return compose(system, heard, list(body.offered), written, key)


def _texts(content: str | list[_Part] | None) -> list[str]:
    return [content] if isinstance(content, str) else [part.text for part in content or [] if part.text is not None]


async def stream(request: RehearsalRequest, answer: Answer, input_tokens: int) -> AsyncIterator[str]:
    numbers = count()

    def event(kind: str, **fields: JsonValue) -> str:
        data = {"type": f"response.{kind}", "sequence_number": next(numbers), **fields}
        return f"event: response.{kind}\ndata: {json.dumps(data)}\n\n"

    response: dict[str, JsonValue] = {"id": f"resp_{uuid4().hex}", "object": "response", "model": answer.model}
    yield event("created", response={**response, "status": "in_progress", "output": []})
    message: dict[str, JsonValue] = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant"}
    message["phase"] = "commentary" if answer.call else "final_answer"
    yield event("output_item.added", output_index=0, item={**message, "content": []})
    where: dict[str, JsonValue] = {"item_id": message["id"], "output_index": 0, "content_index": 0}
    yield event("content_part.added", **where, part={"type": "output_text", "text": ""})
    async for piece in answer.stream():
        yield event("output_text.delta", **where, delta=piece)
    output: list[JsonValue] = [{**message, "content": [{"type": "output_text", "text": answer.text}]}]
    yield event("output_item.done", output_index=0, item=output[0])
    if answer.call:
        output.append(_call(request, answer.call))
        yield event("output_item.added", output_index=1, item=output[1])
        yield event("output_item.done", output_index=1, item=output[1])
    spent = count_tokens(answer.text)
    usage: JsonValue = {"input_tokens": input_tokens, "output_tokens": spent, "total_tokens": input_tokens + spent}
    yield event("completed", response={**response, "status": "completed", "output": output, "usage": usage})


def _call(request: RehearsalRequest, call: ScriptedCall) -> JsonValue:
    unknown = (None, _ResponsesTool(type="function", name=call.name))
    namespace, tool = _ResponsesBody.model_validate(request.body).offered.get(request.offered(call.name) or "", unknown)
    item: dict[str, JsonValue] = {"id": f"fc_{uuid4().hex}", "call_id": f"call_{uuid4().hex}", "name": tool.name}
    if namespace:
        item["namespace"] = namespace
    if tool.type == "custom":
        return {**item, "type": "custom_tool_call", "input": str(call.input)}
    return {**item, "type": "function_call", "arguments": json.dumps(call.input)}
