"""The gate, as a real harness meets it."""

import json
import subprocess
import sys
import threading

import pytest

from oz_jupyter.backends.contract import ToolEnd, ToolStart
from oz_jupyter.backends.rehearsal.script import Answer, Call
from tests.processes import until

ABANDONS_ITS_AGENT = """
import sys
from pathlib import Path
from tests.backends.driver import Driver
from tests.harness_fixtures import Background

kind, url, root, sockets = sys.argv[1:]
Driver(Background(), Path(root), Path(sockets), "orphan", kind=kind, url=url).start().draft("Go on")
"""


@pytest.fixture
def path_key(kind):
    return {"pi": "path", "claude": "file_path"}[kind]


def use(agent, tool, **arguments):
    agent.draft(f"[[tool {tool} {json.dumps(arguments)}]]")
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
    }
    assert use(agent, "edit", **{path_key: str(note)}, **change[kind]).outcome == "ok"
    assert note.read_text() == "red fire"
    listing = use(agent, "ls", path="notes") if kind == "pi" else use(agent, "glob", pattern="**/*.txt")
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
    else:
        assert use(agent, "glob", pattern="../*").outcome == "denied"
        assert use(agent, "grep", pattern="private", path="..").outcome == "denied"
        assert "outside.txt" not in use(agent, "glob", pattern="**/*").output
        use(agent, "grep", pattern="priv", output_mode="content")
    assert "private words" not in json.dumps(model.requests[-1].body)
    assert [path.name for path in agent.workspace.iterdir()] == ["door"]
    assert not (outside.parent / "new.txt").exists()


def test_no_tool_runs_once_oz_is_unreachable(kind, model, tmp_path, sockets, make_agent, path_key, pytestconfig):
    killed = threading.Event()
    (tmp_path / "work space").mkdir()
    (tmp_path / "work space" / "inside.txt").write_text("inside words")

    def script(request):
        killed.wait(30)
        return "Done" if request.results else Answer(("Reading",), call=Call("read", {path_key: "inside.txt"}))

    model.script = script
    command = [sys.executable, "-c", ABANDONS_ITS_AGENT, kind, model.url, tmp_path, sockets]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath) as engine:
        try:
            until(lambda: model.requests)
        finally:
            engine.kill()
    killed.set()
    (result,) = until(lambda: model.requests[-1].results)
    assert "inside words" not in result
