"""Reads a product's request: its conversation, and what of it Oz keeps."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import AttachmentPart
from oz_jupyter.features.endpoint.pieces import SplitRequest, split
from oz_jupyter.model_api.api import ApiName, ApiRequest, ModelApi

_PASSED_ON = ("anthropic-version", "anthropic-beta", "openai-beta")


@dataclass(frozen=True)
class Incoming:
    """A product's request."""

    api: ApiName
    request: ApiRequest
    headers: Mapping[str, str]
    """With names in lower case."""
    pieces: SplitRequest
    fingerprint: str
    """Of the messages alone, since a retry may change `stream` and `max_tokens`."""
    images: tuple[AttachmentPart, ...] = ()
    """Those of its new message, once they are stored."""

    @property
    def product(self) -> str:
        return self.headers.get("user-agent", "").partition(" (")[0][:80]

    @property
    def passed_on(self) -> dict[str, str]:
        """The headers that a model needs to understand the body."""
        given = {name: self.headers.get(name, "") for name in _PASSED_ON}
        return {name: value for name, value in given.items() if value and value.isascii() and value.isprintable()}


def read_incoming(api: ModelApi, text: str, headers: Mapping[str, str]) -> Incoming:
    """Read a request's JSON. What it raises is for the product to show."""
    try:
        request = api.read_request(body := json.loads(text, parse_constant=_refuse_constant))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:3])) or "The body"
        raise OzError(f"{place}: {first['msg'].partition(' or instance')[0]}.") from None
    if body.get("previous_response_id") or body.get("conversation"):
        raise OzError("Responses are not stored here. Send the whole conversation in input.")
    if not request.messages:
        raise OzError("The request has no message.")
    said = [(m.role, m.texts, [call.id for call in m.calls], m.answers, m.attachments) for m in request.messages]
    return Incoming(api.name, request, headers, split(body), hashlib.sha256(json.dumps(said).encode()).hexdigest())


def _refuse_constant(name: str) -> None:
    raise OzError(f"The body is not valid JSON, since it has {name}.")
