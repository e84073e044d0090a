"""Folders as researchers have them: deep, oddly named, read-only, moved, and on network disks."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import oz_jupyter as oz
from tests.log.files import searchable
from tests.wire import Wire


def without_shared_memory(folder):
    """SQLite then fails as it does on a network disk: it agrees to a write-ahead journal, and cannot use it."""
    folder.mkdir(exist_ok=True)
    (folder / "log.sqlite-shm").unlink(missing_ok=True)
    (folder / "log.sqlite-shm").symlink_to(folder / "no" / "where")


def journal_of(folder):
    with closing(sqlite3.connect(folder / "log.sqlite")) as db:
        return db.execute("PRAGMA journal_mode").fetchone()[0]


def test_a_long_path_with_spaces_accents_and_signs_runs_a_harness(tmp_path, harnesses):
    folder = tmp_path.joinpath(*["Études à l'écran 研究 #1, 100% (v2)?"] * 8)
    with oz.Study(folder) as study:
        session = study.session("P01", backend={"kind": "pi", "model": "rehearsal"})
        assert session.send("[[say bonjour]]").wait_reply(60) == "bonjour"
    assert oz.read(folder).turns().reply.tolist() == ["bonjour"]


def test_a_path_too_long_for_a_log_says_so_and_makes_nothing(tmp_path):
    with pytest.raises(oz.OzError, match="less deep"):
        oz.Study(tmp_path.joinpath(*["deep" * 20] * 7))
    assert not (tmp_path / ("deep" * 20)).exists()


def test_a_disk_with_no_write_ahead_journal_runs_a_study_and_erases(folder):
    without_shared_memory(folder)
    with oz.Study(folder) as study:
        for name in ("KEPT", "SECRET"):
            session = study.session(name[0], backend="rehearsal")
            assert session.send(f"[[say {name}]]").wait_reply(30) == name
        session.withdraw()
        assert journal_of(folder) == "delete"
        assert study.turns().reply.dropna().tolist() == ["KEPT"]
    assert b"SECRET" not in searchable(folder)


def test_a_study_that_crashed_and_was_put_on_such_a_disk_opens_whole(folder, serve):
    server = serve(folder)
    with oz.Study(folder) as study:
        study.session("P01").send("the last word")
    server.kill()
    without_shared_memory(folder)
    assert oz.read(folder).turns().prompt.tolist() == ["the last word"]
    with oz.Study(folder) as study:
        study.session("P01").reply("and one more")
        assert study.turns()[["prompt", "reply"]].values.tolist() == [["the last word", "and one more"]]


@pytest.mark.parametrize("locked", ["folder", "log"])
@pytest.mark.usually("folder")
def test_running_a_read_only_study_points_to_reading_it(folder, locked):
    oz.Study(folder).close()
    before = (folder / "log.sqlite").read_bytes()
    (path := folder if locked == "folder" else folder / "log.sqlite").chmod(0o555)
    # Root may write anywhere unless it gives that power up.
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*powerless, sys.executable, "-m", "oz_jupyter", "serve", folder]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=60)
    path.chmod(0o755)
    assert ran.returncode == 1 and "oz.read(folder)" in ran.stderr and "Traceback" not in ran.stderr
    assert (folder / "log.sqlite").read_bytes() == before


def test_a_moved_study_carries_on_with_new_links(folder):
    with oz.Study(folder) as study:
        study.session("P01").send("before")
    with oz.Study(folder.rename(folder.with_name("moved"))) as study:
        study.session("P01").reply("after")
        with Wire.of(study.session("P01").link()) as participant:
            assert participant.transcript() == [("you", "before"), ("assistant", "after")]


def test_a_study_comes_whole_out_of_a_git_that_changes_line_ends(folder, tmp_path):
    with oz.Study(folder) as study:
        study.session("P01").send(said := "a line\n" * 5000)
    git = ["git", "-c", "core.autocrlf=true", "-C", folder]
    for command in (["init"], ["add", "."], ["checkout-index", "--all", f"--prefix={tmp_path}/clone/"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    assert oz.read(tmp_path / "clone").events().query("kind == 'turn.asked'").data.item()["text"] == said
