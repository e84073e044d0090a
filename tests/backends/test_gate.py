import pytest

from oz_jupyter.backends.harness.gate import refusal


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
    assert refusal(workspace, "Read", {"file_path": path.format(workspace)}) is None
    assert refusal(workspace, "write", {"path": path.format(workspace), "content": "../x"}) is None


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
def test_every_way_of_naming_a_file_outside_is_refused(workspace, tool, path):
    path = path.format(workspace) if isinstance(path, str) else path
    assert "inside the working directory" in refusal(workspace, tool, {"path": path})


def test_a_harmless_second_path_does_not_cover_for_the_first(workspace):
    assert refusal(workspace, "Read", {"path": "a.txt", "file_path": "../x"})


@pytest.mark.parametrize(
    "pattern", ["../*", "/etc/*", "~/*", "{a,/etc}/*", "{..,a}/*", ".{.,}/*", "[.][.]/*", "door/*"]
)
def test_a_pattern_that_can_leave_the_workspace_is_refused(workspace, pattern):
    assert refusal(workspace, "Glob", {"pattern": pattern})
    assert refusal(workspace, "Grep", {"pattern": "x", "glob": pattern})


def test_searching_inside_the_workspace_is_allowed(workspace):
    assert refusal(workspace, "Glob", {"pattern": "**/*.{py,md}", "path": "deep"}) is None
    assert refusal(workspace, "Glob", {"pattern": f"{workspace}/*.py"}) is None
    assert refusal(workspace, "Grep", {"pattern": "/etc/..*"}) is None
    assert refusal(workspace, "ls", {}) is None


@pytest.mark.parametrize(
    "path",
    [".claude/settings.json", "deep/.git/config", ".env", "AGENTS.md", "Claude.local.MD", "bunfig.toml", "alias/x"],
)
def test_configuration_may_be_read_but_not_planted(workspace, path):
    assert refusal(workspace, "read", {"path": path}) is None
    assert "configuration" in refusal(workspace, "write", {"path": path})


@pytest.mark.parametrize(
    ("tool", "arguments"), [("Bash", {"command": "ls"}), ("WebFetch", {}), ("", {}), ("read", "a")]
)
def test_anything_but_a_file_tool_is_refused(workspace, tool, arguments):
    assert "not available" in refusal(workspace, tool, arguments)
