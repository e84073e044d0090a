"""What is peculiar to Codex. The tests that take a `kind` cover the rest."""

import asyncio
import json

import psutil
import pytest

from oz_jupyter.backends.contract import (
    AgentGoneError,
    DraftInterruptedError,
    ToolEnd,
    ToolStart,
    TypedPrompt,
    TypedReply,
)
from oz_jupyter.backends.harness.codex.turns import TurnProgress, TurnTracker
from oz_jupyter.backends.harness.draft_builder import DraftBuilder
from oz_jupyter.backends.local import discovery
from oz_jupyter.backends.rehearsal import server
from oz_jupyter.core.prompt import Prompt
from oz_jupyter.core.tools import Tool
from tests.backends.driver import Sleeper, always
from tests.processes import until

KEY = "dummy-key-0123456789abcdefghij"
PRICE = Tool(name="price", description="What it costs.", parameters={})
SCRIPTING_MODEL = "gpt-6.3-astra"


@pytest.fixture
def make_codex(harnesses, make_agent, model):
    return lambda **more: make_agent(kind="codex", url=model.url, **more).start()


@pytest.fixture
def codex(make_codex):
    return make_codex()


def call(agent, tool, arguments):
    return agent.draft(f"[[tool {tool} {json.dumps(arguments)}]]")


def outcomes(agent):
    return [end.outcome for end in agent.reported(ToolEnd)]


def submit(agent, text):
    agent.type(text)
    agent.press("Enter")


def test_ozs_file_tools_keep_to_the_workspace(codex, tmp_path):
    (outside := tmp_path / "diary").write_text("TREASURE")
    (codex.workspace / "link").symlink_to(outside)
    (codex.workspace / "up").symlink_to(tmp_path)
    call(codex, "write", {"path": "a/é.txt", "content": "one\nTREE\n"})
    assert (codex.workspace / "a" / "é.txt").read_text() == "one\nTREE\n"
    assert [start.name for start in codex.reported(ToolStart)] == ["write"]
    assert "one" not in call(codex, "read", {"path": "a/é.txt", "line": 2})
    assert "TREE" in codex.reported(ToolEnd)[0].output
    assert "a/\nlink" in call(codex, "ls", {})
    call(codex, "grep", {"pattern": "TRE"})
    assert codex.reported(ToolEnd)[0].output == "a/é.txt:2:TREE"
    assert "No such file" in call(codex, "read", {"path": "missing"})
    assert "read takes" in call(codex, "read", {"path": 3})
    assert "holds that passage 2 times" in call(codex, "edit", {"path": "a/é.txt", "old": "E", "new": ""})
    call(codex, "edit", {"path": "a/é.txt", "old": "one", "new": "two"})
    roundabout = "~/../../../work space/a/é.txt"
    assert "two\nTREE" in call(codex, "read", {"path": roundabout})
    assert codex.asked == []
    for tool, arguments in [
        ("read", {"path": "link"}),
        ("ls", {"path": "up"}),
        ("grep", {"path": "..", "pattern": "TRE"}),
        ("write", {"path": ".codex/config.toml", "content": ""}),
        ("view_image", {"path": str(outside)}),
    ]:
        assert "TREASURE" not in call(codex, tool, arguments)
        assert outcomes(codex) == ["denied"]


def test_every_command_asks_with_its_folder_and_then_takes_no_more_input(make_codex, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    codex = make_codex(key_env="MY_KEY")
    assert codex.shell("ls").outcome == "denied"
    call(codex, "exec_command", {"cmd": "ls", "workdir": "/usr"})
    assert [action.subjects for action in codex.asked] == [("ls",), ("cd /usr && ls",)]
    codex.allow = always
    assert "MODEL_KEY" not in codex.shell("env").output
    (codex.workspace / "old").mkdir()
    assert codex.shell("rm -rf old").outcome == "ok"
    assert not list(codex.workspace.iterdir())
    assert "TTY execution is disabled" in call(codex, "exec_command", {"cmd": "sh", "tty": True})
    session = call(codex, "exec_command", {"cmd": Sleeper().command, "yield_time_ms": 250}).split("session ID ")[1]
    assert "stdin is closed" in call(codex, "write_stdin", {"session_id": int(session.split()[0]), "chars": "id\n"})
    others = {name for name in model.requests[-1].tools if "mcp" not in name}
    assert others == {"exec_command", "write_stdin", "view_image", "read", "ls", "grep", "write", "edit"}


def test_the_scripts_of_newer_models_ask_for_each_call_and_a_patch_by_its_paths(make_codex, model):
    codex = make_codex(model=SCRIPTING_MODEL, tools=[PRICE], functions={"price": lambda: "7 €"})

    def patch(*lines):
        text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
        call(codex, "exec", f"text(await tools.apply_patch({json.dumps(text)}))")
        return outcomes(codex)

    assert codex.shell("touch acted").outcome == "denied"
    assert patch("*** Add File: a.txt", "+*** Add File: /etc/quoted") == ["ok"]
    assert patch("*** Add File: b.txt", "+b", "  *** Add File: ../out.txt ", "+c") == ["denied"]
    assert patch("*** Update File: a.txt", "*** Move to: AGENTS.md", "@@", "+more") == ["denied"]
    assert [action.kind for action in codex.asked] == ["shell", "write", "write"]
    assert [path.name for path in codex.workspace.iterdir()] == ["a.txt"]
    assert "7 €" in codex.draft("[[tool price]]")
    assert "a.txt" in call(codex, "exec", "text(await tools.ls({}))")
    assert "\n\naside\n\n" in call(codex, "send_message_to_user_async", {"message": "aside"})
    assert not [name for name in model.requests[-1].tools if "agent" in name or "thread" in name]


def test_a_local_model_is_offered_every_tool_as_a_plain_function(harnesses, make_agent, model, monkeypatch):
    monkeypatch.setattr(discovery, "USUAL_URLS", {"Ollama": model.url})
    codex = make_agent(kind="codex", url="local", tools=[PRICE], functions={"price": lambda: "7 €"}).start()
    assert "7 €" in codex.draft("[[tool price]]")
    assert {tool["type"] for tool in model.requests[-1].body["tools"]} == {"function"}
    assert codex.asked == codex.reported(ToolStart) == []


def test_a_tool_does_not_run_when_its_hook_is_killed(codex):
    async def never(action):
        await asyncio.Event().wait()

    codex.allow = never
    draft = codex.begin("[[shell touch acted]]")
    until(lambda: codex.asked)
    (hook,) = [each for each in codex.family if "hook/calls" in " ".join(each.cmdline())]
    hook.kill()
    assert "blocked" in draft.result(20)
    assert not list(codex.workspace.iterdir())


@pytest.mark.parametrize("where", ["on disk", "in the conversation"])
def test_no_message_goes_out_once_the_hooks_are_switched_off(codex, model, background, where):
    codex.draft("[[say checked]]")
    (config,) = codex.folder.glob("*/codex/config.toml")
    config.write_text((trusting := config.read_text()).replace("sha256:", "sha256:0"))
    if where == "in the conversation":
        background.run(codex.agent._server.call("config/batchWrite", edits=[], reloadUserConfig=True))
        config.write_text(trusting)
    with pytest.raises(AgentGoneError, match="hooks are switched off"):
        codex.draft("[[shell touch acted]]")
    assert len(model.requests) == 1


def test_no_reviewer_of_codexs_own_judges_a_command_that_was_allowed(codex, model, background):
    thread = codex.agent._turns.thread
    background.run(codex.agent._server.call("thread/settings/update", threadId=thread, approvalsReviewer="auto_review"))
    codex.allow = always
    (codex.workspace / "old").mkdir()
    assert codex.shell("rm -rf old").outcome == "ok"
    assert (len(model.requests), list(codex.workspace.iterdir())) == (2, [])


@pytest.mark.parametrize(("phase", "goes_on"), [("partial_answer", True), ("final_answer", False), (None, False)])
def test_a_turn_that_a_held_prompt_cut_short_goes_on_unless_its_answer_was_final(phase, goes_on):
    calls, builder = [], DraftBuilder(Prompt("Hello"), lambda progress: None)
    turns = TurnTracker(None, lambda method, **params: calls.append(method), None)
    builder.accepted, turns.progress_by_turn["1"] = True, TurnProgress(builder, held_back=True)
    turns.take("item/completed", {"turnId": "1", "item": {"type": "agentMessage", "id": "a", "phase": phase}})
    turns.take("turn/completed", {"turn": {"id": "1", "status": "completed"}})
    assert (builder.running, calls) == (goes_on, ["turn/start"] * goes_on)


def test_a_prompt_typed_while_a_tool_runs_is_held_back_and_the_answer_still_comes(codex, model):
    codex.allow = always
    draft = codex.begin("[[shell until test -e go; do sleep 0.05; done; echo result]]")
    until(lambda: codex.asked)
    submit(codex, "[[say from the terminal]]")
    until(lambda: "to be submitted" in codex.screen())
    (codex.workspace / "go").touch()
    assert "result\n```" in draft.result(20)
    assert codex.asides == [TypedPrompt("[[say from the terminal]]", held_back=True)]
    assert "from the terminal" not in json.dumps(model.requests[-1].body)


def test_the_terminals_own_shell_is_logged_and_adds_nothing_to_a_draft(codex):
    draft = codex.begin("[[slow 20]]")
    until(lambda: codex.streamed)
    submit(codex, "!echo mine")
    assert draft.result(20) == "\n".join(f"line {number}" for number in range(1, 21))
    assert [("echo mine" in each.text, type(each)) for each in codex.asides] == [(True, TypedPrompt)]
    sleeper = Sleeper()
    submit(codex, f"!{sleeper.command}")
    until(sleeper.running)
    assert codex.draft("[[say next]]") == "next"


def test_a_typed_prompt_is_logged_and_a_dialog_is_not_answered_by_a_message(codex, model):
    submit(codex, "[[say backstage]]")
    until(lambda: TypedReply("backstage") in codex.asides)
    submit(codex, "/permissions")
    until(lambda: "Full Access" in codex.screen())
    assert codex.draft("1 [[say next]]") == "next"
    assert "Full Access" in codex.screen()
    assert len(model.requests) == 2


def test_a_new_conversation_in_the_terminal_counts_as_gone(codex):
    submit(codex, "/new")
    assert "was reset" in until(lambda: codex.gone)[0]


def test_a_killed_server_is_noticed_and_its_conversation_resumed_on_no_open_port(codex, model):
    codex.draft("[[say first words]]")
    draft = codex.begin("[[slow 600]]")
    until(lambda: codex.streamed)
    next(each for each in codex.family if "app-server" in each.cmdline()).kill()
    with pytest.raises(AgentGoneError, match="SIGKILL"):
        draft.result(20)
    codex.close()
    assert codex.restart().agent.origin == "resumed"
    assert codex.draft("[[say again]]") == "again"
    assert "first words" in json.dumps(model.requests[-1].body)
    assert "It is empty" in call(codex, "ls", {})
    server = next(each for each in codex.family if "app-server" in each.cmdline())
    assert psutil.CONN_LISTEN not in [port.status for port in server.net_connections()]


@pytest.mark.parametrize("by_esc", [False, True])
def test_a_prompt_that_waits_in_the_terminal_stays_out_of_the_turn_after_a_stop(codex, model, by_esc):
    draft = codex.begin("[[slow 600]]")
    until(lambda: codex.streamed)
    submit(codex, "[[slow 599]]")
    until(lambda: "to be submitted" in codex.screen())
    if by_esc:  # Which also submits it, at the same instant as the next message.
        codex.press("Escape")
        assert isinstance(draft.exception(20), DraftInterruptedError)
    else:
        codex.stop()
    assert codex.draft("[[say next]]") == "next"
    assert sum(request.message == "[[say next]]" for request in model.requests) == 1


@pytest.mark.parametrize("marked", [True, False])
def test_turns_that_follow_at_once_are_all_kept_whole_whether_or_not_the_answer_is_marked_final(
    request, monkeypatch, marked
):
    if not marked:
        monkeypatch.setattr(server, "phase_of", lambda answer: None)
    model, codex = map(request.getfixturevalue, ("model", "codex"))
    assert [codex.draft(f"[[say reply {number}]]") for number in range(4)] == [f"reply {n}" for n in range(4)]
    history = model.requests[-1].body["input"]
    replies = [each for each in history if each.get("role") == "assistant"]
    assert [each["content"][0]["text"] for each in replies] == ["reply 0", "reply 1", "reply 2"]
    assert {each.get("phase") for each in replies} == {"final_answer" if marked else None}
    assert "turn_aborted" not in json.dumps(history)
