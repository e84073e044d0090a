"""Plays the participant of a drill. All that it needs is in the state, so a restart loses nothing."""

import asyncio
import logging
from contextlib import suppress
from uuid import uuid4

from oz_jupyter.core.commands import Send
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import SessionEnded
from oz_jupyter.core.events.turns import TurnStopped
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.prompt import Exchange, Prompt
from oz_jupyter.core.rules.decide import decide
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.backend import IN_TMUX
from oz_jupyter.engine.agents.asking import Tokens, ask
from oz_jupyter.engine.agents.lone_agent import lone_agent, start_within
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.engine.session_service import SessionService
from oz_jupyter.engine.watchdog import UnwantedError, Watchdog
from oz_jupyter.features.training.dealing import PATIENCE
from oz_jupyter.features.training.events import RunVoided
from oz_jupyter.features.training.scenario import Line, Scenario
from oz_jupyter.features.training.state import Training, TrainingRun, asked_turns

_PERSONA_S = 120
_CHECKS_S = 20
_ACTING = "You play a person who is using an assistant. Write only that person's next message, briefly. You are: "
_log = logging.getLogger(__name__)


class SimulatedParticipant(SessionService):
    """Sends one drill session's messages, each in its time."""

    def __init__(self, context: SessionContext, run: TrainingRun) -> None:
        self._context, self._session, self._run = context, context.session, run
        self._training = Training.of(context.event_store.state)
        self._changed, self._watchdog = asyncio.Event(), Watchdog()
        self._unsubscribe = context.event_store.subscribe(context.session.id, self._wake)
        self._task = asyncio.create_task(self._play())

    async def close(self) -> None:
        self._wake()
        await asyncio.shield(self._task)

    def _wake(self) -> None:
        self._changed.set()
        self._watchdog.check()

    def _wanted(self) -> bool:
        return self._session.status == "open" and not self._context.closing

    async def _play(self) -> None:
        try:
            while self._wanted() and (scenario := self._run.scenario):
                self._changed.clear()
                if self._run.void:
                    await self._record(PendingEvent(SessionEnded(status="abandoned")))
                    break
                going = self._run.begun_at and not self._training.paused_at
                if (wait := await self._step(scenario) if going else None) != 0:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._changed.wait(), wait)
        except UnwantedError:
            pass
        except Exception as error:  # The trainee must not wait for ever for a message.
            _log.warning("A drill has stopped. %s", error, exc_info=not isinstance(error, OzError))
            # That is not the trainee's failure, so it is not an attempt of theirs.
            await self._record(
                PendingEvent(RunVoided(trouble=self._context.redactor.text(str(error)) or type(error).__name__))
            )
            await self._record(PendingEvent(SessionEnded(status="abandoned")))
        finally:
            self._unsubscribe()

    async def _step(self, scenario: Scenario) -> float:
        """Does what is due and returns 0, or else returns the seconds until something is."""
        session, now = self._session, self._context.event_store.now()
        lines, turns = self._run.lines_of(session), asked_turns(session)
        if turns and (last := turns[-1]).status == "open" and last.asked_at:
            if (left := scenario.seconds * PATIENCE - self._training.seconds(last.asked_at, now)) > 0:
                return left
            await self._context.record(
                lambda: [PendingEvent(TurnStopped(), last.number)] if last.status == "open" else []
            )
            return 0
        if len(turns) >= (len(lines) or scenario.messages):
            # So that the feedback opens with the code's marks in it.
            checking = any((session.id, turn.number) in self._training.unchecked for turn in turns)
            last_at = turns[-1].reply.answered_at or turns[-1].asked_at or now
            if checking and (left := _CHECKS_S - (now - last_at).total_seconds()) > 0:
                return left
            await self._record(PendingEvent(SessionEnded(status="completed")))
            return 0
        since = (turns[-1].reply.answered_at or turns[-1].asked_at) if turns else self._run.begun_at
        line = lines[len(turns)][0] if lines else Line(say="?")
        if since and (left := line.pause_s / self._run.terms.speed - self._training.seconds(since, now)) > 0:
            return left
        text = line.say if lines else await self._watchdog.run(self._wanted, self._improvise(scenario))
        send, seat = Send(id=uuid4().hex, text=text), Seat(role="participant", session=session.id)
        await self._context.record(
            lambda: decide(self._context.event_store.state, seat, session.id, send) if self._wanted() else []
        )
        return 0

    async def _improvise(self, scenario: Scenario) -> str:
        """With the parts the other way round: the assistant's replies are the persona's prompts."""
        context, backend, reports = self._context, scenario.played_by, list[Tokens]()
        assert backend
        budget = self._session.settings.token_budget
        if budget is not None and self._session.usage.spent >= budget and not backend.free:
            raise OzError("Your tokens are used up.")
        turns = asked_turns(self._session)
        heard = ["Hello! How can I help?", *(text_of(turn.reply.shown) or "(No reply.)" for turn in turns)]
        history = tuple(Exchange(cue, text_of(turn.prompt or ())) for cue, turn in zip(heard, turns, strict=False))
        agent = await lone_agent(context.study, self._session.id, backend, _ACTING + scenario.persona, context.lenders)
        try:
            if context.queue and backend.kind in IN_TMUX:
                await context.queue.take(self, lambda: None)
            await start_within(agent, backend, _PERSONA_S)
            prompt = Prompt(heard[-1], missed=history, history=history, number=len(heard))
            text = await asyncio.wait_for(ask(agent, backend, scenario.persona, prompt, reports.append), _PERSONA_S)
        except TimeoutError:
            raise OzError(f"The backend {backend.name} took too long to play the participant.") from None
        finally:
            await asyncio.shield(agent.close())
            if context.queue:
                context.queue.give_back(self)
        for report in reports:
            await self._record(PendingEvent(report))
        return context.redactor.text(text).strip() or "…"

    async def _record(self, event: PendingEvent) -> None:
        await self._context.record(lambda: [event] if self._wanted() else [])
