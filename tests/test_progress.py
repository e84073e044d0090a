import sys

import pytest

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
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)  # Another test may have imported it.
    with progress("Reporting"), progress("Reading"):
        for at, _ in enumerate(counted("ab", "session"), 1):
            until(lambda at=at: f"Reporting: session {at} of 2" in capsys.readouterr().err)
    out, err = capsys.readouterr()
    assert out == "" and err.endswith("  \r")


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
