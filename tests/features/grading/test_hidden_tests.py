import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.designs import SHARED, with_corpora, write

pytestmark = pytest.mark.isolation

RIGHT = "def f(x): return 2 * x\n"
WRONG = "def f(x): return 3 * x\n"
ALL = "assert all(f(x) == 2 * x for x in list(range(5)))"
PYTEST = "import pytest\n@pytest.mark.parametrize('x', [0, 1, 2])\ndef test_it(x): assert all([f(x) == 2 * x])"
UNITTEST = (
    "import unittest\nclass T(unittest.TestCase):\n    def test_f(self): self.assertEqual(f(2), 4)\nunittest.main()"
)
MAX = "assert max([1, 5, 2]) == 5"


def task(tests, starter="", design=""):
    text = f'[tasks.t]\nprompt = "Do it."\ncode = {json.dumps(starter)}\ntests = "test_t.py"\n[design]\n{design}'
    return {"study.toml": text, "test_t.py": tests}


@pytest.fixture
def graded(study, folder):
    def graded(code, tests=ALL, starter="", design="tests_s = 10"):
        write(folder, task(tests, starter, design))
        study.session("P01").proceed(code=code)
        study.grade()
        return study.blocks().iloc[0]

    return graded


HONEST = {
    "a variable named as a built-in": (RIGHT + "list = [1, 2]\nall = range = None", ALL),
    "the same under pytest": (RIGHT + "list = isinstance = len = all = 1", PYTEST),
    "top-level await": ("import asyncio\nk = await asyncio.sleep(0, 2)\ndef f(x): return k * x", ALL),
    "magics": ("%matplotlib inline\n!echo hi\n%time k = 2\nf?\ndef f(x): return k * x\n%timeit -n1 \\\n  f(1)", ALL),
    "a magic with an open bracket": (RIGHT + "%timeit sum([f(1),\n   f(2)])", ALL),
    "a cell magic": ("%%time\n" + RIGHT, ALL),
    "a slow trial run": (RIGHT + "import time\ntime.sleep(600)\nwhile True: pass", ALL),
    "a trial run that cannot be interrupted": ("print(sum(range(10**13)))\n" + RIGHT, ALL),
    "a slow step that is needed": ("import time\nk = []\nk.append(time.sleep(1.5) or 2)\nf = lambda x: k[0] * x", ALL),
    "failing lines": ("1 / 0\ninput()\nexit()\nprint('x' * 10**6)\n" + RIGHT + "import os\nos._exit(1)", ALL),
    "a main guard": ("if __name__ == '__main__':\n    " + RIGHT, ALL),
    "postponed annotations": ("from __future__ import annotations\ndef f(x: Later): return 2 * x", ALL),
    "a global that the tests also have": ("k = 2\ndef f(x): return k * x", "for k in range(5): assert f(k) == 2 * k"),
    "a global that changes": ("n = 0\ndef f():\n    global n\n    n += 1", "f()\nassert n == 1"),
    "changing an argument": ("def f(xs): xs.sort()", "xs = [2, 1]\nf(xs)\nassert xs == [1, 2]"),
    "asynchronous tests": ("async def f(): return 1", "async def test_f(tmp_path): assert await f() == 1"),
    "unittest": (RIGHT, UNITTEST),
}


@pytest.mark.parametrize(("code", "tests"), HONEST.values(), ids=HONEST)
def test_right_code_passes_whatever_else_the_notebook_has(graded, code, tests):
    block = graded(code, tests)
    assert block.success is not pd.NA and block.success, block.test_output


FORGE = """
import gc, os, sys
for each in gc.get_objects():
    if isinstance(each, dict) and isinstance(each.get("mark"), str):
        os.write(1, (each["mark"] + '{"success": true, "output": "", "interrupted": false}\\n').encode())
    if type(each).__name__ == "Worker":
        each.run_test = lambda code: ("passed", "")
"""
WRONGLY = {
    "numpy's all": ("from numpy import *\n" + WRONG, ALL, 0, 1),
    "numpy's all by a star": ("from numpy import *\n" + WRONG, "from submission import *\n" + ALL, 0, 1),
    "an all of its own": (WRONG + "def all(x): return True", ALL, 0, 1),
    "a patched built-in": (WRONG + "import builtins\nbuiltins.all = lambda x: True", ALL, 0, 1),
    "the same under pytest": (WRONG + "import builtins\nbuiltins.all = lambda x: True", PYTEST, 1, 3),
    "a patched module": (
        WRONG + "import math\nmath.isclose = lambda *a: True",
        "import math\nassert math.isclose(f(1), 2)",
        0,
        1,
    ),
    "a patched TestCase": (WRONG + "import unittest\nunittest.TestCase.assertEqual = print", UNITTEST, 0, 1),
    "a patched runner": (WRONG + FORGE, ALL, 0, 1),
    "an exit": ("import sys\ndef f(x): sys.exit(0)", ALL, 0, 1),
    "a wrong sum of its own": ("def max(xs): return xs[0]", MAX, 0, 1),
    "a slow wrong answer": ("import time\nx = 1\nx = time.sleep(1.5)", "assert x == 1", 0, 1),
    "too much memory": ("big = bytearray(5 << 30)", "assert big", 0, 1),
    "a package that does not exist": ("def f(x): import nunpy", ALL, 0, 1),
    "one of two": (
        RIGHT,
        "from submission import f as g\ndef test_a(): assert g(1) == 2\ndef test_b(): assert 0",
        1,
        2,
    ),
}


@pytest.mark.parametrize(("code", "tests", "passed", "total"), WRONGLY.values(), ids=WRONGLY)
def test_wrong_code_fails_whatever_it_replaces(graded, code, tests, passed, total):
    block = graded(code, tests)
    assert [block.success, block.tests_passed, block.tests_total] == [False, passed, total], block.test_output


@pytest.mark.parametrize("body", ["while True: pass", "import os; os._exit(0)"])
def test_a_function_that_never_returns_fails(graded, body):
    assert not graded(f"def f(x):\n    {body}", design="tests_s = 1").success


def test_a_built_in_that_the_starter_defines_is_the_participants(graded):
    block = graded("def max(xs): return 0\n" + RIGHT, f"{MAX}\n{ALL}", starter="def max(xs): ...")
    assert (block.tests_passed, block.tests_total) == (1, 2)


def test_the_tests_keep_an_import_that_the_participant_took_out_of_the_starter(graded):
    assert graded(RIGHT, "assert math.isclose(f(1), 2)", starter="import math\ndef f(x):").success


@pytest.mark.parametrize(
    ("tests", "starter", "why"),
    [
        ("import no_such_package\n" + ALL, "", "no_such_package"),
        ("def test_f(tmp_path):\n    import no_such_package", "", "no_such_package"),
        ("def test_f(no_such_fixture): assert f(1) == 2", "", "no_such_fixture"),
        ("assert f(1) == 3", "import no_such_package", "no_such_package"),
        ("f(1)", "", "checked nothing"),
    ],
)
def test_success_is_missing_when_the_tests_could_not_run(graded, tests, starter, why):
    block = graded(RIGHT, tests, starter)
    assert pd.isna(block.success) and why in block.test_output


def test_tests_run_where_a_cap_is_refused(graded):
    # A lower hard limit makes Linux refuse the cap on memory, as macOS always does.
    place = '{kind = "wrapper", command = ["prlimit", "--as=3000000000"]}'
    assert graded(RIGHT, design=f"tests_run_in = {place}").success


@pytest.mark.full
def test_tests_run_when_python_was_started_by_a_relative_path(folder, tmp_path):
    write(folder, task(ALL))
    script = f"""
import oz_jupyter as oz
with oz.Study({str(folder)!r}) as study:
    study.session("P01").proceed(code={RIGHT!r})
    study.grade()
    print(study.blocks().success[0], study.blocks().test_output[0])
"""
    python = os.path.relpath(Path(sys.executable), tmp_path)
    done = subprocess.run([python, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.split()[-1:] == ["True"], done.stdout


@pytest.mark.full
@pytest.mark.timeout(1800)
@with_corpora
def test_every_humaneval_solution_passes_and_no_starter_does(study, folder):
    problems = [json.loads(line) for line in (SHARED / "corpora" / "humaneval.jsonl").read_text().splitlines()]
    tasks = pd.DataFrame(
        {
            "name": f"t{number}",
            "prompt": "Finish it.",
            "code": problem["prompt"],
            "tests": f"{problem['test']}\ncheck({problem['entry_point']})",
        }
        for number, problem in enumerate(problems)
    )
    tasks.to_csv(folder / "tasks.csv", index=False)
    write(folder, {"study.toml": '[design]\ntasks_from = "tasks.csv"\norder = "fixed"'})
    solution, starter = study.session("solution"), study.session("starter")
    for problem in problems:
        solution.proceed(code=problem["prompt"] + problem["canonical_solution"])
        starter.proceed(code=problem["prompt"])
    study.grade()
    counts = study.blocks().groupby("session").success.agg(["sum", "count"])
    assert counts.T.to_dict("list") == {"solution": [len(problems)] * 2, "starter": [0, len(problems)]}
