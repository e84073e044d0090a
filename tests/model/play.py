"""Plays the engine's part for the pure rules, with no clock, socket or process."""

from datetime import UTC, datetime, timedelta
from itertools import count

from oz_jupyter.model import commands as c
from oz_jupyter.model import delivery, drafting
from oz_jupyter.model.catalogue import kind_of
from oz_jupyter.model.curtain import curtain
from oz_jupyter.model.events import Event
from oz_jupyter.model.fold import fold
from oz_jupyter.model.parts import text_of
from oz_jupyter.model.rules import decide
from oz_jupyter.model.seats import Seat, authorise
from oz_jupyter.model.state import State

OWNER = Seat(role="owner")


class Play:
    def __init__(self, **settings):
        self.state, self.events, self._ids = State(), [], count()
        self.declare(**settings)

    @property
    def session(self):
        return self.state.sessions["P"]

    def declare(self, **settings):
        self.do(c.Declare, participant="P", settings=settings)

    def do(self, kind, seat=OWNER, **fields):
        command = kind(id=str(next(self._ids)), session="P", **fields)
        self.commit(decide(self.state, seat, authorise(seat, command), command))

    def set(self, **settings):
        self.do(c.Configure, settings=settings)

    def send(self, text):
        self.do(c.Send, text=text)
        return self.session.turns[len(self.session.turns)]

    def stream(self, text):
        self.commit(delivery.stream(self.session, self.session.work, text))

    def finish(self, text):
        self.commit(drafting.finished(self.session, self.session.work, text))

    def fail(self, reason="it broke"):
        self.commit(drafting.failed(self.session, self.session.work, reason))

    def commit(self, facts):
        while True:
            for fact in facts:
                seq = len(self.events) + 1
                time = datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=seq)
                self.events.append(Event(seq, time, "P", fact.turn, fact.actor, kind_of(fact.body), None, fact.body))
                fold(self.state, self.events[-1])
            if not (facts := drafting.next_step(self.session)):
                return

    def replies(self):
        return [text_of(each.parts) for each in curtain(self.session, 0).messages if each.author == "assistant"]
