"""What docs/architecture.md says of the source is true."""

import ast
import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import fields

import pytest

from oz_jupyter.analysis.frames.columns.turns import TURNS
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.core.state.turn import TurnState
from oz_jupyter.features.registry import FEATURES, NAMES
from tests.docs.manual import ROOT, example

SOURCE = ROOT / "oz_jupyter"
MODULES = {
    path: ast.parse(path.read_text(encoding="utf-8"))
    for path in SOURCE.rglob("*.py")
    if path.relative_to(SOURCE).parts[0] not in ("templates", "manual")
}
STUDY = """
import oz_jupyter as oz

with oz.Study("study") as study:
    session = study.session("P01", backend="rehearsal", level="auto", max_words=3)
    assert session.send("[[say Yes.]]").wait_reply(30) == "Yes."
    session.send("[[say That is a long story.]]").wait_draft(30)
    print(study.turns()[["status", "words"]].to_dict("list"), study.drafts().leak[1])
"""


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(SOURCE, tmp_path / "oz_jupyter", ignore=shutil.ignore_patterns("labextension", "manual"))
    return tmp_path


def run_in(copy, *arguments):
    environment = os.environ | {"PYTHONPATH": str(copy)}
    done = subprocess.run([sys.executable, *arguments], cwd=copy, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def edit_list(copy, old, new):
    registry = copy / "oz_jupyter" / "features" / "registry.py"
    registry.write_text(registry.read_text().replace(old, new))


def test_a_feature_is_added_by_a_folder_and_a_line(copy):
    folder = copy / "oz_jupyter" / "features" / "word_limit"
    folder.mkdir()
    (folder / "feature.py").write_text(example("architecture", "python"))
    edit_list(copy, '    "training",\n', '    "training",\n    "word_limit",\n')
    assert run_in(copy, "-c", STUDY) == "{'status': ['answered', 'open'], 'words': [1, None]} It has 5 words.\n"


@pytest.mark.full
@pytest.mark.timeout(600)
def test_without_training_the_other_tests_of_rules_pass(copy):
    shutil.copytree(ROOT / "tests", copy / "tests")
    shutil.copy(ROOT / "pyproject.toml", copy)
    for package in ("oz_jupyter", "tests"):
        shutil.rmtree(copy / package / "features" / "training")
    edit_list(copy, '    "training",\n', "")
    assert " passed" in run_in(copy, "-m", "pytest", "-q", "-m", "rules and not full", "tests/core", "tests/features")


def test_every_folder_of_features_is_in_the_list_and_on_the_page():
    assert {path.parent.name for path in SOURCE.glob("features/*/feature.py")} == set(NAMES)
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    assert [name for name in NAMES if f"`{name}`" not in page] == []


def test_a_feature_imports_only_those_before_it():
    for at, name in enumerate(NAMES):
        trees = (tree for path, tree in MODULES.items() if path.is_relative_to(SOURCE / "features" / name))
        imported = {node.module for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
        assert {module.split(".")[2] for module in imported if ".features." in module} <= set(NAMES[: at + 1])


def test_every_features_columns_follow_one_that_exists():
    assert {group.after for feature in FEATURES for group in feature.turn_columns} <= {
        column.name for column in TURNS.columns
    }


def test_the_cores_state_stays_small():
    assert max(len(fields(TurnState)), len(fields(SessionState))) <= 20


def test_every_module_says_what_it_does_and_no_two_classes_share_a_name():
    assert [path for path, tree in MODULES.items() if not ast.get_docstring(tree)] == []
    classes = Counter(node.name for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in classes.items() if count > 1 and not name.startswith("_")] == []
