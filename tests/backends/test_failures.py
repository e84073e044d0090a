"""Whatever goes wrong is reported at once, with its cause and its cure."""

import signal
import socket

import pytest

from oz_jupyter.backends.contract import AgentGoneError, BackendError
from oz_jupyter.backends.harness import agent as harness_agent
from oz_jupyter.backends.harness import lifecycle
from oz_jupyter.backends.harness.releases import RELEASES
from oz_jupyter.backends.registry import clear_agents
from oz_jupyter.backends.rehearsal.script import Answer
from tests.backends.covering import usually_on
from tests.backends.driver import ended, freeze, install_broken
from tests.processes import until


def test_api_errors_name_their_cure_and_leave_the_agent_usable(agent):
    """kinds/test_outages.py has those that are tried again."""
    for status, cure in [(400, "another draft"), (401, "key_env")]:
        with pytest.raises(BackendError, match=f"(?s){status}.*{cure}") as raised:
            agent.draft(f"[[fail {status}]]")
        assert not isinstance(raised.value, AgentGoneError)
        assert agent.streamed == ""
    assert agent.draft("[[say recovered]]") == "recovered"


def test_a_passing_api_error_is_tried_again(agent, model):
    model.script = lambda request: Answer(status=503) if len(model.requests) == 1 else "second try"
    assert agent.draft("Hello") == "second try"


def test_a_model_server_that_is_down_is_named(kind, make_agent):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}/v1"
        with pytest.raises(BackendError, match=f"running at {url}"):
            make_agent(kind=kind, url=url).start().draft("Hello")


def test_an_empty_reply_is_not_a_draft(agent, model):
    model.script = lambda request: ""
    with pytest.raises(BackendError, match="without a word"):
        agent.draft("Hello")


@usually_on("claude")
def test_a_harness_killed_in_mid_turn_fails_the_draft_with_the_signal(agent):
    draft = agent.begin("[[slow 600]]")
    until(lambda: agent.streamed)
    agent.program.kill()
    with pytest.raises(AgentGoneError, match=r"killed by SIGKILL \(exit code 137\)"):
        draft.result(20)
    agent.close()
    assert agent.gone == []


@usually_on("pi")
def test_an_idle_agent_whose_tmux_server_is_killed_is_gone_once_and_can_be_replaced(agent, kind, make_agent, model):
    processes = agent.family
    processes[0].parent().send_signal(signal.SIGKILL)
    until(lambda: agent.gone and ended(processes))
    with pytest.raises(AgentGoneError, match="tmux session was closed"):
        agent.draft("Anyone there?")
    agent.close()
    assert len(agent.gone) == 1
    assert make_agent(kind=kind, url=model.url).start().draft("[[say back]]") == "back"


@usually_on("claude")
def test_a_frozen_harness_is_given_up_and_leaves_no_process(agent, monkeypatch):
    monkeypatch.setattr(harness_agent, "ACCEPT_S", 1)
    processes = agent.family
    freeze(processes[2:])
    with pytest.raises(AgentGoneError, match="had not taken the message"):
        agent.draft("Hello")
    agent.close()
    until(lambda: ended(processes))


@usually_on("codex")
def test_closing_in_mid_turn_leaves_no_process_or_socket(agent, sockets):
    agent.begin("[[slow 600]]")
    until(lambda: agent.streamed)
    processes = agent.family
    server = processes[0].parent()
    agent.close()
    until(lambda: ended([server, *processes]))
    assert [path.name for path in sockets.iterdir()] in ([], ["tmux"])
    assert agent.gone == []


@usually_on("pi")
def test_clearing_ends_agents_that_nobody_closed(agent, background, sockets):
    processes = agent.family
    server = processes[0].parent()
    freeze(processes[1:])
    background.run(clear_agents(sockets))
    until(lambda: ended([server, *processes]))


def test_a_cancelled_start_leaves_nothing_behind(kind, make_agent, model, background):
    agent = make_agent(kind=kind, url=model.url)
    starting = background.submit(agent.agent.start())
    until(agent.tmux.socket.exists)
    starting.cancel()
    agent.close()
    assert agent.tmux.sessions() == []


def test_a_conversation_that_is_reset_in_pis_terminal_counts_as_gone(harnesses, make_agent, model):
    agent = make_agent(kind="pi", url=model.url).start()
    agent.type("/new")
    agent.press("Enter")
    assert "was reset" in until(lambda: agent.gone)[0]


@pytest.mark.parametrize("kind", ["pi", "claude"])
def test_a_program_that_exits_at_once_gives_its_code_and_last_output(kind, make_agent):
    install_broken(kind, "echo 'cannot load libfoo' >&2; exit 3")
    with pytest.raises(AgentGoneError, match=r"(?s)exited with code 3.*cannot load libfoo"):
        make_agent(kind=kind, model="rehearsal").start()


@pytest.mark.parametrize("kind", ["pi", "claude"])
def test_a_first_run_screen_that_nobody_answers_is_shown_in_the_end(kind, make_agent, monkeypatch):
    monkeypatch.setattr(lifecycle, "START_S", 2)
    install_broken(kind, "echo 'Choose a theme'; read answer")
    with pytest.raises(AgentGoneError, match=r"(?s)was not ready.*Choose a theme"):
        make_agent(kind=kind, model="rehearsal").start()


@pytest.mark.parametrize("kind", RELEASES)
def test_a_harness_that_is_not_installed_names_the_command(kind, make_agent):
    with pytest.raises(AgentGoneError, match=f"oz install {kind}"):
        make_agent(kind=kind, model="rehearsal").start()


def test_without_tmux_a_harness_says_so_and_the_rest_works(kind, make_agent, background, sockets, monkeypatch):
    monkeypatch.setenv("PATH", str(sockets))
    with pytest.raises(AgentGoneError, match="install tmux"):
        make_agent(kind=kind, model="rehearsal").start()
    assert make_agent(kind="rehearsal").start().draft("[[say fine]]") == "fine"
    background.run(clear_agents(sockets))
