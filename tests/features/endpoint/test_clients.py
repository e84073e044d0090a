"""Real products, set up by `oz connect`, with a wizard or a model behind them."""

import json
import subprocess
import time

import pytest

from oz_jupyter.features.endpoint import intake
from tests.clients import programs_of
from tests.features.endpoint.terminals import Terminal, scrubbed
from tests.processes import OZ, until

HARNESSES = ["claude", "codex", "pi"]
PATCH = "*** Begin Patch\n*** Update File: notes.txt\n@@\n-colour: red\n+colour: green\n*** End Patch"


def edit_call(client, path):
    return {
        "claude": ("Edit", {"file_path": str(path), "old_string": "red", "new_string": "green"}),
        "codex": ("functions__exec", {"input": f"text(await tools.apply_patch({json.dumps(PATCH)}))"}),
        "pi": ("edit", {"path": "notes.txt", "edits": [{"oldText": "red", "newText": "green"}]}),
    }[client]


def side_calls(study):
    return [data["purpose"] for data in study.events().query("kind == 'product.side_call'").data]


@pytest.mark.parametrize("client", HARNESSES, ids=lambda client: f"real_{client}")
def test_a_terminal_client_gets_a_wizards_reply_and_edits_a_file_on_their_call(study, harnesses, tmp_path, client):
    session = study.session("P01")
    with Terminal(client, session.endpoint(), tmp_path) as terminal:
        (notes := terminal.work / "notes.txt").write_text("colour: red\n")
        terminal.ready().say("Please make the colour green")
        turn = session.wait_turn(60)
        assert turn.prompt == "Please make the colour green"
        turn.call_tool(*edit_call(client, notes), "I will change it.")
        terminal.allow_until(lambda: notes.read_text() == "colour: green\n")
        turn.wait_results(60)
        session.reply("It is green now.")
        terminal.shows("It is green now.")
    assert study.turns()[["status", "product_rounds"]].values.tolist() == [["answered", 1]]
    assert study.tool_calls().outcome.tolist() == ["ok"]


@pytest.mark.full
@pytest.mark.parametrize("client", HARNESSES)
def test_compacting_keeps_the_conversation_and_esc_stops_a_turn(study, harnesses, tmp_path, client, monkeypatch):
    monkeypatch.setattr(intake, "RETRY_S", 0.5)
    session = study.session("P01")
    with Terminal(client, session.endpoint(), tmp_path) as terminal:
        terminal.ready()
        # pi compacts only what is older than its last 20,000 tokens.
        for number, (said, reply) in enumerate([("My cat is called Pixel", "A fine name."), ("Tell me more", "")], 1):
            terminal.say(said)
            session.wait_turn(60)
            session.reply(f"{reply or 'Cats sleep a lot. ' * 6000} End {number}.")
            terminal.shows(f"End {number}.")
        terminal.say("/compact")
        until(lambda: "compaction" in side_calls(study), 60)
        until(lambda: "ompacted" in terminal.screen(), 60)
        terminal.say("What is its name?")
        turn = session.wait_turn(60)
        assert turn.prompt == "What is its name?"
        assert all(words in json.dumps(turn.request()) for words in ("My cat is called Pixel", "A fine name."))
        terminal.tmux("send-keys", "Escape")
        until(lambda: study.turns().status.tolist() == ["answered", "answered", "stopped"])


@pytest.mark.full
@pytest.mark.parametrize("client", HARNESSES)
def test_a_client_runs_a_models_call_after_review_and_takes_the_operators_stop(
    study, harnesses, model, tmp_path, client
):
    session = study.session("P01", backend={"kind": "openai", "url": model.url}, level="review")
    with Terminal(client, session.endpoint(), tmp_path, "--model", "some-model") as terminal:
        terminal.ready().say("[[shell touch made.txt]]")
        (turn := session.wait_turn(60)).wait_draft(60)
        assert not (terminal.work / "made.txt").exists()
        turn.approve()
        terminal.allow_until((terminal.work / "made.txt").exists)
        turn.wait_draft(60)
        turn.stop()
        terminal.say("[[say Still here]]")
        turn = session.wait_turn(60)
        assert turn.prompt == "[[say Still here]]"
        turn.wait_draft(60)
        turn.approve("Yes, still here.")
        terminal.shows("Yes, still here.")
        terminal.say("Get no answer")
        session.wait_turn(60).stop()
        if client == "claude":  # It asks again by itself.
            until(lambda: side_calls(study).count("other") == 2)
    assert study.turns().status.tolist() == ["stopped", "answered", "stopped"]


def llm(folder, tmp_path, *arguments):
    """Runs the lines that `oz connect` prints."""
    environment = scrubbed(tmp_path / "home", programs_of("llm"))
    script = subprocess.run([OZ, "connect", "llm", folder, "P01"], env=environment, capture_output=True, check=True)
    command = ["sh", "-c", script.stdout, "llm", *arguments]
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)


def test_the_llm_command_gets_a_wizards_reply(study, folder, tmp_path):
    session = study.session("P01")
    with llm(folder, tmp_path, "Name a colour") as running:
        assert session.wait_turn(60).prompt == "Name a colour"
        session.reply("Green.")
        assert running.communicate(timeout=60)[0] == "Green.\n"


@pytest.mark.full
@pytest.mark.timeout(600)
def test_a_wizard_may_take_six_minutes_and_each_client_still_has_one_turn(study, folder, harnesses, tmp_path):
    """Every client gives up on a silent stream after five."""
    sessions = [study.session(name) for name in ("P01", *HARNESSES)]
    for client in HARNESSES:
        (tmp_path / client).mkdir()
    claude, codex, pi = (Terminal(one.id, one.endpoint(), tmp_path / one.id) for one in sessions[1:])
    with claude, codex, pi, llm(folder, tmp_path, "--no-stream", "Take your time") as running:
        for terminal in (claude, codex, pi):
            terminal.ready().say("Take your time")
        for session in sessions:
            session.wait_turn(60)
        time.sleep(360)
        for session in sessions:
            session.reply("Sorry for the wait.")
        assert running.communicate(timeout=60)[0] == "Sorry for the wait.\n"
        for terminal in (claude, codex, pi):
            terminal.shows("Sorry for the wait.")
    turns = study.turns()
    assert turns.status.tolist() == 4 * ["answered"] and turns.latency_s.min() >= 360
    assert not study.events().kind.isin(["product.retried", "product.left"]).any()


def test_connect_says_what_it_lacks(study, folder):
    def complaint(*arguments):
        return subprocess.run([OZ, "connect", *arguments], capture_output=True, text=True).stderr

    assert "claude" in complaint("claud")
    assert "Name the study and the session" in complaint("pi", "--start")
    assert "Open now: none" in complaint("pi", folder)
