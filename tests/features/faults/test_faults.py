"""Faults that are planted on purpose."""

import re

from oz_jupyter.core.commands import Approve, Expand, Reject, Reply
from oz_jupyter.core.prompt import Memory
from oz_jupyter.core.rules.prompts import prompt_for
from oz_jupyter.features.faults.feature import TurnFault, fault_of
from tests.core.play import Play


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


def test_a_backend_is_told_the_gist_then_the_fault_then_the_operators_note():
    play = Play(backend="pi", level="review", faults=[{"kind": "bug", "turns": [1], "ask": "FAULT"}])
    play.send("a")
    play.do(Expand, turn=1, text="GIST")
    play.finish("draft")
    play.do(Reject, turn=1, note="NOTE")
    note = prompt_for(play.session, play.session.work, Memory())[0].note
    assert re.findall("GIST|FAULT|NOTE", note) == ["GIST", "FAULT", "NOTE"]
