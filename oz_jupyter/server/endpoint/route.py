"""Answers a product on a study's port, as a model's server would. All that it sends comes through the curtain."""

import asyncio
import json
import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress

from tornado.iostream import StreamClosedError
from tornado.web import RequestHandler, stream_request_body

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.links import mask_links
from oz_jupyter.core.phrase import message_of
from oz_jupyter.engine.redaction import Redactor
from oz_jupyter.features.endpoint.incoming import Incoming, read_incoming
from oz_jupyter.features.endpoint.side_calls import MAIN_MODEL
from oz_jupyter.features.language.words import phrase
from oz_jupyter.model_api.api import AnswerWriter, ApiCall, ApiRequest, JsonObject, ModelApi, count_tokens, refusal
from oz_jupyter.model_api.registry import APIS
from oz_jupyter.server.endpoint.products import Answering, HttpRefusalError, Products

# Anthropic's clients add a /v1 of their own to the base URL.
ENDPOINT_ROUTE = r"/v1(?:/v1)?(/.*)"
LARGEST_REQUEST = 16 * 2**20
KEEP_ALIVE_S = 5.0
SILENCE_S = 30.0
"""How long an answer that is not streamed sends nothing. Once it has sent white space, it cannot change its status."""
_AT_ONCE = 200_000
"""A larger request is read on a thread, so that it holds up no other turn."""
_NEEDS_REWRITING = re.compile(r"\\(/|u(?:[dD][89a-fA-F]|00[2-7]))")
"""An escape that could be half of a character, or hide a secret from being masked."""
_BY_PATH = {api.path: api for api in APIS.values()}
_COUNTING = "/messages/count_tokens"
_MODEL: JsonObject = {"id": MAIN_MODEL, "object": "model", "type": "model", "created": 0, "owned_by": "system"}
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    # The key is the only credential, so a product that runs in a browser may be at any origin.
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "*, Authorization",
    # Neither Tornado nor a proxy may gather a stream to compress it.
    "Content-Encoding": "identity",
    "X-Accel-Buffering": "no",
}
_log = logging.getLogger(__name__)


@stream_request_body
class EndpointRoute(RequestHandler):
    """One request of a product."""

    def initialize(self, products: Products) -> None:
        self._products = products
        headers = self.request.headers
        bearer = headers.get("Authorization", "").partition(" ")[2].strip()
        # Claude Code sends both headers if it has two keys.
        keys = [key for key in (bearer, headers.get("x-api-key", "")) if products.knows(key)]
        self._answering = Answering(next(iter(keys), ""))
        self._body, self._size = bytearray(), 0
        self._writer: AnswerWriter | None = None
        self._begun = self._gone = False

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def compute_etag(self) -> None:
        return None

    def prepare(self) -> None:
        # A product that is cut off while it sends never reads why, so a body that will be refused is read and dropped.
        self.request.connection.set_max_body_size(4 * LARGEST_REQUEST)  # type: ignore[union-attr]

    def data_received(self, chunk: bytes) -> None:
        self._size += len(chunk)
        if self._answering.key and self._size <= LARGEST_REQUEST:
            self._body += chunk

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self._gone = True
        self._answering.changed.set()

    def write_error(self, status_code: int, **details: object) -> None:
        self.finish(refusal(status_code, "The request could not be carried out."))

    def options(self, path: str) -> None:
        self.set_status(204)
        self.clear_header("Content-Encoding")

    def get(self, path: str) -> None:
        try:
            self._products.seat_of(self._answering.key)
            if not path.startswith("/models"):
                raise HttpRefusalError(404, "There is nothing at this address.")
            self.write({"object": "list", "data": [_MODEL], "has_more": False} if path == "/models" else _MODEL)
        except HttpRefusalError as error:
            self._refuse(error.status, message_of(error))

    async def post(self, path: str) -> None:
        try:
            await self._serve(path)
        except StreamClosedError:
            pass
        except HttpRefusalError as error:
            self._refuse(error.status, message_of(error))
        except Exception as error:  # Its words may name the study's files, and are not for a participant.
            _log.error("A product's request failed", exc_info=error)
            self._refuse(503, phrase("went_wrong"))

    async def _serve(self, path: str) -> None:
        session = await self._products.admit(self._answering.key, min(self._size, LARGEST_REQUEST))
        if self._size > LARGEST_REQUEST:
            raise HttpRefusalError(413, phrase("request_too_large", limit=LARGEST_REQUEST // 2**20))
        if (api := APIS["messages"] if path == _COUNTING else _BY_PATH.get(path)) is None:
            raise HttpRefusalError(404, "There is nothing at this address.")
        redact = Redactor(session).text
        incoming = (
            self._read(api, redact) if self._size < _AT_ONCE else await asyncio.to_thread(self._read, api, redact)
        )
        request, tokens = incoming.request, _tokens_in(incoming.request)
        if path == _COUNTING:
            self.write({"input_tokens": tokens})
            return
        self._writer = api.writer(request, request.model or MAIN_MODEL, tokens, int(time.time()))
        async with self._products.answering(self._answering, incoming):
            await self._answer(self._writer)

    def _read(self, api: ModelApi, redact: Callable[[str], str]) -> Incoming:
        """A tool's output may show a key or a link, which must reach neither the log nor the model."""
        headers = {name.lower(): mask_links(redact(value)) for name, value in self.request.headers.items()}
        try:
            text = self._body.decode()
            if _NEEDS_REWRITING.search(text):
                text = json.dumps(json.loads(text), ensure_ascii=False)
            return read_incoming(api, mask_links(redact(text)), headers)
        except OzError as error:
            raise HttpRefusalError(400, str(error)) from None
        except (ValueError, RecursionError):
            raise HttpRefusalError(400, "The body is not valid JSON.") from None
        finally:
            self._body = bytearray()

    async def _answer(self, writer: AnswerWriter) -> None:
        stream, changed, loop = writer.request.stream, self._answering.changed, asyncio.get_running_loop()
        self.set_header("Content-Type", "text/event-stream" if stream else "application/json")
        self.request.connection.stream.set_nodelay(True)  # type: ignore[union-attr]
        owed, due = writer.start(), loop.time() + (KEEP_ALIVE_S if stream else SILENCE_S)
        while not self._gone:
            changed.clear()
            reply = self._products.reply(self._answering)
            owed += writer.text(piece) if (piece := reply.text[len(writer.written) :]) else ""
            if reply.done:
                calls = [ApiCall(call.name, call.input, name) for name, call in reply.calls.items()]
                self.write(owed + writer.finish(calls) if stream else json.dumps(writer.whole(calls)))
                return
            if loop.time() >= due or (stream and owed):
                self.write(owed or writer.keep_alive() if stream else "\n")
                self._begun, owed, due = True, "", loop.time() + KEEP_ALIVE_S
                await self.flush()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(due):
                    await changed.wait()

    def _refuse(self, status: int, message: str) -> None:
        message = self._products.words_for(self._answering.key).translated(message)
        if not self._begun:
            self.set_status(status)
            self.write(refusal(status, message))
        elif self._writer and self._writer.request.stream:
            self.write(self._writer.fail(status, message))
        else:  # Its status has gone out. The product will try again, and be told then.
            self.request.connection.close()  # type: ignore[union-attr]


def _tokens_in(request: ApiRequest) -> int:
    """From the request alone. The real count would tell a model from a wizard."""
    said = (text for message in request.messages for text in (message.text, *(str(c.input) for c in message.calls)))
    tools = (f"{tool.description}{tool.parameters}" for tool in request.tools.values())
    return count_tokens("".join([*request.system, *said, *tools]))
