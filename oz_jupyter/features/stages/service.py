"""Runs the command of a check stage."""

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.rules.drafts import draft_failed
from oz_jupyter.core.state.agents import Work
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.engine.watchdog import Backlog
from oz_jupyter.features.checks.service import run_check
from oz_jupyter.features.stages.state import flow_of
from oz_jupyter.features.stages.verdicts import judged

_TOLD = 3000


class StagesService(Service):
    """Gives each session a way to run its check stages."""

    def attach(self, context: SessionContext) -> SessionService:
        return StageChecker(context)


class StageChecker(SessionService):
    """Does the attempts of one session's check stages."""

    def __init__(self, context: SessionContext) -> None:
        self._context = context
        self._backlog = Backlog(self._next, self._check)

    def notice(self) -> None:
        self._backlog.notice()

    async def close(self) -> None:
        await self._backlog.finish()

    def _next(self) -> Work | None:
        works = () if self._context.closing else self._context.session.pool.works.values()
        return next((work for work in works if work.attempt.role == "check"), None)

    async def _check(self, work: Work) -> None:
        context, session, flow = self._context, self._context.session, flow_of(work.turn)
        check = flow and flow.stages[work.attempt.stage].check
        if not (flow and flow.carry and check):
            await context.record(lambda: draft_failed(session, work, "There is no draft to check."))
            return
        try:
            run = run_check(context, check, flow.carry.draft or ())
            passed, output = await self._backlog.run(lambda: session.doing(work) and not context.closing, run)
        except (OzError, OSError) as error:
            reason = f"The check could not be run: {error}"
            await context.record(lambda: draft_failed(session, work, reason))
            return
        notes = f"`{' '.join(check.command)}` fails on its code:\n{output[-_TOLD:]}" if passed is False else ""
        await context.record(lambda: judged(session, work, output, passed=passed is not False, notes=notes))
