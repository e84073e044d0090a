"""What a participant's socket does besides commands: lead the session's notebook, and run the page's code."""

from collections.abc import Callable

from oz_jupyter.engine.engine import Engine
from oz_jupyter.engine.workbench import Panel
from oz_jupyter.model.commands import Track
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.record import Record
from oz_jupyter.model.seats import UNAVAILABLE
from oz_jupyter.server.protocol import Ack, Claim, Execute, Lead, Refused, Run


class Front:
    def __init__(self, engine: Engine, session: str, post: Callable[[Record], object]) -> None:
        self._crew = engine.crew(session)
        self._post = post
        self._panel: Panel | None = None

    def claim(self, claim: Claim) -> Lead:
        if self._crew is None or claim.host is None:
            self.close()
            return Lead(on=False)
        if self._panel is None:
            self._panel = Panel(
                claim.host,
                displace=lambda: self._post(Lead(on=False)),
                run=lambda request: self._post(Run(cell=request.cell, source=request.source)),
            )
        return Lead(on=self._crew.stage.bench.claim(self._panel))

    def observe(self, track: Track) -> None:
        if self._crew and not self._crew.stage.closing:
            self._crew.stage.bench.observe(self._panel, track.items)
            self._crew.cues.observe(track.items)

    async def execute(self, request: Execute) -> Ack | Refused:
        try:
            if self._crew is None:
                raise OzError(UNAVAILABLE)
            output, error = await self._crew.runner.run(request.source)
        except OzError as refusal:
            return Refused(id=request.id, message=str(refusal))
        return Ack(id=request.id, text=output, error=error)

    def close(self) -> None:
        if self._crew and self._panel:
            self._crew.stage.bench.leave(self._panel)
