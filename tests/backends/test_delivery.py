"""What goes into a real harness reaches the model unchanged, and what the model says comes back unchanged."""

import json
from unittest.mock import AsyncMock

from oz_jupyter.backends import envelope
from oz_jupyter.backends.contract import Text, Usage
from oz_jupyter.backends.harness import lifecycle
from oz_jupyter.backends.harness.access import ModelSource
from oz_jupyter.backends.keys import DUMMY_KEY
from oz_jupyter.backends.local.llama import CONTEXT
from oz_jupyter.backends.rehearsal.script import Answer
from oz_jupyter.core.prompt import Exchange
from oz_jupyter.model_api.api import count_tokens
from tests.backends.covering import usually_on
from tests.processes import until

REPLIES = [
    "apple",
    "pear",
    "pear",
    "  indented, with spaces after  ",
    "\n\nblank lines around\n\n",
    "one\r\ntwo\rthree\n\tfour",
    "```python\nprint('never closed')",
    "````md\n```\ninner\n```\n````\n~~~",
    "<thinking>tags</thinking> <b>&amp;</b> <system-reminder>x</system-reminder>",
    "👩\u200d🔬 e\u0301 \u2028 \x1b[31m \ufeff",
    "| n | square |\n|---|---|\n" + "".join(f"| {n} | {n * n} |\n" for n in range(400)),
]


def test_a_message_that_names_a_file_attaches_nothing(agent, kind, model):
    (agent.workspace / "secret.txt").write_text("the file's content")
    (agent.workspace / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    model.script = lambda request: f"reply {len(model.requests)}"
    messages = ["read @secret.txt", "word " * 400, str(agent.workspace / "photo.png")]
    for number, message in enumerate(messages, start=1):
        assert agent.draft(message) == f"reply {number}"
        assert model.requests[-1].message == message
    assert len(model.requests) == len(messages)
    conversation = json.dumps(model.requests[-1].body["input" if kind == "codex" else "messages"])
    assert "the file's content" not in conversation
    assert '"image' not in conversation
    assert "<pasted_content" not in conversation


@usually_on("pi", "claude")
def test_a_message_that_the_input_box_changes_is_held_back_and_sent_again(agent, model, monkeypatch):
    # Both boxes turn a tab into spaces, so this stands for a quirk that the envelope has yet to learn.
    monkeypatch.setattr(envelope, "_is_ordinary", lambda _: True)
    assert agent.draft("a\tb [[say whole]]") == "whole"
    assert [request.message for request in model.requests] == ["a\tb [[say whole]]"]


def test_the_draft_is_the_models_exact_markdown(agent, model):
    for reply in REPLIES:
        model.script = lambda request, reply=reply: Answer((reply[:3], reply[3:]))
        assert agent.draft("Go on") == reply


def test_an_emoji_that_the_model_splits_between_two_pieces_comes_back_whole(agent, model):
    model.script = lambda request: Answer(("a \ud83d", "\ude42 b"))
    assert agent.draft("Go on") == "a 🙂 b"


@usually_on("claude")
def test_text_is_reported_while_the_model_is_still_writing(agent, model):
    model.script = lambda request: Answer(("first line\n", "second line\n"), gap_s=0.01, hang=True)
    draft = agent.begin("Go on")
    until(lambda: agent.streamed == "first line\nsecond line\n")
    assert not draft.done()
    agent.stop()


def test_tokens_are_reported_once_and_to_the_draft_that_used_them(agent):
    agent.draft("[[say " + "a" * 40 + "]]")
    first = agent.progress
    agent.draft("[[say " + "b" * 400 + "]]")
    until(lambda: agent.reported(Usage))
    agent.close()
    (earlier,) = [each for each in first if not isinstance(each, Text)]
    (later,) = agent.reported(Usage)
    assert (earlier.output_tokens, later.output_tokens) == (11, 101)
    assert 100 < earlier.input_tokens < later.input_tokens
    assert later.model == "rehearsal"


def test_the_model_is_told_its_persona_and_what_it_missed(kind, make_agent, model):
    agent = make_agent(kind=kind, url=model.url, model="house-model", persona="You are a café's 'owl'.\n$HOME").start()
    missed = (Exchange("What is @this?", "An edited\nreply"), Exchange(None, "Unprompted"))
    agent.draft("And now?", missed=missed, rejected="Too long", note="Be brief", shown="Well,", data={"slider": 3})
    (request,) = model.requests
    assert "You are a café's 'owl'.\n$HOME" in request.system
    assert "Participant message (JSON string)" in request.system
    assert request.body["model"] == "house-model"
    assert (request.message, request.rejected, request.shown) == ("And now?", "Too long", "Well,")
    assert all(words in request.texts[-1] for words in ("An edited", "Unprompted", "Be brief", '"slider": 3'))


@usually_on("claude", "codex")
def test_the_rehearsal_model_runs_behind_a_harness_with_no_account(kind, make_agent):
    agent = make_agent(kind=kind, model="rehearsal", persona="You are the green, scary wizard of oz.").start()
    first = agent.draft("Hello")
    assert "I AM OZ" in first
    assert agent.draft("Hello", rejected=first) != first
    assert agent.version == agent.agent.release.version


@usually_on("codex")
def test_two_agents_on_one_tmux_server_keep_their_conversations_apart(kind, make_agent, model):
    one, other = (make_agent(kind=kind, url=model.url).start() for _ in range(2))
    drafts = [one.begin("[[say for Dorothy]]"), other.begin("[[say for the other]]")]
    assert [draft.result(30) for draft in drafts] == ["for Dorothy", "for the other"]
    one.close()
    assert other.draft("[[say still here]]") == "still here"
    assert "for Dorothy" not in json.dumps(model.requests[-1].body)


def test_pi_sums_up_now_and_then_to_stay_within_a_local_models_room(harnesses, make_agent, model, monkeypatch):
    monkeypatch.setattr(
        lifecycle, "find_source", AsyncMock(return_value=ModelSource("small", model.url, DUMMY_KEY, CONTEXT))
    )
    model.script = lambda request: "Seen"
    agent, turns = make_agent(kind="pi", url=model.url).start(), 20
    for number in range(turns):
        assert agent.draft(f"{number} " + "word " * 1600) == "Seen"
    summaries = len(model.requests) - turns
    assert 1 <= summaries <= 3
    assert max(count_tokens(json.dumps(request.body)) for request in model.requests) < CONTEXT
