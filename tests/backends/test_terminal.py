"""Programs that know nothing of Oz but its `oz` command, in a real terminal."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from mcp import Client

import oz_jupyter as oz
from oz_jupyter.backends.contract import AgentGoneError, BackendError, Text, TypedReply
from oz_jupyter.backends.harness.terminal import agent as terminal
from oz_jupyter.core.prompt import Exchange
from oz_jupyter.core.tools import Tool
from tests.backends.orphan import doomed_engine
from tests.processes import until

AGENT = Path(__file__).with_name("terminal_agent.py")
PRICE = Tool(name="price", description="What it costs.", parameters={"properties": {"item": {"type": "string"}}})
SHOP = {"tools": [PRICE], "functions": {"price": lambda item: f"{item}: 7 €"}}
KEY = "dummy-key-0123456789abcdefghij"

# A full-screen program that starts slowly, and takes an Enter within 120 ms of other input for a new line.
HASTY = r"""
import os, subprocess, sys, termios, time, tty
print("Loading", flush=True)
time.sleep(0.5)
tty.setraw(0, termios.TCSAFLUSH)
print("> ", end="", flush=True)
box, last = b"", 0
while key := os.read(0, 1):
    if key == b"\r" and time.monotonic() - last > 0.12:
        subprocess.run(["oz", "reply", box.decode().rpartition("Participant: ")[2]])
        box = b""
    else:
        box += key
    last = time.monotonic()
    os.write(1, key.replace(b"\r", b"\r\n> "))
"""


@pytest.fixture
def shell(make_agent):
    """Starts a shell script that runs `body` for each line that it reads."""

    def start(body, first="", **more):
        script = f"{first}\noz ready\nwhile :; do read -r line || continue\n{body}\ndone"
        return make_agent(kind="terminal", command=("sh", "-c", script), **more).start()

    return start


def test_the_documented_example_answers_a_participant(folder):
    page = (Path(__file__).parents[2] / "docs" / "terminal.md").read_text()
    folder.mkdir(exist_ok=True)
    for name, language in (("agent.sh", "sh"), ("study.toml", "toml")):
        (folder / name).write_text(re.search(rf"```{language}\n(.*?)```", page, re.S)[1])
    with oz.Study(folder) as study:
        assert study.session("P01").send("!ls; $HOME\n\té").wait_reply(60) == "You said: !ls; $HOME\n\té"


def test_a_script_that_reads_lines_gets_each_message_whole_and_its_instructions_once(shell):
    agent = shell('printf %s "$line" > line; oz message --json | oz reply', 'cp "$OZ_PERSONA" persona', persona="Owl")
    for number, message in enumerate(["plt.show();", "\x03\x04\x1b[201~\r", "word " * 10_000 + "🙂"], start=1):
        assert json.loads(agent.draft(message)) == {"number": number, "text": message}
        line = (agent.workspace / "line").read_text()
        assert line.startswith(f"Message {number}. ")
        assert ("oz reply --to" in line and "Owl" in line) == (number == 1)
    assert line.endswith("word " * 10_000 + "🙂")
    assert (agent.workspace / "persona").read_text() == "Owl"
    told = json.loads(agent.draft("And now?", missed=(Exchange("Before", "Edited"),), data={"slider": 3}))
    assert (told["earlier"], told["data"]) == ([{"participant": "Before", "you": "Edited"}], {"slider": 3})


@pytest.mark.full
def test_twenty_prompts_are_twenty_submissions_to_a_program_that_mistakes_a_quick_enter(make_agent):
    agent = make_agent(kind="terminal", command=(sys.executable, "-c", HASTY)).start()
    assert [agent.draft(f"prompt {number}") for number in range(20)] == [f"prompt {number}" for number in range(20)]


def test_an_agent_with_a_model_streams_calls_tools_fails_and_stops(make_agent, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    agent = make_agent(kind="terminal", command=("./agent.py",), url=model.url, key_env="MY_KEY", model="m", **SHOP)
    shutil.copy(AGENT, agent.setup.study / "agent.py")
    agent.start()
    assert agent.draft("[[slow 3]]") == "line 1\nline 2\nline 3"
    assert len(agent.reported(Text)) == 3
    assert (model.requests[0].key, model.requests[0].body["model"]) == (KEY, "m")
    assert "tea: 7 €" in agent.draft('[[tool price {"item": "tea"}]]')
    with pytest.raises(BackendError, match=r"(?s)agent.py could not answer: 429.*usage limit") as raised:
        agent.draft("[[fail 429]]")
    assert not isinstance(raised.value, AgentGoneError)
    agent.begin("[[slow 600]]")
    until(lambda: agent.streamed)
    agent.stop()
    assert agent.draft("[[say  next\n]]") == " next\n"


def test_an_agent_works_and_stops_in_every_place(place, make_agent, model):
    agent = make_agent(kind="terminal", command=("python3", "./agent.py"), url=model.url, runs_in=place, **SHOP)
    shutil.copy(AGENT, agent.setup.study / "agent.py")
    agent.start()
    assert "tea: 7 €" in agent.draft("long " * 2000 + '[[tool price {"item": "tea"}]]')
    agent.begin("[[slow 600]]")
    until(lambda: agent.streamed)
    agent.stop()
    assert agent.draft("[[say next]]") == "next"


def test_a_late_answer_that_names_its_message_is_never_the_next_draft(shell, monkeypatch):
    monkeypatch.setattr(terminal, "STOP_S", 0.1)
    body = """case $line in
        "Message 1."*) oz reply --to 1 --more "started";;
        *) oz reply --to 1 late || oz reply unnumbered || oz reply --to 2 "on time";; esac"""
    agent = shell(body, "trap '' INT")
    agent.begin("First")
    until(lambda: agent.streamed)
    agent.stop()
    assert agent.draft("Second") == "on time"
    assert agent.asides == [TypedReply("late")]


def test_a_program_that_numbers_nothing_is_kept_only_if_it_says_that_it_has_stopped(shell, monkeypatch):
    monkeypatch.setattr(terminal, "STOP_S", 1)
    body = 'case $line in *slow) oz reply --more "started";; *) oz reply "quick";; esac'
    willing, deaf = shell(body, "trap 'oz reply late' INT"), shell(body, "trap '' INT")
    for agent in (willing, deaf):
        agent.begin("slow")
        until(lambda agent=agent: agent.streamed)
    willing.stop()
    assert willing.draft("Next") == "quick"
    with pytest.raises(AgentGoneError, match="did not say that it had stopped"):
        deaf.stop()


def test_an_agent_can_answer_and_call_tools_over_mcp(shell, background):
    agent = shell("touch asked", 'printf %s "$OZ_MCP_URL" > url', **SHOP)
    draft = agent.begin("Hello")
    until((agent.workspace / "asked").exists)

    async def answer():
        async with Client((agent.workspace / "url").read_text()) as client:
            price = (await client.call_tool("price", {"item": "tea"})).content[0].text
            calls = [{"text": "no number"}, {"to": 1, "text": price, "more": True}, {"to": 1, "text": "!"}]
            return [(await client.call_tool("reply", call)).is_error for call in calls]

    assert background.run(answer()) == [True, False, False]
    assert draft.result(20) == "tea: 7 €!"


def test_a_mistaken_use_of_oz_fails_with_its_cure(shell):
    uses = ["oz replay", "oz reply --to x", "oz tool prize", "oz tool price '[1]'"]
    tries = "; ".join(f"{use} && echo accepted" for use in uses)
    said = shell(f"({tries}) 2>&1 | oz reply", **SHOP).draft("Hi")
    assert all(cure in said for cure in ("takes only these", "--to takes", "There are: price", "one JSON object"))
    assert "accepted" not in said


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        (("sh", "-c", "echo cannot load libfoo >&2; exit 3"), r"(?s)sh exited with code 3.*cannot load libfoo"),
        (("no-such-agent",), "not on the PATH"),
        (("sh", "./missing.sh"), "missing.sh, which is not a file"),
        (("./plain.py",), "chmod"),
    ],
)
def test_a_command_that_cannot_run_says_why(make_agent, command, problem):
    agent = make_agent(kind="terminal", command=command)
    (agent.setup.study / "plain.py").touch()
    with pytest.raises(AgentGoneError, match=problem):
        agent.start()


@pytest.mark.parametrize(("last", "origin"), [("[[say done]]", "adopted"), ("[[hang]]", "new")])
@pytest.mark.full
def test_only_an_idle_program_is_adopted_after_oz_is_killed(make_agent, model, last, origin):
    agent = make_agent(kind="terminal", command=(str(AGENT),), url=model.url)
    with doomed_engine(agent, "[[say first words]]", last):
        until(lambda: len(model.requests) == 2, 90)
        until(lambda: origin == "new" or '"last_words":"done"' in (agent.folder / "conversation.json").read_text())
    assert agent.start().agent.origin == origin
    assert agent.draft("[[say again]]") == "again"
    assert ("first words" in json.dumps(model.requests[-1].body)) == (origin == "adopted")
