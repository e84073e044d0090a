"""Promotion through the Python client."""

import pytest

import oz_jupyter as oz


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
