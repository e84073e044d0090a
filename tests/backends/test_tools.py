"""The gate, as a real harness meets it."""

import asyncio
import json
import threading

import pytest

from oz_jupyter.backends.contract import DraftInterruptedError, ToolEnd, ToolStart
from oz_jupyter.backends.harness import gate
from oz_jupyter.backends.harness.mcp_http import ToolServer
from oz_jupyter.backends.rehearsal.editing import ScriptedCall
from oz_jupyter.backends.rehearsal.script import Answer
from oz_jupyter.core.tools import Tool
from tests.backends.driver import Sleeper, always
from tests.backends.orphan import doomed_engine
from tests.processes import until

ORDER = Tool(
    name="place_order",
    description="Orders a thing.",
    parameters={"type": "object", "properties": {"thing": {"type": "string"}}, "required": ["thing"]},
)


@pytest.fixture
def path_key(kind):
    return "file_path" if kind == "claude" else "path"


def use(agent, tool, **arguments):
    agent.draft(f"[[shell {arguments['command']}]]" if tool == "bash" else f"[[tool {tool} {json.dumps(arguments)}]]")
    (start,), (end,) = agent.reported(ToolStart), agent.reported(ToolEnd)
    assert (start.name.lower(), start.call) == (tool, end.call)
    return end


def test_file_tools_work_inside_the_workspace_and_are_reported(agent, kind, path_key):
    note = agent.workspace / "notes" / "é.txt"
    assert use(agent, "write", **{path_key: str(note)}, content="green fire").outcome == "ok"
    assert note.read_text() == "green fire"
    read = use(agent, "read", **{path_key: "notes/é.txt"})
    assert (read.outcome, "green fire" in read.output) == ("ok", True)
    assert agent.streamed.startswith("Let me check.\n\nHere is what I found:")
    change = {
        "pi": {"edits": [{"oldText": "green", "newText": "red"}]},
        "claude": {"old_string": "green", "new_string": "red"},
        "codex": {"old": "green", "new": "red"},
    }
    assert use(agent, "edit", **{path_key: str(note)}, **change[kind]).outcome == "ok"
    assert note.read_text() == "red fire"
    listing = use(agent, "ls", path="notes") if kind != "claude" else use(agent, "glob", pattern="**/*.txt")
    assert "é.txt" in listing.output
    assert use(agent, "read", **{path_key: "missing.txt"}).outcome == "error"
    assert use(agent, "read", nonsense=1).outcome == "error"


def test_the_shell_and_files_outside_the_workspace_are_denied(agent, kind, model, path_key):
    outside = agent.workspace.parent / "outside.txt"
    outside.write_text("private words")
    (agent.workspace / "door").symlink_to(outside.parent)
    assert use(agent, "bash", command="touch acted").outcome == "denied"
    assert use(agent, "bash", command="ls").outcome == "denied"
    for path in (str(outside), "../outside.txt", "door/outside.txt", "~/../../outside.txt"):
        assert use(agent, "read", **{path_key: path}).outcome == "denied"
    for path in ("../new.txt", "door/new.txt", ".pi/extensions/x.js", "bunfig.toml"):
        assert use(agent, "write", **{path_key: path}, content="x").outcome == "denied"
    if kind == "pi":
        assert use(agent, "read", path=f"@{outside}").outcome == "denied"
        assert use(agent, "read", path=outside.as_uri()).outcome == "denied"
    elif kind == "claude":
        assert use(agent, "glob", pattern=f"{outside.parent}/*").outcome == "denied"
        assert use(agent, "grep", pattern="private", path="..").outcome == "denied"
        assert "outside.txt" not in use(agent, "glob", pattern="**/*").output
        use(agent, "grep", pattern="priv", output_mode="content")
    assert "private words" not in json.dumps(model.requests[-1].body)
    assert [path.name for path in agent.workspace.iterdir()] == ["door"]
    assert not (outside.parent / "new.txt").exists()


def test_what_the_operator_allows_really_runs(agent, model, path_key):
    outside = agent.workspace.parent / "outside.txt"
    outside.write_text("shared words")
    (agent.workspace / "deep").mkdir()
    agent.allow = always
    ran = use(agent, "bash", command='cd deep && echo "it\'s $((6 * 7))" | tee made')
    assert (ran.outcome, ran.output.strip()) == ("ok", "it's 42")
    assert "42" in use(agent, "read", **{path_key: "deep/made"}).output
    assert use(agent, "bash", command="exit 3").outcome == "error"
    assert "shared words" in use(agent, "read", **{path_key: "../outside.txt"}).output
    assert use(agent, "write", **{path_key: str(outside.with_name("new.txt"))}, content="x").outcome == "ok"
    assert use(agent, "write", **{path_key: ".hidden"}, content="x").outcome == "ok"
    assert [(action.kind, *action.subjects) for action in agent.asked[1:]] == [
        ("shell", "exit 3"),
        ("read", str(outside)),
        ("write", str(outside.with_name("new.txt"))),
        ("write", ".hidden"),
    ]

    # Claude Code would turn this down by itself, and its model must still see the command that it wrote.
    assert use(agent, "bash", command="mkdir .git; echo > .git/config; rm -rf *").outcome == "ok"
    assert sorted(path.name for path in agent.workspace.iterdir()) == [".git", ".hidden"]
    assert "/allowed/" not in json.dumps(model.requests[-1].body)

    left, running = Sleeper(), Sleeper()
    use(agent, "bash", command=left.detached)
    agent.begin(f"[[shell {running.command}]]")
    until(lambda: running.running() and left.running())
    agent.stop()
    until(lambda: not running.running())
    agent.close()
    assert not left.running()


def test_a_request_is_withdrawn_by_stop_by_esc_and_before_the_hooks_deadline(agent, monkeypatch):
    withdrawn = []

    async def never(action):
        try:
            await asyncio.Event().wait()
        finally:
            withdrawn.append(action)

    agent.allow = never
    agent.begin("[[shell touch stopped]]")
    until(lambda: agent.asked)
    agent.stop()
    assert withdrawn == agent.asked

    draft = agent.begin("[[shell touch escaped]]")
    until(lambda: len(agent.asked) == 2)
    # Whatever would answer a dialog, if one were open.
    agent.press("Enter", "1", "y", "BSpace", "BSpace", "Escape")
    with pytest.raises(DraftInterruptedError):
        draft.result(20)
    until(lambda: withdrawn == agent.asked)

    monkeypatch.setattr(gate, "ANSWER_S", 0.2)
    assert agent.shell("touch late").outcome == "denied"
    assert len(withdrawn) == 3
    assert not list(agent.workspace.iterdir())


def test_application_tools_are_offered_from_the_first_turn_and_left_to_the_engine(kind, make_agent, model, monkeypatch):
    list_tools = ToolServer._list_tools

    async def slowly(*arguments):
        await asyncio.sleep(1)
        return await list_tools(*arguments)

    monkeypatch.setattr(ToolServer, "_list_tools", slowly)
    agent = make_agent(kind=kind, url=model.url, tools=[ORDER], functions={"place_order": lambda thing: f"1 {thing}"})
    assert "1 café" in agent.start().draft('[[tool place_order {"thing": "café"}]]')
    assert "mcp__oz__place_order" in model.requests[0].tools
    assert agent.called == [("place_order", {"thing": "café"})]
    assert agent.asked == agent.reported(ToolStart) == agent.reported(ToolEnd) == []


def test_stopping_withdraws_a_call_of_an_application_tool(kind, make_agent, model):
    calls = []

    async def never(name, arguments):
        calls.append(asyncio.current_task())
        await asyncio.Event().wait()

    agent = make_agent(kind=kind, url=model.url, tools=[ORDER]).restart(call_tool=never)
    agent.begin('[[tool place_order {"thing": "tea"}]]')
    until(lambda: calls)
    agent.stop()
    until(calls[0].done)
    assert agent.draft("[[say next]]") == "next"


def test_no_tool_runs_once_oz_is_unreachable(kind, model, make_agent, path_key):
    killed, agent = threading.Event(), make_agent(kind=kind, url=model.url)
    (agent.workspace / "inside.txt").write_text("inside words")

    def script(request):
        killed.wait(30)
        return "Done" if request.results else Answer(("Reading",), call=ScriptedCall("read", {path_key: "inside.txt"}))

    model.script = script
    with doomed_engine(agent, "Go on"):
        until(lambda: model.requests)
    killed.set()
    (result,) = until(lambda: model.requests[-1].results)
    assert "inside words" not in result
