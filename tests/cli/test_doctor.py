import os
import subprocess
import sys
from pathlib import Path

import pytest

import oz_jupyter as oz
from tests.processes import OZ, free_port


def doctor(*arguments, **variables):
    done = subprocess.run([OZ, "doctor", *arguments], capture_output=True, text=True, env=os.environ | variables)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.mark.full
def test_with_no_study_each_installed_harness_takes_a_turn(harnesses, oz_home):
    code, said = doctor()
    assert code == 0, said
    for line in ("ok    tmux", "not signed in (oz login codex)", "ok    runs_in sandbox: Linux"):
        assert line in said
    assert [said.count(f"ok    Backend {kind} (rehearsal)") for kind in ("pi", "claude", "codex")] == [1, 1, 1]
    assert not list(oz_home.glob("studies/*"))


@pytest.mark.full
def test_each_failure_of_a_study_comes_with_its_cure_and_its_log_is_untouched(folder, model):
    with oz.Study(folder) as study:
        study.session("P01", backend={"kind": "anthropic", "url": model.url})
        study.session("P02", backend=str.upper)
    (folder / "replies.txt").write_text("Hello \x1b[2J")
    (folder / "tools.py").write_text("import missing_package")
    (folder / "study.toml").write_text(f"""
        assistant.tools = "tools.py"
        backends.list = {{kind = "script", file = "replies.txt"}}
        backends.coder = {{kind = "claude"}}
        backends.keyless = {{kind = "openai", model = "m", key_env = "OZ_TEST_UNSET"}}
        backends.down = {{kind = "local", model = "m", url = "http://127.0.0.1:{free_port()}/v1"}}
    """)
    before = (folder / "log.sqlite").read_bytes()
    code, said = doctor(folder)
    assert code == 1
    for line in (
        'ok    Backend list: "Hello ?[2J"',
        "ok    Backend anthropic (127.0.0.1",
        "from rehearsal",
        "note  Backend upper",
        "No module named 'missing_package'",
        "Run: oz install claude",
        "OZ_TEST_UNSET, which key_env names, is not set",
        "Check that a server is running",
        "4 to put right",
    ):
        assert line in said
    assert (folder / "log.sqlite").read_bytes() == before


@pytest.mark.full
def test_without_tmux_a_study_that_needs_none_is_sound(folder):
    folder.mkdir()
    assert "neither a study.toml nor a log" in doctor(folder)[1]
    (folder / "study.toml").write_text('[assistant]\nbackend = "rehearsal"')
    code, said = doctor(folder, PATH=str(Path(sys.executable).parent))
    assert code == 0
    assert "WARN  tmux" in said
    assert "ok    Backend rehearsal" in said


def test_a_script_that_leaves_the_question_to_the_operator_is_sound(folder):
    folder.mkdir()
    (folder / "study.toml").write_text('[assistant]\nbackend = {kind = "script", file = "rules.toml"}')
    (folder / "rules.toml").write_text('[[rules]]\nwhen = "refund"\nreply = "No."')
    code, said = doctor(folder, PATH=str(Path(sys.executable).parent))
    assert (code, "has no reply to with the operator" in said) == (0, True)
