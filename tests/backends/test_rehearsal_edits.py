"""The rehearsal model makes believable changes to the templates' projects, and to no other."""

import subprocess
import sys
import tomllib

import pytest

from oz_jupyter.files.template_changes import prepared_files, template_changes
from oz_jupyter.files.templates import folder_files
from tests.features.project.projects import STARTER, write

WISHES = ("Make it dark", "Make it emerald", "No, blue", 'Call it "Wishes"', "Count what is left", "Let me clear them")


def ask_for_all(study, folder, **settings):
    write(folder, folder_files("app"))
    session = study.session("P01", project="app", level="auto", edits="apply", activity="full", **settings)
    replies = [session.send(wish).wait_reply(90) for wish in (*WISHES, WISHES[0])]
    files = {path: content.decode() for path, content in session.files().items()}
    assert replies[-1] == "That is in place already, so I changed nothing."
    assert ("--accent: blue;" in files["style.css"], "--paper: #16181d;" in files["style.css"]) == (True, True)
    assert all(part in files["index.html"] for part in ("<h1>Wishes</h1>", 'id="left"', 'id="clear"'))
    assert (files["app.js"].count("#left"), files["app.js"].count("#clear")) == (1, 1)


def test_by_itself_it_uses_the_file_tools(study, folder):
    ask_for_all(study, folder, backend="rehearsal")
    assert [step["done"] for step in study.turns().plan[4]] == [True, True]


@pytest.mark.parametrize("kind", ["pi", "claude", "codex"])
def test_behind_a_harness_it_uses_that_ones_tools(harnesses, study, folder, kind):
    backend = {"kind": kind, "model": "rehearsal", "runs_in": "sandbox"}
    ask_for_all(study, folder, backend=backend, permissions={"allow": ["shell"]})


def test_it_leaves_another_project_alone(study, folder):
    write(folder / "app", STARTER)
    turn = study.session("P01", project="app", backend="rehearsal").send("Fix the bug, and make it dark")
    assert ("You asked" in turn.wait_reply(30), turn.changes()) == (True, {})


@pytest.mark.parametrize(
    "change", [change for change in template_changes() if change.command], ids=lambda one: one.project
)
def test_a_prepared_fix_shows_what_the_tests_really_print(change, folder):
    files = folder_files("agent")
    write(folder, files)

    def last_line():
        ran = subprocess.run(
            [sys.executable, "-B", "-m", "unittest"], cwd=folder / change.project, capture_output=True, text=True
        )
        return ran.stderr.splitlines()[-1]

    before, prepared = last_line(), prepared_files(files, change.project, "changes")
    write(folder / change.project, {path.removeprefix("changes/fix/"): text for path, text in prepared.items()})
    outputs = [
        action["output"].splitlines()[-1]
        for action in tomllib.loads(prepared["changes/fix.toml"])["actions"]
        if "output" in action
    ]
    assert outputs == [before, last_line()]
