"""Keeps an agent of its own on the latest request for an inline completion, so that none enters the chat's context."""

from oz_jupyter.backends.contract import AgentGoneError
from oz_jupyter.engine.asking import Tokens, ask
from oz_jupyter.engine.running import Running
from oz_jupyter.engine.watch import UnwantedError
from oz_jupyter.engine.worker import Worker
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact
from oz_jupyter.model.rules import suggestions
from oz_jupyter.model.rules.handover import Prompt


class Completer(Worker):
    @property
    def _needed(self) -> bool:
        return suggestions.wanted(self._session) is not None

    async def _serve(self, running: Running) -> None:
        wings, session, suggestion = self._wings, self._session, suggestions.wanted(self._session)
        assert suggestion and running.agent
        asked = suggestion.asked

        def spend(tokens: Tokens) -> None:
            wings.ledger.record(session.id, lambda: [Fact(tokens, None, "backend")])

        def wanted() -> bool:
            return suggestions.wanted(session) is suggestion and running.part == self._part

        prompt = Prompt(asked.prefix, data={"suffix": asked.suffix, "language": asked.language})
        try:
            call = ask(running.agent, running.part.backend, running.part.persona, prompt, spend)
            text = await self._watch.run(wanted, call, lambda: session.settings.deadline_s)
            await wings.record(lambda: suggestions.drafted(session, suggestion, wings.scrub.text(text)))
        except UnwantedError:
            if wanted():
                await self._give_up("No completion came within deadline_s.")
            if running.part == self._part:
                await self._interrupt(running)
        except Exception as error:  # A backend can raise anything, and the operator should hear of it.
            reason = self._reason(error)
            if isinstance(error, AgentGoneError) or not isinstance(error, OzError):
                running.gone = reason
            await wings.record(lambda: suggestions.drafted(session, suggestion, "", reason))

    async def _give_up(self, reason: str) -> None:
        if suggestion := suggestions.wanted(self._session):
            await self._wings.record(lambda: suggestions.drafted(self._session, suggestion, "", reason))
