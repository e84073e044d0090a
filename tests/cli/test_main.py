import json
import re

from typer.main import get_command
from typer.testing import CliRunner

import oz_jupyter as oz
from oz_jupyter.cli.main import app
from tests.docs.manual import ROOT


def test_the_version_is_the_packages_and_the_extensions():
    done = CliRunner().invoke(app, ["--version"])
    assert (done.exit_code, done.output) == (0, f"oz-jupyter {oz.__version__}\n")
    assert json.loads((ROOT / "labextension" / "package.json").read_text())["version"] == oz.__version__


def test_help_lists_each_command_under_a_task():
    shown = re.sub(r"\x1b\[[\d;]*m", "", CliRunner().invoke(app, ["--help"]).output)
    panels = {
        title: re.findall(r"(?m)^│ (\w+)", body) for title, body in re.findall(r"╭─ (.+?) ─(.*?)╰", shown, re.DOTALL)
    }
    assert list(panels)[:2] == ["Options", "Get started"] and "Commands" not in panels
    assert panels["Run a study"] == ["rehearse", "words", "serve", "attach", "connect"]
    assert [name for names in panels.values() for name in names] == list(get_command(app).commands)
    assert "Wizard-of-Oz studies" in shown
