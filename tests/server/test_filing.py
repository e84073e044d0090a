"""Events are filed while a study runs, and large imports are read in a process of their own."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import oz_jupyter as oz
from oz_jupyter.log.reading import LogReader
from oz_jupyter.server.storage import filer
from tests.log.files import searchable
from tests.processes import until


def filed(folder, name):
    head = LogReader(folder).heads()[1][name]
    return head.filed if head.settled else None


def transcript(folder, sessions):
    rows = "".join(
        f"T{at},participant,{'MYSECRET' if at == 0 else 'hello'} {'words ' * 40}\n" for at in range(sessions)
    )
    (folder / "talk.csv").write_text(f"session,speaker,text\n{rows}")


def test_a_full_inbox_is_filed_and_a_backup_and_a_withdrawal_reach_both_places(folder, monkeypatch, tmp_path):
    monkeypatch.setattr(filer, "_LOOK_S", 0.05)
    with oz.Study(folder) as study:
        session, said = study.session("P01"), [f"MYSECRET {at} " * 9000 for at in range(11)]
        for text in said:
            session.send(text)
        until(lambda: LogReader(folder).heads()[1]["P01"].filed.last)
        session.send("MYSECRET at last")
        subprocess.run(["oz", "backup", folder, tmp_path / "copy"], check=True)
        for reader in (study, oz.read(tmp_path / "copy")):
            assert reader.turns().prompt.tolist() == [*said, "MYSECRET at last"]
        session.withdraw()
        assert subprocess.run(["grep", "-r", "MYSECRET", folder]).returncode == 1


def test_a_quiet_session_gets_its_rows_kept_and_a_withdrawal_meanwhile_is_not_undone(folder, monkeypatch):
    for name, value in (("_LOOK_S", 0.01), ("_QUIET_S", 0), ("_WORTH_DERIVING", 1)):
        monkeypatch.setattr(filer, name, value)
    with oz.Study(folder) as study:
        (session := study.session("P01")).send("MYSECRET")
        until(lambda: (row := filed(folder, "P01")) and row.derived)
        session.send("MYSECRET again")
        [served] = study._host.studies.values()
        until(served.engine.event_store.writer.folders.locked)
        session.withdraw()
        until(lambda: (row := filed(folder, "P01")) and row.outline)
        assert subprocess.run(["grep", "-r", "MYSECRET", folder]).returncode == 1
    assert b"MYSECRET" not in searchable(folder)


def test_a_large_import_takes_its_place_between_live_events_and_can_be_labelled_and_erased(folder):
    with oz.Study(folder) as study:
        transcript(folder, 120)
        (live := study.session("P01")).send("before")
        study.import_log("talk.csv", "transcript")
        live.send("after")
        study.session("T7").label(1, "fine", coder="A")
        study.session("T0").withdraw()
        assert subprocess.run(["grep", "-r", "--exclude=talk.csv", "MYSECRET", folder]).returncode == 1
        running = study.events()
    reader = oz.read(folder)
    assert reader.events().equals(running) and running.seq.tolist() == list(range(1, len(running) + 1))
    assert reader.turns().session.tolist() == ["P01", *(f"T{at}" for at in range(1, 120)), "P01"]
    assert reader.labels().session.tolist() == ["T7"]


def test_a_mistake_in_a_large_import_comes_back_in_words_and_leaves_nothing(study, folder):
    transcript(folder, 120)
    study.session("T119")
    with pytest.raises(oz.OzError, match="another session named 'T119'"):
        study.import_log("talk.csv", "transcript")
    assert study.sessions().session.tolist() == ["T119"] and not list(folder.glob("log.sessions/imported-*/*"))


@pytest.mark.full
def test_an_import_that_a_kill_cut_short_leaves_no_copy_and_can_be_done_again(folder, serve):
    server = serve(folder)
    transcript(folder, 300)
    with subprocess.Popen(["oz", "import", folder, folder / "talk.csv", "--format", "transcript"]) as importing:
        until(lambda: any(folder.glob("log.sessions/imported-*/T1-*")))
        server.kill(), importing.kill()
    with oz.Study(folder) as study:
        study.import_log("talk.csv", "transcript")
        study.session("T0").withdraw()
        assert len(study.turns()) == 299
    assert b"MYSECRET" not in searchable(folder / "log.sessions")


def test_a_file_that_a_file_manager_leaves_among_imported_sessions_does_no_harm(folder):
    with oz.Study(folder) as study:
        transcript(folder, 2)
        study.import_log("talk.csv", "transcript")
    (next(folder.glob("log.sessions/imported-*")) / ".DS_Store").touch()
    with oz.Study(folder) as study:
        assert len(study.turns()) == 2


def test_imported_sessions_are_not_deleted_when_the_database_is_missing(folder):
    with oz.Study(folder) as study:
        transcript(folder, 2)
        study.import_log("talk.csv", "transcript")
    (folder / "log.sqlite").unlink()
    with pytest.raises(oz.OzError, match=r"but no log\.sqlite"):
        oz.Study(folder)
    assert b"MYSECRET" in searchable(folder / "log.sessions")


@pytest.mark.full
def test_an_import_that_failed_while_the_folder_was_away_leaves_no_copy_once_it_is_done_again(study, folder):
    transcript(folder, 300)
    with ThreadPoolExecutor() as pool:
        importing = pool.submit(study.import_log, "talk.csv", "transcript")
        until(lambda: any(folder.glob("log.sessions/imported-*/T1-*")))
        away = folder.rename(folder.with_name("away"))
        assert isinstance(importing.exception(), oz.OzError) and not folder.exists()
    away.rename(folder)
    study.import_log("talk.csv", "transcript")
    study.session("T0").withdraw()
    assert b"MYSECRET" not in searchable(folder / "log.sessions")
