import csv

import pandas as pd
import pytest
from hypothesis import given

import oz_jupyter as oz
from oz_jupyter.analysis.frames import export
from oz_jupyter.analysis.frames.dataframe import TEXT
from oz_jupyter.files.design import read_design
from tests.designs import write
from tests.fuzz.inputs import fuzz, texts, toml

NAMES = ["../x", "a/b", "CON", "-rf"]


def test_a_tasks_or_conditions_name_never_becomes_a_path(tmp_path):
    tables = {"tasks": {name: {"code": name} for name in NAMES}, "conditions": {name: {} for name in NAMES}}
    write(tmp_path / "study", {"study.toml": toml(tables | {"design": {"within": NAMES}})})
    design = read_design(tmp_path / "study", tmp_path / "store")
    assert {each.notebook.name for each in design.tasks.values()} == {"task.ipynb"}
    kept = {tmp_path / "store" / each.notebook.digest for each in design.tasks.values()}
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {*kept, tmp_path / "study" / "study.toml"}


def test_an_id_never_becomes_the_path_of_an_export(study, tmp_path):
    lines = "".join(f"{name},{name},{name},user,Hi\n" for name in NAMES)
    write(tmp_path, {"talk.csv": f"session,condition,task,speaker,text\n{lines}"})
    study.import_log(tmp_path / "talk.csv", "transcript")
    before = set(tmp_path.rglob("*"))
    target = study.export(tmp_path / "turns.csv")
    assert set(tmp_path.rglob("*")) - before == {target}
    assert list(study.turns().session) == NAMES
    for name in ("a\0.csv", "~nobody-at-all/turns.csv"):
        with pytest.raises(oz.OzError, match="Cannot"):
            study.export(name)


@fuzz(40)
@given(texts("'", "=", "+", "-", "@", " ", "\t", "\r", "\n", '"', ",", most=5))
def test_a_text_never_becomes_a_formula(tmp_path, text):
    export.write(pd.DataFrame({"text": pd.array([text], TEXT)}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        _, [cell] = csv.reader(file)
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize("key", ["tools", "workspace", "ui", "canned"])
def test_a_home_that_is_nobodys_is_named(study, key):
    with pytest.raises(oz.OzError, match="nobody-at-all"):
        study.session("P01", **{key: "~nobody-at-all/x.py"})
