import pytest

from oz_jupyter import OzError
from oz_jupyter.core.commands import Approve, Reject, Reply
from oz_jupyter.core.prompt import Exchange, Memory
from oz_jupyter.core.rules.drafts import draft_finished
from oz_jupyter.core.rules.prompts import MAX_MISSED, prompt_for
from oz_jupyter.core.rules.recovery import recover
from tests.core.play import Play


def test_manual_never_asks_the_backend():
    play = Play(backend="pi", level="manual")
    turn = play.send("hi")
    assert play.session.work is None
    play.do(Reply, text="hello")
    assert (turn.status, turn.reply.decision, turn.reply.source) == ("answered", "written", "human")


def test_with_a_human_every_level_acts_as_manual():
    play = Play(level="auto")
    play.send("hi")
    assert play.session.work is None


@pytest.mark.parametrize(
    ("command", "fields", "shown", "decision", "source"),
    [
        (Approve, {}, "draft", "approved", "pi"),
        (Approve, {"text": "draft"}, "draft", "approved", "pi"),
        (Approve, {"text": "better"}, "better", "edited", "pi"),
        (Reply, {"text": "mine"}, "mine", "replaced", "human"),
    ],
)
def test_review_shows_nothing_until_the_operator_decides(command, fields, shown, decision, source):
    play = Play(backend="pi", level="review")
    turn = play.send("hi")
    play.stream("dra")
    play.finish("draft")
    assert play.replies() == []
    play.do(command, turn=1, **fields)
    assert (play.replies(), turn.reply.decision, turn.reply.source) == ([shown], decision, source)


def test_an_outdated_draft_cannot_be_approved():
    play = Play(backend="pi", level="review")
    play.send("hi")
    play.finish("first")
    play.do(Reject, turn=1, attempt=1)
    play.finish("second")
    with pytest.raises(OzError, match="outdated"):
        play.do(Approve, turn=1, attempt=1)
    assert play.replies() == []


def test_the_operators_reply_wins_over_a_late_draft():
    play = Play(backend="pi")
    play.send("hi")
    work = play.session.work
    play.do(Reply, text="mine")
    play.commit(draft_finished(play.session, work, "late"))
    assert play.replies() == ["mine"]


def test_a_takeover_continues_what_was_shown():
    play = Play(backend="pi")
    play.send("hi")
    play.stream("Once upon ")
    play.do(Reply, text="Sorry, no.")
    assert play.replies() == ["Once upon\n\nSorry, no."]


@pytest.mark.parametrize(
    ("shown", "closing"),
    [("```python\nx = 1", "\n```"), ("````md\n```\nx = 1", "\n````"), ("~~~\nx\n~~~\n```a``` z", "")],
)
def test_a_takeover_inside_a_code_block_closes_it_first(shown, closing):
    play = Play(backend="pi")
    play.send("hi")
    play.stream(shown)
    play.do(Reply, text="Do not run that.")
    assert play.replies() == [f"{shown}{closing}\n\nDo not run that."]


@pytest.mark.parametrize(
    ("shown", "draft", "rest"),
    [
        ("Use:\n```python\nif x:\n    df.sor", "df.sort()\n```", "t()\n```"),
        ("Use:\n```python\nif x:\n    df.sor", "    df.sort()\n```", "t()\n```"),
        ("Use:\n```python\nif x:\n    df.sor", "```python\nif x:\n    df.sort()\n```", "t()\n```"),
        ("Use:\n```python\nif x:\n    df.sor", "```py\n    df.sort()\n```", "t()\n```"),
        ("Well.\n\nThe quick", "The quick fox.", " fox."),
        ("Well.\n\nThe quick", "Well.\n\nThe quick fox.", " fox."),
        ("Well.\n\nThe quick", "Something else.", "\n\nSomething else."),
    ],
)
def test_a_draft_that_repeats_the_last_line_joins_a_cut_reply_without_a_seam(shown, draft, rest):
    play = Play(backend="pi")
    turn = play.send("hi")
    play.stream(shown)
    play.commit(recover(play.session))
    play.finish(draft)
    assert (play.replies(), turn.status) == ([shown + rest], "answered")


def test_lowering_the_level_cuts_the_stream_and_holds_the_rest():
    play = Play(backend="pi")
    play.send("hi")
    play.stream("one")
    play.set(level="review")
    play.stream("one two")
    play.finish("one two three")
    assert play.replies() == ["one"]
    play.do(Approve, turn=1)
    assert play.replies() == ["one two three"]


def test_raising_the_level_sends_a_waiting_draft():
    play = Play(backend="pi", level="review")
    turn = play.send("hi")
    play.finish("draft")
    play.set(level="auto")
    assert (play.replies(), turn.reply.decision, turn.level) == (["draft"], "automatic", "review")


def test_switching_backend_mid_turn_hands_the_turn_over():
    play = Play(backend="pi")
    turn = play.send("hi")
    play.set(backend="claude")
    play.finish("from claude")
    assert (turn.backend, turn.reply.source) == ("pi", "claude")
    assert [attempt.status for attempt in turn.attempts] == ["cancelled", "ready"]


def test_the_next_turn_is_not_drafted_while_a_draft_waits():
    play = Play(backend="pi", level="review")
    play.send("one")
    second = play.send("two")
    play.finish("draft")
    assert play.session.work is None
    play.do(Approve, turn=1)
    assert play.session.work.turn is second


def test_a_failed_turn_stays_with_the_operator_and_holds_up_no_other():
    play = Play(backend="pi")
    first = play.send("one")
    play.fail()
    play.send("two")
    play.finish("second answer")
    assert (first.status, play.session.work, play.replies()) == ("open", None, ["second answer"])
    play.do(Reject, turn=1)
    assert play.session.work.turn is first


def test_an_empty_draft_is_a_failure():
    play = Play(backend="pi")
    turn = play.send("hi")
    play.finish(" \n")
    assert "empty" in turn.attempt("failed").reason


def test_a_merge_covers_only_the_turns_that_the_operator_saw():
    play = Play()
    turns = [play.send(text) for text in "abc"]
    play.do(Reply, text="both", turn=2, merge=True)
    assert [turn.status for turn in turns] == ["merged", "answered", "open"]


def test_a_second_reply_to_one_turn_is_refused():
    play = Play()
    play.send("hi")
    play.do(Reply, text="one", turn=1)
    with pytest.raises(OzError, match="already answered"):
        play.do(Reply, text="two", turn=1)


def test_an_agent_is_told_what_it_missed_and_what_was_really_shown():
    play = Play()
    for text in "abc":
        play.send(text)
        play.do(Reply, text=text.upper())
    play.set(backend="pi", level="auto")
    play.send("d")
    prompt, told = prompt_for(play.session, play.session.work, Memory({2: "B", 3: "its draft"}, last=3))
    assert prompt.missed == (Exchange("a", "A"), Exchange("c", "C", seen=True))
    assert told == {1: "A", 3: "C"}


def test_a_long_history_is_cut_from_its_start():
    play = Play()
    for letter in "abc":
        play.send(letter * (MAX_MISSED // 3))
        play.do(Reply, text="ok")
    play.set(backend="pi", level="auto")
    play.send("d")
    prompt, _ = prompt_for(play.session, play.session.work, Memory())
    assert [each.prompt[0] for each in prompt.missed] == ["b", "c"]
