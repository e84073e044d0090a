import io
import os
import shutil
from contextlib import nullcontext

import pytest

from oz_jupyter import OzError
from oz_jupyter.runner.programs import ensure_program


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A PATH with no tmux, and a package manager that installs into it. Called with the user id and sudo's script."""

    def script(name, body):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)

    def machine(user, sudo):
        script("apt-get", f'if [ "$1" = install ]; then "{shutil.which("cp")}" "$0" "{tmp_path}/$4"; fi')
        script("sudo", sudo)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(os, "geteuid", lambda: user)

    return machine


@pytest.mark.parametrize(("user", "sudo"), [(0, "exit 1"), (1000, '[ "$1" = -n ] || exec "$@"')])
def test_a_missing_program_is_installed_where_that_needs_no_password(machine, user, sudo):
    machine(user, sudo)
    ensure_program("tmux")
    assert shutil.which("tmux")


def test_where_a_password_is_needed_the_one_command_is_given(machine):
    machine(1000, "exit 1")
    with pytest.raises(OzError, match="sudo apt-get update -qq && sudo apt-get install -y -qq tmux"):
        ensure_program("tmux")
    assert not shutil.which("tmux")


@pytest.mark.parametrize("answer", ["y", "n"])
def test_on_a_terminal_it_asks_before_it_runs_a_package_manager(machine, monkeypatch, capsys, answer):
    machine(0, "exit 1")
    monkeypatch.setattr("sys.stdin", terminal := io.StringIO(f"{answer}\n"))
    terminal.isatty = lambda: True
    with nullcontext() if answer == "y" else pytest.raises(OzError, match="Run this"):
        ensure_program("tmux")
    assert "apt-get install -y -qq tmux` now?" in capsys.readouterr().out
    assert bool(shutil.which("tmux")) == (answer == "y")
