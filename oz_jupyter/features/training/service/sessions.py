"""Runs the sessions of drills and rounds."""

from oz_jupyter.core.commands import Withdraw
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.engine.agent_queue import AgentQueue
from oz_jupyter.engine.service import EngineApi, Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.features.training.events import DRILL, ClassInterrupted
from oz_jupyter.features.training.service.drill_agent import DrillAgent
from oz_jupyter.features.training.service.drill_checker import DrillChecker
from oz_jupyter.features.training.service.simulated_participant import SimulatedParticipant
from oz_jupyter.features.training.state import Training, practice_of


class TrainingService(Service):
    """Gives a class's sessions what they need, and checks the code in trainees' replies."""

    def __init__(self, engine: EngineApi) -> None:
        super().__init__(engine)
        self._training = Training.of(engine.state)
        self._queue = AgentQueue(lambda: self._training.arrangement.agents)
        self.checker = DrillChecker(engine.folder, engine.event_store)

    async def resume(self) -> None:
        training = self._training
        if training.active_at and not training.paused_at and not all(run.over for run in training.runs.values()):
            interrupted = PendingEvent(ClassInterrupted(since=training.active_at))
            await self.engine.event_store.apply(None, lambda: [interrupted])

    def start(self) -> None:
        self.checker.start()

    def needs_runtime(self, session: SessionState) -> bool:
        return practice_of(session) is not None

    def attach(self, context: SessionContext) -> SessionService | None:
        if (practice := practice_of(context.session)) is None:
            return None
        context.queue = self._queue
        if not practice.run.terms.drill:
            return None
        context.simulated = True
        context.agent_kinds[DRILL] = lambda setup: DrillAgent(setup, context.session)
        return SimulatedParticipant(context, practice.run)

    async def erase(self, session: SessionState) -> None:
        """A drill that was made from a session has its participant's words for lines."""
        for run in [run for run in self._training.runs.values() if run.terms.source == session.id]:
            for drill in run.sessions:
                await self.engine.execute(Seat(role="owner"), Withdraw(id=f"with {drill.id}"[:64], session=drill.id))

    async def close(self) -> None:
        await self.checker.close()
