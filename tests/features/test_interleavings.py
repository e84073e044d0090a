"""Everything at once: messages, drafts, stages, decisions, switches, timers, two operators and restarts."""

import re
from collections import Counter
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve, Expand, Halt, Pause, Reject, Reply, Reset, Stop, Undo, Withdraw
from oz_jupyter.core.feature import Attendance
from oz_jupyter.core.folds.fold import fold
from oz_jupyter.core.parts import text_of
from oz_jupyter.core.rules.levels import level_of
from oz_jupyter.core.rules.timers import next_timer
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.levels import LEVELS
from oz_jupyter.core.views.backstage import session_view
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.core.views.turn_view import turn_view
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.routing.feature import Tag
from oz_jupyter.features.stages.commands import Steer
from oz_jupyter.features.stages.flow import is_staged
from oz_jupyter.features.stages.verdicts import judged
from oz_jupyter.features.team.feature import Assign
from oz_jupyter.log.format import from_row, to_event, to_row, to_stored
from tests.core.play import OWNER, Play

REVIEW = {"backend": "claude", "role": "review"}
CHOICES = {
    "level": LEVELS,
    "backend": ["pi", "claude", "human"],
    "stages": [
        [],
        [{"backend": "pi"}, REVIEW],
        [{"backend": ["pi", "codex"]}, REVIEW | {"hold": True}],
        [{"backend": "human"}, {"role": "check", "command": "true", "otherwise": "continue"}],
        [{"backend": "pi", "hold": True}, {"backend": "human", "role": "review"}],
    ],
    "rules": [[], [{"kind": "easy", "pattern": "easy", "level": "auto", "backend": "codex"}]],
    "pacing": [None, {"wait_s": 3, "speed": 20, "holding": ["said"]}],
    "undo_s": [0, 2],
    "leak_check": [None, {"patterns": ["leak"]}],
    "fallback": [None, "rehearsal"],
    "faults": [[], [{"kind": "delay", "rate": 0.5, "seconds": 4}]],
}
operators = st.sampled_from([Seat(role="operator", name=name) for name in ("one", "two")])
picks = st.integers(0, 2)


class Interleavings(RuleBasedStateMachine):
    @initialize(chosen=st.fixed_dictionaries({key: st.sampled_from(values) for key, values in CHOICES.items()}))
    def begin(self, chosen):
        self.play = Play(persona="said", promote=True, **chosen)
        self.panel, self.position, self.chat = {}, 0, 1
        self.let_through = set()
        """Drafts that somebody approved, or that stood while their turn was at veto or auto."""
        self.play.send("said")

    @property
    def session(self):
        return self.play.session

    def turn(self, pick):
        numbers = list(self.session.open_turns) or [len(self.session.turns)]
        return self.session.turns[numbers[pick % len(numbers)]]

    def attempt(self, *arguments, **fields):
        with suppress(OzError):
            self.play.do(*arguments, **fields)

    @rule(text=st.sampled_from(["said", "easy said"]))
    def send(self, text):
        self.play.send(text)

    @precondition(lambda self: self.session.pool.works)
    @rule(pick=picks, how=st.sampled_from(["finish", "finish", "finish", "stream", "leak", "fail"]))
    def work(self, pick, how):
        work = list(self.session.pool.works.values())[pick % len(self.session.pool.works)]
        name = f"<{work.turn.number}.{work.attempt.number}>"
        if how == "fail":
            self.play.fail("said", work)
        elif work.attempt.role == "check":
            self.play.commit(judged(self.session, work, "said", passed=how == "finish", notes="said"))
        elif work.attempt.role == "review":
            verdict = {"finish": "APPROVE", "stream": "REVISE", "leak": "perhaps"}[how]
            self.play.finish(f"<review> said\nVERDICT: {verdict}", work)
        elif how == "stream" and work is self.session.work:
            self.play.stream(name)
        else:
            self.play.finish(f"{name} said {how}", work)

    @rule(seat=operators, pick=picks, text=st.sampled_from([None, None, "edit said"]))
    def approve(self, seat, pick, text):
        turn = self.turn(pick)
        draft = turn.candidates[pick % len(turn.candidates)] if turn.candidates else None
        with suppress(OzError):
            self.play.do(Approve, seat, turn=turn.number, attempt=draft and draft.number, text=text)
            self.let_through.add((turn.number, draft.number))

    @rule(seat=operators, merge=st.booleans())
    def reply(self, seat, merge):
        self.attempt(Reply, seat, text="said by hand", merge=merge)

    @rule(seat=operators, pick=picks, kind=st.sampled_from([Reject, Stop, Halt, Undo]))
    def decide(self, seat, pick, kind):
        self.attempt(kind, seat, turn=self.turn(pick).number)

    @rule(seat=operators, action=st.sampled_from(["hold", "continue", "skip", "rerun", "revise", "edit"]))
    def steer(self, seat, action):
        self.attempt(Steer, seat, turn=self.turn(0).number, action=action, text="said")

    @rule(seat=operators, pick=picks, what=st.sampled_from(["claim", "release", "tag", "expand", "pause"]))
    def organise(self, seat, pick, what):
        turn = {"turn": self.turn(pick).number}
        kind, fields = {
            "claim": (Assign, turn | {"to": seat.name}),
            "release": (Assign, turn | {"to": None}),
            "tag": (Tag, turn | {"kind": "easy" if pick else "other"}),
            "expand": (Expand, turn | {"text": "said"}),
            "pause": (Pause, {"on": not self.session.control.paused}),
        }[what]
        self.attempt(kind, seat, **fields)

    @rule(change=st.sampled_from([{key: value} for key, values in CHOICES.items() for value in values]))
    def switch(self, change):
        self.play.set(**change)

    @rule(seconds=st.sampled_from([0.5, 3, 10]), watched=st.booleans())
    def wait(self, seconds, watched):
        self.play.watch(watched)
        self.play.wait(seconds)

    @rule(reset=st.sampled_from([False, False, False, True]))
    def restart(self, reset):
        self.play.do(Reset) if reset else self.play.restart()

    @invariant()
    def the_panel_only_grows_and_shows_what_was_let_through(self):
        session, before = self.session, self.panel
        chat = curtain(session, self.position, self.play.now)
        self.panel = ({} if chat.fresh else before) | {each.id: text_of(each.parts) for each in chat.messages}
        assert self.panel == {each.id: text_of(each.parts) for each in curtain(session, 0, self.play.now).messages}
        assert session.chat != self.chat or all(self.panel[key].startswith(text) for key, text in before.items())
        self.position, self.chat = chat.position, session.chat

        for turn in session.turns.values():
            automatic = level_of(session, turn) in ("veto", "auto") and not turn.review.halted
            sent = re.findall(
                r"<(\d+)\.(\d+)>",
                text_of(turn.reply.outgoing.decided.parts if turn.reply.outgoing else turn.reply.shown),
            )
            for number, attempt in ((int(a), int(b)) for a, b in sent):
                assert number == turn.number
                if (number, attempt) not in self.let_through:
                    draft = turn.attempts[attempt - 1]
                    assert automatic and not draft.leak, "an unapproved draft crossed the curtain"
                    through = (
                        turn.pipeline.stage == len(turn.pipeline.stages)
                        if turn.pipeline
                        else not is_staged(session, turn)
                    )
                    assert through, "a draft skipped its stages"
                    self.let_through.add((number, attempt))
        assert "<review>" not in chat.model_dump_json()

    @invariant()
    def every_turn_has_one_ending_or_is_with_somebody(self):
        session, endings = self.session, ("turn.answered", "turn.merged", "turn.stopped")
        assert set(Counter(each.turn for each in self.play.events if each.kind in endings).values()) <= {1}
        if session.open_turns:
            views = [turn_view(session, turn) for turn in session.open_turns.values()]
            need = session_view(self.play.state, session, OWNER).need
            assert session.pool.works or need or next_timer(session, Attendance(True, None, None)), (
                f"with nobody: {views}"
            )

    def teardown(self):
        if not hasattr(self, "play"):
            return
        play = self.play
        play.do(Pause, on=False)
        play.wait(100)
        while self.session.waiting:
            play.do(Reply, text="said at last")
        play.wait(1000)
        assert not self.session.open_turns, "a turn was lost"

        play.do(Withdraw)
        rows, erased = [to_row(to_stored(event)) for event in play.events], FEATURES.new_state()
        assert [to_event(from_row(row)) for row in rows] == play.events
        for row in rows:
            assert not re.search(r"said|<\d", str(row[:-1]))
            fold(erased, to_event(from_row((*row[:-1], None))))
        assert "said" not in repr(self.session).replace("said=[]", "")
        statuses = [[turn.status for turn in each.sessions["P"].turns.values()] for each in (erased, play.state)]
        assert statuses[0] == statuses[1]


TestNoTurnIsAnsweredTwiceLostOrLetThroughUnapproved = Interleavings.TestCase
Interleavings.TestCase.settings = settings(
    max_examples=150, stateful_step_count=40, derandomize=True, deadline=None, database=None
)
