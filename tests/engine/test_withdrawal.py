import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import oz_jupyter as oz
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
        assert frames.turns().prompt.fillna("").tolist() == ["", "", "kept"]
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
        reader.execute("SELECT * FROM events").fetchall()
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
