"""The `openai` kind: OpenAI's chat completions, from OpenAI or from any server that speaks them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from uuid import uuid4

import httpx2
import openai
from openai.types.chat import ChatCompletionMessageParam, ChatCompletionToolParam
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall
from pydantic import JsonValue

from oz_jupyter.backends.api.agent import RETRIES, ApiAgent, cut_off
from oz_jupyter.backends.api.conversation import Assistant, Message, Results, Use, User
from oz_jupyter.backends.contract import Report, Usage


@dataclass
class _Asked:
    """A tool call, as far as its pieces have come."""

    id: str = field(default_factory=lambda: uuid4().hex[:9])
    name: str = ""
    arguments: str = ""

    def add(self, piece: ChoiceDeltaToolCall) -> None:
        self.id = piece.id or self.id
        if piece.function:
            self.name = piece.function.name or self.name
            self.arguments += piece.function.arguments or ""

    def use(self) -> Use:
        try:
            arguments: JsonValue = json.loads(self.arguments or "{}")
        except ValueError:  # The tool's refusal tells the model, which can try again.
            arguments = self.arguments
        return Use(self.id, self.name, arguments)


class OpenAIAgent(ApiAgent):
    vendor_url = "https://api.openai.com/v1"
    key_header = ("authorization", "Bearer ")
    error = openai.OpenAIError

    def _connect(self, http: httpx2.AsyncClient) -> None:
        endpoint = self._endpoint
        client = openai.AsyncOpenAI(api_key=endpoint.key, base_url=endpoint.url, max_retries=RETRIES, http_client=http)
        self._completions = client.chat.completions

    async def _ask(self, system: str, messages: list[Message], say: Callable[[str], None], report: Report) -> Assistant:
        tools: list[ChatCompletionToolParam] = [
            {
                "type": "function",
                "function": {"name": each.name, "description": each.description, "parameters": dict(each.parameters)},
            }
            for each in self._setup.tools
        ]
        stream = await self._completions.create(
            model=self._endpoint.model,
            messages=list(_worded(system, messages)),
            tools=tools or openai.omit,
            stream=True,
            stream_options={"include_usage": True},
            extra_body=self._setup.backend.options,
        )
        text, asked, finished, usage, model = "", dict[int, _Asked](), False, None, None
        try:
            async with stream:
                async for chunk in stream:
                    usage, model = chunk.usage or usage, chunk.model or model
                    for choice in (chunk.choices or [])[:1]:
                        finished = finished or bool(choice.finish_reason)
                        if choice.delta:
                            say(piece := choice.delta.content or choice.delta.refusal or "")
                            text += piece
                            for call in choice.delta.tool_calls or []:
                                asked.setdefault(call.index, _Asked()).add(call)
        finally:
            if usage or model:
                report(Usage((usage and usage.prompt_tokens) or 0, (usage and usage.completion_tokens) or 0, model))
        if not finished:
            raise cut_off()
        return Assistant(text, tuple(each.use() for each in asked.values()))


def _worded(system: str, messages: list[Message]) -> Iterator[ChatCompletionMessageParam]:
    if system:
        yield {"role": "system", "content": system}
    for message in messages:
        match message:
            case User(text):
                yield {"role": "user", "content": text}
            case Assistant(text, ()):
                yield {"role": "assistant", "content": text}
            case Assistant(text, uses):
                yield {
                    "role": "assistant",
                    "content": text,
                    "tool_calls": [
                        {
                            "id": use.id,
                            "type": "function",
                            "function": {"name": use.name, "arguments": json.dumps(use.input)},
                        }
                        for use in uses
                    ],
                }
            case Results(by_id):
                for call, result in by_id.items():
                    yield {"role": "tool", "tool_call_id": call, "content": result.output}
