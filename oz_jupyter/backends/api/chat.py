"""Chat completions as servers other than OpenAI's stream them, where pydantic-ai expects OpenAI's exact form."""

import re
from collections.abc import AsyncIterator

import httpx2
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDelta, ChoiceDeltaToolCall
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse

# At the start of a line, since the model may write the same word.
_DONE = re.compile(rb"[\r\n]data: *\[DONE\]")


class ChatModel(OpenAIChatModel):
    """pydantic-ai's chat model, made to accept the streams of servers other than OpenAI's."""

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _Stream


class _Stream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        calls: list[tuple[int | None, str | None]] = []
        async for chunk in super().validate_chunks():
            for choice in chunk.choices or []:
                choice.delta = choice.delta or ChoiceDelta()  # Else its finish reason is passed over.
                for piece in choice.delta.tool_calls or []:
                    piece.index = _number(piece, calls)
                    if piece.function and not piece.function.arguments:  # Some send an empty list or object.
                        piece.function.arguments = None
            yield chunk
            if chunk.usage and isinstance(total := chunk.usage.total_tokens, int):
                self.provider_details = {**(self.provider_details or {}), "total_tokens": total}


def _number(piece: ChoiceDeltaToolCall, calls: list[tuple[int | None, str | None]]) -> int:
    """Return which call a piece belongs to. Gemini gives every call the same index, so a new id also begins one."""
    last = next((number for number in reversed(range(len(calls))) if calls[number][0] == piece.index), None)
    if last is not None and not (piece.id and piece.id != calls[last][1] and piece.function and piece.function.name):
        return last
    calls.append((piece.index, piece.id))
    return len(calls) - 1


class StreamTail(httpx2.AsyncByteStream):
    """Keeps the end of an answer, since the SDK does not say whether the server's `[DONE]` came."""

    def __init__(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        self._stream, response.stream = response.stream, self
        self._end = b"\n"

    @property
    def done(self) -> bool:
        return bool(_DONE.search(self._end))

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for piece in self._stream:
            self._end = (self._end + piece)[-64:]
            yield piece

    async def aclose(self) -> None:
        await self._stream.aclose()
