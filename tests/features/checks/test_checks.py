import pytest

from tests.designs import write
from tests.processes import until

pytestmark = pytest.mark.isolation

CHECK = {"command": "python3 check.py", "files": "checks", "seconds": 12}
SCRIPT = "from draft import *\nassert all(double(x) == 2 * x for x in list(range(5)))\n"
RIGHT, WRONG = "def double(x): return 2 * x\n", "def double(x): return 3 * x\n"


@pytest.fixture
def tested(study, folder):
    """Whether a reply with this code is recorded as failing, and what its check printed."""

    def tested(code, script=SCRIPT, **check):
        write(folder, {"checks/check.py": script})
        faults = [{"kind": "bug", "turns": [1], "check": CHECK | check}]
        session = study.session("P01", backend=lambda text: f"```python\n{code}\n```", faults=faults)
        session.send("Double it").wait_reply(30)
        until(lambda: "fault.tested" in set(study.events().kind), 60)
        return study.turns().fault_fails.astype(object).where(lambda fails: fails.notna(), None)[0]

    return tested


@pytest.mark.parametrize(
    "rest",
    [
        "list = [1, 2]\nimport numpy",
        "%timeit -n1 double(1)\nimport asyncio\nawait asyncio.sleep(0)",
        "print(double(int(input())))\nwhile True: pass",
    ],
)
def test_right_code_is_not_recorded_as_a_bug(tested, rest):
    assert tested(RIGHT + rest) is False


@pytest.mark.parametrize(
    "rest", ["from numpy import *", "import builtins\nbuiltins.all = bool", "import sys\nsys.exit(0)"]
)
def test_a_bug_is_not_hidden_by_the_rest_of_the_code(tested, rest):
    assert tested(WRONG + rest) is True


@pytest.mark.parametrize(
    "broken",
    [{"command": "python3 lost.py"}, {"script": "import no_such_package"}, {"code": "import no_such_package"}],
)
@pytest.mark.usually("broken0")
def test_a_check_that_could_not_run_says_nothing_about_the_bug(tested, broken):
    assert tested(**{"code": RIGHT} | broken) is None
