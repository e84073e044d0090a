import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from oz_jupyter.backends.harness.releases import CLAUDE, CODEX, PI, RELEASES
from tests.processes import OZ, free_port, until


def oz_install(*names, **environment):
    return subprocess.run([OZ, "install", *names], env=os.environ | environment, capture_output=True, text=True)


@pytest.fixture
def only_tmux(tmp_path):
    """A PATH with no Node, pip or uv on it."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "tmux").symlink_to(shutil.which("tmux"))
    return str(folder)


def version(release):
    environment = {"HOME": str(release.folder.parent.parent)}
    return subprocess.check_output([*release.command(), "--version"], env=environment, text=True)


def test_what_is_installed_is_left_alone_and_runs_from_another_oz_home(harnesses, only_tmux):
    done = oz_install("pi", "claude", "codex", PATH=only_tmux)
    assert (done.returncode, done.stdout.count("already installed")) == (0, 3)
    assert all(release.version in version(release) for release in RELEASES.values())


@pytest.mark.full
def test_an_untested_version_is_used_with_a_warning_until_the_tested_one_is_asked_for(oz_home):
    for number in (CLAUDE.version, "9.0.0"):
        CLAUDE.folder_of(number).mkdir(parents=True)
        (CLAUDE.folder_of(number) / "claude").touch()
    done = oz_install("claude@9.0.0")
    assert (done.returncode, f"tested only with {CLAUDE.version}" in done.stderr) == (0, True)
    assert CLAUDE.command() == [str(CLAUDE.folder_of("9.0.0") / "claude")]
    assert "is not a version" in oz_install("claude@../9").stderr
    assert CLAUDE.chosen == "9.0.0"
    assert "Warning" not in oz_install("claude").stderr
    assert CLAUDE.chosen == CLAUDE.version


@pytest.mark.full
@pytest.mark.timeout(1200)
def test_the_latest_version_is_installed_under_its_number(oz_home):
    assert oz_install("codex@latest").returncode == 0
    assert CODEX.chosen in version(CODEX)
    assert [path.name for path in oz_home.glob("harnesses/codex-*")] == [f"codex-{CODEX.chosen}"]


def test_a_misspelt_harness_is_refused_before_anything_is_fetched(oz_home):
    done = oz_install("pi", "cluade")
    assert done.returncode
    assert "Did you mean 'claude'?" in done.stderr
    assert not list(oz_home.iterdir())


def test_an_unreachable_registry_gives_one_clear_error_and_half_of_nothing(oz_home, tmp_path):
    done = oz_install(
        "claude",
        PATH=f"{Path(OZ).parent}{os.pathsep}{os.environ['PATH']}",
        npm_config_registry=f"http://127.0.0.1:{free_port()}",
        npm_config_noproxy="127.0.0.1",
        npm_config_fetch_retries="0",
        npm_config_cache=str(tmp_path / "npm"),
    )
    assert done.returncode
    assert "Could not fetch Claude Code. Check the network" in done.stderr
    assert "Traceback" not in done.stderr
    assert {path.name for path in (oz_home / "harnesses").iterdir()} <= {".lock"}


def test_an_oz_home_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    done = oz_install("pi", OZ_HOME=str(tmp_path / "file" / "home"))
    assert done.returncode
    assert "Set OZ_HOME" in done.stderr


@pytest.mark.full
@pytest.mark.timeout(1200)
def test_with_no_node_a_killed_install_and_then_two_at_once_give_one_that_can_be_moved(
    oz_home, only_tmux, tmp_path, monkeypatch
):
    def begin():
        environment = os.environ | {"PATH": only_tmux}
        return subprocess.Popen(
            [OZ, "install", "pi"], env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
        )

    with begin() as killed:
        until(lambda: list(oz_home.glob("harnesses/.unfinished-*/pi/node_modules")), 600)
        os.killpg(killed.pid, signal.SIGKILL)
        assert "Fetching Node" in killed.stdout.read()
    assert not PI.installed
    both = [begin(), begin()]
    said = "".join(process.communicate()[0] for process in both)
    assert [process.returncode for process in both] == [0, 0]
    assert (said.count("Installing pi"), said.count("Waiting for another"), said.count("Fetching Node")) == (1, 1, 0)
    assert not list(oz_home.glob("harnesses/.unfinished-*"))
    monkeypatch.setenv("OZ_HOME", str(oz_home.rename(tmp_path / "déplacé ici")))
    assert PI.version in version(PI)
