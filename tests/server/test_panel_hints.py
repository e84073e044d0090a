"""What the server tells the operator's panel, so that the panel repeats none of its rules."""

import threading

import pytest

from tests.processes import until
from tests.wire import Wire

SHOWN = "Try:\n```python\nx = so"


def test_a_slot_has_single_braces_in_prose_and_double_ones_in_code(study):
    text = "👋 {naïve}, `{a}` or `{{b}}`:\n```python\nf'{c}' + {{d}}\n```\n{ e } {{f}} ```{g}"
    with Wire.of(study.session("P01", canned=[text]).link("operator")) as operator:
        [canned] = operator.first["toolkit"]["canned"]
    assert [text[slot["start"] : slot["end"]] for slot in canned["slots"]] == ["{naïve}", "{{b}}", "{{d}}", "{{f}}"]


def test_only_the_leak_checks_refusal_has_a_cause(study):
    with Wire.of(study.session("P01").link("operator")) as operator:
        assert operator.ask("reply", text="I am Claude Code.", checked=True)["cause"] == "leak"
        assert "cause" not in operator.ask("approve", turn=7)


@pytest.fixture
def cut_short(study):
    """A turn of which SHOWN has streamed, with a new draft that repeats its end, and the operator's panel."""
    seen = threading.Event()

    def backend(text):
        if seen.is_set():
            yield "```python\nx = sorted(y)"
        else:
            yield SHOWN
            seen.wait(30)
            raise RuntimeError("cut short")

    session = study.session("P01", backend=backend, leak_check=False)
    turn = session.send("How?")
    until(lambda: "reply.streamed" in study.events().kind.tolist())
    seen.set()
    until(lambda: "draft.failed" in study.events().kind.tolist())
    session.set(level="review")
    turn.reject()
    turn.wait_draft(30)
    with Wire.of(session.link("operator")) as operator:
        yield session, turn, operator


def test_a_turn_says_how_the_operators_own_words_will_join_the_shown_text(cut_short):
    session, turn, operator = cut_short
    assert operator.first["turns"][0]["separator"] == "\n```\n\n"
    session.reply("No.")
    assert turn.wait_reply(30) == SHOWN + "\n```\n\nNo."


@pytest.mark.parametrize(("rest", "decision"), [("rted(y)", "approved"), ("me(y)", "edited"), ("\nx = so", "edited")])
def test_a_draft_is_offered_as_the_whole_reply_and_an_edit_of_it_goes_out_as_it_reads(cut_short, rest, decision):
    session, turn, operator = cut_short
    assert operator.first["turns"][0]["attempts"][-1]["draft"] == SHOWN + "rted(y)"
    operator.ask("approve", turn=1, text=SHOWN + rest)
    assert (turn.wait_reply(30), session.turns().decision.item()) == (SHOWN + rest, decision)
