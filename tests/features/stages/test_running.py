"""Stages with real harnesses and real checks."""

import pytest

from oz_jupyter.features.stages.verdicts import REVIEW_INSTRUCTION
from tests.processes import until
from tests.wire import Wire

GOOD, BAD = (f"```python\ndef double(x):\n    return x * {factor}\n```" for factor in (2, 3))
CHECK = {"command": "python3 check.py", "files": "checks"}


@pytest.fixture
def checks(folder, study):
    (folder / "checks").mkdir()
    (folder / "checks" / "check.py").write_text("from draft import double\nassert double(2) == 4, 'not doubled'\n")


def test_pi_drafts_and_claude_code_reviews_through_a_revision_with_the_operator_in_between(harnesses, model, study):
    def script(request):
        told = " ".join(request.texts)
        if REVIEW_INSTRUCTION in request.system:
            return "It has no example.\nVERDICT: REVISE" if "For example" not in told else "VERDICT: APPROVE"
        return "Use sort_values. For example, by date." if "It has no example" in told else "Use sort."

    model.script = script
    pi, claude = ({"kind": kind, "model": "scripted", "url": model.url} for kind in ("pi", "claude"))
    stages = [{"backend": pi, "hold": True}, {"backend": claude, "role": "review", "rounds": 2}]
    session = study.session("P01", stages=stages)
    with Wire.of(session.link()) as participant:
        turn = session.send("How do I sort?")
        assert turn.wait_draft(90) == "Use sort."
        turn.steer("edit", "Use sort_values.")
        until(lambda: (study.drafts().status == "ready").sum() == 4, 90)
        assert turn.wait_draft(10) == "Use sort_values. For example, by date."
        assert participant.transcript() == [("you", "How do I sort?")]
        turn.steer("continue")
        assert turn.wait_reply(60) == "Use sort_values. For example, by date."
    drafts = study.drafts().fillna({"operator": "", "verdict": ""})
    assert drafts[["stage", "backend", "operator", "verdict", "sent"]].to_numpy().tolist() == [
        [1, "pi", "", "", False],
        [1, "pi", "owner", "revise", False],
        [2, "claude", "", "revise", False],
        [1, "pi", "", "approve", True],
        [2, "claude", "", "approve", False],
    ]
    reviewed = [" ".join(each.texts) for each in model.requests if REVIEW_INSTRUCTION in each.system]
    assert '"draft_to_review": "Use sort_values."' in reviewed[0]


def test_a_check_runs_the_drafts_code_in_a_sandbox_and_its_failure_goes_back_to_the_writer(study, checks):
    def writer(text, note):
        return GOOD if "not doubled" in (note or "") else BAD

    session = study.session("P01", stages=[{"backend": writer}, {"role": "check", **CHECK}])
    assert session.send("Double it").wait_reply(60) == GOOD
    assert study.drafts().query("role == 'check'").verdict.tolist() == ["revise", "approve"]


def test_a_check_that_cannot_run_leaves_the_turn_with_the_operator(study):
    stages = [{"backend": lambda text: GOOD}, {"role": "check", "command": "no-such-program"}]
    turn = study.session("P01", stages=stages).send("Double it")
    until(lambda: "failed" in study.drafts().status.tolist(), 60)
    with pytest.raises(TimeoutError, match="no-such-program is not in that environment"):
        turn.wait_reply(0)


def test_a_cell_that_asks_for_a_human_outranks_the_files_stages_and_is_told_of_its_rules(folder, study, capsys):
    (folder / "study.toml").write_text(
        '[assistant]\nstages = [{backend = "rehearsal"}]\nrules = [{kind = "hi", pattern = "^hi", level = "auto"}]\n'
    )
    assert study.session("P01").send("[[say staged]]").wait_reply(20) == "staged"
    session = study.session("P01", backend="human")
    session.send("And now?")
    assert session.turns().backend.tolist() == ["rehearsal", "human"]
    study.session("P02", level="manual")
    assert "Rules still answer hi in session P02 unreviewed" in capsys.readouterr().out
