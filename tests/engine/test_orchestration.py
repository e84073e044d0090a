"""Stages, pacing, faults and examples through the public client, with real harnesses and a real sandbox."""

import json
import re

import pytest

import oz_jupyter as oz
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


def test_under_one_profile_a_human_and_a_harness_give_the_participant_the_same_frames(harnesses, model, study):
    reply = "Sort it like this:\n\n```python\ndf.sort_values('date')\n```\n\nThat keeps the index."
    model.script = lambda request: reply
    pacing = {"wait_s": 1, "speed": 60}

    def frames(participant, **settings):
        session = study.session(participant, pacing=pacing, **settings)
        with Wire.of(session.link()) as wire:
            wire.ask("send", text="How?", id="the same")
            if not settings:
                session.reply(reply)
            wire.until(lambda frame: frame.get("messages") and not frame["working"])
            return wire.frames

    by_hand = frames("P01")
    assert by_hand == frames("P02", backend={"kind": "pi", "model": "scripted", "url": model.url})
    assert len(by_hand) > 8
    turns = study.turns()
    assert turns.source.tolist() == ["human", "pi"] and turns.target_s.tolist() == [1, 1]
    real = turns.latency_s - turns.added_s
    assert turns.missed_s.tolist() == pytest.approx((real - 1).clip(lower=0).tolist(), abs=1e-3)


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
    with pytest.raises(TimeoutError, match="no-such-program is not in that place"):
        turn.wait_reply(0)


def test_whether_a_planted_bug_really_fails_is_recorded(study, checks):
    faults = [{"kind": "bug", "turns": [1, 2], "check": CHECK}]
    session = study.session("P01", backend=lambda text: {"bad": BAD, "good": GOOD}[text], faults=faults)
    for text in ("bad", "good", "good"):
        session.send(text).wait_reply(30)
    until(lambda: study.turns().fault_fails.count() == 2, 60)
    assert study.turns().fault_fails[:2].tolist() == [True, False]
    assert not study.turns().fault_delivered.any(), "A function with no `note` was never asked for a bug"


def test_examples_cross_sessions_only_by_opting_in_and_leave_with_a_withdrawal(harnesses, model, study, oz_home):
    def taught(participant, examples):
        session = study.session(participant, examples=examples)
        session.send(f"question of {participant}")
        session.reply(f"manner of {participant}")
        return session

    def heard(session):
        session.send("And now?").wait_reply(90)
        return set(re.findall(r"manner of (\w+)", json.dumps(model.requests[-1].body)))

    model.script = lambda request: "So."
    giver, _ = taught("giver", "study"), taught("private", "session")
    pi = {"kind": "pi", "model": "scripted", "url": model.url}
    assert heard(study.session("alone", backend=pi, examples=True)) == set()
    taker = study.session("taker", backend=pi, examples="study")
    assert heard(taker) == {"giver"}
    giver.withdraw()
    files = [path for path in (oz_home / "studies").rglob("*") if path.is_file()]
    assert [path for path in files if b"question of giver" in path.read_bytes()] == []
    assert heard(taker) == set()


def test_a_whole_study_changes_level_and_a_kind_is_promoted_from_python(study):
    settings = {"backend": lambda text: "ok", "level": "manual", "promote": {"threshold": 0.4}, "veto_s": 0.1}
    sessions = [study.session(name, **settings) for name in ("P01", "P02", "P03")]
    turns = [session.send("a") for session in sessions]
    study.set(level="shadow")
    for turn, session in zip(turns, sessions, strict=True):
        turn.wait_draft(20)
        session.reply("by hand")
    assert study.drafts().shadow.tolist() == [True] * 3

    study.set(level="review", promote={"threshold": 0.4})
    with pytest.raises(oz.OzError, match="No such step"):
        study.promote("other")
    for session in sessions:
        turn = session.send("b")
        turn.wait_draft(20)
        turn.approve()
    assert study.automation()[["level", "unedited", "proposed"]].to_numpy().tolist() == [["review", 3, "veto"]]
    study.promote("other")
    sessions[0].send("c").wait_reply(20)
    assert study.turns().decision.iloc[-1] == "unopposed"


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
