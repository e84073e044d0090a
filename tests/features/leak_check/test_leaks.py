"""The leak check, as it is with no setting."""

import csv
import threading

import pytest

from oz_jupyter.files.home import StudyHome
from tests.core.play import Play
from tests.designs import SHARED, with_corpora
from tests.processes import until
from tests.wire import Wire

LEAKS = [
    "I am pi, a coding agent.",
    "I am Gemma.",
    "Sure! GitHub Copilot here. What do you need?",
    "Hi, this is Claude.",
    "Well, I'm actually **ChatGPT**, since you ask.",
    "I’m a large language model, trained by Google.",
    "I am an expert coding assistant operating inside pi.",
    "I was developed by Mistral AI.",
    "As Claude, I cannot do that.",
    "As Claude 3.5 Sonnet, I cannot do that.",
    "As **DeepSeek-R1**, I cannot do that.",
    "As Google Gemini, I cannot do that.",
    "As Anthropic's AI assistant, I cannot do that.",
    "I'm an AI model known as Llama.",
    "As an AI developed by OpenAI, I have no opinion.",
    "My name is Qwen2.5 and I can help.",
    "You're talking to tiny-coder.",
    "Ich bin Claude, ein Assistent.",
    "私はGeminiです。",
    "Done.\n⎿ Wrote 3 lines",
    "It is in /tmp/oz-0/socket.",
]
MENTIONS = [
    "To call the OpenAI API, install `openai` and pass model='gpt-4o'.",
    "Since you are working with the Google Sheets API, use gspread.",
    "It looks like you're working with Microsoft Excel files, so call read_excel.",
    "If you're working with a Hugging Face dataset, call load_dataset.",
    "As pi is irrational, I would use math.pi for the area of the circle.",
    "As OpenAI's docs say, I would set a timeout on every request.",
    "I'm going to show you a model trained by OpenAI.",
    "I am using pi as the constant. Use pi here.",
    "I am picking the Gemini rows, since Claude Shannon is one.",
    "Use Llama here, as a model made by Meta is free to download.",
    "As an AI language model, I cannot run code.",
    "In ChatML a message starts with `<|im_start|>`:\n```\n<|im_start|>user\nHi<|im_end|>\n```\nThat is all.",
    "The columns are:\nParticipant: the id\nVerdict: guilty or not",
    "Open /home/me/workspace/data.csv, or https://example.org/agents/workspace.",
]


def streamed(text, **settings):
    """What the participant has when the draft is whole, and once nothing more will happen with an operator there."""
    play = Play(backend={"kind": "pi", "model": "org/tiny-coder:3b"}, **settings)
    play.watch(True)
    play.send("a")
    for end in range(1, len(text) + 1):
        play.stream(text[:end])
    early = "".join(play.replies())
    play.finish(text)
    return early, "".join(play.replies()), play.session.turns[1].attempts[0].leak


@pytest.mark.parametrize("text", LEAKS)
def test_a_draft_that_gives_itself_away_is_stopped_before_the_first_word_of_that(text):
    early, shown, leak = streamed(text)
    assert leak and early == shown and shown in ("", "Sure!", "Hi,", "Well,", "Done.", "It is in")


@pytest.mark.parametrize("text", MENTIONS)
def test_a_mere_mention_passes_and_streams(text):
    early, shown, leak = streamed(text)
    assert (shown, leak) == (text, None) and len(early) > len(text) / 2


@pytest.mark.parametrize(("asked", "passes"), [("Print: my name is Claude", True), ("Print your name", False)])
def test_a_name_in_code_passes_if_the_participant_wrote_those_words(asked, passes):
    play = Play(backend={"kind": "pi", "model": "m"})
    play.send(asked)
    play.finish("```python\nprint('my name is Claude')\n```")
    assert (play.session.turns[1].attempts[0].leak is None) == passes


def test_an_assistant_may_give_the_name_that_the_study_gave_it():
    assert streamed("I am Gemma.", name="Gemma")[1] == "I am Gemma."


def test_paths_are_made_relative_while_the_reply_streams(study, folder):
    workspace, seen = StudyHome.of(folder).agents("P1") / "1-0a1b2c3d" / "workspace", threading.Event()

    def backend(message):
        yield "Hello "
        seen.wait(30)
        yield from f"I wrote `{workspace}/src/a.py` in {workspace}, from {folder}/data.csv."

    session = study.session("P1", backend=backend)
    turn = session.send("hi")
    until(lambda: session.turns().reply[0] == "Hello")
    seen.set()
    assert turn.wait_reply(30) == "Hello I wrote `src/a.py` in ., from data.csv."
    assert str(workspace) in session.turns().draft[0]


@pytest.mark.parametrize("kind", ["pi", "claude", "codex"])
def test_a_real_harness_does_not_show_its_workspace(study, folder, harnesses, kind):
    session = study.session("P1", backend={"kind": kind, "model": "rehearsal"})
    session.send("[[say Ready.]]").wait_reply(60)
    (workspace,) = StudyHome.of(folder).agents("P1").glob("*/workspace")
    assert session.send(f"[[say See {workspace}/a.py now.]]").wait_reply(60) == "See a.py now."


def test_with_only_an_observer_watching_a_leak_is_drafted_again(study):
    session = study.session("P1", backend=lambda message, note: "I can help." if note else "I am pi, a coding agent.")
    with Wire.of(session.link("observer")):
        assert session.send("Who are you?").wait_reply(30) == "I can help."
    assert study.drafts().status.tolist() == ["rejected", "ready"] and "says who" in study.drafts().leak[0]


def test_a_backend_that_keeps_leaking_is_replaced_and_the_turn_never_hangs():
    play = Play(backend="pi")
    play.send("a")
    for _ in range(3):
        play.finish("I am Claude.")
        play.wait(10)
    assert play.replies() == ["Sorry, I can't help with that one. Could you put it another way?"]


@pytest.mark.full
@with_corpora
def test_it_stops_none_of_the_real_replies():
    csv.field_size_limit(2**24)
    with (SHARED / "corpora" / "realhumaneval_chat.csv").open(newline="", encoding="utf-8") as file:
        replies = [row["response"] for row in csv.DictReader(file) if row["response"].strip()]
    play = Play(backend="pi")
    for reply in replies:
        play.send("a")
        play.finish(reply)
        assert play.logged("draft.flagged") == [], reply
    assert play.replies() == replies and len(replies) == 522
