import pytest

from tests.processes import until


@pytest.fixture(params=["pi", "claude"])
def session(request, study, harnesses, model):
    return study.session("P01", backend={"kind": request.param, "url": model.url}, level="review")


def told(model):
    return str(model.requests[-1].body)


def test_a_message_stopped_before_the_first_word_is_still_known_once(session, model):
    turn = session.send("WALRUS [[hang]]")
    until(lambda: model.requests, 60)
    turn.stop()
    assert session.send("[[say next]]").wait_draft(60) == "next"
    assert told(model).count("WALRUS") == 1


def test_an_agent_is_told_of_an_edit_and_of_turns_that_a_human_took(session, model):
    turn = session.send("WALRUS [[say draft]]")
    turn.wait_draft(60)
    turn.approve("EDITED")
    session.set(level="manual")
    session.send("OTTER")
    session.reply("BY HAND")
    session.set(level="auto")
    for _ in range(2):
        assert session.send("[[say next]]").wait_reply(60) == "next"
        assert [told(model).count(word) for word in ("WALRUS", "EDITED", "OTTER", "BY HAND")] == [1, 1, 1, 1]
