"""A log that is damaged, or from a newer version, is never written to, and what can be read of it is saved."""

import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

import oz_jupyter as oz
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.turns import TurnAnswered, TurnAsked
from oz_jupyter.core.parts import parts_of
from oz_jupyter.log.salvage import SET_ASIDE, salvage
from oz_jupyter.log.store import Entry, Store
from tests.log.files import contents
from tests.log.format_1 import as_format_1
from tests.wire import Wire

PAGE, TURNS = 4096, 120


def exchange(session, turn):
    asked = TurnAsked(parts=parts_of(f"question {session} {turn}"), level="manual", backend="human")
    answered = TurnAnswered(parts=parts_of(f"answer {session} {turn}"), decision="written", source="human")
    return Entry(session, [PendingEvent(asked, turn), PendingEvent(answered, turn)])


@pytest.fixture
def whole(folder):
    """The events of a study with two sessions, all still in the inbox."""
    with oz.Study(folder) as study:
        for name in "AB":
            study.session(name)
    as_format_1(folder)
    with closing(Store(folder)) as store:
        store.upgrade()
        store.append([exchange(name, turn) for turn in range(1, TURNS // 2 + 1) for name in "AB"])
    return oz.read(folder).events()


def files(folder):
    """Without SQLite's index of the journal, which any reader makes again."""
    return {name: own for name, own in contents(folder).items() if not name.endswith(("-shm", ".lock"))}


def overwrite(folder, at, content):
    with (folder / "log.sqlite").open("r+b") as file:
        file.seek(at)
        file.write(content)


def zero_page_with(folder, words):
    content = (folder / "log.sqlite").read_bytes()
    for at in range(0, len(content), PAGE):
        if words.encode() in content[at : at + PAGE]:
            overwrite(folder, at, bytes(PAGE))


def alter(folder, statement):
    with closing(sqlite3.connect(folder / "log.sqlite")) as db, db:
        db.execute(statement)


def salvaged(folder):
    """What the command says, once the study has been refused and is shown to be untouched."""
    before = files(folder)
    with pytest.raises(oz.OzError, match="oz salvage"):
        oz.Study(folder)
    ran = subprocess.run(["oz", "salvage", folder, folder.with_name("saved")], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert files(folder) == before
    return ran.stdout, oz.read(folder.with_name("saved"))


@pytest.mark.parametrize(
    "spoil",
    [lambda folder: overwrite(folder, 0, bytes(PAGE)), lambda folder: alter(folder, "PRAGMA user_version = 99")],
    ids=["first page", "newer format"],
)
def test_every_event_is_saved_when_only_the_way_to_them_is_lost(whole, folder, spoil):
    spoil(folder)
    said, saved = salvaged(folder)
    assert f"Saved {len(whole)} of at least {len(whole)} events" in said
    assert saved.events().equals(whole)


def test_a_lost_page_costs_its_own_events_and_the_study_carries_on(whole, folder):
    zero_page_with(folder, "question A 30")
    said, saved = salvaged(folder)
    turns = saved.turns()
    assert "could not be read" in said and TURNS - 20 < len(turns) < TURNS
    assert turns.prompt.tolist() == [f"question {row.session} {row.turn}" for row in turns.itertuples()]
    with oz.Study(folder.with_name("saved")) as study:
        study.session("A").send("again")
        assert study.session("A").turns().turn.iloc[-1] == TURNS // 2 + 1


def test_a_session_that_lost_its_start_keeps_its_later_turns(whole, folder):
    zero_page_with(folder, "session.started")
    said, saved = salvaged(folder)
    assert "lost their start" in said
    assert saved.turns().reply.tolist()[-2:] == ["answer A 60", "answer B 60"]


def test_the_journal_of_a_crashed_study_is_neither_lost_nor_folded_into_a_damaged_file(whole, folder, serve):
    server = serve(folder)
    with oz.Study(folder) as study:
        study.session("A").send("the last word")
    server.kill()
    zero_page_with(folder, "question A 30")
    assert "log.sqlite-wal" in files(folder)
    assert salvaged(folder)[1].turns().prompt.tolist().count("the last word") == 1


def test_a_malformed_event_is_set_aside_with_what_depends_on_it(whole, folder, tmp_path):
    alter(folder, "UPDATE inbox SET data = '{' WHERE content LIKE '%question B 7\"%'")
    for open_it in (oz.Study, lambda folder: oz.read(folder).events()):
        with pytest.raises(oz.OzError, match=r"malformed.*oz salvage"):
            open_it(folder)
    (saved := tmp_path / "saved").mkdir()
    salvage(folder, saved, None)
    aside = [json.loads(line)["content"] for line in (saved / SET_ASIDE).read_text().splitlines()]
    assert len(aside) == 2 and "question B 7" in aside[0] and "answer B 7" in aside[1]
    assert len(oz.read(saved).turns()) == TURNS - 1


def test_whatever_the_damage_what_is_saved_opens_and_is_true(whole, folder, tmp_path):
    original, dice = (folder / "log.sqlite").read_bytes(), random.Random(1)
    known = set(oz.read(folder).turns().prompt)
    for _ in range(12):
        (folder / "log.sqlite").write_bytes(original[: dice.randrange(len(original) // 2, len(original) * 2)])
        for _ in range(3):
            overwrite(folder, dice.randrange(len(original) // 1024) * 512, dice.choice([bytes, dice.randbytes])(512))
        (saved := tmp_path / "saved").mkdir()
        salvage(folder, saved, None)
        prompts = oz.read(saved).turns().prompt.dropna()
        assert len(prompts) and prompts.is_unique and set(prompts) <= known
        shutil.rmtree(saved)


def test_a_file_with_nothing_to_save_says_so_and_leaves_no_folder(folder):
    folder.mkdir()
    (folder / "log.sqlite").write_bytes(b"not a log" * 1000)
    ran = subprocess.run(["oz", "salvage", folder, folder.with_name("saved")], capture_output=True, text=True)
    assert ran.returncode == 1 and "No event can be read" in ran.stderr
    assert not folder.with_name("saved").exists()


@pytest.mark.parametrize("at", [0, 20, 10 * PAGE], ids=["magic", "salt", "a page"])
@pytest.mark.usually("salt")
def test_a_damaged_journal_is_noticed_and_what_follows_the_damage_is_saved(folder, serve, at):
    server, said = serve(folder), [f"message {number}" for number in range(20)]
    with oz.Study(folder) as study:
        for text in said:
            study.session("A").send(text)
    server.kill()
    journal = bytearray((folder / "log.sqlite-wal").read_bytes())
    journal[at] ^= 0xFF
    (folder / "log.sqlite-wal").write_bytes(journal)
    with pytest.raises(oz.OzError, match=r"journal is damaged.*oz salvage"):
        oz.read(folder)
    ran = subprocess.run(["oz", "backup", folder, folder.with_name("copy")], capture_output=True, text=True)
    assert "journal is damaged" in ran.stderr and not folder.with_name("copy").exists()
    assert salvaged(folder)[1].turns().prompt.tolist() == said


def test_an_emptied_log_does_not_become_a_new_study(whole, folder):
    (folder / "log.sqlite").write_bytes(b"")
    with pytest.raises(oz.OzError, match="it is empty"):
        oz.Study(folder)
    assert files(folder) == {"log.sqlite": b""}


def test_a_log_with_a_newer_versions_events_is_read_and_not_added_to(whole, folder):
    alter(folder, f"UPDATE inbox SET kind = 'later.kind' WHERE seq = {len(whole)}")
    said, saved = salvaged(folder)
    assert oz.read(folder).events().kind.iloc[-1] == "later.kind"
    assert "too new" in said and saved.events().equals(whole.iloc[:-1])


def test_a_damaged_log_is_not_passed_off_as_a_backup(whole, folder):
    zero_page_with(folder, "question A 30")
    ran = subprocess.run(["oz", "backup", folder, folder.with_name("copy")], capture_output=True, text=True)
    assert ran.returncode == 1 and "oz salvage" in ran.stderr and not folder.with_name("copy").exists()


@pytest.fixture
def filed(whole, folder):
    """The folder of session A, once the same study has been opened and closed."""
    with closing(Store(folder)) as store:
        store.append([exchange("A", turn) for turn in range(TURNS // 2 + 1, 400)])
    oz.Study(folder).close()
    return next(folder.glob("log.sessions/A-*"))


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)


def test_a_format_1_log_is_salvaged_too(whole, folder):
    as_format_1(folder)
    overwrite(folder, 0, bytes(PAGE))
    assert salvaged(folder)[1].events().equals(whole)


@pytest.mark.parametrize("name", ["events.jsonl.gz", "content.jsonl"])
@pytest.mark.usually("content")
def test_damage_in_a_sessions_folder_is_noticed_and_costs_only_what_it_hit(filed, folder, tmp_path, name):
    flip_a_byte(filed / name)
    with pytest.raises(oz.OzError, match=rf"{name}: it is damaged.*oz salvage"):
        oz.read(folder).events()
    ran = subprocess.run(["oz", "backup", folder, tmp_path / "copy"], capture_output=True, text=True)
    assert "it is damaged" in ran.stderr and not (tmp_path / "copy").exists()
    (saved := tmp_path / "saved").mkdir()
    found, turns = salvage(folder, saved, None), oz.read(saved).turns()
    assert (found.lost, found.emptied) == ((250, 0) if name.endswith("gz") else (0, 1))
    assert turns.reply.tolist()[-1] == "answer A 399" and (turns.session == "B").sum() == TURNS // 2


def test_a_copy_of_the_database_alone_is_refused_by_name(filed, folder):
    shutil.rmtree(folder / "log.sessions")
    for open_it in (oz.Study, lambda folder: oz.read(folder).turns()):
        with pytest.raises(oz.OzError, match=r"log\.sessions"):
            open_it(folder)


def test_the_folders_alone_give_back_a_closed_study_with_its_imports(filed, folder):
    (folder / "talk.csv").write_text("session,speaker,text\nT,participant,hello\nT,wizard,hi\n")
    with oz.Study(folder) as study:
        study.import_log("talk.csv", "transcript")
    before = oz.read(folder).events()
    (folder / "log.sqlite").unlink()
    assert salvaged(folder)[1].events().equals(before)


def test_a_database_that_is_older_than_the_folders_does_not_write_over_them(filed, folder):
    old = (folder / "log.sqlite").read_bytes()
    with oz.Study(folder) as study:
        study.session("A").send("the last word")
    (folder / "log.sqlite").write_bytes(old)
    assert salvaged(folder)[1].turns().prompt.tolist()[-1] == "the last word"


def test_a_participant_whose_files_are_damaged_is_told_nothing_of_them_and_the_others_carry_on(folder):
    with oz.Study(folder) as study:
        study.session("A").send("hello"), study.session("A").end()
        link = study.session("A").link()
    flip_a_byte(next(folder.glob("log.sessions/A-*/content.jsonl")))
    with oz.Study(folder) as study, Wire.of(link) as page, Wire.of(study.link("operator")) as operator:
        assert page.first["type"] == "denied" and "content.jsonl" not in page.raw[0]
        assert "content.jsonl: it is damaged" in operator.first["warning"]
        assert study.session("B").send("hello")


def test_a_database_from_before_an_import_does_not_cost_that_import(folder):
    with oz.Study(folder) as study:
        study.session("A").end()
    old = (folder / "log.sqlite").read_bytes()
    (folder / "talk.csv").write_text("session,speaker,text\nT,participant,hello\n")
    with oz.Study(folder) as study:
        study.import_log("talk.csv", "transcript")
    (folder / "log.sqlite").write_bytes(old)
    assert salvaged(folder)[1].turns().prompt.tolist() == ["hello"]
