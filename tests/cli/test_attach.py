import os
import shlex
import subprocess

import pytest

from oz_jupyter.files.home import StudyHome, private_folder
from oz_jupyter.runner.tmux import TmuxServer
from tests.processes import OZ, until


@pytest.fixture
def own_tmux(tmp_path):
    """Stands for the researcher's terminal, which here is itself inside a tmux."""
    server = TmuxServer(StudyHome(private_folder(StudyHome.of(tmp_path / "terminal").path)).sockets())
    yield server
    server.clear()


def start_agent(study, participant, **more):
    session = study.session(participant, backend={"kind": "pi", "model": "rehearsal"}, **more)
    session.send(f"[[say I serve {participant}]]").wait_reply(60)
    return session


def attach_in(terminal, name, *arguments):
    """Returns a function that reads the screen."""
    variables = [f"{key}={os.environ[key]}" for key in ("OZ_HOME", "PATH")]
    pane, _ = terminal.new_session(name, ["env", *variables, OZ, "attach", *map(str, arguments)])
    return lambda: "\n".join(terminal.run("capture-pane", "-p", "-t", pane))


def refusal(*arguments):
    done = subprocess.run([OZ, "attach", *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 1
    return done.stderr


def test_the_only_agent_needs_no_arguments_and_outlives_the_visit(harnesses, study, own_tmux):
    session = start_agent(study, "P01", purpose="practice")
    screen = attach_in(own_tmux, "visit")
    until(lambda: "I serve P01" in screen())
    assert session.send("[[say while watched]]").wait_reply(30) == "while watched"
    until(lambda: "while watched" in screen())
    own_tmux.end_session("visit")
    assert session.send("[[say afterwards]]").wait_reply(30) == "afterwards"


@pytest.mark.full
def test_with_several_agents_the_choices_are_commands_that_work(harnesses, study, folder, own_tmux):
    start_agent(study, "P01")
    start_agent(study, "Zoë B")
    problem, *choices = refusal().splitlines()
    assert ("Several agents" in problem, len(choices)) == (True, 2)
    screen = attach_in(own_tmux, "visit", *shlex.split(choices[1])[2:])
    until(lambda: "I serve Zoë B" in screen())
    assert "No agent is running for 'P02'" in refusal(folder, "P02")
    assert "needs a terminal" in refusal(folder, "P01")


def test_with_nothing_to_attach_to_it_says_why(study, folder):
    study.session("P01")
    assert "No agent is running" in refusal()
    assert "There is no folder" in refusal(folder / "misspelt")
