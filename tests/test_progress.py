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
