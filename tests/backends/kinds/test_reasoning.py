"""A model's reasoning never reaches the participant, however it comes."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oz_jupyter as oz
from oz_jupyter.backends.rehearsal.script import Answer
from oz_jupyter.core.rules.reasoning import ReasoningFilter, without_reasoning
from tests.fuzz.inputs import fuzz
from tests.processes import until
from tests.wire import Wire

CASES = {
    "<think>plant a bug</think>\n\nHello": "Hello",
    "\n<Thinking>plant `a` ``` bug</Thinking> Hello": "Hello",
    "<|begin_of_thought|>plant a bug<|end_of_thought|>Hello": "Hello",
    "<|START_THINKING|>plant a bug<|END_THINKING|>Hello": "Hello",
    "[THINK]plant a bug[/THINK]Hello": "Hello",
    "<|channel|>analysis<|message|>plant<|end|><|start|>assistant<|channel|>final<|message|>Hello": "Hello",
    "<think>Is it `</think>`? Then plant a bug</think>Hello": "Hello",
    "Let me look.\n\n<think>plant a bug</think>\n\nHello": "Let me look.\n\nHello",
    "Hello\n<think>plant a bug": "Hello",
    "<think>plant</think>\n    return 1": "    return 1",
    "Okay, so I plant a bug.\n</think>\n\nHello": "Hello",
    "I must plant</think>Looking.\n\nNow plant it</think>Hello": "Hello",
}
WHOLE = [
    "Models write `<think>…</think>` first, and ``a ` </think>`` too.",
    "Strip it:\n```python\nre.sub(r'<think>.*</think>', '', x) + </think>\n```\nDone.",
    "Like this:\n\n    <think>x</think>\n\nDone.",
    'reply.split("</think>")[-1]',
    "It writes a <think> tag first.",
    "The reasoning ends with </think> and the answer follows, so cut at </think>.",
    "If a < b, see [this] and <thin",
]


def streamed(pieces):
    passing = ReasoningFilter("plain")
    return "".join(passing.add(piece) for piece in pieces)


@fuzz(300)
@given(st.sampled_from([*CASES, *WHOLE]), st.lists(st.integers(0, 80)))
def test_what_is_streamed_is_the_start_of_the_reply_wherever_the_text_is_divided(text, places):
    reply = CASES.get(text, text)
    assert without_reasoning(text) == reply
    for pieces in (text, [text[start:end] for start, end in pairwise([0, *sorted(places), None])]):
        assert reply.startswith(streamed(pieces).rstrip())


@pytest.mark.parametrize("kind", ["openai", "anthropic", "pi", "claude", "codex"])
@pytest.mark.usually("openai", "anthropic")
def test_no_frame_of_the_participants_holds_reasoning(harnesses, study, model, kind):
    replies = {
        "Split": ("<thi", "nk>Now to plant", " a bug\n</th", "ink>\n\nHel", "lo"),
        "Lone": ("I must plant", " a bug\n", "</think>", "\n\nHello"),
        "Code": ("Use `<thi", "nk>` and `</think>`."),
    }
    model.script = lambda request: Answer(replies.get(request.message, ("Hello",)), gap_s=0.1)
    session = study.session("P01", backend={"kind": kind, "url": model.url, "model": "m"}, level="auto")
    with Wire.of(session.link()) as participant:
        got = [session.send(message).wait_reply(60) for message in replies]
        participant.catch_up()
        assert got == ["Hello", "Hello", "Use `<think>` and `</think>`."]
        assert "plant" not in "".join(participant.raw)


IN_THOUGHT = Answer(("A bug to plant", " here", "</think>", "Hello"), gap_s=0.1)
PLAIN = Answer(("Hello", " there", " again"), gap_s=0.1)


def streams(study, name, backend):
    """Whether any of a new session's first reply is shown before it is whole."""
    assert study.session(name, backend=backend, level="auto").send("Hi").wait_reply(60).startswith("Hello")
    return not study.events().query("kind == 'reply.streamed' and session == @name").empty


@pytest.mark.parametrize("kind", ["openai", "anthropic", "pi", "claude", "codex"])
def test_even_the_first_reply_of_a_model_that_begins_in_mid_thought_shows_no_reasoning(harnesses, study, model, kind):
    model.script = lambda request: IN_THOUGHT
    session = study.session("P01", backend={"kind": kind, "url": model.url, "model": "gpt-4"}, level="auto")
    with Wire.of(session.link()) as participant:
        assert [session.send("Hi").wait_reply(60) for _ in range(2)] == ["Hello"] * 2
        participant.catch_up()
        assert "plant" not in "".join(participant.raw)


@pytest.mark.parametrize("named", [{"model": "m"}, {}])
def test_a_model_streams_once_a_whole_reply_has_shown_that_it_is_plain(study, model, named):
    model.script = lambda request: PLAIN
    backend = {"kind": "openai", "url": model.url, **named}
    assert [streams(study, name, backend) for name in ("P01", "P02")] == [False, True]
    assert not streams(study, "P03", {**backend, "model": "another"})
    assert not streams(study, "P04", {**backend, "options": {"chat_template_kwargs": {"enable_thinking": True}}})


def test_what_a_model_has_shown_outlasts_a_restart_and_a_plain_reply(tmp_path, model):
    plain, thinker = ({"kind": "openai", "url": model.url, "model": name} for name in ("plain", "thinker"))
    with oz.Study(tmp_path / "study") as study:
        for name, backend, answer in [("P01", plain, PLAIN), ("P02", thinker, IN_THOUGHT), ("P03", thinker, PLAIN)]:
            model.script = lambda request, answer=answer: answer
            assert not streams(study, name, backend)
    with oz.Study(tmp_path / "study") as study:
        assert [streams(study, "P04", plain), streams(study, "P05", thinker)] == [True, False]


def test_the_reply_after_the_reasoning_still_streams(study, model):
    model.script = lambda request: Answer(("<think>plant</think>", "Hello there"), hang=True)
    session = study.session("P01", backend={"kind": "openai", "url": model.url, "model": "m"}, level="auto")
    session.send("Hi")
    assert until(lambda: study.events().query("kind == 'reply.streamed'").data.tolist())[0]["text"].startswith("Hello")


def test_a_functions_reasoning_is_kept_from_replies_and_reruns(study):
    def whole(text):
        return "A bug to plant</think>Hello"

    def pieces(text):
        yield from "<think>plant</think>Hello"

    for name, backend in [("P01", whole), ("P02", pieces)]:
        assert study.session(name, backend=backend).send("Hi").wait_reply(30) == "Hello"
    assert study.rerun(whole).draft.tolist() == ["Hello"] * 2
