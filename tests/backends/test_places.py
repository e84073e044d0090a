"""Real harnesses in a real sandbox, container and ssh host."""

import json
import os
import socket
from pathlib import Path

import psutil
import pytest

from oz_jupyter.backends.contract import ToolEnd
from oz_jupyter.backends.registry import clear_agents
from oz_jupyter.core.settings.places import Place
from oz_jupyter.core.tools import Tool
from oz_jupyter.runner.places.ssh import erase_remote
from tests.backends.covering import usually_in
from tests.backends.driver import Sleeper, always, ended
from tests.backends.orphan import doomed_engine
from tests.backends.places import containers
from tests.processes import until

pytestmark = pytest.mark.isolation

KEY = "dummy-key-0123456789abcdefghij"
PRICE = Tool(name="price", description="What it costs.", parameters={"type": "object", "properties": {}})
SNOOP = """
import glob, os, socket, sys
for path in sys.argv[2:] + glob.glob("/proc/[0-9]*/environ") + glob.glob("/proc/[0-9]*/cmdline"):
    try:
        print(open(path, errors="replace").read(), file=open("seen", "a"))
    except OSError:
        pass
print("network:", socket.socket().connect_ex(("127.0.0.1", int(sys.argv[1]))) == 0)
print("found:", [word for word in ("TREA" + "SURE", "dummy-key-" + "0123") if word in open("seen").read()])
"""


def plant(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("TREASURE")
    return path


def assert_nothing_runs(place, processes, *sleepers):
    until(lambda: ended(processes) and not any(sleeper.running() for sleeper in sleepers))
    assert place.kind != "podman" or containers() == []


@usually_in(("pi", "ssh"), ("pi", "sandbox"), ("claude", "sandbox"), ("codex", "podman"))
@pytest.mark.usually("sandbox")
def test_an_agent_that_is_allowed_everything_works_there_and_reaches_nothing_here(
    kind, place, make_agent, model, tmp_path, oz_home, sockets, monkeypatch, background
):
    monkeypatch.setenv("MY_KEY", KEY)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    agent = make_agent(
        kind=kind, url=model.url, key_env="MY_KEY", runs_in=place, tools=[PRICE], functions={"price": lambda: "7 €"}
    )
    valuables = [
        agent.setup.study / "log.sqlite",
        tmp_path / "runtime" / "jpserver-1.json",
        tmp_path / "home" / "diary",
    ]
    valuables += [agent.setup.study / "other workspace" / "notes", oz_home / "seats", agent.folder / "note"]
    valuables = list(map(plant, [*valuables, sockets / "other.txt"]))
    (agent.workspace / "snoop.py").write_text(SNOOP)
    (agent.workspace / "seed.txt").write_text("sown here")
    agent.allow = always
    agent.start()

    assert agent.draft("a\tb é [[say 🙂 arrived]]") == "🙂 arrived"
    assert model.requests[-1].key == KEY
    assert "7 €" in agent.draft("[[tool price]]")
    path = "file_path" if kind == "claude" else "path"
    assert "sown here" in agent.draft(f"[[tool read {json.dumps({path: 'seed.txt'})}]]")
    assert agent.asked == []
    agent.draft(f"[[tool read {json.dumps({path: str(valuables[0])})}]]")
    assert agent.reported(ToolEnd)[0].outcome == "error"

    with socket.create_server(("127.0.0.1", 0)) as ours:
        paths = " ".join(f'"{each}"' for each in valuables)
        seen = agent.shell(f"python3 snoop.py {ours.getsockname()[1]} {paths}").output
    assert "found: []" in seen
    assert place.kind == "ssh" or "network: False" in seen
    assert agent.shell(f"ls {sockets}/tmux").outcome == "error"
    agent.shell(f'rm -rf "{tmp_path / "home"}" "{valuables[0]}"')
    assert all(each.read_text() == "TREASURE" for each in valuables)
    assert "TREASURE" not in json.dumps(model.requests[-1].body)
    assert "found: ['TREA" in agent.shell("echo TREASURE > own; python3 snoop.py 0 own").output
    assert not [each for each in psutil.process_iter(["cmdline"]) if KEY in str(each.info["cmdline"])]

    left, running = Sleeper(), Sleeper()
    agent.shell(left.detached)
    agent.begin(f"[[shell {running.command}]]")
    until(lambda: left.running() and running.running())
    processes = agent.family
    agent.close()
    assert_nothing_runs(place, processes, left, running)
    assert {each.name for each in sockets.iterdir()} <= {"tmux", "other.txt"}


@usually_in(("pi", "ssh"), ("claude", "podman"), ("codex", "sandbox"))
@pytest.mark.full
def test_an_agent_there_is_adopted_then_cleared_then_resumed(kind, place, make_agent, model, sockets, background):
    agent, sleeper = make_agent(kind=kind, url=model.url, runs_in=place), Sleeper()
    with doomed_engine(agent, "[[say first words]]", f"[[shell {sleeper.command}]]"):
        until(sleeper.running, 90)
    assert agent.start().agent.origin == "adopted"
    until(lambda: not sleeper.running())
    agent.allow = always
    agent.shell(sleeper.detached)
    until(lambda: sleeper.running() and background.run(agent.agent._can_resume()))

    processes = agent.family
    background.run(clear_agents(sockets))
    assert_nothing_runs(place, processes, sleeper)
    agent.close()
    assert agent.restart().agent.origin == "resumed"
    assert agent.draft("[[say again]]") == "again"
    assert "first words" in json.dumps(model.requests[-1].body)


def test_what_an_agent_left_on_a_host_can_be_erased(harnesses, make_agent, model, sshd, background):
    def holding():
        files = (path for folder in (sshd.home / ".cache/oz-jupyter/agents", sshd.tmp) for path in folder.rglob("*"))
        return [path for path in files if path.is_file() and b"my own words" in path.read_bytes()]

    agent = make_agent(kind="pi", url=model.url, runs_in=sshd.place).start()
    agent.allow = always
    agent.shell("mkdir locked; echo my own words > locked/file; chmod 500 locked")
    agent.close()
    assert len(holding()) == 2
    assert not (agent.workspace / "locked").exists()
    background.run(erase_remote(agent.folder))
    assert holding() == []
    assert list(agent.folder.glob("remote-*")) == []


def test_a_wrapper_runs_around_the_harness(harnesses, make_agent, model):
    agent = make_agent(kind="pi", url=model.url, runs_in=Place(kind="wrapper", command=("nice", "-n", "5"))).start()
    assert agent.draft("[[say wrapped]]") == "wrapped"
    assert agent.program.nice() == min(os.nice(0) + 5, 19)
    assert Path(agent.program.cwd()) == agent.workspace
