import pytest

from oz_jupyter import OzError
from oz_jupyter.model import commands as c
from oz_jupyter.model import drafting
from oz_jupyter.model.handover import MAX_MISSED, Exchange, Memory, prompt_for
from tests.model.stage import Stage


def test_manual_never_asks_the_backend():
    stage = Stage(backend="pi", level="manual")
    turn = stage.send("hi")
    assert stage.session.work is None
    stage.do(c.Reply, text="hello")
    assert (turn.status, turn.decision, turn.source) == ("answered", "written", "human")


def test_with_a_human_every_level_acts_as_manual():
    stage = Stage(level="auto")
    stage.send("hi")
    assert stage.session.work is None


@pytest.mark.parametrize(
    ("command", "fields", "shown", "decision", "source"),
    [
        (c.Approve, {}, "draft", "approved", "pi"),
        (c.Approve, {"text": "draft"}, "draft", "approved", "pi"),
        (c.Approve, {"text": "better"}, "better", "edited", "pi"),
        (c.Reply, {"text": "mine"}, "mine", "replaced", "human"),
    ],
)
def test_review_shows_nothing_until_the_operator_decides(command, fields, shown, decision, source):
    stage = Stage(backend="pi", level="review")
    turn = stage.send("hi")
    stage.stream("dra")
    stage.finish("draft")
    assert stage.replies() == []
    stage.do(command, turn=1, **fields)
    assert (stage.replies(), turn.decision, turn.source) == ([shown], decision, source)


def test_an_outdated_draft_cannot_be_approved():
    stage = Stage(backend="pi", level="review")
    stage.send("hi")
    stage.finish("first")
    stage.do(c.Reject, turn=1, attempt=1)
    stage.finish("second")
    with pytest.raises(OzError, match="outdated"):
        stage.do(c.Approve, turn=1, attempt=1)
    assert stage.replies() == []


def test_the_operators_reply_wins_over_a_late_draft():
    stage = Stage(backend="pi")
    stage.send("hi")
    work = stage.session.work
    stage.do(c.Reply, text="mine")
    stage.commit(drafting.finished(stage.session, work, "late"))
    assert stage.replies() == ["mine"]


def test_a_takeover_continues_what_was_shown():
    stage = Stage(backend="pi")
    stage.send("hi")
    stage.stream("Once upon ")
    stage.do(c.Reply, text="Sorry, no.")
    assert stage.replies() == ["Once upon\n\nSorry, no."]


@pytest.mark.parametrize(
    ("shown", "closing"), [("```python\nx = 1", "\n```"), ("````md\n```\nx", "\n````"), ("~~~\nx\n~~~\n```a``` b", "")]
)
def test_a_takeover_inside_a_code_block_closes_it_first(shown, closing):
    stage = Stage(backend="pi")
    stage.send("hi")
    stage.stream(shown)
    stage.do(c.Reply, text="Do not run that.")
    assert stage.replies() == [f"{shown}{closing}\n\nDo not run that."]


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
    stage = Stage(backend="pi")
    turn = stage.send("hi")
    stage.stream(shown)
    stage.commit(drafting.recover(stage.session))
    stage.finish(draft)
    assert (stage.replies(), turn.status) == ([shown + rest], "answered")


def test_lowering_the_level_cuts_the_stream_and_holds_the_rest():
    stage = Stage(backend="pi")
    stage.send("hi")
    stage.stream("one")
    stage.set(level="review")
    stage.stream("one two")
    stage.finish("one two three")
    assert stage.replies() == ["one"]
    stage.do(c.Approve, turn=1)
    assert stage.replies() == ["one two three"]


def test_raising_the_level_sends_a_waiting_draft():
    stage = Stage(backend="pi", level="review")
    turn = stage.send("hi")
    stage.finish("draft")
    stage.set(level="auto")
    assert (stage.replies(), turn.decision, turn.level) == (["draft"], "automatic", "review")


def test_switching_backend_mid_turn_hands_the_turn_over():
    stage = Stage(backend="pi")
    turn = stage.send("hi")
    stage.set(backend="claude")
    stage.finish("from claude")
    assert (turn.backend, turn.source) == ("pi", "claude")
    assert [attempt.status for attempt in turn.attempts] == ["cancelled", "ready"]


def test_the_next_turn_is_not_drafted_while_a_draft_waits():
    stage = Stage(backend="pi", level="review")
    stage.send("one")
    second = stage.send("two")
    stage.finish("draft")
    assert stage.session.work is None
    stage.do(c.Approve, turn=1)
    assert stage.session.work.turn is second


def test_a_failed_turn_stays_with_the_operator_and_holds_up_no_other():
    stage = Stage(backend="pi")
    first = stage.send("one")
    stage.fail()
    stage.send("two")
    stage.finish("second answer")
    assert (first.status, stage.session.work, stage.replies()) == ("open", None, ["second answer"])
    stage.do(c.Reject, turn=1)
    assert stage.session.work.turn is first


def test_an_empty_draft_is_a_failure():
    stage = Stage(backend="pi")
    turn = stage.send("hi")
    stage.finish(" \n")
    assert "empty" in turn.attempt("failed").reason


def test_a_merge_covers_only_the_turns_that_the_operator_saw():
    stage = Stage()
    turns = [stage.send(text) for text in "abc"]
    stage.do(c.Reply, text="both", turn=2, merge=True)
    assert [turn.status for turn in turns] == ["merged", "answered", "open"]


def test_a_second_reply_to_one_turn_is_refused():
    stage = Stage()
    stage.send("hi")
    stage.do(c.Reply, text="one", turn=1)
    with pytest.raises(OzError, match="already answered"):
        stage.do(c.Reply, text="two", turn=1)


def test_an_agent_is_told_what_it_missed_and_what_was_really_shown():
    stage = Stage()
    for text in "abc":
        stage.send(text)
        stage.do(c.Reply, text=text.upper())
    prompt, told = prompt_for(stage.session, stage.send("d"), Memory({2: "B", 3: "its draft"}, last=3))
    assert prompt.missed == (Exchange("a", "A"), Exchange("c", "C", seen=True))
    assert told == {1: "A", 3: "C"}


def test_a_long_history_is_cut_from_its_start():
    stage = Stage()
    for letter in "abc":
        stage.send(letter * (MAX_MISSED // 3))
        stage.do(c.Reply, text="ok")
    prompt, _ = prompt_for(stage.session, stage.send("d"), Memory())
    assert [each.prompt[0] for each in prompt.missed] == ["b", "c"]
