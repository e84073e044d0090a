import json

import pytest

from oz_jupyter import OzError
from oz_jupyter.files.design import read_design
from tests.designs import write

CLEAN = '[assistant]\nname = "Zoé"\npersona = """\nIt’s brief.\nAlways."""\n\n[backends.coder]\nkind = "pi"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "study.toml").write_bytes(CLEAN.replace("\n", newline).encode(encoding))
    design = read_design(tmp_path)
    assert design.assistant == {"name": "Zoé", "persona": "It’s brief.\nAlways."}
    assert design.backends["coder"].kind == "pi"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[assistant]\nname = Ada\n", "line 2"),
        ("[assistant]\nname = “Ada”\n", "straight quotes"),
        ("seed =\u00a07\n", "non-breaking"),
        ("[asistant]\n", "Did you mean 'assistant'"),
        ('assistant = "x"\n', "must be a table"),
        ('[assistant]\nbackend = "codr"\n[backends.coder]\nkind = "pi"\n', "Did you mean 'coder'"),
        ("[assistant]\nname = 2030-01-01\n", "name"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    with pytest.raises(OzError, match=f"study.toml.*{message}"):
        read_design(tmp_path)


def test_an_extension_added_by_an_editor_is_pointed_out(tmp_path):
    (tmp_path / "study.toml.txt").write_text(CLEAN, encoding="utf-8")
    with pytest.raises(OzError, match="Rename it"):
        read_design(tmp_path)


STUDY = """seed = 1
[conditions.a]
persona = '''
[design]
level = "x"'''
level = "auto"
[conditions."b b"]
edits = "apply"

[tasks.one]
prompt = "Do it."
notebook = "tasks/one.ipynb"
files = ["tasks/data"]
tests = "tasks/test_one.py"
minutes = 5

[forms.mine]
items.x = "It was good."
items.y = {type = "slider", text = "How good?"}
scales.good = {items = ["x"]}

[design]
within = ["a", "b b"]
after_block = ["tlx", "mine"]
consent = {file = "consent.md"}
"""
CELLS = [{"cell_type": "markdown", "source": ["Add ", "them."]}, {"cell_type": "code", "source": ["x = 1\n", "y = 2"]}]
FILES = {
    "study.toml": STUDY,
    "consent.md": "May we?",
    "tasks/one.ipynb": json.dumps({"cells": CELLS}),
    "tasks/test_one.py": "assert x",
    "tasks/data/deep/a.csv": "1",
    "tasks/data/.DS_Store": "",
}


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('level = "auto"', 'level = "atuo"', r"line 6, in \[conditions.a\].*Did you mean 'auto'"),
        ('edits = "apply"', 'edit = "apply"', "line 8.*Did you mean 'edits'"),
        ("minutes = 5", "minutes = -5", "line 15.*minutes"),
        ("minutes = 5", "minute = 5", "line 15.*Did you mean 'minutes'"),
        ("tasks/one.ipynb", "tasks/two.ipynb", "line 12.*Cannot read.*two.ipynb"),
        ("tasks/one.ipynb", "consent.md", "line 12.*not a notebook"),
        ('["tasks/data"]', '["tasks"]', "line 13.*test_one.py looks like an answer"),
        ('["tasks/data"]', '["study.toml"]', "line 13.*no participant may get"),
        ("tasks/test_one.py", "consent.md", "line 14.*not Python"),
        ('"slider"', '"slidr"', "line 19.*Did you mean 'slider'"),
        ('["x"]', '["z"]', "line 20.*item 'z'"),
        ('"b b"]\nafter', '"b"]\nafter', "line 23.*Unknown condition 'b'"),
        ('within = ["a", "b b"]', "", r"line 22.*add within = \["),
        ('"tlx", ', '"umux_lite", ', "line 24.*two sentences"),
        ('{file = "consent.md"}', '"consent.md"', "line 25.*write consent = {file"),
        ("consent = {", "reconsent = {", "line 25.*needs a debrief"),
        ("seed = 1", 'seed = "x"', "line 1: Bad seed"),
    ],
)
def test_a_mistake_in_a_design_names_its_line_and_the_cure(tmp_path, right, wrong, message):
    write(tmp_path, FILES | {"study.toml": STUDY.replace(right, wrong)})
    with pytest.raises(OzError, match=f"study.toml, {message}"):
        read_design(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[[assistant.rules]]\nkind = "a"\nlevel = "auto"\n[[assistant.rules]]\nkind = "b"\nlevel = "aut"',
            "6.*'auto'",
        ),
        ('[assistant.faults]\nkind = "bug"\nrate = 2', "3.*Bad rate"),
        ('[assistant]\nname = "canned_only"\ncanned_only = true', "3.*nothing to say"),
        ('[backends.a]\nkind = "pi"\nfile = "a"', "3.*has no file"),
        ("[assistant.pacing]\nspeed = 9\nwait_s.median = 3\nwait_s.sprad = 1", "4.*Did you mean 'spread'"),
    ],
)
def test_a_mistake_deep_in_a_setting_names_its_own_line(tmp_path, text, message):
    write(tmp_path, {"study.toml": text})
    with pytest.raises(OzError, match=f"study.toml, line {message}"):
        read_design(tmp_path)


def test_the_hash_follows_what_the_design_means_and_the_files_that_it_names(tmp_path):
    def version(**changed):
        write(tmp_path, FILES | changed)
        return read_design(tmp_path).version

    assert version() == version(**{"study.toml": f'# A comment\n{STUDY}participants = ["P1"]\ncap = 3'})
    others = [{name: "assert 2"} for name in ("consent.md", "tasks/test_one.py", "tasks/data/deep/a.csv")]
    assert len({version(), *(version(**each) for each in others)}) == 4


def test_a_folder_of_notebooks_gives_tasks_with_their_tests_and_data(tmp_path):
    plan = '[design]\ntasks_from = "tasks"\n[tasks.one]\nminutes = 3'
    write(
        tmp_path,
        FILES | {"study.toml": plan, "tasks/one/b.csv": "2", "tasks/solution_one.ipynb": FILES["tasks/one.ipynb"]},
    )
    [task] = read_design(tmp_path).tasks.values()
    assert (task.prompt, task.code, task.tests, task.minutes) == ("Add them.", "x = 1\ny = 2", "assert x", 3)
    assert (task.solution, [each.name for each in task.materials]) == (task.code, ["one.ipynb", "one/b.csv"])
