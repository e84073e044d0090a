import subprocess
import sys

import pytest
from jupyter_client.manager import run_kernel

from oz_jupyter import progress as module
from oz_jupyter.progress import counted, progress
from tests.processes import until


def test_quick_work_shows_nothing(capsys, monkeypatch):
    monkeypatch.setattr(module, "SHOW_AFTER_S", 600)
    with progress("Working"):
        assert list(counted("abc", "letter")) == ["a", "b", "c"]
    assert capsys.readouterr() == ("", "")


def test_long_work_shows_its_outermost_title_and_its_count_and_then_clears_the_line(capsys, monkeypatch):
    monkeypatch.setattr(module, "SHOW_AFTER_S", 0)
    with progress("Reporting"), progress("Reading"):
        for at, _ in enumerate(counted("ab", "session"), 1):
            until(lambda at=at: f"Reporting: session {at} of 2" in capsys.readouterr().err)
    out, err = capsys.readouterr()
    assert out == "" and err.endswith("  \r")


def test_notices_go_to_a_notebooks_output_but_not_into_that_of_a_script_which_has_imported_the_kernel():
    say = "import ipykernel; from oz_jupyter.progress import notices; print('Notice', file=notices())"
    script = subprocess.run([sys.executable, "-c", say], capture_output=True, text=True, check=True)
    assert (script.stdout, script.stderr) == ("", "Notice\n")
    with run_kernel(kernel_name="python3") as kernel:
        shown = []
        kernel.execute_interactive(say, output_hook=lambda message: shown.append(message["content"]), timeout=60)
    assert {"name": "stdout", "text": "Notice\n"} in shown


def test_the_first_use_of_a_name_shows_a_line_while_its_modules_load():
    script = """
import sys, threading
import oz_jupyter as oz, oz_jupyter.progress as progress

class Screen:
    def write(self, text):
        if "Loading Oz" in text:
            shown.set()
    def flush(self):
        pass

def slow_import(event, arguments):
    if event == "import" and arguments[0] == "oz_jupyter.analysis.reader":
        sys.exit(0 if shown.wait(60) else 1)

shown, progress.SHOW_AFTER_S, progress.notices = threading.Event(), 0, Screen
sys.addaudithook(slow_import)
oz.read
sys.exit(2)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_time_of_a_prelude_counts_for_the_next_work_only(monkeypatch):
    began = []
    monkeypatch.setattr(module, "_STRAIGHT_AFTER_S", 600)
    monkeypatch.setattr(module, "_draw", lambda work, over: began.append(work.began))
    for prelude in (True, False, False):
        with progress("Working", prelude=prelude):
            pass
    assert began[0] == began[1] < began[2]


@pytest.mark.parametrize(
    ("work", "title"),
    [
        (lambda study, path: study.export(path, shareable=True), "Writing turns.csv"),
        (lambda study, path: study.dashboard().close(), "Drawing"),
        (lambda study, path: study.readiness(), "Testing"),
    ],
)
def test_work_in_several_steps_has_one_line_so_that_short_steps_add_up(study, folder, monkeypatch, work, title):
    study.session("P01").send("hello")
    titles = []
    monkeypatch.setattr(module, "_draw", lambda work, over: titles.append(work.title))
    work(study, folder / "turns.csv")
    assert titles == [title]
