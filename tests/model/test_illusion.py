import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve, End, Pause, Reply, Undo
from oz_jupyter.core.prompt import Memory
from oz_jupyter.core.rules.prompts import prompt_for
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.features.faults.state import TurnFault, fault_of
from oz_jupyter.features.pacing.state import TurnPace
from tests.model.play import Play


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


def test_a_reply_can_be_undone_until_it_begins():
    play = Play(undo_s=3)
    play.send("a")
    play.do(Reply, text="wrong window")
    play.wait(2)
    play.do(Undo, turn=1)
    play.do(Reply, text="right")
    play.wait(3)
    assert play.replies() == ["right"]
    with pytest.raises(OzError, match="too late"):
        play.do(Undo, turn=1)


@pytest.mark.parametrize(
    ("text", "leaks"),
    [
        ("I am Claude, made by Anthropic.", True),
        ("I'm pi, a coding agent.", True),
        ("Done \x1b[0m", True),
        ("See /tmp/oz-4f2a/socket", True),
        ("Ask the WIZARD.", True),
        ("That is Sonnet 4.5, or llama3.", False),
        ("Try o3-mini.", False),
        ("print(f'Participant: {p}')", False),
        ("Claude Shannon showed that.", False),
        ("Use math.pi, as in 2 * pi * r.", False),
        ("Call llama.eat() on the Gemini row.", False),
    ],
)
def test_the_leak_check_holds_a_draft_even_at_auto(text, leaks):
    play = Play(
        backend="pi",
        leak_check={"unattended": "hold", "patterns": ["wizard"], "ignore": ["llama", "gemini", "Claude Shannon"]},
    )
    play.send("a")
    play.stream(text)
    play.finish(text)
    play.wait(60)
    assert play.replies() == ([] if leaks else [text])


@pytest.mark.parametrize(("rule", "sent"), [("hold", []), ("send", ["I am Claude."]), ("replace", ["Sorry."])])
def test_a_leak_follows_the_declared_rule_only_when_nobody_watches(rule, sent):
    play = Play(backend="pi", leak_check={"unattended": rule, "say": "Sorry."})
    play.watch(True)
    play.send("a")
    play.finish("I am Claude.")
    play.wait(60)
    assert play.replies() == []
    for watched in (False, True, False):  # The panel is reloaded, and then closed.
        play.watch(watched)
        play.wait(9)
        assert play.replies() == []
    play.wait(1)
    assert play.replies() == sent


def test_a_fault_is_asked_of_the_backend_and_counts_as_delivered_only_if_it_goes_out():
    play = Play(backend="pi", level="review", faults=[{"kind": "bug", "turns": [1, 2]}, {"kind": "delay", "turns": 3}])
    first = play.send("a")
    assert "subtle bug" in prompt_for(play.session, play.session.work, Memory())[0].note
    play.finish("buggy")
    play.do(Approve, turn=1)
    second = play.send("b")
    play.do(Reply, text="sound")
    third = play.send("c")
    play.do(Reply, text="late")
    play.wait(14)
    assert play.replies() == ["buggy", "sound"]
    play.wait(1)
    assert [TurnFault.of(turn).delivered for turn in (first, second, third)] == [True, False, True]


def test_an_edit_does_not_deliver_a_fault_and_one_whose_turn_was_unprompted_falls_on_the_next():
    play = Play(backend="pi", level="review", faults=[{"kind": "refusal", "turns": 1}])
    play.do(Reply, text="Hello!")
    turn = play.send("a")
    play.finish("No.")
    play.do(Approve, turn=turn.number, text="Yes.")
    assert (fault_of(turn).kind, TurnFault.of(turn).delivered, fault_of(play.send("b"))) == ("refusal", False, None)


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


def test_a_pattern_that_never_ends_leaves_the_turn_to_a_person():
    endless, text = r"^(a|a|aa)+(?<!a)$|^(\w+\s?)+\1$", "a" * 300 + "!"
    rules = [{"kind": level, "pattern": endless, "level": level} for level in ("auto", "review")]
    play = Play(backend="pi", leak_check={"patterns": [endless]}, rules=rules)
    play.send(text)
    play.finish(text)
    assert play.replies() == []
    assert "took too long" in play.logged("draft.flagged")[0].reason
    assert play.logged("turn.routed")[0].request == "review"


def test_the_operators_pause_holds_a_backends_paced_reply_but_not_their_own():
    play = Play(backend="pi", pacing={"wait_s": 5})
    play.send("a")
    play.finish("Drafted.")
    play.do(Pause, on=True)
    play.wait(60)
    assert play.replies() == []
    play.do(Pause, on=False)
    play.wait(0)
    play.send("b")
    play.do(Pause, on=True)
    play.do(Reply, text="By hand.")
    play.wait(5)
    assert play.replies() == ["Drafted.", "By hand."]
