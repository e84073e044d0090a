"""Stopping a draft, and whatever someone attached to the pane may do."""

import json

import pytest

from oz_jupyter.backends.contract import DraftInterruptedError, TypedPrompt, TypedReply, Usage
from tests.backends.covering import usually_on
from tests.backends.driver import always
from tests.processes import until


def assert_next_message_is_clean(agent, model, word="next"):
    assert agent.draft(f"[[say {word}]]") == word
    assert model.requests[-1].texts[-1] == f"Participant: [[say {word}]]"
    assert sum(request.message == f"[[say {word}]]" for request in model.requests) == 1


@usually_on("claude")
def test_a_draft_can_be_stopped_in_mid_stream(agent, model):
    agent.begin("[[slow 600]]")
    until(lambda: "line 2" in agent.streamed)
    agent.stop()
    assert_next_message_is_clean(agent, model)


def test_a_draft_can_be_stopped_before_the_model_says_anything_again_and_again(agent, model):
    for round_ in range(1, 4):
        agent.begin(f"[[hang]] {round_}")
        until(lambda round_=round_: len(model.requests) == round_)
        agent.stop()
    assert [request.message for request in model.requests] == ["[[hang]] 1", "[[hang]] 2", "[[hang]] 3"]
    assert_next_message_is_clean(agent, model)


def test_a_draft_can_be_stopped_while_it_is_being_pasted(agent, model):
    for message in ("[[hang]]", "[[say quick]]", "[[hang]] " + "long " * 2000):
        agent.begin(message)
        until(lambda message=message: agent.agent._builder and message[:8] in agent.agent._builder.line, 5)
        agent.stop()
        assert_next_message_is_clean(agent, model, f"after {len(message)}")


@pytest.mark.parametrize("message", ["[[hang]]", "[[slow 600]]"])
def test_esc_in_the_terminal_ends_the_draft_and_the_next_goes_through(agent, model, message):
    draft = agent.begin(message)
    until(lambda: model.requests and (message == "[[hang]]" or agent.streamed))
    agent.press("Escape")
    with pytest.raises(DraftInterruptedError, match="interrupted in the agent's terminal"):
        draft.result(20)
    assert_next_message_is_clean(agent, model)


def test_text_left_in_the_box_is_not_glued_to_a_message(agent, model):
    leftovers = [("half a thought", []), ("cursor at the start", ["Home"]), ("!touch acted", []), ("/mod", [])]
    for number, (text, keys) in enumerate([*leftovers, ("!touch again", ["Home"])]):
        agent.type(text)
        if keys:
            agent.press(*keys)
        assert_next_message_is_clean(agent, model, f"number {number}")
    assert len(model.requests) == 5
    assert not list(agent.workspace.iterdir())


@pytest.mark.parametrize("kind", ["claude"])
def test_an_empty_box_left_in_shell_mode_does_not_take_a_message_for_a_command(harnesses, agent, model):
    agent.press("-l", "!")
    until(lambda: any(line.startswith("!") for line in agent.screen().splitlines()))
    assert_next_message_is_clean(agent, model)
    assert "shell is off" not in agent.screen()


def test_a_menu_left_open_does_not_swallow_a_message(agent, kind, model):
    agent.draft("[[say first]]")
    key, sign = {"pi": ("C-l", "Model"), "claude": ("C-r", "history"), "codex": ("C-r", "search")}[kind]
    agent.press(key)
    until(lambda: sign in agent.screen())
    assert_next_message_is_clean(agent, model)


@pytest.mark.parametrize("kind", ["claude"])
def test_claude_codes_editor_and_pickers_do_not_open(harnesses, agent, model):
    for number, keys in enumerate([["C-g"], ["C-x", "C-e"], ["M-p"], ["M-o"], ["M-t"]]):
        agent.press(*keys)
        agent.type(f"still in the box {number}")
        assert_next_message_is_clean(agent, model, f"number {number}")


def test_a_prompt_typed_in_the_terminal_is_never_a_participants_draft(agent, model):
    agent.type("[[slow 600]]")
    agent.press("Enter")
    until(lambda: "line 2" in agent.screen())
    agent.type("and another")
    agent.press("Enter")
    # Codex keeps it waiting, unseen by any hook, until the model pauses.
    until(lambda: "to be submitted" in agent.screen() or TypedPrompt("and another", held_back=True) in agent.asides)
    assert_next_message_is_clean(agent, model)
    (cut_short,) = [each.text for each in agent.asides if isinstance(each, TypedReply)]
    assert cut_short.startswith("line 1\n")


def test_what_the_operator_types_is_reported_apart_and_its_tools_are_gated(agent, model):
    def submit(text):
        before = len(agent.asides)
        agent.type(text)
        agent.press("Enter")
        until(lambda: TypedReply in map(type, agent.asides[before:]))
        return [each for each in agent.asides[before:] if not isinstance(each, Usage)]

    assert submit("[[say between us]]") == [TypedPrompt("[[say between us]]"), TypedReply("between us")]
    assert "is from the operator" in model.requests[0].system
    until(lambda: Usage in map(type, agent.asides))
    _, start, end, _ = submit("[[shell touch acted]]")
    assert (start.input, end.outcome) == ({"command": "touch acted"}, "denied")
    assert [action.subjects for action in agent.asked] == [("touch acted",)]
    assert not list(agent.workspace.iterdir())
    assert_next_message_is_clean(agent, model)


def test_a_prompt_typed_during_a_turn_does_not_join_it(agent, model):
    draft = agent.begin("[[slow 25]]")
    until(lambda: agent.streamed)
    agent.type("[[say from the terminal]]")
    agent.press("Enter")
    assert draft.result(30) == "\n".join(f"line {number}" for number in range(1, 26))
    assert until(lambda: agent.asides) == [TypedPrompt("[[say from the terminal]]", held_back=True)]
    assert_next_message_is_clean(agent, model)


@usually_on("pi")
def test_only_the_agents_pane_gets_a_message_when_someone_scrolls_and_splits(agent, model):
    agent.tmux.run("copy-mode", "-t", agent.pane)
    (other,) = agent.tmux.run("split-window", "-t", agent.pane, "-P", "-F", "#{pane_id}", "cat")
    agent.tmux.run("set", "-w", "-t", other, "synchronize-panes", "on")
    assert_next_message_is_clean(agent, model)
    assert not "".join(agent.tmux.run("capture-pane", "-p", "-t", other)).strip()


@pytest.mark.parametrize("kind", ["pi", "claude"])
def test_the_terminals_own_shell_mode_runs_nothing(harnesses, agent, model):
    agent.allow = always
    assert agent.shell("echo allowed").outcome == "ok"
    model.requests.clear()
    agent.type("!touch acted")
    agent.press("Enter")
    until(lambda: "shell is off" in agent.screen() or model.requests)
    assert agent.draft("[[say next]]") == "next"
    assert "Participant: [[say next]]" in json.dumps(model.requests[-1].texts)
    assert not list(agent.workspace.iterdir())
