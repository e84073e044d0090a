"""A log is refused when damage to its journal hides acknowledged events, and never after a mere power cut."""

import threading
from contextlib import closing
from itertools import cycle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oz_jupyter import OzError
from oz_jupyter.core.events.agents import TokensUsed
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import UserLogged
from oz_jupyter.log.checks import checked_reader
from oz_jupyter.log.journal import committed_pages, journal_of
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.store import Entry, Store
from tests.fuzz.inputs import fuzz

NOTES, DRAFTS, PAGE, SECTOR = 12, 14, 4096, 512
NOTE = Entry("a", [PendingEvent(UserLogged(name="note", data={"text": "words " * 50}))])
IN_PROGRESS = Entry("a", [PendingEvent(TokensUsed(attempt=1, input_tokens=1, output_tokens=1))])


@pytest.fixture(scope="module")
def unclosed(tmp_path_factory):
    """A log's file, and its journal after each commit: notes, then work in progress, then one more note."""
    folder = tmp_path_factory.mktemp("journal")
    Store(folder).close()
    with closing(Store(folder)) as store:
        journals = []
        for entry in [NOTE] * NOTES + [IN_PROGRESS] * DRAFTS + [NOTE]:
            store.append([entry])
            journals.append(journal_of(folder / "log.sqlite").read_bytes())
        return (folder / "log.sqlite").read_bytes(), journals


def put(folder, file, journal):
    (folder / "log.sqlite-shm").unlink(missing_ok=True)
    (folder / "log.sqlite").write_bytes(file), (folder / "log.sqlite-wal").write_bytes(journal)


def refused(folder):
    try:
        checked_reader(folder)
    except OzError as error:
        assert "journal is damaged" in str(error)
        return True
    return False


@fuzz(100)
@given(st.data())
def test_a_spoiled_byte_is_noticed_if_it_costs_an_acknowledged_event_and_a_cut_is_not(unclosed, tmp_path, data):
    file, journals = unclosed
    commits = data.draw(st.integers(2, len(journals)))
    journal = bytearray(journals[commits - 1])
    at, cut = data.draw(st.integers(0, 80) | st.integers(0, len(journal) - 1)), data.draw(st.booleans())
    journal[at:] = b"" if cut else bytes([journal[at] ^ data.draw(st.integers(1, 255))]) + journal[at + 1 :]
    put(tmp_path, file, journal)
    assert {len(page) for page in committed_pages(tmp_path / "log.sqlite").values()} <= {PAGE}
    read = LogReader(tmp_path).last()
    # A spoiled frame may no longer show that it ended the last commit but one.
    assert refused(tmp_path) == (not cut and read < min(NOTES, commits - 1)) or (not cut and read == commits - 2)


@fuzz(100)
@given(st.data())
def test_a_log_is_never_refused_after_a_power_cut(unclosed, tmp_path, data):
    """The disk has all up to the last commit that waited for it, and any sectors of what came after."""
    file, journals = unclosed
    journal, flushed = bytearray(data.draw(st.sampled_from(journals[NOTES:]))), len(journals[NOTES - 1])
    for sector in data.draw(st.lists(st.integers(flushed // SECTOR, len(journal) // SECTOR), min_size=1, max_size=6)):
        start, end = max(sector * SECTOR, flushed), min((sector + 1) * SECTOR, len(journal))
        journal[start:end] = data.draw(st.sampled_from([b"\0", b"\1"])) * (end - start)
    put(tmp_path, file, journal)
    assert checked_reader(tmp_path).last() >= NOTES


def test_a_study_carries_on_after_a_power_cut_that_left_a_hole_before_later_commits(unclosed, tmp_path):
    file, journals = unclosed
    flushed = len(journals[NOTES - 1])
    put(tmp_path, file, journals[-1][:flushed] + bytes(PAGE) + journals[-1][flushed + PAGE :])
    with closing(Store(tmp_path)) as store:
        store.append([NOTE])
        assert checked_reader(tmp_path).last() == NOTES + 1


def test_a_page_size_that_is_spoiled_into_another_is_noticed(unclosed, tmp_path):
    file, journals = unclosed
    put(tmp_path, file, journals[-1][:8] + (2 * PAGE).to_bytes(4) + journals[-1][12:])
    assert refused(tmp_path)


def test_a_journal_that_is_being_written_over_is_not_taken_for_a_damaged_one(tmp_path):
    done = threading.Event()

    def write(store):
        store._db.execute("PRAGMA wal_autocheckpoint = 50")
        entries = cycle([NOTE, IN_PROGRESS, IN_PROGRESS])
        while not done.is_set():
            store.append([next(entries)])

    with closing(Store(tmp_path)) as store:
        (writer := threading.Thread(target=write, args=[store])).start()
        try:
            rounds = set()
            while len(rounds) < 30:
                assert not refused(tmp_path)
                rounds.add(journal_of(tmp_path / "log.sqlite").read_bytes()[16:24])
        finally:
            done.set(), writer.join()
