"""A study's connected products: lets each request in, and notices when nobody listens to a turn any more."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.phrase import message_of
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.views.curtain import ProductReply, product_reply
from oz_jupyter.engine.engine import Engine
from oz_jupyter.features.endpoint.incoming import Incoming
from oz_jupyter.features.endpoint.intake import Intake, PausedError, is_open, left, take
from oz_jupyter.features.language.words import IN_ENGLISH, Words, phrase, words_of
from oz_jupyter.server.endpoint.images import store_images
from oz_jupyter.server.limits import Allowance
from oz_jupyter.server.seats import Seats

# One wording for every reason, so that it tells nothing of the study.
_CLOSED = phrase("product_closed")


class HttpRefusalError(Exception):
    """A request is refused, in words that the participant may see."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(eq=False)
class Answering:
    """One request that is being answered."""

    key: str
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    intake: Intake = field(default_factory=Intake)


class Products:
    """The requests that a study's keys have open."""

    def __init__(self, engine: Engine, seats: Seats) -> None:
        self._engine = engine
        self._seats = seats
        self._allowances: dict[str, Allowance] = defaultdict(Allowance)
        self._open: set[Answering] = set()
        self._listeners: Counter[tuple[str, int]] = Counter()

    def knows(self, key: str) -> bool:
        """Return whether a key is one of this study's."""
        return self._seats.find_key(key) is not None

    def words_for(self, key: str) -> Words:
        """Return the words of a key's session, or English for a key that opens none."""
        seat, sessions = self._seats.find_key(key), self._engine.state.sessions
        return words_of(sessions[seat.session].settings) if seat and seat.session in sessions else IN_ENGLISH

    def seat_of(self, key: str) -> Seat:
        """Return the seat that a key opens."""
        seat = self._seats.find_key(key)
        if seat is None or seat.session not in self._engine.state.sessions:
            raise HttpRefusalError(401, "The API key is not valid.")
        return seat

    async def admit(self, key: str, size: int) -> SessionState:
        """Return a key's session, if that takes a request of this size just now."""
        name = self.seat_of(key).session
        try:
            self._allowances[key].spend(size)
        except OzError as error:
            raise HttpRefusalError(429, message_of(error)) from None
        await self._engine.load(name)
        return self._open_session(key)

    def recheck(self) -> None:
        """Have every open request look again at its key."""
        for answering in self._open:
            answering.changed.set()

    def reply(self, answering: Answering) -> ProductReply:
        """Return all that a request is owed so far."""
        session, intake = self._session(answering.key), answering.intake
        if session.status == "withdrawn":
            raise HttpRefusalError(403, _CLOSED)
        if intake.turn is None:
            return ProductReply(text=intake.text, calls={}, done=True)
        turn = session.turns[intake.turn]
        if turn.status == "unanswered" and not is_open(session):
            raise HttpRefusalError(403, _CLOSED)
        return product_reply(session, turn, intake.round)

    @asynccontextmanager
    async def answering(self, answering: Answering, incoming: Incoming) -> AsyncIterator[None]:
        """Log what a request comes to, and count it as listening for as long as this lasts."""
        engine, session = self._engine, self._open_session(answering.key)
        heard: list[tuple[str, int]] = []

        def rule() -> list[PendingEvent]:
            try:
                self._open_session(answering.key)
                answering.intake = take(engine.state, session, self.seat_of(answering.key), incoming)
            except PausedError:
                raise HttpRefusalError(403, _CLOSED) from None
            except OzError as error:
                raise HttpRefusalError(400, message_of(error)) from None
            heard.extend([(session.id, answering.intake.turn)] if answering.intake.turn else [])
            self._listeners.update(heard)
            return answering.intake.events

        if runtime := engine.wake(session.id):
            await runtime.ready()
            incoming = replace(incoming, images=await store_images(runtime.context, incoming.request))
        self._open.add(answering)
        unsubscribe = engine.event_store.subscribe(session.id, answering.changed.set)
        try:
            await engine.event_store.apply(session.id, rule)
            yield
        finally:
            unsubscribe()
            self._open.discard(answering)
            self._listeners -= Counter(heard)
            if heard and not engine.closed:
                engine.event_store.record(
                    session.id, lambda: self._unheard(session, heard[0][1], answering.intake.round)
                )

    def _unheard(self, session: SessionState, number: int, round_number: int) -> list[PendingEvent]:
        """The product may be back already, with a retry or with the results of this round."""
        turn = session.open_turns.get(number)
        owed = turn and len(turn.reply.rounds) == round_number and not self._listeners[session.id, number]
        return left(session, number) if owed else []

    def _session(self, key: str) -> SessionState:
        return self._engine.state.sessions[self.seat_of(key).session or ""]

    def _open_session(self, key: str) -> SessionState:
        if not is_open(session := self._session(key)):
            raise HttpRefusalError(403, _CLOSED)
        return session
