"""Every setting is a keyword that a notebook, `help()` and a type checker show."""

import inspect
import pydoc
import re
import subprocess
import sys

import pytest
from jupyter_client.manager import run_kernel

import oz_jupyter as oz
from oz_jupyter.client.classroom import Classroom
from oz_jupyter.features.registry import FEATURES
from scripts.reference.calls import CALLS
from tests.docs.manual import ROOT

SETTINGS = FEATURES.settings_type
TAKERS = [oz.Study.session, oz.Study.set, oz.Session.set, Classroom.next_round]
PROGRAM = """from pathlib import Path
import oz_jupyter as oz

study = oz.Study("pilot")
session = study.session("P01", level="review", backend=str.upper, pacing={"wait_s": 8}, project=Path("app"))
session.set(features=["steps"], token_budget=None, rules=[{"kind": "hello"}], leak_check=False)
study.session("P01", levle="review")
session.set(level="automatic")
study.set(veto_s="8")
study.classroom().next_round(persona=3)
"""
# To read pandas and the engine too would take a minute.
MYPY = """[mypy]
follow_imports = skip
[mypy-oz_jupyter,oz_jupyter.client.*]
follow_imports = silent
"""


def test_no_other_call_takes_settings():
    calls = (call for call in CALLS if not call.is_property)
    assert {call.member for call in calls if "settings" in [each.name for each in call.parameters]} == set(TAKERS)


@pytest.mark.parametrize("call", TAKERS, ids=lambda call: call.__qualname__)
def test_help_describes_every_setting(call):
    shown = pydoc.plain(pydoc.render_doc(call))
    assert [key for key in SETTINGS.model_fields if f"{key}: {SETTINGS.summary(key)}\n" not in shown] == []
    assert "level: Literal['manual', 'shadow', 'review', 'veto', 'auto'] = ..." in shown
    assert SETTINGS.model_fields.keys() <= inspect.signature(call).parameters.keys()


@pytest.mark.full
def test_tab_and_shift_tab_show_every_setting_in_a_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    with run_kernel(cwd=tmp_path) as kernel:

        def tab(typed):
            return {word.strip(".=") for word in kernel.complete(typed, reply=True, timeout=90)["content"]["matches"]}

        start = 'import oz_jupyter as oz; study = oz.Study("pilot"); session = study.session("P01")'
        start += "; now = session.settings"
        assert kernel.execute_interactive(start, timeout=90)["content"]["status"] == "ok"
        for typed in ('study.session("P01", ', "session.set(", "now."):
            assert set(SETTINGS.model_fields) - tab(typed) == set(), typed
        assert "persona" in tab('study.session("P01", pers')
        inspected = kernel.inspect("study.session(", reply=True, timeout=90)["content"]["data"]["text/plain"]
        kernel.execute_interactive("study.close()", timeout=90)
    shown = re.sub(r"\x1b\[[\d;]*m", "", inspected)
    assert "    veto_s: float = ...,\n" in shown and SETTINGS.summary("veto_s") in shown


@pytest.mark.full
def test_a_type_checker_takes_right_settings_and_refuses_wrong_ones(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    (config := tmp_path / "mypy.ini").write_text(MYPY)
    command = [sys.executable, "-m", "mypy", f"--config-file={config}", f"--cache-dir={tmp_path / 'cache'}", program]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert re.findall(r"program\.py:(\d+): error", done.stdout) == ["7", "8", "9", "10"], done.stdout + done.stderr
