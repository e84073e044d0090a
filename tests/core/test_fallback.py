from oz_jupyter.core.commands import Reject
from oz_jupyter.core.events.agents import TokensUsed, ToolCalled
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.rules.drafts import draft_failed
from tests.core.play import Play


def spend(play, tokens):
    play.commit([PendingEvent(TokensUsed(attempt=1, input_tokens=tokens, output_tokens=0), 1)])


def tried(turn):
    return [(each.backend, each.failure or each.status) for each in turn.attempts]


def test_the_fallback_takes_one_turn_and_the_backend_the_next():
    play = Play(backend="pi", fallback="claude")
    first, second = play.send("one"), play.send("two")
    play.stream("Half a")
    play.fail()
    play.finish("Half a reply")
    assert (first.backend, first.reply.source, play.replies()) == ("pi", "claude", ["Half a reply"])
    assert tried(second) == [("pi", "drafting")]


def test_when_both_fail_the_operator_has_it_and_trying_again_starts_over():
    play = Play(backend="pi", fallback="claude", level="review")
    turn = play.send("one")
    play.fail()
    play.fail()
    assert (play.session.work, tried(turn)) == (None, [("pi", "error"), ("claude", "error")])
    play.do(Reject, turn=1)
    play.fail()
    play.finish("From the fallback")
    assert [each.backend for each in turn.attempts] == ["pi", "claude", "pi", "claude"]
    assert (turn.status, play.replies()) == ("open", [])


def test_a_draft_that_the_operator_interrupted_goes_to_no_fallback():
    play = Play(backend="pi", fallback="claude")
    turn = play.send("one")
    play.commit(draft_failed(play.session, play.session.work, "Esc", cause="interrupted"))
    assert tried(turn) == [("pi", "interrupted")]


def test_a_spent_budget_lets_the_paid_draft_finish_and_stops_the_next_until_it_is_raised():
    play = Play(backend="pi", fallback="claude", token_budget=100)
    play.send("one")
    spend(play, 100)
    play.finish("Paid for")
    turn = play.send("two")
    assert (play.replies(), tried(turn)) == (["Paid for"], [("pi", "budget"), ("claude", "budget")])
    assert "token_budget" in turn.attempts[-1].reason
    play.set(token_budget=200)
    assert tried(turn)[-1] == ("pi", "drafting")


def test_a_spent_budget_cuts_a_loop_of_tools_and_a_free_fallback_takes_over():
    play = Play(backend="pi", fallback={"kind": "script", "file": "sorry.txt"}, token_budget=100)
    turn = play.send("one")
    spend(play, 150)
    play.commit([PendingEvent(ToolCalled(attempt=1, call="a", name="read"), 1)])
    assert tried(turn) == [("pi", "budget"), ("script", "drafting")]
