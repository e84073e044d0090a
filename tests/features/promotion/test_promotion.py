"""When a kind of request is proposed for another level."""

import json
from pathlib import Path

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve, End, Expand, Reply, Switch, Withdraw
from oz_jupyter.core.seats import Seat
from oz_jupyter.features.promotion.commands import Move
from oz_jupyter.features.promotion.standings import standings, wilson_lower
from oz_jupyter.features.promotion.state import SessionEvidence
from tests.core.play import Play

EXAMPLES = Path(__file__).parents[4] / "shared" / "corpora" / "method_examples.json"
ONE, TWO = Seat(role="operator", name="one"), Seat(role="operator", name="two")


def approve_some(play, count):
    for _ in range(count):
        turn = play.send("a")
        play.finish("draft")
        play.do(Approve, turn=turn.number)


def test_a_kind_is_proposed_up_on_its_bound_and_down_on_a_step_in_and_moves_only_when_confirmed():
    play = Play(backend="pi", level="review", promote={"threshold": 0.7})

    def standing():
        return standings(play.state, play.session)[0]

    for _ in range(9):
        with pytest.raises(OzError, match="No such step"):
            play.do(Move, kind="other")
        turn = play.send("a")
        play.finish("draft")
        play.do(Approve, turn=turn.number)
    assert (standing().level, standing().proposed) == ("review", "veto")
    with pytest.raises(OzError, match="this link is for one"):
        play.do(Move, Seat(role="operator", session="P"), kind="other")
    play.do(Move, ONE, kind="other")
    (moved,) = play.logged("kind.moved")
    assert (moved.unedited, moved.turns, round(moved.bound, 3), moved.operator) == (9, 9, 0.701, "one")

    turn = play.send("a")
    play.finish("draft")
    assert (turn.level, standing().turns) == ("veto", 0)
    play.do(Approve, turn=turn.number, text="better")
    assert standing().proposed == "review"


def test_a_promotion_follows_a_live_level_and_never_reaches_a_session_that_is_answered_by_hand():
    play = Play(backend="pi", level="manual", promote={"threshold": 0.4})
    play.set(level="review")
    approve_some(play, 3)
    play.do(Move, kind="other")
    assert play.send("a").level == "veto"
    play.set(level="shadow")
    play.set(level="review")
    assert play.send("a").level == "review"
    play.do(Switch)
    assert play.send("a").level == "manual"


def test_a_step_in_stops_counting_against_a_level_in_time_and_a_step_can_be_taken_after_the_session():
    play = Play(backend="pi", level="veto", promote={"threshold": 0.7})
    play.send("a")
    play.do(Reply, text="by hand")
    for count, proposed in ((19, "review"), (1, "auto")):
        approve_some(play, count)
        assert standings(play.state, play.session)[0].proposed == proposed
    play.do(End)
    play.do(Move, kind="other")
    assert play.logged("kind.moved")[0].level == "auto"


def test_only_the_backends_own_draft_is_evidence_and_a_withdrawal_takes_it_away():
    play = Play(backend="pi", fallback="codex", level="veto", promote=True, leak_check={"unattended": "replace"})
    play.send("replaced by the leak check")
    play.finish("I am Claude.")
    play.wait(20)
    play.send("written by the fallback")
    play.fail()
    play.finish("draft")
    play.wait(20)
    turn = play.send("written out from a gist")
    play.do(Expand, turn=turn.number, text="gist")
    play.finish("draft")
    play.do(Approve, turn=turn.number)
    approve_some(play, 1)
    (standing,) = standings(play.state, play.session)
    assert (len(play.replies()), standing.unedited, standing.turns) == (4, 1, 3)
    play.do(Withdraw)
    assert SessionEvidence.of(play.session).drafts == []


@pytest.mark.parametrize(("successes", "trials", "bound"), [(0, 0, 0), (0, 5, 0), (81, 263, 0.2553), (1, 29, 0.0061)])
def test_the_wilson_bound(successes, trials, bound):
    assert wilson_lower(successes, trials) == pytest.approx(bound, abs=5e-5)


@pytest.mark.full
@pytest.mark.skipif(not EXAMPLES.exists(), reason="needs the shared corpora")
def test_the_wilson_bound_matches_the_worked_examples():
    examples = json.loads(EXAMPLES.read_text())["wilson_95_lower"]
    assert {key: round(wilson_lower(*map(int, key.split("/"))), 4) for key in examples} == examples
