"""Paced replies."""

import pytest

from oz_jupyter.core.commands import End, Pause, Reply
from oz_jupyter.core.views.backstage import session_view
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.features.faults.feature import fault_of
from oz_jupyter.features.pacing.feature import TurnPace
from tests.core.play import OWNER, Play


def test_a_reply_waits_for_its_target_streams_at_the_speed_and_carries_on_after_a_restart():
    play = Play(backend="pi", pacing={"wait_s": 5, "speed": 10})
    play.send("a")
    play.stream("one two")
    play.finish("one two three four five six")
    play.wait(4.9)
    assert play.replies() == []
    play.wait(1)
    assert play.replies() == ["one two three"]
    play.restart()
    play.wait(2)
    assert play.replies() == ["one two three four five six"] and not play.session.open_turns


def test_a_late_reply_gets_each_holding_message_once():
    play = Play(pacing={"wait_s": 5, "holding": ["One moment.", "Nearly there."], "holding_s": 10})
    play.send("a")
    for seconds, steps in ((5, []), (1, ["One moment."]), (10, ["Nearly there."]), (99, ["Nearly there."])):
        play.wait(seconds)
        assert [step.text for step in curtain(play.session, 0, play.now).steps] == steps
    assert len(play.logged("notice.shown")) == 2


@pytest.mark.parametrize("wait_s", [[3, 12], {"median": 6, "spread": 0.2}])
def test_drawn_waits_and_faults_are_the_same_in_every_run(wait_s):
    def plan():
        play = Play(pacing={"wait_s": wait_s}, faults=[{"kind": "refusal", "rate": 0.3}])
        return [(TurnPace.of(turn).target_s, bool(fault_of(turn))) for turn in (play.send("a") for _ in range(30))]

    waits, faults = zip(*plan(), strict=True)
    assert plan() == plan() and len(set(waits)) > 25 and all(3 <= each <= 12 for each in waits) and 3 < sum(faults) < 16


def test_waits_can_be_those_of_earlier_replies_by_hand():
    play = Play()
    for seconds in (11, 12, 13, 14, 15):
        play.send("a")
        play.wait(seconds)
        play.do(Reply, text="b")
    play.set(pacing={"wait_s": "manual"})
    assert {TurnPace.of(play.send("a")).target_s for _ in range(40)} == {11, 12, 13, 14, 15}


def test_waiting_for_an_earlier_paced_reply_is_added_delay_and_no_missed_target():
    play = Play(backend="pi", pacing={"wait_s": 5})
    play.send("a"), play.send("b")
    for _ in "ab":
        play.wait(1)
        play.finish("reply")
        play.wait(4)
    rows = play.turns()
    assert ((rows.latency_s - rows.added_s).tolist(), rows.missed_s.tolist()) == ([1, 2], [0, 0])


def test_a_reply_on_its_way_arrives_when_the_session_is_ended():
    play = Play(undo_s=3)
    play.send("a")
    play.do(Reply, text="Goodbye")
    play.do(End)
    assert play.replies() == ["Goodbye"]


def test_the_operators_pause_holds_a_backends_paced_reply_but_not_their_own():
    play = Play(backend="pi", pacing={"wait_s": 5})
    play.send("a")
    play.finish("Drafted.")
    play.do(Pause, on=True)
    play.wait(60)
    assert play.replies() == [] and session_view(play.state, play.session, OWNER).need == "review"
    play.do(Pause, on=False)
    play.wait(0)
    play.send("b")
    play.do(Pause, on=True)
    play.do(Reply, text="By hand.")
    play.wait(5)
    assert play.replies() == ["Drafted.", "By hand."]
