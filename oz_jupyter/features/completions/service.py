"""Keeps an agent of its own on the latest request for a completion, so that none enters the chat's context."""

from oz_jupyter.backends.contract import AgentGoneError
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.engine.agents.agent_instance import AgentInstance
from oz_jupyter.engine.agents.asking import Tokens, ask
from oz_jupyter.engine.agents.worker import Worker
from oz_jupyter.engine.service import Service
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.watchdog import UnwantedError
from oz_jupyter.features.completions.rules import suggestion_drafted, wanted_suggestion
from oz_jupyter.features.completions.settings import COMPLETIONS_SLOT


class CompletionsService(Service):
    """Gives each session a worker for its completions."""

    def workers(self, context: SessionContext) -> list[Worker]:
        return [Completer(context, COMPLETIONS_SLOT)]


class Completer(Worker):
    """The worker that drafts completions."""

    @property
    def _needed(self) -> bool:
        return wanted_suggestion(self._session) is not None

    async def _serve(self, instance: AgentInstance) -> None:
        context, session, suggestion = self._context, self._session, wanted_suggestion(self._session)
        assert suggestion and instance.agent
        asked = suggestion.asked

        def spend(tokens: Tokens) -> None:
            context.event_store.record(session.id, lambda: [PendingEvent(tokens, None, "backend")])

        def wanted() -> bool:
            return wanted_suggestion(session) is suggestion and instance.spec == self._spec

        prompt = Prompt(asked.prefix, data={"suffix": asked.suffix, "language": asked.language})
        try:
            call = ask(instance.agent, instance.spec.backend, instance.spec.persona, prompt, spend)
            text = await self._watchdog.run(wanted, call, lambda: session.settings.deadline_s)
            await context.record(lambda: suggestion_drafted(session, suggestion, context.redactor.text(text)))
        except UnwantedError:
            if wanted():
                await self._give_up("No completion came within deadline_s.")
            if instance.spec == self._spec:
                await self._interrupt(instance)
        except Exception as error:  # A backend can raise anything, and the operator should hear of it.
            reason = self._reason(error)
            if isinstance(error, AgentGoneError) or not isinstance(error, OzError):
                instance.gone = reason
            await context.record(lambda: suggestion_drafted(session, suggestion, "", reason))

    async def _give_up(self, reason: str) -> None:
        if suggestion := wanted_suggestion(self._session):
            await self._context.record(lambda: suggestion_drafted(self._session, suggestion, "", reason))
