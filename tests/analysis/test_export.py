import csv
import json
import re
import subprocess

import openpyxl
import pandas as pd
import pytest

import oz_jupyter as oz
from oz_jupyter.analysis.frames import export
from oz_jupyter.analysis.reader import EXPORTS
from oz_jupyter.files.home import digest

TEXTS = ["two\nlines", "é’ 👩‍👧", "007", "N/A", "=1+1", "+49 30", "-x", "@here", "\t=1", "'=quoted"]


@pytest.fixture
def said(study):
    session = study.session("007")
    for text in TEXTS:
        session.send(text, data={"n": 1})
    return study


def test_parquet_and_json_lines_are_exact(said, tmp_path):
    back = pd.read_parquet(said.export(tmp_path / "t.parquet"))
    assert back.prompt.tolist() == TEXTS and back.asked_at.tolist() == said.turns().asked_at.tolist()
    rows = [json.loads(line) for line in said.export(tmp_path / "t.jsonl").read_text().splitlines()]
    assert [(row["participant"], row["prompt"], row["prompt_data"]) for row in rows] == [
        ("007", text, {"n": 1}) for text in TEXTS
    ]


def test_a_workbook_holds_text_and_no_formula(said, tmp_path):
    sheet = openpyxl.load_workbook(said.export(tmp_path / "t.xlsx")).active
    cells = next(column[1:] for column in sheet.columns if column[0].value == "prompt")
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in TEXTS]


def test_a_csv_guards_each_formula_in_a_way_that_can_be_undone(said, tmp_path):
    with said.export(tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        prompts = [row["prompt"] for row in csv.DictReader(file)]
    assert prompts == TEXTS[:4] + [f"'{text}" for text in TEXTS[4:]]


@pytest.mark.parametrize("suffix", export.SUFFIXES)
def test_every_frame_exports_shareable_with_no_id_address_or_name(study, tmp_path, suffix, capsys):
    session = study.session("ada-1815", backend="rehearsal")
    session.send("I am Ada Lovelace (ada-1815), ada@example.org", data={"who": "LOVELACE"}).wait_reply(30)
    session.label(1, "greeting", coder="Babbage")
    for frame in EXPORTS:
        path = study.export(tmp_path / f"{frame}{suffix}", frame, shareable=True, names=["Ada Lovelace"])
        read = {".parquet": pd.read_parquet, ".xlsx": pd.read_excel}.get(suffix)
        text = str(read(path).values.tolist()) if read else path.read_text()
        assert not re.search(r"\bada\b|lovelace|example\.org|babbage", text, re.I), frame
        assert frame != "turns" or ("S001" in text and "I am [name] ([name]), [e-mail]" in text)
    assert "read the file" in capsys.readouterr().out


def test_a_shareable_export_has_no_account_name_and_no_hash_of_an_id(study, tmp_path):
    study.session("P01").send(f'File "/Users/alovelace/Library/oz-jupyter/agents/{digest("P01")}/a.py"')
    exported = pd.read_parquet(study.export(tmp_path / "turns.parquet", shareable=True))
    assert exported.prompt.item() == 'File "[home]/Library/oz-jupyter/agents/[name]/a.py"'


def test_a_failed_export_leaves_the_old_file_and_no_other(said, tmp_path, monkeypatch):
    def full(frame, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    before = said.export(tmp_path / "out" / "t.csv").read_bytes()
    monkeypatch.setitem(export._WRITERS, ".csv", full)
    with pytest.raises(oz.OzError, match="No space"):
        said.export(tmp_path / "out" / "t.csv")
    assert [each.read_bytes() for each in (tmp_path / "out").iterdir()] == [before]


@pytest.mark.full
def test_the_commands_import_export_and_report(folder, tmp_path):
    (tmp_path / "t.csv").write_text("speaker,text,time\nAnn,Hi,0\nBo,Hello,4\n")
    for command in (["import", "t.csv", "--speaker", "Ann=participant"], ["export", "o.jsonl"], ["report", "r.html"]):
        subprocess.run(["oz", command[0], folder, *command[1:]], cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "o.jsonl").read_text())["latency_s"] == 4
    assert "median of 4.0" in (tmp_path / "r-method.md").read_text()


def test_a_csv_writes_true_and_false_as_r_reads_them(said, tmp_path):
    text = said.export(tmp_path / "t.csv", "sessions").read_text(encoding="utf-8-sig")
    assert next(csv.DictReader(text.splitlines()))["excluded"] == "FALSE"
    export.write(pd.DataFrame({"a": pd.array([True, False, None]), "b": 1}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text(encoding="utf-8-sig").split()[1:] == ["TRUE,1", "FALSE,1", '"",1']


def test_the_longer_of_two_names_is_masked_whole_however_their_letters_are_cased(study, tmp_path):
    study.session("P01").send("I am İpek Su.")
    study.export(tmp_path / "turns.csv", names=["Ipek", "İpek Su"])
    assert "I am [name]." in (tmp_path / "turns.csv").read_text(encoding="utf-8")
