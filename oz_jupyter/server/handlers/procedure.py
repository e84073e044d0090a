"""The procedure's requests: enrolling through the open link, a task's files, and the latest copy of its code."""

import asyncio
import base64
from datetime import datetime, timedelta

from oz_jupyter.core.commands import SessionCommand
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.record import Record
from oz_jupyter.core.seats import UNAVAILABLE
from oz_jupyter.features.grading.service.logged_code import LoggedCode, logged_code
from oz_jupyter.features.language.words import phrase
from oz_jupyter.features.procedure.commands import HandIn, Proceed
from oz_jupyter.features.procedure.messages import CountVisit, Enrol, Fetch, Recover
from oz_jupyter.features.procedure.state import Block, progress_of
from oz_jupyter.files.materials import read_material
from oz_jupyter.server.handlers.base import Handler, ParticipantHandler, SeatConnection
from oz_jupyter.server.protocol import Ack, Hello

_PIECE = 3 * 2**17


class EnrolmentHandler(Handler):
    """Enrols a visitor."""

    requests = (Enrol, CountVisit)

    def allows(self, request: Record) -> bool:
        return self.connection.seat.role == "visitor"

    async def handle(self, request: Enrol | CountVisit) -> list[Record]:
        enrolment, seat = self.connection.study.enrolment, self.connection.seat
        return [
            await (enrolment.enrol(seat, request) if isinstance(request, Enrol) else enrolment.count(seat, request))
        ]


class TaskHandler(ParticipantHandler):
    """Gives a participant's panel their task's files, and the work that they did on another device."""

    requests = (Fetch, Recover)

    def __init__(self, connection: SeatConnection, hello: Hello) -> None:
        super().__init__(connection, hello)
        self._behind = self.engine.event_store.now() - hello.clock if hello.clock else timedelta()

    async def handle(self, request: Fetch | Recover) -> list[Record]:
        if isinstance(request, Fetch):
            return [Ack(id=request.id, text=base64.b64encode(await self._fetch(request)).decode())]
        block = self._block(self.context.session.phase.entry if self.context else None)
        code = await self._later_code(block, self._by_our_clock(request.typed_at))
        return [Ack(id=request.id, cells=code.cells if code else None)]

    async def prepare(self, command: SessionCommand) -> SessionCommand:
        """Puts what was typed later on another device in the place of this browser's older copy."""
        if not isinstance(command, Proceed | HandIn):
            return command
        typed_at, block = self._by_our_clock(command.typed_at), self._block(command.page)
        bare = block and block.task and block.task.unchanged(command.cells or ())
        # Real work of unknown age may have been done where nothing recorded it.
        code = await self._later_code(block, typed_at) if command.cells is not None and (typed_at or bare) else None
        if code is None:
            return command.model_copy(update={"typed_at": typed_at, "from_log": False})
        return command.model_copy(update=code._asdict() | {"from_log": code.cells != command.cells})

    async def _fetch(self, request: Fetch) -> bytes:
        phase = self.context.session.phase if self.context else None
        materials = phase.materials if phase and phase.working and phase.entry == request.page else ()
        material = next((material for material in materials if material.name == request.name), None)
        if self.context is None or material is None:
            raise OzError(UNAVAILABLE)
        try:
            return await asyncio.to_thread(read_material, self.engine.home.materials, material, request.offset, _PIECE)
        except OzError as error:
            self.context.warn(str(error))
            raise OzError(phrase("task_files_unavailable")) from None

    def _by_our_clock(self, time: datetime | None) -> datetime | None:
        return time and time + self._behind

    def _block(self, entry: int | None) -> Block | None:
        blocks = progress_of(self.context.session).blocks if self.context else []
        return next((block for block in blocks if block.entry == entry and block.started_at), None)

    async def _later_code(self, block: Block | None, typed_at: datetime | None) -> LoggedCode | None:
        if self.context is None or block is None:
            return None
        since, until = block.span[0], block.span[1] if block.ended_at else None
        code = await asyncio.to_thread(logged_code, self.engine.folder, self.context.session.id, since, until)
        return code if code and code.is_later_than(typed_at) else None
