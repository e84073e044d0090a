"""What is filed reads back the same, costs room only once, and is erased without touching anybody else's."""

import hashlib
import json
import shutil
import subprocess
import sys
from itertools import chain
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oz_jupyter as oz
from oz_jupyter.log.format import Filed, StoredEvent
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.session_folder import SessionFolder, unfiled
from oz_jupyter.server.storage.filing import file_beside_engine
from tests.docs.manual import example
from tests.fuzz.inputs import fuzz
from tests.log.files import contents, searchable
from tests.log.format_1 import as_format_1, fetch_and_parse, write_studies

KEYS = st.sampled_from(["$piece", "$file", "$$piece", "$", "seq", "piece", "é"])
TEXTS = st.text() | st.text(min_size=1).map(lambda text: text * 200) | st.just("\r\n\u2028" * 20_000)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=10,
)


def note(seq, content):
    return StoredEvent(seq, 0, "P", None, "owner", 'user.a"b,', None, {"name": "n"}, content)


def read(folder, filed):
    return list(chain.from_iterable(SessionFolder(folder, filed).read(None)))


@fuzz(100)
@given(st.lists(st.none() | st.dictionaries(KEYS, VALUES, min_size=1, max_size=2), min_size=2, max_size=4))
def test_any_content_reads_back_as_it_was(tmp_path, given):
    folder, events = tmp_path / uuid4().hex, [note(seq, content) for seq, content in enumerate(given * 2, 1)]
    folder.mkdir()
    filed = SessionFolder(folder, unfiled("P")).append(events[:1])
    assert read(folder, SessionFolder(folder, filed).append(events[1:])) == events


def test_what_a_crash_left_after_the_counted_bytes_is_not_read_and_is_written_over(tmp_path):
    first = SessionFolder(tmp_path, unfiled("P")).append([note(1, {"text": "one"})])
    SessionFolder(tmp_path, first).append([note(2, {"text": "uncounted" * 50})])
    assert read(tmp_path, first) == [note(1, {"text": "one"})]
    assert len(read(tmp_path, SessionFolder(tmp_path, first).append([note(2, {"text": "two"})]))) == 2
    assert b"uncounted" not in searchable(tmp_path)


@pytest.mark.parametrize("name", ["../tasks", "/", "a/../..", ""])
def test_a_log_cannot_name_a_folder_outside_its_own(tmp_path, name):
    with pytest.raises(oz.OzError, match="no session's folder"):
        SessionFolder(tmp_path, Filed("P", name))


def test_large_content_is_stored_once_under_its_hash(folder):
    page, book = "a page of words " * 50, "a whole book " * 5000
    for _ in range(2):
        with oz.Study(folder) as study:
            study.session("P01").log("read", page=page, book=book, both=[page, book])
    [own] = folder.glob("log.sessions/P01-*")
    assert (own / "content.jsonl").read_text().count(page) == 1
    assert contents(own / "files") == {hashlib.sha256(book.encode()).hexdigest(): book.encode()}
    read = oz.read(folder).events().query("kind == 'user.read'").data.tolist()
    assert read == [{"page": page, "book": book, "both": [page, book]}] * 2


def test_one_rows_cells_can_be_changed_without_changing_the_next(folder):
    write_studies({folder: 1}, people=1, turns=2, keystrokes=2)
    oz.Study(folder).close()
    first, second, *_ = oz.read(folder).events().query("kind == 'notebook.snapshot'").data
    for cell in first["cells"]:
        cell["source"] = ""
    assert all(cell["source"] for cell in second["cells"])


def test_a_withdrawal_leaves_the_others_files_as_they_are(folder):
    with oz.Study(folder) as study:
        for name, words in (("P01", "MYSECRET"), ("P02", "kept")):
            study.session(name, persona=words).send(words * 10_000)
            study.session(name).reply(words * 50)
            study.session(name).end()
    [other] = folder.glob("log.sessions/P02-*")
    before = {path: path.stat().st_mtime_ns for path in other.rglob("*")}
    with oz.Study(folder) as study:
        study.session("P01").withdraw()
        assert subprocess.run(["grep", "-r", "MYSECRET", folder]).returncode == 1
        assert study.turns(include="withdrawn").prompt.isna().tolist() == [True, False]
    assert b"MYSECRET" not in searchable(folder)
    assert {path: path.stat().st_mtime_ns for path in other.rglob("*")} == before


def test_a_reader_that_an_erasure_overtakes_goes_on_without_the_content(folder):
    with oz.Study(folder) as study:
        study.session("P01").send("first")
        study.session("P02").send("MYSECRET")
    with oz.Study(folder) as study:
        expected, events = len(study.events()), LogReader(folder).stored()
        read = [next(events)]
        study.session("P02").withdraw()
        read += events
    assert len(read) == expected and "first" in str(read) and "MYSECRET" not in str(read)


def test_the_manuals_own_reader_gets_every_event_with_no_help_from_oz(folder, serve):
    write_studies({folder: 1}, people=1, turns=2, keystrokes=4)
    stored = fetch_and_parse(folder)
    (folder / "talk.csv").write_text("session,speaker,text\nT,participant,hello\n")
    with oz.Study(folder) as study:
        study.import_log("talk.csv", "transcript")
        study.session("P01").log("odd", value={"$piece": "x" * 40_000})
    server = serve(folder)
    with oz.Study(folder) as study:
        study.session("P01").log("recent", value=1)
    server.kill()
    script = example("format", "python") + "import sys; print(json.dumps(list(read_events(Path(sys.argv[1])))))"
    read = json.loads(subprocess.check_output([sys.executable, "-I", "-S", "-c", script, folder]))
    read = [StoredEvent(**event) for event in sorted(read, key=lambda event: event["seq"])]
    assert read[: len(stored)] == stored and read == list(LogReader(folder).stored())


def test_a_reader_that_an_erasure_and_a_filing_overtake_gets_each_event_once(folder):
    with oz.Study(folder) as study:
        study.session("P01").send("first")
        study.session("P02").send("MYSECRET")
    with oz.Study(folder) as study:
        study.session("P02").send("still in the inbox")
        expected, events = study.events().seq.tolist(), LogReader(folder).stored()
        read = [next(events)]
        study.session("P02").withdraw()
    assert [event.seq for event in chain(read, events)] == expected


def test_a_session_named_imported_is_not_taken_for_an_unfinished_import(folder):
    with oz.Study(folder) as study:
        study.session("imported").send(said := "word " * 9000)
    oz.Study(folder).close()
    assert [event.content["parts"][0]["text"] for event in LogReader(folder).stored(only=["turn.asked"])] == [said]


@pytest.mark.parametrize("taken", ["in format 1", "while it ran"])
def test_an_older_database_that_is_put_back_alone_does_not_write_over_newer_events(folder, tmp_path, taken):
    with oz.Study(folder) as study:
        study.session("P01").send("first")
        LogReader(folder).copy_database(older := tmp_path / "older.sqlite")
    if taken == "in format 1":
        as_format_1(folder)
        shutil.copy(folder / "log.sqlite", older)
    with oz.Study(folder) as study:
        study.session("P01").send("second")
    shutil.copy(older, folder / "log.sqlite")
    with pytest.raises(oz.OzError, match="newer events would be lost"):
        oz.Study(folder)
    subprocess.run(["oz", "salvage", folder, tmp_path / "saved"], check=True)
    assert oz.read(tmp_path / "saved").turns().prompt.tolist() == ["first", "second"]


def test_filing_does_not_bring_back_a_study_that_was_moved_or_deleted(folder):
    event = StoredEvent(1, 0, "P01", None, "owner", "user.note", None, {}, {"data": "MYSECRET"})
    with pytest.raises(FileNotFoundError):
        SessionFolder(folder, unfiled("P01")).append([event])
    with pytest.raises(oz.OzError, match=r"holds no log\.sqlite"):
        file_beside_engine(folder, [], (), 0)
    assert not folder.exists()


def test_a_salvage_does_not_take_erased_words_back_from_an_older_database(folder, tmp_path):
    with oz.Study(folder) as study:
        study.session("P01").send("MYSECRET"), study.session("P02").send("kept")
        LogReader(folder).copy_database(older := tmp_path / "older.sqlite")
        study.session("P01").withdraw()
    shutil.copy(older, folder / "log.sqlite")
    subprocess.run(["oz", "salvage", folder, tmp_path / "saved"], check=True)
    assert oz.read(tmp_path / "saved").turns().prompt.tolist() == ["kept"]
    assert b"MYSECRET" not in searchable(tmp_path / "saved")
