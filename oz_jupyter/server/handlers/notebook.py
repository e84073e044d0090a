"""Which of a participant's panels leads their notebook, and what it reports."""

from oz_jupyter.core.commands import Send, SessionCommand
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.record import Record
from oz_jupyter.features.notebook.events import PanelSeated
from oz_jupyter.features.notebook.messages import Claim, Lead, Run
from oz_jupyter.features.notebook.mirror import PanelHost
from oz_jupyter.features.notebook.service.live_notebook import NotebookPanel
from oz_jupyter.features.notebook.service.session import SessionNotebook
from oz_jupyter.features.notebook.state import NotebookState
from oz_jupyter.features.proactive.service import Cues
from oz_jupyter.features.telemetry.commands import Track
from oz_jupyter.server.handlers.base import ParticipantHandler


class NotebookHandler(ParticipantHandler):
    """Joins one of the participant's panels to the live notebook."""

    requests = (Claim,)
    _panel: NotebookPanel | None = None

    async def handle(self, request: Claim) -> list[Record]:
        return [Lead(on=await self._claim(request.host))]

    async def prepare(self, command: SessionCommand) -> SessionCommand:
        """Masks keys and links, before the log, the operator or a model has any of the notebook."""
        if self.context is None:
            return command
        if isinstance(command, Send) and command.context:
            return command.model_copy(update={"context": self.context.redactor.masked(command.context)})
        return self.context.redactor.masked(command) if command.from_notebook else command

    def done(self, command: SessionCommand) -> None:
        if not isinstance(command, Track) or (context := self.context) is None or context.closing:
            return
        if context.session.phase.working and command.page in (None, context.session.phase.entry):
            context.service(SessionNotebook).live.observe(self._panel, command.items)
            context.service(Cues).observe(command.items)

    def close(self) -> None:
        if self.context and self._panel:
            self.context.service(SessionNotebook).live.leave(self._panel)

    async def _claim(self, host: PanelHost | None) -> bool:
        context, post = self.context, self.connection.post

        def seated() -> bool:
            return context is not None and NotebookState.of(context.session).seated

        # A panel in a cell may be the researcher's preview, whose notebook must never stand in for the participant's.
        if context is None or host is None or (host == "cell" and seated()):
            self.close()
            return False
        if host != "cell" and context.session.phase.admitted:
            await context.record(lambda: [] if seated() else [PendingEvent(PanelSeated(), actor="participant")])
        if self.connection.gone:
            return False
        self._panel = self._panel or NotebookPanel(
            host,
            tell=lambda on: post(Lead(on=on)),
            run=lambda request: post(Run(cell=request.cell, source=request.source)),
        )
        context.service(SessionNotebook).live.claim(self._panel)
        return True
