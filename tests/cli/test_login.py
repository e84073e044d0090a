"""A real sign-in needs an account, so pi is given a dummy key, and scripts stand in for the others' sign-in."""

import json
import os
import pty
import select
import subprocess
from contextlib import suppress

import pytest

from oz_jupyter.backends.harness.login import is_signed_in, login_file, login_folder
from oz_jupyter.backends.harness.releases import CLAUDE, CODEX, PI
from tests.processes import OZ, until


@pytest.fixture
def users_home(tmp_path, monkeypatch):
    home = tmp_path / "user"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-for-oz")
    monkeypatch.setenv("TERM", "xterm-256color")
    return home


def oz_login(harness, *dialogue):
    """Runs it in a terminal, typing each answer once its cue has shown. Returns the exit code and the output."""
    ours, theirs = pty.openpty()
    seen = bytearray()

    def hear():
        with suppress(OSError):
            while select.select([ours], [], [], 0)[0] and (more := os.read(ours, 65536)):
                seen.extend(more)
        return seen.decode(errors="replace")

    with subprocess.Popen([OZ, "login", harness], stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            for cue, answer in dialogue:
                until(lambda cue=cue: cue in hear())
                seen.clear()
                os.write(ours, answer.encode())
            until(lambda: (hear(), process.poll())[1] is not None)
            return process.returncode, hear()
        finally:
            process.kill()
            os.close(ours)


def stand_in_for_claude(script):
    CLAUDE.folder.mkdir(parents=True)
    program = CLAUDE.folder / "claude"
    program.write_text(f'#!/bin/sh\n[ "$*" = "auth login" ] || exit 2\n{script}\n')
    program.chmod(0o755)


def test_pi_signs_in_to_ozs_own_folder(harnesses, users_home):
    code, said = oz_login("pi", ("Whose models", "deepseek\n"), ("API key", "dummy-key\r"))
    assert (code, "Signed in" in said) == (0, True)
    assert json.loads(login_file(PI).read_text())["deepseek"]["key"] == "dummy-key"
    assert not list(users_home.iterdir())
    assert login_folder(PI).stat().st_mode & 0o077 == 0


def test_claude_code_is_pointed_at_ozs_own_folder_and_given_none_of_the_users_keys(users_home):
    stand_in_for_claude('env > "$CLAUDE_SECURESTORAGE_CONFIG_DIR/seen"; touch "$HOME/.claude.json"')
    code, said = oz_login("claude")
    assert (code, "vendor's terms" in said) == (0, True)
    assert is_signed_in(CLAUDE)
    assert "not-for-oz" not in (login_folder(CLAUDE) / "seen").read_text()
    assert not list(users_home.iterdir())


def test_codex_keeps_its_login_in_a_file_in_ozs_own_folder(harnesses, oz_home, users_home):
    real = (CODEX.folder / "codex").resolve()
    harnesses.unlink()
    CODEX.folder.mkdir(parents=True)
    program = CODEX.folder / "codex"
    # The real program, made to take a dummy key where it would open a browser.
    program.write_text(f'#!/bin/sh\necho "dummy-$ANTHROPIC_API_KEY" | "{real}" "$1" --with-api-key\n')
    program.chmod(0o755)
    code, said = oz_login("codex")
    assert (code, "Signed in" in said) == (0, True)
    assert json.loads(login_file(CODEX).read_text())["OPENAI_API_KEY"] == "dummy-"
    assert not list(users_home.iterdir())


def test_a_sign_in_that_is_given_up_does_not_count(users_home):
    stand_in_for_claude("exit 1")
    code, said = oz_login("claude")
    assert (code, "was not completed" in said) == (1, True)
    assert not is_signed_in(CLAUDE)


@pytest.mark.parametrize(("harness", "cure"), [("claude", "in a terminal"), ("clade", "Did you mean 'claude'?")])
def test_a_mistake_gets_its_cure(harness, cure):
    done = subprocess.run([OZ, "login", harness], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 1
    assert cure in done.stderr
