"""A planted bug's check."""

import pytest

from tests.processes import until

GOOD, BAD = (f"```python\ndef double(x):\n    return x * {factor}\n```" for factor in (2, 3))
CHECK = {"command": "python3 check.py", "files": "checks"}


@pytest.fixture
def checks(folder, study):
    (folder / "checks").mkdir()
    (folder / "checks" / "check.py").write_text("from draft import double\nassert double(2) == 4, 'not doubled'\n")


def test_whether_a_planted_bug_really_fails_is_recorded(study, checks):
    faults = [{"kind": "bug", "turns": [1, 2], "check": CHECK}]
    session = study.session("P01", backend=lambda text: {"bad": BAD, "good": GOOD}[text], faults=faults)
    for text in ("bad", "good", "good"):
        session.send(text).wait_reply(30)
    until(lambda: study.turns().fault_fails.count() == 2, 60)
    assert study.turns().fault_fails[:2].tolist() == [True, False]
    assert not study.turns().fault_delivered.any(), "A function with no `note` was never asked for a bug"
