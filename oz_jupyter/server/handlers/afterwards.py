"""The owner's requests that take a while: an import, a rerun, and hidden tests that are still owed."""

from pathlib import Path

from oz_jupyter.core.record import Record
from oz_jupyter.features.grading.feature import Grade
from oz_jupyter.features.grading.service.grader import Grader
from oz_jupyter.features.imports.feature import Import
from oz_jupyter.features.reruns.feature import RunAgain
from oz_jupyter.features.reruns.service import RerunService
from oz_jupyter.features.training.service.sessions import TrainingService
from oz_jupyter.server.handlers.base import Handler
from oz_jupyter.server.protocol import Ack


class AfterwardsHandler(Handler):
    """Carries out work on sessions that are over."""

    requests = (Grade, Import, RunAgain)

    async def handle(self, request: Grade | Import | RunAgain) -> list[Record]:
        self.connection.answer_later(request, self._carry_out(request))
        return []

    async def _carry_out(self, request: Grade | Import | RunAgain) -> Ack:
        engine, text = self.engine, None
        if isinstance(request, Import):
            text = await self.connection.study.importer.run(Path(request.path), request.format, request.options)
        elif isinstance(request, Grade):
            await engine.read_design()
            await engine.service(Grader).catch_up()
            await engine.service(TrainingService).checker.catch_up()
        else:
            await engine.load(request.session)
            await engine.service(RerunService).rerun(request.session, request.run, request.turns, request.settings)
        return Ack(id=request.id, text=text)
