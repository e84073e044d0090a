import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import oz_jupyter as oz
from tests.designs import write
from tests.log.format_1 import as_format_1
from tests.processes import until
from tests.wire import Wire

# In another process, since closing a file here would drop the engine's locks on it.
SEARCH = """
import pathlib, sys
for root in sys.argv[1:]:
    for path in pathlib.Path(root).rglob("*"):
        if path.is_file() and b"MYSECRET" in path.read_bytes():
            print(path)
"""


def traces(*roots):
    return subprocess.run([sys.executable, "-c", SEARCH, *roots], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("kind", ["pi", "claude"])
def test_withdrawal_erases_the_log_and_the_harness_transcripts(study, folder, oz_home, harnesses, kind):
    session = study.session("P01", backend={"kind": kind, "model": "rehearsal"}, persona="MYSECRET")
    session.send("[[say MYSECRET]]", data={"note": "MYSECRET"}).wait_reply(60)
    session.log("remark", text="MYSECRET")
    session.send("MYSECRET [[hang]]")
    study.session("P02").send("kept")
    assert traces(folder) and traces(oz_home)
    with Wire.of(session.link()) as participant:
        session.withdraw()
        assert participant.transcript() == []
    assert traces(folder, oz_home) == ""
    for frames in (study, oz.read(folder)):
        assert frames.turns(include="withdrawn").prompt.fillna("").tolist() == ["", "", "kept"]
        assert frames.sessions().status.tolist() == ["withdrawn", "open"]
        assert "MYSECRET" not in frames.events().to_csv()
    with pytest.raises(oz.OzError):
        session.log("remark", text="MYSECRET")


def test_an_erasure_that_was_cut_short_finishes_at_the_next_start(folder, serve):
    server = serve(folder)
    with oz.Study(folder) as study, closing(sqlite3.connect(folder / "log.sqlite")) as reader:
        session = study.session("P01")
        session.send("MYSECRET")
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM inbox").fetchall()
        with pytest.raises(oz.OzError, match="another program"):
            session.withdraw()
        assert "session.erased" not in set(study.events().kind)
        server.kill()
    server.start()
    assert traces(folder) == ""
    assert "session.erased" in set(oz.read(folder).events().kind)


def test_withdrawal_reaches_the_workspaces_from_before_the_folder_was_moved(folder, oz_home):
    with oz.Study(folder) as study:
        study.session("P01", backend="rehearsal").send("[[say hi]]").wait_reply(30)
    (next(oz_home.rglob("workspace")) / "notes.txt").write_text("MYSECRET")
    with oz.Study(folder.rename(folder.with_name("moved"))) as study:
        study.session("P01").withdraw()
    assert traces(oz_home) == ""


def test_withdrawal_is_of_the_person_and_reaches_what_a_salvage_set_aside(study, folder, oz_home, tmp_path):
    for sitting in (1, 2, 3):
        (session := study.session("P01", sitting=sitting)).send("MYSECRET")
    study.session("P010").send("kept")
    rows = [{"seq": 900, "session": name, "content": words} for name, words in (("P01", "MYSECRET"), ("P010", "kept"))]
    (folder / "set-aside.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with Wire.of(session.link()) as page:
        session.withdraw()
        assert page.transcript() == []
    assert study.sessions().status.tolist() == ["withdrawn"] * 3 + ["open"]
    study.export(tmp_path / "shared" / "turns.csv", shareable=True, include="withdrawn")
    assert traces(folder, oz_home, tmp_path / "shared") == ""
    assert json.loads((folder / "set-aside.jsonl").read_text()) == rows[1]


def test_a_withdrawal_that_a_crash_cut_short_goes_on_to_the_other_sittings(folder, oz_home):
    with oz.Study(folder) as study:
        study.session("P01").send("MYSECRET"), study.session("P01", sitting=2).end()
    as_format_1(folder, """UPDATE events SET data = '{"status": "withdrawn"}' WHERE kind = 'session.ended'""")
    with oz.Study(folder) as study:
        assert set(study.sessions().status) == {"withdrawn"} and traces(folder, oz_home) == ""


@pytest.mark.full
def test_task_folders_in_the_studys_own_jupyter_go_with_no_panel_open(folder, jupyterlab, monkeypatch, tmp_path):
    lab = jupyterlab()
    write(folder, {"study.toml": '[tasks.t]\nprompt = "T"\ncode = "x = 1"'})
    monkeypatch.setenv(
        "OZ_JUPYTER_LINK", str(until(lambda: next((tmp_path / "jupyter" / "runtime").glob("oz*"), None)))
    )
    with oz.Study(folder) as study:
        (session := study.session("P01")).send("Start")
        with Wire.of(session.link()) as page:
            made = page.first["surround"]["page"]["task"]["folder"]
        write(lab.root, {f"{made}/task.ipynb": "MYSECRET", "task-1-others/task.ipynb": "kept"})
        session.withdraw()
    assert [path.name for path in lab.root.iterdir()] == ["task-1-others"]
