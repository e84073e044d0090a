import json
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import nbformat
import pytest
from jsonschema import Draft7Validator
from nbclient import NotebookClient

import oz_jupyter as oz
from oz_jupyter.features.procedure.design.parsing import StudyFile
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.files.design import read_design
from oz_jupyter.files.study_schema import study_schema
from oz_jupyter.files.templates import TEMPLATES, create_study
from tests.designs import imbalance, rows_of, write


def command(*arguments):
    return subprocess.run(["oz", *map(str, arguments)], capture_output=True, text=True)


def complaints(text):
    return [error.message for error in Draft7Validator(study_schema()).iter_errors(tomllib.loads(text))]


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.usually("pilot", "blank")
def test_a_new_study_fits_its_schema_and_rehearses_with_nothing_broken(template, folder, request):
    if template == "agent":
        request.getfixturevalue("harnesses")
    made = command("new", folder, "--template", template)
    assert made.returncode == 0 and "oz rehearse" in made.stdout
    text = (folder / "study.toml").read_text()
    assert json.loads((folder / text.splitlines()[0].removeprefix("#:schema ")).read_text()) == study_schema()
    assert complaints(text) == [] and len(text.splitlines()) < 50
    for notebook in folder.rglob("*.ipynb"):
        nbformat.validate(nbformat.read(notebook, 4))
    rehearsed = command("rehearse", folder)
    assert rehearsed.returncode == 0 and "would wait" not in rehearsed.stdout, rehearsed.stdout + rehearsed.stderr
    assert "**A scripted stand-in" in oz.read(folder).statement() or template in ("blank", "board", "voice")


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.usually("blank")
def test_the_notebook_that_it_names_runs_the_new_study(template, tmp_path, monkeypatch, request):
    if template == "agent":
        request.getfixturevalue("harnesses")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.chdir(tmp_path)
    *_, lab, named = shlex.split(command("new", "it's mine", "-t", template).stdout.splitlines()[-1])
    assert lab == "lab"
    folder = Path(named).parent
    NotebookClient(nbformat.read(named, 4), timeout=150, resources={"metadata": {"path": folder}}).execute()
    assert oz.read(folder).sessions()[["participant", "purpose"]].values.tolist() == [["me", "pilot"]]
    assert "bot" in oz.read(folder).sessions(include="bot").purpose.tolist()


@pytest.mark.parametrize(
    ("template", "people"), [("wizard", 6), ("iterative", 4), ("app", 4), ("agent", 4), ("factorial", 8)]
)
def test_a_template_is_balanced_for_as_many_people_as_it_says(template, people, folder):
    create_study(folder, template)
    with oz.Study(folder) as study:
        assert imbalance(rows_of(study.plan(people), "row")) == []


@pytest.mark.full
def test_the_factorial_one_ends_in_an_apa_table(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    create_study(folder, "factorial")
    notebook = nbformat.read(folder / "analysis.ipynb", 4)
    NotebookClient(notebook, timeout=150, resources={"metadata": {"path": folder}}).execute()
    assert "| trust | pace × explains |" in nbformat.writes(notebook)
    assert "takes 34 people, or 40 to keep the plan balanced" in nbformat.writes(notebook)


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


def test_the_schema_describes_every_features_settings():
    schema = study_schema()
    Draft7Validator.check_schema(schema)
    settings = schema["$defs"]["Settings"]["properties"]
    assert settings.keys() == FEATURES.settings_type.model_fields.keys()
    assert [key for key, shape in settings.items() if not shape.get("description")] == []


@pytest.mark.parametrize(
    "slip",
    [
        'conditions.a.level = "automatic"',
        'design.witin = ["a"]',
        "assistant.pacing = {wait = 3}",
        'backends.a = {kind = "pi", name = "b"}',
    ],
)
def test_the_schema_catches_a_slip(slip):
    assert len(complaints(slip)) == 1


def test_the_schema_takes_the_short_forms():
    settings = """[assistant]
        backend = {kind = "pi", runs_in = "sandbox"}
        permissions = {deny = "write"}
        faults = {kind = "bug", turns = 3}
        stages = [{backend = "pi"}, {role = "check", command = "pytest -q"}]
        canned = {hello = "Hello!"}
        record = {clipboard = false}
        leak_check = false
        promote = true"""
    assert complaints(settings + '\n[forms.a]\npoints = 7\nitems = ["Good."]\n[design]\nafter = "a"') == []


def test_the_schema_takes_every_study_file_in_the_manual():
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    examples = [text for page in pages for text in re.findall(r"```toml\n(.*?)```", page.read_text(), re.S)]
    studies = [text for text in examples if tomllib.loads(text).keys() & StudyFile.model_fields.keys()]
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
