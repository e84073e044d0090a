"""An agent keeps its conversation through whatever ends it, or says that it has not."""

import json
import signal

import pytest

from oz_jupyter.backends.contract import AgentGoneError
from oz_jupyter.core.tools import Tool
from tests.backends.driver import Sleeper, always, ended
from tests.backends.orphan import doomed_engine
from tests.processes import until

PRICE = Tool(name="price", description="What it costs.", parameters={"type": "object", "properties": {}})


def transcript(agent):
    paths = agent.folder.rglob(f"*{agent.agent._conversation.id}.jsonl")
    return next(paths, None)


def say(agent, words):
    """And wait until the harness has saved it."""
    assert agent.draft(f"[[say {words}]]") == words
    until(lambda: transcript(agent) and agent.agent._conversation.is_in(transcript(agent).read_bytes()))


def remembered(model):
    return json.dumps(model.requests[-1].body)


def test_a_conversation_is_resumed_after_a_close_a_kill_and_a_killed_tmux_server(agent, model):
    assert agent.agent.origin == "new"
    agent.draft("[[say before closing]]")
    agent.close()
    assert agent.restart(persona="You are now an owl.").agent.origin == "resumed"
    say(agent, "before the kill")
    assert "You are now an owl." in model.requests[-1].system

    agent.begin("[[slow 600]]")
    until(lambda: agent.streamed)
    agent.program.kill()
    agent.close()
    assert agent.restart().agent.origin == "resumed"
    say(agent, "before tmux went")

    agent.allow, sleeper = always, Sleeper()
    agent.shell(sleeper.detached)
    say(agent, "last")
    processes = agent.family
    processes[0].parent().send_signal(signal.SIGKILL)
    until(lambda: agent.gone and ended(processes) and not sleeper.running())
    agent.close()
    assert agent.restart().agent.origin == "resumed"
    model.requests.clear()
    assert agent.draft("[[say here]]") == "here"
    assert len(model.requests) == 1
    assert all(words in remembered(model) for words in ("before closing", "before the kill", "before tmux went"))


@pytest.mark.full
def test_a_conversation_that_lacks_its_last_turn_or_does_not_load_is_replaced(agent, model, monkeypatch):
    say(agent, "one")
    earlier = transcript(agent).read_bytes()
    say(agent, "two")
    agent.close()
    transcript(agent).write_bytes(earlier)
    assert agent.restart().agent.origin == "new"
    say(agent, "three")
    assert "[[say one]]" not in remembered(model)
    agent.close()

    prepare = type(agent.agent)._prepare

    async def fails_to_resume(self, instructions):
        arguments, variables = await prepare(self, instructions)
        return (["--version"] if self.origin == "resumed" else arguments), variables

    monkeypatch.setattr(type(agent.agent), "_prepare", fails_to_resume)
    assert agent.restart().agent.origin == "new"
    assert agent.draft("[[say four]]") == "four"
    assert agent.gone == []


@pytest.mark.full
def test_an_agent_that_outlived_oz_is_halted_and_adopted_with_its_tools(kind, make_agent, model):
    agent = make_agent(kind=kind, url=model.url, tools=[PRICE], functions={"price": lambda: "7 €"})
    with doomed_engine(agent, "[[say first words]]", "[[slow 600]]"):
        until(lambda: len(model.requests) == 2 and "line 2" in agent.screen())
    program = agent.program
    agent.tmux.run("split-window", "-t", agent.pane, "cat")
    assert agent.start().agent.origin == "adopted"
    assert (agent.program, agent.version) == (program, agent.agent.release.version)
    assert "7 €" in agent.draft("[[tool price]]")
    assert "first words" in remembered(model)
    program.kill()
    assert "SIGKILL" in until(lambda: agent.gone)[0]


@pytest.mark.parametrize("change", ["persona", "folder"])
@pytest.mark.full
def test_an_agent_that_was_started_for_something_else_is_not_adopted(harnesses, make_agent, model, change, tmp_path):
    agent = make_agent(kind="pi", url=model.url)
    with doomed_engine(agent, "[[say first words]]", "[[hang]]"):
        until(lambda: len(model.requests) == 2)
    processes = agent.family
    (tmp_path / "other").mkdir()
    agent.restart(**{change: {"persona": "An owl.", "folder": tmp_path / "other"}[change]})
    assert agent.agent.origin == {"persona": "resumed", "folder": "new"}[change]
    until(lambda: ended(processes))
    agent.draft("Hello")
    assert ("first words" in remembered(model)) == (change == "persona")


@pytest.mark.full
def test_a_start_that_fails_early_still_ends_the_agent_that_outlived_oz(harnesses, make_agent, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", "dummy")
    agent = make_agent(kind="pi", url=model.url, key_env="MY_KEY")
    with doomed_engine(agent, "[[hang]]"):
        until(lambda: model.requests)
    processes = agent.family
    monkeypatch.delenv("MY_KEY")
    with pytest.raises(AgentGoneError, match="MY_KEY"):
        agent.start()
    agent.close()
    until(lambda: ended(processes))
