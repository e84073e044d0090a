"""Keeps an agent of its own on the latest request for an inline completion, so that none enters the chat's context."""

from oz_jupyter.backends.contract import AgentGoneError, Progress, Usage
from oz_jupyter.engine.progress import as_fact
from oz_jupyter.engine.running import Running
from oz_jupyter.engine.watch import UnwantedError
from oz_jupyter.engine.worker import Worker
from oz_jupyter.model.errors import OzError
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

        def report(progress: Progress) -> None:
            if isinstance(progress, Usage):
                wings.ledger.record(session.id, lambda: [as_fact(progress, None, wings.scrub)])

        def wanted() -> bool:
            return suggestions.wanted(session) is suggestion and running.part == self._part

        prompt = Prompt(asked.prefix, data={"suffix": asked.suffix, "language": asked.language})
        try:
            text = await self._watch.run(
                wanted, running.agent.draft(prompt, report), lambda: session.settings.deadline_s
            )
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
