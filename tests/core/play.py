"""Plays the engine's part for the pure rules, with no clock, socket or process."""

from datetime import UTC, datetime, timedelta
from itertools import count

from oz_jupyter.analysis.frames.columns.turns import TURNS
from oz_jupyter.analysis.frames.dataframe import frame
from oz_jupyter.core.commands import Configure, Declare, Send
from oz_jupyter.core.events.base import Event
from oz_jupyter.core.events.sessions import kind_of
from oz_jupyter.core.feature import Attendance
from oz_jupyter.core.folds.fold import fold
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.decide import decide
from oz_jupyter.core.rules.drafts import draft_failed, draft_finished
from oz_jupyter.core.rules.next_step import next_step
from oz_jupyter.core.rules.recovery import recover
from oz_jupyter.core.rules.timers import next_timer
from oz_jupyter.core.seats import Seat, authorise
from oz_jupyter.core.state.study import State
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.features.procedure.commands import Proceed
from oz_jupyter.features.procedure.placement import turn_row
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.format import from_row, to_event, to_row, to_stored
from tests.designs import parse_design

OWNER = Seat(role="owner")
PARTICIPANT = Seat(role="participant", session="P")


class Play:
    def __init__(self, design=None, features=FEATURES, /, **settings):
        self._features, self._design = features, parse_design(design) if design else features.design_type()
        self.state, self.events, self._ids = State(self._features, self._design), [], count()
        self.absent_since = None
        self.now = self.alone_since = datetime(2030, 1, 1, tzinfo=UTC)
        self.declare(**settings)

    @property
    def session(self):
        return self.state.sessions["P"]

    def declare(self, **settings):
        self.do(Declare, participant="P", settings=settings)

    def do(self, kind, seat=OWNER, /, **fields):
        command = kind(id=str(next(self._ids)), session="P", **fields)
        self.commit(decide(self.state, seat, authorise(seat, command), command))

    def set(self, **settings):
        self.do(Configure, settings=settings)

    def send(self, text):
        self.do(Send, text=text)
        return self.session.turns[len(self.session.turns)]

    def stream(self, text):
        self.commit(delivery.stream(self.session, self.session.work, text))

    def finish(self, text, work=None):
        self.commit(draft_finished(self.session, work or self.session.work, text))

    def fail(self, reason="it broke", work=None):
        self.commit(draft_failed(self.session, work or self.session.work, reason))

    def wait(self, seconds):
        end = self.now + timedelta(seconds=seconds)
        while (due := self._due()) and due[0] <= end:
            self.now = max(self.now, due[0])
            self.commit(due[1]())
        self.now = end

    def _due(self):
        return next_timer(self.session, Attendance(self.alone_since is None, self.alone_since, self.absent_since))

    def proceed(self, action="next", **fields):
        self.do(Proceed, PARTICIPANT, **{"page": self.session.phase.entry, "action": action, **fields})

    @property
    def page(self):
        return curtain(self.session, 0, self.now).surround.page

    def watch(self, watched):
        self.alone_since = None if watched else self.alone_since or self.now

    def restart(self):
        self.state = State(self._features, self._design)
        for event in self.events:
            fold(self.state, to_event(from_row(to_row(to_stored(event)))))
        self.commit(recover(self.session))

    def commit(self, events):
        for _ in range(100):
            for event in events:
                seq = len(self.events) + 1
                self.events.append(
                    Event(seq, self.now, "P", event.turn, event.actor, kind_of(event.body), None, event.body)
                )
                fold(self.state, self.events[-1])
            if not (events := next_step(self.state, self.session)):
                return
        raise AssertionError(f"The rules never come to rest: {events}")

    def logged(self, kind):
        return [event.body for event in self.events if event.kind == kind]

    def replies(self):
        return [
            text_of(each.parts) for each in curtain(self.session, 0, self.now).messages if each.author == "assistant"
        ]

    def turns(self):
        return frame(TURNS, (turn_row(self.session, turn) for turn in self.session.turns.values()))
