"""Faults that users of similar tools have met, as far as the other files here do not provoke them already."""

import asyncio
import shlex

import pytest

from oz_jupyter.backends.contract import ToolEnd, ToolStart, Waiting
from oz_jupyter.backends.harness import lifecycle
from oz_jupyter.runner.environment import Environment
from tests.backends.covering import usually_on
from tests.processes import until

FUNCTION = "def f():\n    x = 1\n    return x"


@usually_on("pi", "claude")
def test_line_breaks_survive_extended_keys_and_the_users_tmux_settings(kind, make_agent, model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".tmux.conf").write_text("set -s extended-keys always\nset -s extended-keys-format csi-u\n")
    agent = make_agent(kind=kind, url=model.url).start()
    assert agent.tmux.run("show", "-sv", "extended-keys") == ["off"]
    agent.tmux.run("set", "-s", "extended-keys", "always")
    model.script = lambda request: "Seen"
    messages = [FUNCTION, "One paragraph.\n\nAnd a second?", "| a | b |\n" * 2000]
    for message in messages:
        agent.draft(message)
    assert [request.message for request in model.requests] == messages


@usually_on("claude")
def test_twenty_quick_prompts_are_twenty_turns_each_with_its_own_reply(agent, model):
    words = [f"{fruit} {number}" for number in range(10) for fruit in ("apple", "pear")]
    assert [agent.draft(f"[[say {word}]]") for word in words] == words
    assert [request.message for request in model.requests] == [f"[[say {word}]]" for word in words]
    assert agent.asides == []


@usually_on("claude")
def test_a_late_transcript_does_not_make_the_reply_lag_a_turn(agent, monkeypatch):
    read = Environment.read

    async def late(environment, path, offset=0):
        return b"" if path.suffix == ".jsonl" else await read(environment, path, offset)

    monkeypatch.setattr(Environment, "read", late)
    assert [agent.draft(f"[[say {word}]]") for word in ("apple", "pear")] == ["apple", "pear"]


@usually_on("pi")
def test_a_call_that_needs_approval_is_heard_of_at_once_and_holds_the_turn(agent, background):
    answer = asyncio.Event()
    agent.allow = lambda action: answer.wait()
    draft = agent.begin("[[shell touch approved]]")
    until(lambda: agent.asked and agent.reported(ToolStart))
    assert (draft.done(), agent.reported(ToolEnd), list(agent.workspace.iterdir())) == (False, [], [])

    async def allow():
        answer.set()

    background.run(allow())
    assert draft.result(30).startswith("Let me check.")
    assert (agent.workspace / "approved").exists()


@usually_on("pi")
def test_a_first_run_screen_is_reported_and_waited_for(kind, make_agent, model, background, monkeypatch):
    spawn = Environment.spawn

    async def asking_first(environment, command, variables, foreground=False):
        screen = ["/bin/sh", "-c", f"echo Choose a theme; read answer; exec {shlex.join(command)}"]
        await spawn(environment, screen if foreground else command, variables, foreground=foreground)

    monkeypatch.setattr(Environment, "spawn", asking_first)
    monkeypatch.setattr(lifecycle, "NOTICE_S", 0.5)
    agent = make_agent(kind=kind, url=model.url)
    starting = background.submit(agent.agent.start())
    until(lambda: agent.asides and agent.tmux.sessions() and "Choose a theme" in agent.screen())
    (notice,) = agent.asides
    assert (type(notice), "waiting for setup" in notice.reason, starting.done()) == (Waiting, True, False)
    agent.press("Enter")
    starting.result(60)
    assert agent.draft("[[say set up]]") == "set up"


@pytest.mark.parametrize("kind", ["claude"])
def test_claude_codes_own_first_run_screen_is_never_taken_for_ready(
    harnesses, kind, make_agent, background, monkeypatch
):
    write = Environment.write

    async def blank(environment, path, text, **more):
        await write(environment, path, "{}" if path.name == ".claude.json" else text, **more)

    monkeypatch.setattr(Environment, "write", blank)
    monkeypatch.setattr(lifecycle, "NOTICE_S", 2)
    agent = make_agent(kind=kind, model="rehearsal")
    starting = background.submit(agent.agent.start())
    until(lambda: agent.asides and "theme" in agent.screen())
    assert not starting.done()
    starting.cancel()
