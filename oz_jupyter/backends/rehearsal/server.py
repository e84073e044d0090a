"""The rehearsal model as a server on loopback, for a real harness to call."""

import asyncio
import json
import time
from contextlib import suppress
from uuid import uuid4

from tornado.iostream import StreamClosedError
from tornado.web import RequestHandler

from oz_jupyter.backends.loopback import CancellingHandler, LoopbackServer
from oz_jupyter.backends.rehearsal.listening import heard_in
from oz_jupyter.backends.rehearsal.script import Answer, RehearsalRequest, RehearsalScript, answer, default_script
from oz_jupyter.core.settings.backend import REHEARSAL
from oz_jupyter.model_api.api import AnswerWriter, ApiCall, ModelApi, count_tokens, refusal
from oz_jupyter.model_api.registry import APIS
from oz_jupyter.model_api.responses import ResponsesWriter


class RehearsalServer:
    """The rehearsal model behind three vendors' APIs. It serves from the event loop that it was made on."""

    def __init__(self, script: RehearsalScript = default_script, *, record: bool = False) -> None:
        self.script = script
        self.requests: list[RehearsalRequest] = []
        """Filled only with `record`, since requests hold what participants wrote."""
        self._record = record
        self._streams: set[asyncio.Task[None]] = set()
        routes = ((f"/v1{api.path}", _ModelHandler, {"server": self, "api": api}) for api in APIS.values())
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
    def initialize(self, server: RehearsalServer, api: ModelApi) -> None:
        self._server = server
        self._api = api

    async def post(self) -> None:
        headers = self.request.headers
        key = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ") or None
        try:
            request = self._api.read_request(body := json.loads(self.request.body))
        except ValueError:
            self._refuse(400, "The request must be JSON with a list of messages.")
            return
        heard = heard_in(request, body, key)
        given = self._server.answer(heard)
        for name, value in given.headers.items():
            self.set_header(name, value)
        if given.status != 200:
            self._refuse(given.status, f"The rehearsal model was told to fail, with status {given.status}.")
            return
        tokens = count_tokens(self.request.body.decode(errors="replace"))
        writer = self._api.writer(request, given.model, tokens, int(time.time()))
        if isinstance(writer, ResponsesWriter):
            writer.phase = phase_of(given)
        call = given.call
        calls = [ApiCall(heard.offered(call.name) or call.name, call.input, uuid4().hex)] if call else []
        self.work = asyncio.create_task((self._stream if request.stream else self._whole)(writer, given, calls))
        self._server.watch(self.work)
        with suppress(asyncio.CancelledError, StreamClosedError):
            await self.work

    async def _stream(self, writer: AnswerWriter, given: Answer, calls: list[ApiCall]) -> None:
        async def send(events: str) -> None:
            self.write(events)
            if given.gap_s or given.hang:
                await self.flush()

        self.set_header("content-type", "text/event-stream")
        # Tornado turns this off after each request, which would hold the next one's first pieces back for 40 ms.
        self.request.connection.stream.set_nodelay(True)  # type: ignore[union-attr]
        await send(writer.start())
        async for piece in given.stream():
            await send(writer.text(piece))
        await send(writer.finish(calls))

    async def _whole(self, writer: AnswerWriter, given: Answer, calls: list[ApiCall]) -> None:
        async for piece in given.stream():
            writer.text(piece)
        self.write(writer.whole(calls))

    def _refuse(self, status: int, message: str) -> None:
        self.set_status(status, "Refused")
        self.write(refusal(status, message))


def phase_of(given: Answer) -> str | None:
    """Return how a response marks an answer's text, as OpenAI's newer models do."""
    return "commentary" if given.call else "final_answer"
