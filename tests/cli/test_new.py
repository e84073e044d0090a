import json
import re
import subprocess
import tomllib
from pathlib import Path

import nbformat
import pytest
from jsonschema import Draft7Validator

import oz_jupyter as oz
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.features.procedure.design.parsing import DESIGN_KEYS, TABLES
from oz_jupyter.features.procedure.design.schema import study_schema
from oz_jupyter.features.procedure.design.tasks import TASK_KEYS
from oz_jupyter.features.procedure.forms.definition import FORM_KEYS
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.files.design import read_design
from oz_jupyter.files.templates import TEMPLATES, create_study
from tests.designs import imbalance, rows_of, write


def command(*arguments):
    return subprocess.run(["oz", *map(str, arguments)], capture_output=True, text=True)


def complaints(text):
    return [each.message for each in Draft7Validator(study_schema()).iter_errors(tomllib.loads(text))]


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_new_study_fits_its_schema_and_rehearses_with_nothing_broken(template, folder):
    made = command("new", folder, "--template", template)
    assert made.returncode == 0 and "oz rehearse" in made.stdout
    text = (folder / "study.toml").read_text()
    assert json.loads((folder / text.splitlines()[0].removeprefix("#:schema ")).read_text()) == study_schema()
    assert complaints(text) == [] and len(text.splitlines()) < 50
    for notebook in folder.rglob("*.ipynb"):
        nbformat.validate(nbformat.read(notebook, 4))
    rehearsed = command("rehearse", folder)
    assert rehearsed.returncode == 0 and "would wait" not in rehearsed.stdout, rehearsed.stdout + rehearsed.stderr
    assert "**A scripted stand-in" in oz.read(folder).statement() or template == "blank"


def test_the_lines_that_it_prints_open_the_new_study_from_any_folder(folder, monkeypatch):
    made = subprocess.run(["oz", "new", "it's mine"], cwd=folder.parent, capture_output=True, text=True)
    monkeypatch.chdir(folder.parent / "it's mine" / "tasks")
    names = {}
    for line in made.stdout.splitlines()[-3:]:
        exec(line.strip(), names)
    with names["study"] as study:
        assert study.sessions().step.tolist() == ["consent"]


@pytest.mark.parametrize(("template", "people"), [("wizard", 6), ("iterative", 4)])
def test_a_template_is_balanced_for_as_many_people_as_it_says(template, people, folder):
    create_study(folder, template)
    with oz.Study(folder) as study:
        assert imbalance(rows_of(study.plan(people), "row")) == []


def test_the_blank_ones_examples_work_when_uncommented(folder):
    create_study(folder, "blank")
    text = re.sub(r"(?m)^# (?=\[|\w+ = )", "", (folder / "study.toml").read_text())
    write(folder, {"study.toml": text})
    assert read_design(folder).procedure.between == ("terse", "thorough") and complaints(text) == []


def test_nothing_is_written_over(folder):
    write(folder, {"consent.md": "Ours"})
    refused = command("new", folder)
    assert refused.returncode == 1 and "consent.md exists already" in refused.stderr
    assert [(each.name, each.read_text()) for each in folder.iterdir()] == [("consent.md", "Ours")]
    assert "wizard" in command("new", folder, "-t", "wizzard").stderr
    assert "Cannot write" in command("new", folder / "consent.md").stderr


def test_the_schema_has_every_key_and_catches_a_slip():
    schema = study_schema()
    Draft7Validator.check_schema(schema)
    tables = schema["properties"]
    keys = {
        name: set(each.get("additionalProperties", {}).get("properties", ()))
        for name, each in tables.items()
        if name != "design"
    }
    assert (set(tables), set(tables["design"]["properties"])) == (set(TABLES), set(DESIGN_KEYS))
    assert set(schema["definitions"]["settings"]["properties"]) == set(FEATURES.settings_type.model_fields)
    assert (keys["tasks"], keys["forms"]) == (set(TASK_KEYS), set(FORM_KEYS))
    assert keys["backends"] == set(Backend.model_fields) - {"name", "takes_note"}
    assert len(complaints('[conditions.a]\nlevel = "automatic"\n[design]\nwitin = ["a"]')) == 2


def test_the_schema_takes_every_study_file_in_the_manual():
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    examples = [text for page in pages for text in re.findall(r"```toml\n(.*?)```", page.read_text(), re.S)]
    studies = [text for text in examples if tomllib.loads(text).keys() & set(TABLES)]
    assert len(studies) > 8 and [each for text in studies for each in complaints(text)] == []


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ('[tasks.a]\nprompt = "consent.md"', 'prompt = {file = "consent.md"}'),
        ('[tasks.a]\nfiles = ["tasks"]', "looks like an answer"),
        ('[design]\ntasks_from = "t.csv"', "line 3 .* has no name"),
    ],
)
def test_a_slip_in_a_task_is_reported(folder, written, said):
    create_study(folder, "wizard")
    write(folder, {"study.toml": written, "t.csv": "name,prompt\na,One\n,Two\n"})
    with pytest.raises(oz.OzError, match=said):
        read_design(folder)
