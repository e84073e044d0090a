"""Each way of installing, from a clone of the last commit, on a PATH with no Node."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.test_demo import Demo
from tests.processes import without_progress

pytestmark = [pytest.mark.full, pytest.mark.timeout(1500)]
ROOT = Path(__file__).parent.parent
TURN = """
import oz_jupyter as oz
with oz.Study("pilot") as study:
    session = study.session("P01", backend={"kind": "pi", "model": "rehearsal"})
    session.assistant()
    print(session.send("[[say It works.]]").wait_reply(90))
"""


@pytest.fixture
def clone(tmp_path, monkeypatch):
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "python3").symlink_to(Path(sys.executable).resolve())
    for name in ("git", "tmux", "make"):
        (programs / name).symlink_to(shutil.which(name))
    for path in (*Path("/usr/bin").iterdir(), *Path("/bin").iterdir()):
        is_node = path.name.startswith(("node", "npm", "npx", "yarn", "jlpm", "corepack"))
        if not is_node and not os.path.lexists(programs / path.name):
            (programs / path.name).symlink_to(path)
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.delenv("MAKEFLAGS", raising=False)
    run("git", "clone", "--quiet", ROOT, tmp_path / "a clone")
    yield tmp_path / "a clone"
    for large in ("a clone", "env", "oz-home/harnesses"):
        shutil.rmtree(tmp_path / large, ignore_errors=True)


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def assert_it_works(demo, programs, elsewhere):
    assert demo.get("oz/static/app.js")[0] == 200
    assert b"green, scary wizard" in demo.get("api/contents/quickstart.ipynb")[1]
    assert b"veto_s" in demo.get("oz/manual/docs/reference/settings.html")[1]
    assert b'"name": "oz-jupyter"' in demo.get("lab")[1]
    said = run(programs / "python", "-c", TURN, cwd=elsewhere)
    assert without_progress(said) == f"It works.\nMade a new, empty study in {elsewhere.resolve() / 'pilot'}\n"


@pytest.mark.parametrize("way", ["path", "wheel", "git"])
def test_pip_installs_a_working_package(way, clone, tmp_path, processes, harnesses):
    run("python3", "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env" / "bin"
    if way == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", clone)
    source = {"path": clone, "git": f"git+{clone.as_uri()}"}.get(way) or next(tmp_path.glob("dist/*.whl"))
    run(programs / "pip", "install", "--quiet", source)
    shutil.rmtree(clone)
    assert "serve" in run(programs / "jupyter", "oz", "--help")
    assert_it_works(processes(Demo([programs / "oz", "demo"], tmp_path, tmp_path)), programs, tmp_path)


def test_make_demo_needs_no_other_step(clone, tmp_path, processes):
    demo = Demo(["make", "demo"], tmp_path, clone)
    demo.patience = 1200
    assert_it_works(processes(demo), clone / ".venv" / "bin", tmp_path)
    assert run("git", "status", "--short", cwd=clone) == ""
