"""Plays the participant of a drill. All that it needs is in the state, so a restart loses nothing."""

import asyncio
import logging
from contextlib import suppress
from uuid import uuid4

from oz_jupyter.engine.asking import Tokens, ask
from oz_jupyter.engine.lone_agent import lone_agent, start_within
from oz_jupyter.engine.watch import UnwantedError, Watch
from oz_jupyter.engine.wings import Wings
from oz_jupyter.model.commands import Send
from oz_jupyter.model.errors import OzError
from oz_jupyter.model.events import Fact, SessionEnded, TurnStopped
from oz_jupyter.model.events.training import RunVoided
from oz_jupyter.model.parts import text_of
from oz_jupyter.model.rules.decide import decide
from oz_jupyter.model.rules.handover import Exchange, Prompt
from oz_jupyter.model.seats import Seat
from oz_jupyter.model.settings.backend import IN_TMUX
from oz_jupyter.model.state.training import Run, asked
from oz_jupyter.model.training.dealing import PATIENCE
from oz_jupyter.model.training.scenario import Line, Scenario

_PERSONA_S = 120
_CHECKS_S = 20
_ACTING = "You play a person who is using an assistant. Write only that person's next message, briefly. You are: "
_log = logging.getLogger(__name__)


class Coach:
    def __init__(self, wings: Wings, run: Run) -> None:
        self._wings, self._session, self._run = wings, wings.session, run
        self._training = wings.ledger.state.training
        self._changed, self._watch = asyncio.Event(), Watch()
        self._unsubscribe = wings.ledger.subscribe(wings.session.id, self._wake)
        self._task = asyncio.create_task(self._play())

    async def close(self) -> None:
        self._wake()
        await asyncio.shield(self._task)

    def _wake(self) -> None:
        self._changed.set()
        self._watch.check()

    def _wanted(self) -> bool:
        return self._session.status == "open" and not self._wings.closing

    async def _play(self) -> None:
        try:
            while self._wanted() and (scenario := self._run.scenario):
                self._changed.clear()
                if self._run.void:
                    await self._record(Fact(SessionEnded(status="abandoned")))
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
            await self._record(Fact(RunVoided(trouble=self._wings.scrub.text(str(error)) or type(error).__name__)))
            await self._record(Fact(SessionEnded(status="abandoned")))
        finally:
            self._unsubscribe()

    async def _step(self, scenario: Scenario) -> float:
        """Does what is due and returns 0, or else returns the seconds until something is."""
        session, now = self._session, self._wings.ledger.now()
        lines, turns = self._run.lines_of(session), asked(session)
        if turns and (last := turns[-1]).status == "open" and last.asked_at:
            if (left := scenario.seconds * PATIENCE - self._training.seconds(last.asked_at, now)) > 0:
                return left
            await self._wings.record(lambda: [Fact(TurnStopped(), last.number)] if last.status == "open" else [])
            return 0
        if len(turns) >= (len(lines) or scenario.messages):
            # So that the feedback opens with the code's marks in it.
            checking = any((session.id, turn.number) in self._training.unchecked for turn in turns)
            last_at = turns[-1].answered_at or turns[-1].asked_at or now
            if checking and (left := _CHECKS_S - (now - last_at).total_seconds()) > 0:
                return left
            await self._record(Fact(SessionEnded(status="completed")))
            return 0
        since = (turns[-1].answered_at or turns[-1].asked_at) if turns else self._run.begun_at
        line = lines[len(turns)][0] if lines else Line(say="?")
        if since and (left := line.pause_s / self._run.terms.speed - self._training.seconds(since, now)) > 0:
            return left
        text = line.say if lines else await self._watch.run(self._wanted, self._improvise(scenario))
        send, seat = Send(id=uuid4().hex, text=text), Seat(role="participant", session=session.id)
        await self._wings.record(
            lambda: decide(self._wings.ledger.state, seat, session.id, send) if self._wanted() else []
        )
        return 0

    async def _improvise(self, scenario: Scenario) -> str:
        """With the parts the other way round: the assistant's replies are the persona's prompts."""
        wings, backend, reports = self._wings, scenario.played_by, list[Tokens]()
        assert backend
        budget = self._session.settings.token_budget
        if budget is not None and self._session.spent_tokens >= budget and not backend.free:
            raise OzError("Your tokens are used up.")
        turns = asked(self._session)
        heard = ["Hello! How can I help?", *(text_of(turn.shown) or "(No reply.)" for turn in turns)]
        history = tuple(Exchange(cue, text_of(turn.prompt or ())) for cue, turn in zip(heard, turns, strict=False))
        agent = await lone_agent(wings.study, self._session.id, backend, _ACTING + scenario.persona, wings.lenders)
        try:
            if backend.kind in IN_TMUX:
                await wings.slots.take(self, lambda: None)
            await start_within(agent, backend, _PERSONA_S)
            prompt = Prompt(heard[-1], missed=history, history=history, number=len(heard))
            text = await asyncio.wait_for(ask(agent, backend, scenario.persona, prompt, reports.append), _PERSONA_S)
        except TimeoutError:
            raise OzError(f"The backend {backend.name} took too long to play the participant.") from None
        finally:
            await asyncio.shield(agent.close())
            wings.slots.give_back(self)
        for each in reports:
            await self._record(Fact(each))
        return wings.scrub.text(text).strip() or "…"

    async def _record(self, fact: Fact) -> None:
        await self._wings.record(lambda: [fact] if self._wanted() else [])
