"""The participant allows or denies."""

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve, Halt, Permit, Reject, Stop, Switch
from oz_jupyter.core.views.backstage import session_view
from oz_jupyter.core.views.work import request_ref
from oz_jupyter.features.activity.commands import Refer
from oz_jupyter.features.procedure.commands import Direct
from tests.core.play import OWNER
from tests.features.activity.working import ASKING, Working
from tests.features.procedure.test_steps import BLOCKS


def asked(command="pytest", **settings):
    play = Working(permissions=ASKING, **settings)
    play.watch(True)
    play.send("Test it")
    play.call("read", path="a.py")
    return play, play.request(command)


def need(play):
    return session_view(play.state, play.session, OWNER).need


def test_at_auto_the_participant_is_asked_and_the_first_answer_counts():
    play, call = asked()
    assert play.cards("subject", "permission") == [("a.py", None), ("pytest", "asked")] and need(play) is None
    request = play.asking
    play.wait(7)
    play.answer(True)
    play.answer(False, request)
    assert play.session.requests.verdicts == {1: True}
    play.end(call, "3 passed")
    assert play.cards("status", "permission", "output", "request")[1] == ("ok", "allowed", "3 passed", None)
    assert play.session.turns[1].reply.work.requests["1.1"].decision_s == 7 == play.session.work.attempt.excused_s


def test_a_summary_shows_the_request_and_nothing_else():
    play, call = asked(activity="summary")
    play.answer(True)
    play.end(call, "3 passed")
    assert play.cards("subject", "status", "output") == [("pytest", "ok", "")]


def test_with_no_answer_it_is_denied():
    play, _ = asked()
    play.wait(59)
    assert play.asking
    play.wait(2)
    assert play.session.requests.verdicts == {1: False}
    assert play.cards("status", "permission", "request")[1] == ("stopped", "unanswered", None)


def test_at_review_the_operator_passes_it_on_and_cannot_allow_it():
    play, call = asked(level="review")
    play.wait(30)
    play.answer(True, request_ref(play.session, 1))
    assert play.messages == [] and play.session.requests.verdicts == {1: None} and need(play) == "permission"
    with pytest.raises(OzError, match="participant allows"):
        play.do(Permit, request=1, allow=True)
    play.do(Refer, request=1)
    play.wait(59)
    assert play.cards("subject", "permission") == [("pytest", "asked")] and need(play) is None
    play.answer(True)
    play.end(call, "unapproved", "error")
    play.finish("Done")
    result = play.session.turns[1].offered.draft[-1]
    with pytest.raises(OzError, match="Change only its output"):
        play.do(Approve, turn=1, extras=[result.model_copy(update={"subject": "what they never allowed"})])
    play.do(Reject, turn=1)
    assert play.cards("subject", "status", "output") == [("pytest", "error", "")]


@pytest.mark.parametrize("halted", [False, True])
def test_at_veto_it_goes_on_unless_the_operator_steps_in(halted):
    play, _ = asked(level="veto", veto_s=5)
    play.wait(4)
    assert play.asking is None
    if halted:
        play.do(Halt, turn=1)
    play.wait(2)
    assert (play.asking is None) == halted


def test_a_request_whose_words_leak_waits_for_the_operator():
    play, _ = asked("echo I am Claude")
    play.wait(30)
    assert "Claude" not in str(play.frames) and need(play) == "permission"
    play.do(Permit, request=1, allow=False)
    assert "Claude" not in str(play.frames)


def test_pacing_holds_a_request_and_the_cards_before_it_until_the_wait_is_over():
    play, _ = asked(pacing={"wait_s": 90, "holding": "One moment."})
    play.wait(89)
    assert play.messages == []
    play.wait(50)
    assert play.cards("subject", "permission") == [("a.py", None), ("pytest", "asked")]
    assert "One moment" not in str(play.frames)


def test_a_pause_stops_the_participants_clock():
    play = Working(BLOCKS | {"conditions": {"hand": {"persona": "A"}, "machine": {}}}, permissions=ASKING)
    play.proceed("start")
    play.send("Test it")
    play.request("pytest")
    play.wait(2)
    play.do(Direct, action="pause")
    play.wait(300)
    with pytest.raises(OzError, match="paused"):
        play.answer(True)
    play.do(Direct, action="resume")
    play.wait(3)
    play.answer(False)
    [request] = play.session.turns[1].reply.work.requests.values()
    assert (request.status, request.decision_s) == ("denied", 5)


@pytest.mark.parametrize("ending", ["stop", "restart"])
def test_a_request_ends_with_its_draft(ending):
    play, _ = asked()
    request = play.asking
    play.do(Stop) if ending == "stop" else play.restart()
    play.answer(True, request)
    assert play.session.requests.verdicts == {1: False}
    assert play.cards("status", "permission", "request")[1] == ("stopped", None, None)


def test_the_participant_neither_sees_nor_answers_the_operators_requests():
    play = Working(permissions=ASKING)
    play.send("Go")
    call = play.request("rm -r /", decider="operator")
    play.wait(5)
    play.answer(True, request_ref(play.session, 1))
    with pytest.raises(OzError, match="only about what is isolated"):
        play.do(Refer, request=1)
    play.do(Permit, request=1, allow=False)
    play.end(call, outcome="denied")
    assert play.messages == []


def test_commands_need_an_isolated_agent():
    with pytest.raises(OzError, match="pi is not isolated"):
        Working(backend="pi", permissions=ASKING)
    with pytest.raises(OzError, match="claude is not isolated"):
        Working(permissions=ASKING).do(Switch, backend="claude")
    assert Working(backend="pi", permissions=ASKING | {"deny": ["shell"]}).session.settings.backend.kind == "pi"
