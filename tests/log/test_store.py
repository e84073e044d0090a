import asyncio
import sqlite3
from contextlib import closing

import pytest

from oz_jupyter import OzError
from oz_jupyter.core.events.base import PendingEvent
from oz_jupyter.core.events.sessions import SessionEnded, SessionStarted, UserLogged
from oz_jupyter.core.events.turns import TurnStopped
from oz_jupyter.engine.event_store import EventStore
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.log.reading import LogReader
from oz_jupyter.log.store import Entry, Store, TakenError, WriteError
from oz_jupyter.log.writer import Writer
from tests.log.files import searchable


def note(session, text):
    return Entry(session, [PendingEvent(UserLogged(name="note", data={"text": text}))])


def alter(folder, statement):
    with closing(sqlite3.connect(folder / "log.sqlite")) as db, db:
        db.execute(statement)


@pytest.fixture
def store(folder):
    with closing(Store(folder)) as store:
        yield store


def test_a_reader_resumes_from_a_position(store, folder):
    batches = store.append([note("a", "one"), note("b", "two\0"), note("a", "three")])
    assert list(LogReader(folder).events(after=1)) == [*batches[1], *batches[2]]


def test_one_store_owns_a_folder_at_a_time(folder):
    with closing(Store(folder)) as first, pytest.raises(TakenError):
        Store(folder)
    with closing(Store(folder)) as second:
        assert second.study == first.study


def test_a_closed_log_has_no_journal(folder):
    with closing(Store(folder)) as store:
        store.append([note("a", "one")])
    assert len(list(LogReader(folder).events())) == 1
    assert [path.name for path in folder.glob("log*")] == ["log.sqlite"]


def test_time_never_runs_backwards(folder):
    with closing(Store(folder)) as store:
        store.append([note("a", "one")])
    alter(folder, "UPDATE inbox SET time = time + 3600000000")
    with closing(Store(folder)) as store:
        store.append([note("a", "two")])
    first, second = LogReader(folder).events()
    assert second.time >= first.time


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: alter(folder, "PRAGMA user_version = 99"), "Upgrade oz-jupyter"),
        (lambda folder: alter(folder, "PRAGMA application_id = 1"), "not an Oz log"),
        (lambda folder: (folder / "log.sqlite").write_bytes(b"not a database" * 100), "left as it is"),
    ],
)
@pytest.mark.parametrize("open_it", [Store, LogReader])
def test_a_log_that_cannot_be_read_is_left_untouched(folder, spoil, message, open_it):
    Store(folder).close()
    spoil(folder)
    before = (folder / "log.sqlite").read_bytes()
    for _ in range(2):  # The second try finds the lock free again.
        with pytest.raises(OzError, match=message):
            open_it(folder)
    assert (folder / "log.sqlite").read_bytes() == before


def test_an_event_of_an_unknown_kind_is_kept_whole(folder):
    with closing(Store(folder)) as store:
        store.append([note("a", "one")])
    alter(folder, "UPDATE inbox SET kind = 'later.kind'")
    [event] = LogReader(folder).events()
    assert (event.kind, event.body.plain()) == ("later.kind", {"name": "note", "data": {"text": "one"}})


def test_nothing_is_acknowledged_into_a_deleted_file(store, folder):
    (folder / "log.sqlite").unlink()
    with pytest.raises(WriteError, match="moved or deleted"):
        store.append([note("a", "one")])


def test_a_journal_that_was_tidied_away_is_saved_and_made_again(store, folder):
    store.append([note("a", "one")])
    for suffix in ("-wal", "-shm"):
        (folder / f"log.sqlite{suffix}").unlink()
    store.append([note("a", "two")])
    assert [event.body.data["text"] for event in LogReader(folder).events()] == ["one", "two"]


def test_another_programs_lock_is_an_error_and_passes(store, folder):
    with closing(sqlite3.connect(folder / "log.sqlite")) as editor:
        editor.execute("BEGIN IMMEDIATE")
        with pytest.raises(WriteError, match="any other program"):
            store.append([note("a", "one")])
    assert store.append([note("a", "one")])[0][0].seq == 1


def test_erasure_leaves_no_byte_and_keeps_every_row(store, folder):
    for size in range(1, 3000, 37):
        store.append([note("a", "SECRET" * size), note("b", "kept")])
    rows = len(list(LogReader(folder).events()))
    asyncio.run(Writer(store, print).erase("a"))
    [[after]] = store.append([note("b", "kept")])
    assert after.seq == rows + 1
    assert {event.body.data.get("text") for event in LogReader(folder).events()} == {None, "kept"}
    assert b"SECRET" not in searchable(folder)


def test_erasure_does_not_claim_success_while_a_reader_blocks_it(store, folder):
    store.append([note("a", "SECRET")])
    with closing(sqlite3.connect(folder / "log.sqlite")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM inbox").fetchall()
        with pytest.raises(OzError, match="still in"):
            asyncio.run(Writer(store, print).erase("a"))
    asyncio.run(Writer(store, print).erase("a"))
    assert b"SECRET" not in searchable(folder)


def test_a_listeners_fault_keeps_no_other_sessions_events_out_of_the_state(store):
    async def run():
        event_store = EventStore(store, FEATURES.new_state())
        event_store.subscribe("a", lambda: 1 / 0)
        started = [PendingEvent(SessionStarted(participant="P", sitting=1, purpose="study", oz_version="0"))]
        event_store.subscribe("c", lambda: heard.append("c"))
        orphan = [PendingEvent(SessionEnded(status="completed"))]
        entries = [Entry("a", started), Entry("b", orphan), Entry("c", started)]
        results = await asyncio.gather(*map(event_store.writer.append, entries), return_exceptions=True)
        await event_store.close()
        return results, list(event_store.state.sessions)

    heard = []
    (first, second, third), sessions = asyncio.run(run())
    assert (first, type(second), third, sessions, heard) == (None, KeyError, None, ["a", "c"], ["c"])


def test_an_event_about_a_turn_that_does_not_exist_is_never_committed(store, folder):
    async def run():
        event_store = EventStore(store, FEATURES.new_state())
        started = [PendingEvent(SessionStarted(participant="P", sitting=1, purpose="study", oz_version="0"))]
        await event_store.apply("P", lambda: started)
        with pytest.raises(OzError, match="no turn 99"):
            await event_store.apply("P", lambda: [PendingEvent(TurnStopped(), 99)])
        await event_store.close()

    asyncio.run(run())
    assert [event.kind for event in LogReader(folder).events()] == ["session.started"]
