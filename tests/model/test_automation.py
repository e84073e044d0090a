import json
from pathlib import Path

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve, End, Expand, Halt, Pause, Reply, Stop, Switch, Withdraw
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.settings.design import opening_settings
from oz_jupyter.core.views.turn_view import turn_view
from oz_jupyter.features.canned.events import CannedLoaded
from oz_jupyter.features.canned.settings import Canned
from oz_jupyter.features.promotion.commands import Move
from oz_jupyter.features.promotion.standings import standings, wilson_lower
from oz_jupyter.features.promotion.state import SessionEvidence
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.routing.commands import Tag
from oz_jupyter.features.team.commands import Assign, Remark
from tests.designs import parse_design
from tests.model.play import Play

EXAMPLES = Path(__file__).parents[3] / "shared" / "corpora" / "method_examples.json"
RULES = [
    {"kind": "greeting", "pattern": r"^(hi|hello)\b", "level": "auto", "backend": "rehearsal"},
    {"kind": "plotting", "task": "plot", "level": "manual"},
    {"kind": "delicate", "level": "manual"},
]
ONE, TWO = Seat(role="operator", name="one"), Seat(role="operator", name="two")


def test_at_shadow_the_draft_is_finished_for_comparison_and_nobody_sees_it():
    play = Play(backend="pi", level="shadow")
    turn = play.send("a")
    play.do(Reply, text="by hand")
    play.finish("unseen")
    assert (play.replies(), turn.reply.decision, turn.draft[0].text) == (["by hand"], "written", "unseen")
    assert "unseen" not in turn_view(play.session, turn).model_dump_json()
    later = play.send("b")
    play.finish("unseen")
    with pytest.raises(OzError, match="only for later comparison"):
        play.do(Approve, turn=later.number)


def test_a_veto_runs_out_unless_the_operator_steps_in_and_a_restart_gives_the_whole_time_again():
    play = Play(backend="pi", level="veto", veto_s=5)
    first = play.send("a")
    play.finish("one")
    play.wait(4)
    play.restart()
    play.wait(4)
    assert play.replies() == []
    play.wait(1)
    assert (play.replies(), play.session.turns[first.number].reply.decision) == (["one"], "unopposed")

    second = play.send("b")
    play.finish("two")
    play.do(Halt, turn=second.number)
    play.wait(60)
    assert play.replies() == ["one"]
    play.do(Approve, turn=second.number)
    assert second.reply.decision == "approved"


def test_a_pause_holds_drafts_for_review():
    play = Play(backend="pi", level="auto")
    play.do(Pause, on=True)
    play.send("a")
    play.finish("one")
    assert play.replies() == []
    play.do(Pause, on=False)
    assert play.replies() == ["one"]


def test_rules_route_by_pattern_task_and_tag_until_a_switch_outranks_them():
    play = Play(backend="pi", level="review", rules=RULES)
    hello = play.send("Hello there")
    play.finish("hi")
    assert (hello.kind, hello.level, hello.reply.source, hello.reply.decision) == (
        "greeting",
        "auto",
        "rehearsal",
        "automatic",
    )

    other = play.send("I am worried")
    assert (other.kind, play.session.work.attempt.backend) == ("other", "pi")
    play.do(Tag, turn=other.number, kind="delicate")
    assert play.session.work is None and other.level == "review"
    play.do(Reply, text="by hand")

    play.set(task="plot")
    assert play.send("a chart").kind == "plotting" and play.session.work is None
    play.do(Stop)
    play.do(Switch, level="manual")
    assert play.send("hi").level == "manual" and play.session.work is None
    play.do(Switch)
    assert play.session.work.attempt.backend == "rehearsal"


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


def approve_some(play, count):
    for _ in range(count):
        turn = play.send("a")
        play.finish("draft")
        play.do(Approve, turn=turn.number)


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


def test_a_backend_that_a_session_names_takes_the_place_of_the_files_stages():
    design = parse_design({"assistant": {"stages": [{"backend": "pi"}]}})
    assert opening_settings(design, {}).stages
    assert opening_settings(design, {"backend": "human"}) == FEATURES.settings_type()


def test_a_canned_reply_with_many_slots_is_no_way_round_the_restriction():
    canned = Canned(text="{a} {b} {c} {d} {e} {f}.")
    assert canned.fits("one two three four five six.") and not canned.fits("An essay. " * 100)


@pytest.mark.parametrize(("successes", "trials", "bound"), [(0, 0, 0), (0, 5, 0), (81, 263, 0.2553), (1, 29, 0.0061)])
def test_the_wilson_bound(successes, trials, bound):
    assert wilson_lower(successes, trials) == pytest.approx(bound, abs=5e-5)


@pytest.mark.full
@pytest.mark.skipif(not EXAMPLES.exists(), reason="needs the shared corpora")
def test_the_wilson_bound_matches_the_worked_examples():
    examples = json.loads(EXAMPLES.read_text())["wilson_95_lower"]
    assert {key: round(wilson_lower(*map(int, key.split("/"))), 4) for key in examples} == examples


def test_a_claimed_turn_is_its_holders_until_it_is_handed_over():
    play = Play()
    turn = play.send("a")
    play.do(Assign, ONE, turn=turn.number, to="one")
    with pytest.raises(OzError, match="one has turn 1"):
        play.do(Reply, TWO, text="mine")
    play.do(Assign, ONE, turn=turn.number, to="two")
    play.do(Remark, ONE, text="over to you")
    play.do(Reply, TWO, text="mine")
    assert (turn.reply.operator, play.replies()) == ("two", ["mine"])


def test_canned_replies_are_known_by_their_words_and_can_be_the_only_ones():
    play = Play(canned=["Try {method} first.", "```python\nd = {}\nprint({{name}})\n```"], canned_only=True)
    play.commit([PendingEvent(CannedLoaded(replies=play.session.settings.canned))])
    for text in ("Try sort_values first.", "```python\nd = {}\nprint(d)\n```"):
        turn = play.send("a")
        with pytest.raises(OzError, match="only its canned"):
            play.do(Reply, text="Anything else")
        play.do(Reply, text=text)
        assert turn.reply.decision == "canned"


def test_a_few_words_are_written_out_for_review_even_at_manual():
    play = Play(backend="pi", level="manual")
    turn = play.send("a")
    play.do(Expand, turn=turn.number, text="use merge")
    play.finish("You can use merge.")
    assert play.replies() == []
    play.do(Approve, turn=turn.number)
    assert play.replies() == ["You can use merge."]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rules": [{"kind": "a", "pattern": "("}]}, "not a regular expression"),
        ({"rules": [{"kind": "a", "levle": "auto"}]}, "level"),
        ({"rules": [{"pattern": "a"}]}, "needs a kind"),
        ({"stages": [{"backend": "pi"}, {"backend": "pi"}]}, "needs role"),
        ({"stages": [{"backend": "pi"}, {"role": "check"}]}, "needs a command"),
        ({"stages": [{"backend": "pi"}, {"role": "check", "command": "ls", "runs_in": "local"}]}, "not isolated"),
        ({"stages": [{"backend": "pi", "candidates": 9}]}, "1 to 6"),
        ({"promote": {"threshold": 80}}, "threshold"),
        ({"pacing": {"wait_s": "slow"}}, "a range such as"),
        ({"pacing": {"wait_s": "manual"}}, "Run a manual session"),
        ({"faults": [{"kind": "bugg", "rate": 1}]}, "bug"),
        ({"faults": [{"kind": "bug"}]}, "needs turns"),
        ({"faults": [{"kind": "bug", "turns": []}]}, "needs turns"),
        ({"faults": [{"kind": "bug", "turns": 1, "seconds": 5}]}, "takes seconds"),
        ({"pacing": {"wait_s": -1}}, "0 to 3600"),
        ({"pacing": {"speed": 1e20}}, "speed"),
        ({"veto_s": 1e12}, "veto_s"),
        ({"canned_only": True}, "nothing to say"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cure(settings, message):
    with pytest.raises(OzError, match=message):
        Play(**settings)
