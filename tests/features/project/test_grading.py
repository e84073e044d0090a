"""Hidden tests run on the whole project as it was handed in."""

import pytest

import oz_jupyter as oz
from oz_jupyter.features.project.commands import EditFiles
from tests.features.project.projects import STARTER, write

pytestmark = pytest.mark.isolation
FIXED = "def double(x):\n    return 2 * x\n"
TESTS = "from pkg.util import double\nfrom extra import NAME\ndef test_it(): assert (double(5), NAME) == (10, 'x')\n"
DESIGN = """
[tasks.one]
prompt = "Fix double, and add extra.py."
project = "app"
tests = "hidden.py"
solution = "solution"

[tasks.two]
prompt = "Again, with extra.py."
project = "app"
tests = "hidden.py"
"""


def hand_in(study, participant, files, **arguments):
    session = study.session(participant)
    if files:
        session.edit(files)
    session.proceed(**arguments)
    return session


def successes(study):
    study.grade()
    return study.blocks().dropna(subset="outcome").success.tolist()


def test_each_block_has_its_own_project_and_is_graded_on_it(starter, folder):
    write(
        folder,
        {
            "study.toml": DESIGN,
            "hidden.py": TESTS,
            "solution/src/pkg/util.py": FIXED,
            "solution/extra.py": "NAME = 'x'",
        },
    )
    with oz.Study(folder) as study:
        assert "Every saved version of each file" in study.statement()
        session = hand_in(study, "P01", {"src/pkg/util.py": FIXED, "extra.py": "NAME = 'x'"})
        assert session.files() == STARTER
        session.edit({"src/pkg/util.py": FIXED})
        session.proceed()
        hand_in(study, "P02", {})
        assert successes(study) == [True, False, False]
        assert study.file_changes().block.tolist() == [1, 1, 2]
        assert study.rehearse(1).query("severity == 'broken'").empty


def test_a_project_setting_serves_a_task_that_has_only_tests(starter, folder):
    design = '[assistant]\nproject = "app"\n[tasks.one]\nprompt = "Fix it."\ntests = "hidden.py"\n'
    write(folder, {"study.toml": design, "hidden.py": "from src.pkg.util import double\nassert double(5) == 10\n"})
    with oz.Study(folder) as study:
        assert "task.ipynb" not in hand_in(study, "P01", {"src/pkg/util.py": FIXED}).files()
        assert successes(study) == [True]


def test_a_package_that_the_tests_lack_is_not_the_participants_failure(starter, folder):
    write(
        folder,
        {"study.toml": DESIGN.replace('solution = "solution"', ""), "hidden.py": f"import not_installed\n{TESTS}"},
    )
    with oz.Study(folder) as study:
        hand_in(study, "P01", {"src/pkg/util.py": FIXED, "extra.py": "NAME = 'x'"})
        study.grade()
        assert study.blocks().success.isna().all()


def test_hidden_tests_inside_the_project_are_refused(starter, folder):
    write(folder, {"study.toml": '[tasks.one]\nproject = "app"\ntests = "app/tests/test_util.py"\n'})
    with oz.Study(folder) as study, pytest.raises(oz.OzError, match="hidden tests or solution"):
        study.session("P01")


def test_a_task_that_lists_files_hands_them_in(folder):
    design = '[tasks.one]\ncode = "from util import double"\nfiles = ["util.py", "big.csv"]\ntests = "hidden.py"\n'
    tests = "assert double(5) == 10\nassert len(open('big.csv').read()) == 3_000_000\n"
    write(
        folder, {"study.toml": design, "hidden.py": tests, "util.py": "def double(x): ...", "big.csv": "x" * 3_000_000}
    )
    with oz.Study(folder) as study:
        hand_in(study, "P01", {"util.py": FIXED}, code="from util import double")
        hand_in(study, "P02", {}, code="from util import double")
        assert successes(study) == [True, False]


def test_a_large_listed_file_is_handed_in_if_it_fits_and_else_a_failure_is_unknown(folder):
    design = '[tasks.one]\ncode = "pass"\nfiles = ["big.csv"]\ntests = "hidden.py"\n'
    tests = "assert open('big.csv').read(1) == 'y'\n"
    write(folder, {"study.toml": design, "hidden.py": tests, "big.csv": "x" * 1_500_000})
    with oz.Study(folder) as study:
        hand_in(study, "P01", {"big.csv": "y" * 1_500_000}, code="pass")
        session = study.session("P02")
        assert session.files() == {}
        study._connection.request(EditFiles, session=session.id, files={}, too_large=["big.csv"])
        session.proceed(code="pass")
        assert successes(study)[0] and study.blocks().success.isna().tolist() == [False, True]


def test_an_agent_that_may_edit_cells_can_fix_a_listed_file(harnesses, folder):
    design = '[tasks.one]\ncode = "from util import double"\nfiles = ["util.py"]\ntests = "hidden.py"\n'
    write(folder, {"study.toml": design, "hidden.py": "assert double(5) == 10", "util.py": "def double(x): return x"})
    backend = {"kind": "claude", "model": "rehearsal", "runs_in": "sandbox"}
    with oz.Study(folder) as study:
        session = study.session("P01", backend=backend, context="notebook", permissions={"allow": ["shell"]})
        turn = session.send("[[shell sed -i 's/return x/return 2 * x/' util.py; touch scratch.txt]]")
        turn.wait_reply(90)
        assert list(turn.changes()) == ["util.py"]
        turn.accept()
        session.proceed(code="from util import double")
        assert successes(study) == [True]
