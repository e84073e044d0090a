"""The rehearsal model as a server on loopback, for a real harness to call."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from tornado.iostream import StreamClosedError
from tornado.web import RequestHandler

from oz_jupyter.backends.loopback import CancellingHandler, LoopbackServer
from oz_jupyter.backends.rehearsal import responses, wire
from oz_jupyter.backends.rehearsal.script import (
    Answer,
    RehearsalRequest,
    RehearsalScript,
    answer,
    count_tokens,
    default_script,
)
from oz_jupyter.core.settings.backend import REHEARSAL

_Parse = Callable[[bytes, str | None], RehearsalRequest]
_Api = Callable[[RehearsalRequest, Answer, int], AsyncIterator[str]]


class RehearsalServer:
    """The rehearsal model behind three vendors' APIs. It serves from the event loop that it was made on."""

    def __init__(self, script: RehearsalScript = default_script, *, record: bool = False) -> None:
        self.script = script
        self.requests: list[RehearsalRequest] = []
        """Filled only with `record`, since requests hold what participants wrote."""
        self._record = record
        self._streams: set[asyncio.Task[None]] = set()
        apis = (
            ("/v1/messages", wire.parse_request, wire.anthropic_messages),
            ("/v1/chat/completions", wire.parse_request, wire.chat_completions),
            ("/v1/responses", responses.parse_request, responses.stream),
        )
        routes = ((path, _ModelHandler, {"server": self, "parse": parse, "api": api}) for path, parse, api in apis)
        self._http = LoopbackServer(*routes, ("/v1/models", _Models, {}))
        self.url = f"{self._http.url}/v1"

    def answer(self, request: RehearsalRequest) -> Answer:
        """Return the script's answer, and record the request if asked to."""
        if self._record:
            self.requests.append(request)
        return answer(self.script, request)

    def watch(self, stream: asyncio.Task[None]) -> None:
        """Keep a streaming response, so that `close` can cancel it."""
        self._streams.add(stream)
        stream.add_done_callback(self._streams.discard)

    async def close(self) -> None:
        """Stop listening, and cancel the responses that are still streaming."""
        await self._http.close()
        for stream in self._streams:
            stream.cancel()
        await asyncio.gather(*self._streams, return_exceptions=True)


class _Models(RequestHandler):
    def get(self) -> None:
        self.write({"object": "list", "data": [{"id": REHEARSAL, "object": "model", "created": 0, "owned_by": "oz"}]})


class _ModelHandler(CancellingHandler):
    def initialize(self, server: RehearsalServer, parse: _Parse, api: _Api) -> None:
        self._server = server
        self._parse = parse
        self._api = api

    async def post(self) -> None:
        headers = self.request.headers
        key = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ") or None
        try:
            request = self._parse(self.request.body, key)
        except ValueError:
            self._refuse(400, "The request must be JSON with a list of messages.")
            return
        given = self._server.answer(request)
        for name, value in given.headers.items():
            self.set_header(name, value)
        if given.status != 200:
            self._refuse(given.status, f"The rehearsal model was told to fail, with status {given.status}.")
            return
        self.set_header("content-type", "text/event-stream")
        events = self._api(request, given, count_tokens(self.request.body.decode(errors="replace")))
        self.work = asyncio.create_task(self._send(events, at_once=not (given.gap_s or given.hang)))
        self._server.watch(self.work)
        with suppress(asyncio.CancelledError, StreamClosedError):
            await self.work

    async def _send(self, events: AsyncIterator[str], *, at_once: bool) -> None:
        async for event in events:
            self.write(event)
            if not at_once:
                await self.flush()

    def _refuse(self, status: int, message: str) -> None:
        self.set_status(status, "Refused")
        self.write(wire.refusal(status, message))
