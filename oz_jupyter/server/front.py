"""What a participant's socket does besides commands: lead the notebook, fetch a task's files, and run code."""

import asyncio
import base64
import json
from collections.abc import Callable
from datetime import datetime, timedelta

from oz_jupyter.engine.engine import Engine
from oz_jupyter.engine.logged_work import Work, logged_work
from oz_jupyter.engine.workbench import Panel
from oz_jupyter.files.materials import read_material
from oz_jupyter.model.commands import Command, Complete, HandIn, Proceed, Send, Track
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, PanelSeated
from oz_jupyter.model.record import Record
from oz_jupyter.model.seats import UNAVAILABLE
from oz_jupyter.model.state.course import Block
from oz_jupyter.server.protocol import Ack, Claim, Execute, Fetch, Lead, Recover, Refused, Run

_PIECE = 3 * 2**17


class Front:
    def __init__(self, engine: Engine, session: str, post: Callable[[Record], object], clock: datetime | None) -> None:
        self._behind = engine.ledger.now() - clock if clock else timedelta()
        self._crew = engine.crew(session)
        self._post = post
        self._closed = False
        self._panel: Panel | None = None

    async def claim(self, claim: Claim) -> Lead:
        wings = self._crew.wings if self._crew else None
        # A panel in a cell may be the researcher's preview, whose notebook must never stand in for the participant's.
        if wings is None or claim.host is None or (claim.host == "cell" and wings.session.seated):
            self._leave()
            return Lead(on=False)
        if claim.host != "cell" and wings.session.course.admitted:
            await wings.record(lambda: [] if wings.session.seated else [Fact(PanelSeated(), actor="participant")])
        if self._closed:
            return Lead(on=False)
        if self._panel is None:
            self._panel = Panel(
                claim.host,
                tell=lambda on: self._post(Lead(on=on)),
                run=lambda request: self._post(Run(cell=request.cell, source=request.source)),
            )
        wings.bench.claim(self._panel)
        return Lead(on=True)

    def masked(self, command: Command) -> Command:
        """Before the log, the operator or a model has any of the notebook."""
        if self._crew is None:
            return command
        scrub = self._crew.wings.scrub
        if isinstance(command, Send) and command.context:
            return command.model_copy(update={"context": scrub.masked(command.context)})
        return scrub.masked(command) if isinstance(command, Track | Complete | Proceed | HandIn) else command

    def observe(self, track: Track) -> None:
        course = self._crew.wings.session.course if self._crew and not self._crew.wings.closing else None
        if self._crew and course and course.working and track.page in (None, course.entry):
            self._crew.wings.bench.observe(self._panel, track.items)
            self._crew.cues.observe(track.items)

    async def execute(self, request: Execute) -> Ack | Refused:
        try:
            if self._crew is None:
                raise OzError(UNAVAILABLE)
            output, error = await self._crew.runner.run(request.source)
        except OzError as refusal:
            return Refused(id=request.id, message=str(refusal))
        return Ack(id=request.id, text=output, error=error)

    async def fetch(self, request: Fetch) -> Ack:
        wings = self._crew.wings if self._crew else None
        course = wings.session.course if wings else None
        materials = course.materials if course and course.working and course.entry == request.page else ()
        material = next((each for each in materials if each.name == request.name), None)
        if wings is None or material is None:
            raise OzError(UNAVAILABLE)
        try:
            piece = await asyncio.to_thread(read_material, wings.home.materials, material, request.offset, _PIECE)
        except OzError as error:
            wings.warn(str(error))
            raise OzError("The task's files are not available just now.") from None
        return Ack(id=request.id, text=base64.b64encode(piece).decode())

    async def recover(self, request: Recover) -> Ack:
        entry = self._crew.wings.session.course.entry if self._crew else None
        work = await self._later_work(self._block(entry), self._by_our_clock(request.typed_at))
        return Ack(id=request.id, text=json.dumps(work.cells) if work else None)

    async def with_latest_work(self, command: Proceed | HandIn) -> Proceed | HandIn:
        """Put what was typed later on another device in the place of this browser's older copy."""
        typed_at = self._by_our_clock(command.typed_at)
        block = self._block(command.page)
        bare = block and block.task and block.task.unchanged(command.cells or ())
        # Real work of unknown age may have been done where nothing recorded it.
        work = await self._later_work(block, typed_at) if command.cells is not None and (typed_at or bare) else None
        if work is None:
            return command.model_copy(update={"typed_at": typed_at, "from_log": False})
        return command.model_copy(update=work._asdict() | {"from_log": work.cells != command.cells})

    def _by_our_clock(self, time: datetime | None) -> datetime | None:
        return time and time + self._behind

    def _block(self, entry: int | None) -> Block | None:
        blocks = self._crew.wings.session.course.blocks if self._crew else []
        return next((each for each in blocks if each.entry == entry and each.started_at), None)

    async def _later_work(self, block: Block | None, typed_at: datetime | None) -> Work | None:
        if self._crew is None or block is None:
            return None
        wings = self._crew.wings
        first, last = block.span
        work = await asyncio.to_thread(
            logged_work, wings.study, wings.session.id, first, last if block.ended_at else None
        )
        return work if work and work.is_later_than(typed_at) else None

    def close(self) -> None:
        self._closed = True
        self._leave()

    def _leave(self) -> None:
        if self._crew and self._panel:
            self._crew.wings.bench.leave(self._panel)
