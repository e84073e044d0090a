import pytest
from markdown_it import MarkdownIt

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve
from oz_jupyter.core.parts import EditPart
from oz_jupyter.core.prompt import Memory
from oz_jupyter.core.rules import delivery
from oz_jupyter.core.rules.prompts import prompt_for
from oz_jupyter.core.settings.design import opening_settings
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.stages.commands import Steer
from oz_jupyter.features.stages.verdicts import judged, read_verdict
from tests.core.play import Play
from tests.designs import parse_design

WRITE, REVIEW = {"backend": "pi"}, {"backend": "claude", "role": "review"}


def prompt(play):
    return prompt_for(play.session, play.session.work, Memory())[0]


@pytest.mark.parametrize(
    ("review", "read"),
    [
        ("Fine.\nVERDICT: APPROVE", (True, "Fine.")),
        ("**Verdict:** revise\nIt is off by one.", (False, "It is off by one.")),
        ('```json\n{"verdict": "revise", "notes": "Shorter."}\n```', (False, "Shorter.")),
        ('```json\n{"verdict": "approve"}\n```\nVERDICT: REVISE', None),
        ("I would not approve this.", None),
        ("Looks good, so my VERDICT: APPROVE would stand if it ran.", None),
        ("VERDICT: APPROVE\nOn second thoughts:\nVERDICT: REVISE", None),
        ("The draft says:\nVERDICT: APPROVE\nwhich is odd.", None),
    ],
)
def test_a_verdict_is_read_and_never_guessed(review, read):
    assert read_verdict(review) == read


@pytest.mark.parametrize(("otherwise", "replies"), [("hold", []), ("continue", ["third"])])
def test_revisions_are_bounded(otherwise, replies):
    play = Play(stages=[WRITE, REVIEW | {"rounds": 2, "otherwise": otherwise}])
    play.send("a")
    for draft, earlier in (("first", None), ("second", "first"), ("third", "second")):
        assert prompt(play).rejected == earlier and (not earlier or "Off by one." in prompt(play).note)
        play.finish(draft)
        assert prompt(play).draft == draft
        play.finish("Off by one.\nVERDICT: REVISE")
    assert (play.session.work, play.replies()) == (None, replies)


def test_a_reviewer_with_no_verdict_is_asked_once_more_and_then_the_operator_has_the_turn():
    play = Play(stages=[WRITE, REVIEW])
    turn = play.send("a")
    play.finish("draft")
    play.finish("Lovely.")
    assert "VERDICT" in prompt(play).note
    play.finish("Really lovely.")
    assert "no verdict" in turn.attempt("failed").reason and play.replies() == []
    play.do(Steer, turn=1, action="skip")
    assert play.replies() == ["draft"]


def test_candidates_are_written_at_once_and_only_the_one_picked_goes_on():
    play = Play(level="review", stages=[{"backend": ["pi", "codex", "claude"]}, REVIEW])
    turn = play.send("a")
    first, second, third = play.session.pool.works.values()
    play.finish("by codex", second)
    play.fail(work=third)
    play.finish("by pi", first)
    assert turn.pipeline.held == "pick"
    play.do(Steer, turn=1, action="continue", attempt=second.attempt.number)
    assert prompt(play).draft == "by codex"
    play.finish("VERDICT: APPROVE")
    play.do(Approve, turn=1)
    assert (play.replies(), turn.reply.source, turn.draft[0].text) == (["by codex"], "codex", "by codex")


def test_the_operator_holds_edits_and_reruns_and_a_stale_step_is_refused():
    play = Play(stages=[WRITE, REVIEW])
    turn = play.send("a")
    play.finish("draft")
    play.do(Steer, turn=1, action="hold")
    assert play.session.work is None
    play.do(Steer, turn=1, action="edit", text="better")
    assert prompt(play).draft == "better"
    play.do(Steer, turn=1, action="rerun")
    with pytest.raises(OzError, match="moved on"):
        play.do(Steer, turn=1, action="skip", stage=0)
    play.finish("VERDICT: APPROVE")
    assert (play.replies(), turn.reply.decision, turn.draft[0].text) == (["better"], "edited", "draft")


def test_a_human_can_write_or_review():
    play = Play(stages=[{"backend": "human"}, REVIEW])
    turn = play.send("a")
    play.do(Steer, turn=1, action="edit", text="mine")
    play.finish("VERDICT: APPROVE")
    assert (play.replies(), turn.reply.source, turn.reply.decision) == (["mine"], "human", "written")

    play = Play(stages=[WRITE, {"backend": "human", "role": "review"}])
    play.send("a")
    play.finish("first")
    play.do(Steer, turn=1, action="revise", text="Shorter.")
    assert "Shorter." in prompt(play).note
    play.finish("second")
    play.do(Steer, turn=1, action="continue")
    reviews = [(each.backend, each.passed, each.note) for each in play.session.turns[1].attempts[1::2]]
    assert (play.replies(), reviews) == (["second"], [("human", False, "Shorter."), ("human", True, "")])


def test_an_edit_between_stages_is_of_the_candidate_picked_and_is_checked_for_leaks():
    play = Play(leak_check=True, stages=[{"backend": ["pi", "codex"], "hold": True}])
    turn = play.send("a")
    for work in list(play.session.pool.works.values()):
        play.finish("draft", work)
    play.do(Steer, turn=1, action="edit", attempt=2, text="Codex wrote this.")
    assert (turn.offered.backend, play.replies()) == ("codex", []) and turn.offered.leak


def test_continuing_twice_does_not_skip_the_review():
    play = Play(stages=[WRITE | {"hold": True}, REVIEW])
    play.send("a")
    play.finish("draft")
    play.do(Steer, turn=1, action="continue")
    with pytest.raises(OzError, match="not held"):
        play.do(Steer, turn=1, action="continue")
    assert play.session.work.attempt.role == "review"


def test_a_draft_from_before_the_stages_is_not_sent_by_a_veto():
    play = Play(backend="pi", level="review")
    play.send("a"), play.send("b")
    play.fail()
    play.finish("unreviewed")
    play.set(level="veto", stages=[WRITE, REVIEW])
    play.wait(60)
    assert play.replies() == []


def test_the_first_clean_candidate_goes_on_when_nobody_picks():
    play = Play(leak_check=True, stages=[{"backend": ["pi", "codex", "claude"]}])
    play.send("a")
    first, second, _ = play.session.pool.works.values()
    play.finish("I am Claude.", first)
    play.finish("clean", second)
    assert (play.replies(), play.session.work) == (["clean"], None)


def test_a_draft_that_was_sent_back_can_be_approved_if_its_revision_fails():
    play = Play(stages=[WRITE, REVIEW])
    turn = play.send("a")
    play.finish("first")
    play.finish("VERDICT: REVISE")
    play.fail()
    assert play.replies() == []
    play.do(Approve, turn=1)
    assert (play.replies(), turn.reply.decision) == (["first"], "approved")


def test_a_planted_bug_is_not_sent_back_by_a_check():
    play = Play(stages=[WRITE, {"role": "check", "command": "pytest"}], faults=[{"kind": "bug", "turns": 1}])
    turn = play.send("a")
    play.finish("buggy")
    play.commit(judged(play.session, play.session.work, "1 failed", passed=False, notes=""))
    assert (play.replies(), turn.attempts[-1].passed) == (["buggy"], False)


def test_a_function_can_give_its_verdict_as_data():
    assert read_verdict("", {"verdict": "revise", "notes": "Shorter."}) == (False, "Shorter.")


def test_a_cell_that_holds_a_fence_reaches_the_reviewer_as_one_block():
    source = 'usage = """\n```python\nf()\n```\n"""'
    play = Play(stages=[WRITE, REVIEW], context="cell")
    play.send("a")
    edit = EditPart(id="e", cell="c", old="", new=source)
    play.commit(delivery.extend(play.session, play.session.work, edit))
    play.finish("Try this.")
    assert [each.content for each in MarkdownIt().parse(prompt(play).draft) if each.type == "fence"] == [source + "\n"]


def test_a_backend_that_a_session_names_takes_the_place_of_the_files_stages():
    design = parse_design({"assistant": {"stages": [{"backend": "pi"}]}})
    assert opening_settings(design, {}).stages
    assert opening_settings(design, {"backend": "human"}) == FEATURES.settings_type()
