import pandas as pd
import pytest

import oz_jupyter as oz


@pytest.fixture
def session(study):
    session = study.session("P01", persona="Be kind.")
    for text in ("one", "two"):
        session.send(text)
        session.reply(f"real {text}")
    return session


def test_another_backend_gets_the_real_history_and_the_record_stays(study, session, capsys):
    def other(text, history, persona):
        if text == "one":
            raise ValueError("no idea")
        return f"{persona} {[each['content'] for each in history]} {text}"

    before = study.turns()
    drafts = study.rerun(other)
    assert drafts.reply.tolist() == ["real one", "real two"] and "no idea" in drafts.error[0]
    assert drafts.draft[1] == "Be kind. ['one', 'real one'] two" and "2 of 2" in capsys.readouterr().out
    pd.testing.assert_frame_equal(study.turns(), before)
    assert study.drafts().empty
    session.end()
    again = study.rerun("rehearsal", before.tail(1))
    assert again[["run", "turn"]].values.tolist() == [[2, 2]] and len(study.reruns()) == 3


def test_a_real_harness_is_told_the_conversation_and_a_withdrawal_erases_its_copy(harnesses, study, session, oz_home):
    session.send("[[say wombat]]")
    session.end()
    drafts = study.rerun({"kind": "pi", "model": "rehearsal"}, study.turns().tail(1))
    assert drafts.draft.tolist() == ["wombat"]
    session.withdraw()
    assert study.reruns().draft.isna().all()
    assert [
        each for each in (oz_home / "studies").rglob("*") if each.is_file() and b"wombat" in each.read_bytes()
    ] == []


def test_a_backend_that_does_not_exist_is_refused_before_anything_is_logged(study, session):
    with pytest.raises(oz.OzError, match="claude"):
        study.rerun("claud")
    assert study.reruns().empty
