"""What the three APIs have in common: a request, an answer, and the way to read and write each."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal
from uuid import uuid4

from pydantic import BaseModel, JsonValue

ApiName = Literal["chat", "responses", "messages"]
JsonObject = dict[str, JsonValue]
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
}


@dataclass(frozen=True)
class ApiTool:
    """A tool that a request offers."""

    name: str
    description: str = ""
    parameters: JsonObject | None = None
    """A JSON Schema. None for a tool that the model's server runs itself, such as a web search."""
    namespace: str | None = None
    takes_text: bool = False
    """It takes free text, which Oz keeps as the one argument `input`."""

    @property
    def full_name(self) -> str:
        return full_name(self.namespace, self.name)


@dataclass(frozen=True)
class ApiCall:
    """A call of a tool, by the tool's full name."""

    name: str
    input: JsonValue
    id: str = ""


@dataclass(frozen=True)
class ApiMessage:
    """One message of a conversation. Each tool's result is a message of its own."""

    role: Literal["user", "assistant", "tool"]
    texts: tuple[str, ...] = ()
    calls: tuple[ApiCall, ...] = ()
    answers: str = ""
    """For a result, the id of its call."""
    failed: bool = False
    attachments: int = 0
    """How many images and files it has."""
    images: tuple[str, ...] = field(default=(), repr=False)
    """Those of its images that are in the request, as base64."""

    @property
    def text(self) -> str:
        return "\n".join(self.texts)


@dataclass(frozen=True)
class ApiRequest:
    """A request in any of the APIs."""

    model: str
    stream: bool
    system: tuple[str, ...]
    messages: tuple[ApiMessage, ...]
    tools: Mapping[str, ApiTool]
    """By their full names."""
    max_tokens: int | None = None
    schema: JsonObject | None = None
    """The JSON Schema that the answer is asked to fit."""


@dataclass
class ApiAnswer:
    """A model's answer, as far as it has been read. A count that the server did not give is None."""

    text: str = ""
    calls: list[tuple[str, str]] = field(default_factory=list)
    """Each tool's full name, and its arguments as JSON text."""
    stop: str | None = None
    """Why it ended, in the server's word."""
    error: str | None = None
    reasoned: bool = False
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None


class AnswerWriter(ABC):
    """Writes one answer. The methods that return text give the next events of a stream."""

    def __init__(self, request: ApiRequest, model: str, input_tokens: int, created: int) -> None:
        self.request = request
        self.model = model
        self.input_tokens = input_tokens
        self.created = created
        self.id = uuid4().hex
        self.written = ""

    @abstractmethod
    def start(self) -> str:
        """Begin the stream."""

    @abstractmethod
    def keep_alive(self) -> str:
        """Say nothing, in a real event. Some clients give up on a stream that has only comments or pings."""

    @abstractmethod
    def text(self, piece: str) -> str:
        """Add to the text."""

    @abstractmethod
    def finish(self, calls: Sequence[ApiCall]) -> str:
        """End the stream, with these calls after the text."""

    @abstractmethod
    def fail(self, status: int, message: str) -> str:
        """End the stream with an error."""

    @abstractmethod
    def whole(self, calls: Sequence[ApiCall]) -> JsonObject:
        """Return the answer to a request that is not streamed: the text so far, and these calls."""

    def output_tokens(self, calls: Sequence[ApiCall]) -> int:
        return count_tokens(self.written + "".join(json.dumps(call.input) for call in calls))


class ModelApi(ABC):
    """One API. A method that reads raises `ValueError` for JSON of another shape."""

    name: ClassVar[ApiName]
    title: ClassVar[str]
    path: ClassVar[str]
    """After the base URL, which ends in /v1."""
    writer: ClassVar[type[AnswerWriter]]

    @abstractmethod
    def read_request(self, body: JsonValue) -> ApiRequest:
        """Return what a request's body asks."""

    @abstractmethod
    def instructed(self, body: JsonObject, instruction: str) -> JsonObject:
        """Return a request's body with more words at the end of its system prompt."""

    def sendable(self, body: JsonObject) -> JsonObject:
        """Return a request's body less what `AnswerWriter.keep_alive` left in it, if a model would refuse that."""
        return body

    @abstractmethod
    def read_event(self, event: JsonValue, answer: ApiAnswer) -> None:
        """Add one event of a stream to an answer."""

    @abstractmethod
    def read_whole(self, body: JsonValue, answer: ApiAnswer) -> None:
        """Fill in an answer that was not streamed."""


class ApiFailure(BaseModel):
    """An error, as any of the APIs words it."""

    message: str = "No reason was given."


class ContentBlock(BaseModel):
    """A part of a message's content, of which only text and images are read."""

    type: str = "text"
    text: str | None = None
    image_url: JsonValue = None
    source: JsonValue = None


def texts_in(content: str | Sequence[ContentBlock] | None) -> tuple[str, ...]:
    """Return the texts of a message's content."""
    if isinstance(content, str):
        return (content,)
    return tuple(block.text for block in content or () if block.text is not None)


def attachments_in(content: str | Sequence[ContentBlock] | None) -> int:
    """Return how many images and files a message's content has."""
    kinds = [] if isinstance(content, str) else [block.type for block in content or ()]
    return sum(any(word in kind for word in ("image", "file", "document", "audio")) for kind in kinds)


def images_in(content: str | Sequence[ContentBlock] | None) -> tuple[str, ...]:
    """Return the base64 of each image in a message's content. One that is given by its address is left out."""
    found = []
    for block in () if isinstance(content, str) else content or ():
        match block.image_url or (block.type == "image" and block.source):
            case {"type": "base64", "data": str(data)}:
                found.append(data)
            case str(url) | {"url": str(url)} if url.startswith("data:"):
                found.append(url.partition(";base64,")[2])
    return tuple(found)


def full_name(namespace: str | None, name: str) -> str:
    """Return a tool's name, as `NAMESPACE__NAME` if it is in a namespace."""
    return f"{namespace.rstrip('_')}__{name}" if namespace else name


def arguments_in(written: str) -> JsonValue:
    """Return a call's arguments, or their text if that is not JSON."""
    try:
        parsed: JsonValue = json.loads(written or "{}")
    except (ValueError, RecursionError):
        return written
    return parsed


def count_tokens(text: str) -> int:
    """Return a rough count of tokens."""
    return len(text) // 4 + 1


def refusal(status: int, message: str) -> JsonObject:
    """Return an error body that every API's client understands."""
    kind = _ERROR_TYPES.get(status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": message, "param": None, "code": kind}}


def server_event(data: JsonObject) -> str:
    """Return one event of a stream, named after its type if it has one."""
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"
