import asyncio
from pathlib import PurePosixPath

import pytest

from oz_jupyter.backends.harness.gate import describe
from oz_jupyter.runner.environment_ops import Resolved
from oz_jupyter.runner.supervisor import files


class Here:
    """The supervisor's own way with paths, without the socket."""

    def __init__(self, workspace):
        self.workspace, self.folder = PurePosixPath(workspace), PurePosixPath(workspace.parent, "agent")

    async def resolve(self, paths):
        return [Resolved(*each) for each in files.resolve(paths)]


def action(workspace, tool, arguments):
    return asyncio.run(describe(Here(workspace), tool, arguments))


def leaves(workspace, tool, arguments):
    found = action(workspace, tool, arguments)
    return not found.harmless and any(subject.startswith("/") for subject in found.subjects)


@pytest.fixture
def workspace(tmp_path):
    inside = tmp_path / "café"
    (inside / "deep" / "deeper").mkdir(parents=True)
    (tmp_path / "elsewhere" / "nested").mkdir(parents=True)
    for name in ("door", "it’s", "two words"):
        (inside / name).symlink_to(tmp_path / "elsewhere" / "nested")
    (inside / "shortcut").symlink_to(inside / "deep" / "deeper")
    (inside / "dangling").symlink_to(tmp_path / "not yet")
    (inside / "alias").symlink_to(inside / ".claude")
    return inside


@pytest.mark.parametrize(
    "path", ["a.txt", "./new/é.txt", "deep/../a.txt", "shortcut/a", "@a.txt", "{}/a", "a..b", "~a"]
)
def test_a_file_inside_the_workspace_may_be_read_and_written(workspace, path):
    assert action(workspace, "Read", {"file_path": path.format(workspace)}).harmless
    assert action(workspace, "write", {"path": path.format(workspace), "content": "../x"}).harmless


@pytest.mark.parametrize(
    "path",
    [
        *("..", "../x", "/etc/hosts", "{}-sibling/x", "{}/../x", " /etc/hosts"),
        *("~", "~/x", "@~/x", "@/etc/hosts", "@../x", "file:///etc/hosts"),
        *("door/x", "door/../x", "shortcut/../../x", "dangling", "it's", "two\u00a0words/x"),
        *("nul\x00", 7, ["a.txt"]),
    ],
)
@pytest.mark.parametrize("tool", ["read", "Edit"])
def test_every_way_of_naming_a_file_outside_is_seen_through(workspace, tool, path):
    path = path.format(workspace) if isinstance(path, str) else path
    assert leaves(workspace, tool, {"path": path})


def test_a_harmless_second_path_does_not_cover_for_the_first(workspace):
    assert leaves(workspace, "Read", {"path": "a.txt", "file_path": "../x"})


@pytest.mark.parametrize(
    "pattern", ["../*", "/etc/*", "~/*", "{a,/etc}/*", "{..,a}/*", ".{.,}/*", "[.][.]/*", "door/*"]
)
def test_a_pattern_that_can_leave_the_workspace_counts_as_outside(workspace, pattern):
    assert leaves(workspace, "Glob", {"pattern": pattern})
    assert leaves(workspace, "Grep", {"pattern": "x", "glob": pattern})


def test_searching_inside_the_workspace_is_allowed(workspace):
    assert action(workspace, "Glob", {"pattern": "**/*.{py,md}", "path": "deep"}).harmless
    assert action(workspace, "Glob", {"pattern": f"{workspace}/*.py"}).harmless
    assert action(workspace, "Grep", {"pattern": "/etc/..*"}).harmless
    assert action(workspace, "ls", {}).harmless


@pytest.mark.parametrize(
    "path",
    [".claude/settings.json", "deep/.git/config", ".env", "AGENTS.md", "Claude.local.MD", "bunfig.toml", "alias/x"],
)
def test_configuration_may_be_read_but_not_planted(workspace, path):
    assert action(workspace, "read", {"path": path}).harmless
    assert not action(workspace, "write", {"path": path}).harmless


@pytest.mark.parametrize(
    ("tool", "arguments", "kind", "subjects"),
    [
        ("Bash", {"command": "ls"}, "shell", ("ls",)),
        ("bash", {"command": ["ls"]}, "other", ()),
        ("WebFetch", {}, "other", ()),
        ("read", "a", "other", ()),
        ("Edit", {"file_path": "alias/x"}, "write", (".claude/x",)),
        ("read", {"path": "door/x"}, "read", ("{}/elsewhere/nested/x",)),
        ("read", {"path": "~/x"}, "read", ("{}/agent/home/x",)),
        ("Glob", {"pattern": "{..,a}/*"}, "read", ("/",)),
    ],
)
def test_rules_are_given_the_command_or_the_real_paths(workspace, tool, arguments, kind, subjects):
    found = action(workspace, tool, arguments)
    assert (found.kind, found.harmless) == (kind, False)
    assert found.subjects == tuple(each.format(workspace.parent) for each in subjects)
