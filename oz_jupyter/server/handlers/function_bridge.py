"""The server's end of a function backend: asks the client that has the function, and passes on what comes back."""

import asyncio
from dataclasses import dataclass, field
from uuid import uuid4

from oz_jupyter.backends.contract import Attached, BackendError, Data, Report, Setup, Text, Unseen
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.record import Record
from oz_jupyter.engine.functions import gone
from oz_jupyter.server.handlers.base import Handler, SeatConnection
from oz_jupyter.server.protocol import Ack, FunctionCall, FunctionSaid, FunctionStop, FunctionTool, Hello, Lend, Refused


@dataclass
class _Call:
    setup: Setup
    report: Report
    prompt: Prompt
    done: asyncio.Future[str]
    text: str = ""
    tools: set[asyncio.Task[object]] = field(default_factory=set)


class FunctionBridge(Handler):
    """Stands in for the functions that one Python client has."""

    requests = (Lend, FunctionSaid, FunctionTool)

    def __init__(self, connection: SeatConnection, hello: Hello) -> None:
        super().__init__(connection, hello)
        self._calls: dict[str, _Call] = {}
        self._lent = False

    async def handle(self, request: Lend | FunctionSaid | FunctionTool) -> list[Record]:
        if isinstance(request, Lend):
            self._lent = True
            self.engine.lenders.add(request.session, request.function, self)
            return [Ack(id=request.id)]
        if isinstance(request, FunctionTool):
            self.connection.answer_later(request, self._use(request))
        else:
            self._hear(request)
        return []

    async def draft(self, setup: Setup, prompt: Prompt, report: Report) -> str:
        name = uuid4().hex
        call = self._calls[name] = _Call(setup, report, prompt, asyncio.get_running_loop().create_future())
        asked = FunctionCall(
            call=name,
            session=setup.session,
            function=setup.backend.name,
            persona=setup.persona,
            prompt=prompt,
            tools=[tool.name for tool in setup.tools],
        )
        self.connection.post(asked)
        try:
            return await call.done
        except asyncio.CancelledError:
            self.connection.post(FunctionStop(call=name))
            raise
        finally:
            del self._calls[name]
            for task in call.tools:
                task.cancel()

    def _hear(self, said: FunctionSaid) -> None:
        call = self._calls.get(said.call)
        if call is None or call.done.done():
            return
        if said.text:
            call.text += said.text
            call.report(Text(said.text))
        if said.data is not None:
            call.report(Data(said.data))
        if said.attachment:
            call.report(Attached(said.attachment))
        if said.blind:
            call.report(Unseen(call.prompt.attachments))
        if said.error is not None:
            call.done.set_exception(BackendError(said.error))
        elif said.done:
            call.done.set_result(call.text)

    async def _use(self, request: FunctionTool) -> Ack | Refused:
        if call := self._calls.get(request.call):
            task = asyncio.ensure_future(call.setup.call_tool(request.name, request.input))
            call.tools.add(task)
            await asyncio.wait([task])
            if not task.cancelled():
                result = task.result()
                ok = result.outcome == "ok"
                return Ack(id=request.id, text=result.output) if ok else Refused(id=request.id, message=result.output)
        return Refused(id=request.id, message="The draft is no longer wanted.")

    def close(self) -> None:
        if self._lent:
            self.engine.lenders.remove(self)
        for call in self._calls.values():
            if not call.done.done():
                call.done.set_exception(gone(call.setup.backend.name))
