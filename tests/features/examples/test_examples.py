"""Examples from other sessions."""

import json
import re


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
