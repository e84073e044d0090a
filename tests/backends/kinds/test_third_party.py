"""The manual's own example, installed as a package would be."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

PAGE = (Path(__file__).parents[3] / "docs" / "own-backend.md").read_text()
BROKEN = """
import pytest, oz_jupyter as oz

def test_a_kind_that_cannot_be_loaded_says_why(tmp_path):
    with oz.Study(tmp_path) as study, pytest.raises(TimeoutError, match="no_such_module"):
        turn = study.session("P01", backend="broken").send("Hi")
        while "draft.failed" not in study.events().kind.tolist():
            pass
        turn.wait_reply(0)
"""


def test_a_kind_loads_through_its_entry_point_and_runs_the_exported_suite(tmp_path):
    agent, tests = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    [(group, entries)] = tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])["project"][
        "entry-points"
    ].items()
    (tmp_path / "oz_parrot.py").write_text(agent)
    (tmp_path / "test_parrot.py").write_text(tests + BROKEN)
    (info := tmp_path / "oz_parrot-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: oz-parrot\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\nparrot = {entries['parrot']}\nbroken = no_such_module:Agent\n")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--basetemp", tmp_path / "run"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
    assert "2 passed" in done.stdout, done.stdout
