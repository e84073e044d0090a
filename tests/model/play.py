"""Plays the engine's part for the pure rules, with no clock, socket or process."""

from datetime import UTC, datetime, timedelta
from itertools import count

from oz_jupyter.analysis.frames.columns.turns import TURNS, turn_row
from oz_jupyter.analysis.frames.dataframe import frame
from oz_jupyter.log.format import from_row, to_row
from oz_jupyter.model import commands as c
from oz_jupyter.model.events import Event
from oz_jupyter.model.events.catalogue import kind_of
from oz_jupyter.model.folds.fold import fold
from oz_jupyter.model.parts import text_of
from oz_jupyter.model.rules import conducting, delivery, drafting
from oz_jupyter.model.rules.decide import decide
from oz_jupyter.model.rules.schedule import next_due
from oz_jupyter.model.seats import Seat, authorise
from oz_jupyter.model.state.study import State
from oz_jupyter.model.views.curtain import curtain
from tests.designs import parse_design

OWNER = Seat(role="owner")
PARTICIPANT = Seat(role="participant", session="P")


class Play:
    def __init__(self, design=None, /, **settings):
        self._design = parse_design(design or {})
        self.state, self.events, self._ids = State(design=self._design), [], count()
        self.absent_since = None
        self.now = self.alone_since = datetime(2030, 1, 1, tzinfo=UTC)
        self.declare(**settings)

    @property
    def session(self):
        return self.state.sessions["P"]

    def declare(self, **settings):
        self.do(c.Declare, participant="P", settings=settings)

    def do(self, kind, seat=OWNER, /, **fields):
        command = kind(id=str(next(self._ids)), session="P", **fields)
        self.commit(decide(self.state, seat, authorise(seat, command), command))

    def set(self, **settings):
        self.do(c.Configure, settings=settings)

    def send(self, text):
        self.do(c.Send, text=text)
        return self.session.turns[len(self.session.turns)]

    def stream(self, text):
        self.commit(delivery.stream(self.session, self.session.work, text))

    def finish(self, text, work=None):
        self.commit(drafting.finished(self.session, work or self.session.work, text))

    def fail(self, reason="it broke", work=None):
        self.commit(drafting.failed(self.session, work or self.session.work, reason))

    def wait(self, seconds):
        end = self.now + timedelta(seconds=seconds)
        while (due := self._due()) and due[0] <= end:
            self.now = max(self.now, due[0])
            self.commit(due[1]())
        self.now = end

    def _due(self):
        steps = conducting.due(self.session, watched=self.alone_since is None, absent_since=self.absent_since)
        return min(
            filter(None, [next_due(self.session, self.alone_since), *steps]), key=lambda due: due[0], default=None
        )

    def proceed(self, action="next", **fields):
        self.do(c.Proceed, PARTICIPANT, **{"page": self.session.course.entry, "action": action, **fields})

    @property
    def page(self):
        return curtain(self.session, 0, self.now).surround.page

    def watch(self, watched):
        self.alone_since = None if watched else self.alone_since or self.now

    def restart(self):
        self.state = State(design=self._design)
        for event in self.events:
            fold(self.state, from_row(to_row(event)))
        self.commit(drafting.recover(self.session))

    def commit(self, facts):
        for _ in range(100):
            for fact in facts:
                seq = len(self.events) + 1
                self.events.append(
                    Event(seq, self.now, "P", fact.turn, fact.actor, kind_of(fact.body), None, fact.body)
                )
                fold(self.state, self.events[-1])
            if not (facts := drafting.next_step(self.session) or conducting.move_on(self.state, self.session)):
                return
        raise AssertionError(f"The rules never come to rest: {facts}")

    def logged(self, kind):
        return [event.body for event in self.events if event.kind == kind]

    def replies(self):
        return [
            text_of(each.parts) for each in curtain(self.session, 0, self.now).messages if each.author == "assistant"
        ]

    def turns(self):
        return frame(TURNS, (turn_row(self.session, turn) for turn in self.session.turns.values()))
